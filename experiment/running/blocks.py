"""Running the steps that teach a task and show its trials."""

from dataclasses import replace
from statistics import fmean

from ..design.steps import Instructions
from ..design.trial_steps import Block, CardList, Practice, TrialStep
from ..logformat.screening import practice_result
from .frontend import Stopped
from .instructions import introduction, opening, part_opening
from .pacing import block_start
from .question_screens import ExperimenterPage
from .questions import await_experimenter
from .screens import Page
from .session import Session
from .trials import TrialLoop


def run_instructions(session: Session, step: Instructions) -> None:
    taught = (other for other in session.protocol.step if other.rule == step.task)
    mouse = any(isinstance(other, TrialStep) and other.mouse for other in taught)
    for page in introduction(session, session.task(step.task)):
        session.page(replace(page, mouse=mouse))


def run_block(session: Session, step: Block | CardList) -> None:
    loop = TrialLoop(session, session.deal(step))
    if loop.finished:
        return
    loop.play(block_start(session, part_opening(session, step), loop.screens()))
    _show_summary(session, loop)


def _show_summary(session: Session, loop: TrialLoop) -> None:
    if loop.run.step.summary or loop.run.step.duration_s:
        text = session.language.text
        words, mouse = loop.score.summary(), loop.run.step.mouse
        session.page(Page(text("score.title"), words, text("page.next"), mouse=mouse))
        session.due_ms = None


def run_practice(session: Session, step: Practice) -> None:
    text = session.language.text
    accuracies: list[float] = []
    title = text("practice.title")
    for attempt in range(step.tries):
        loop = TrialLoop(session, session.deal(step, attempt), "practice", attempt)
        if not loop.finished:
            session.page(
                opening(session, step, title),
                meanwhile=loop.screens(),
            )
        is_new, verdicts = not loop.finished, loop.play()
        if is_new:
            _show_summary(session, loop)
        accuracies.append(fmean(verdicts or [0]))
        if accuracies[-1] >= step.criterion:
            break
        title = text("practice.again", correct=sum(verdicts), cards=len(verdicts))
    conclude_practice(session, step.task, accuracies, step.criterion)


def conclude_practice(
    session: Session, task: str, accuracies: list[float], criterion: float
) -> None:
    """Put a practice on record. If its last try failed, the experimenter may stop the session."""
    goes_on = accuracies[-1] >= criterion or _goes_on(session, accuracies, criterion)
    entry = practice_result(session.step, task, accuracies, criterion, goes_on)
    session.log.record.setdefault("practice", []).append(entry)
    if not goes_on:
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
