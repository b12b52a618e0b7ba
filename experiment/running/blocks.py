"""Running the steps that teach a task and show its trials."""

from statistics import fmean

from ..design.steps import Block, CardList, Instructions, Practice
from .frontend import Stopped
from .instructions import introduction, opening, part_opening
from .question_screens import ExperimenterPage
from .questions import await_experimenter
from .session import Session
from .trials import TrialLoop


def run_instructions(session: Session, step: Instructions) -> None:
    for page in introduction(session, session.task(step.task)):
        session.page(page)


def run_block(session: Session, step: Block | CardList) -> None:
    loop = TrialLoop(session, session.deal(step))
    if not loop.finished:
        session.page(part_opening(session, step.task), meanwhile=loop.screens())
        loop.play()


def run_practice(session: Session, step: Practice) -> None:
    text = session.language.text
    accuracies: list[float] = []
    title = text("practice.title")
    for attempt in range(step.tries):
        loop = TrialLoop(session, session.deal(step, attempt), "practice", attempt)
        if not loop.finished:
            session.page(opening(session, step.task, title), meanwhile=loop.screens())
        verdicts = loop.play()
        accuracies.append(fmean(verdicts))
        if accuracies[-1] >= step.criterion:
            break
        title = text("practice.again", correct=sum(verdicts), cards=len(verdicts))
    conclude_practice(session, step.task, accuracies, step.criterion)


def conclude_practice(
    session: Session, task: str, accuracies: list[float], criterion: float
) -> None:
    """Put a practice on record. If its last try failed, the experimenter may stop the session."""
    result = "passed"
    if accuracies[-1] < criterion:
        result = (
            "failed, went on" if _goes_on(session, accuracies, criterion) else "failed, stopped"
        )
    rounded = [round(accuracy, 4) for accuracy in accuracies]
    entry = {"step": session.step, "task": task, "accuracies": rounded, "result": result}
    session.log.record.setdefault("practice", []).append(entry)
    if result == "failed, stopped":
        raise Stopped("practice failed")


def _goes_on(session: Session, accuracies: list[float], criterion: float) -> bool:
    text = session.language.text
    explanation = text(
        "practice.failed" if len(accuracies) > 1 else "practice.failed_once",
        tries=len(accuracies),
        accuracy=round(100 * accuracies[-1]),
        criterion=round(100 * criterion),
    )
    try:
        await_experimenter(session, ExperimenterPage(text("practice.failed_title"), explanation))
    except Stopped as stopped:
        if stopped.reason != "escape":
            raise
        return False
    return True
