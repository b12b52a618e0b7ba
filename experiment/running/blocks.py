"""Running the steps that teach a task and show its trials."""

from statistics import fmean

from ..design.steps import Block, CardList, Instructions, Practice
from .frontend import Stopped
from .instructions import introduction, opening, part_opening
from .questions import choose
from .screens import Page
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
    text = session.language.text
    result, stop = "passed", False
    if accuracies[-1] < criterion:
        explanation = text(
            "practice.failed",
            tries=len(accuracies),
            accuracy=round(100 * accuracies[-1]),
            criterion=round(100 * criterion),
        )
        question = Page(text("practice.failed_title"), explanation)
        stop = choose(session, question, [text("practice.go_on"), text("practice.stop")]) == 1
        result = "failed, stopped" if stop else "failed, went on"
    rounded = [round(accuracy, 4) for accuracy in accuracies]
    entry = {"step": session.step, "task": task, "accuracies": rounded, "result": result}
    session.log.record.setdefault("practice", []).append(entry)
    if stop:
        raise Stopped("practice failed")
