"""The steps that teach a task and show its trials, as the page plays them."""

from dataclasses import replace

from ...stimuli.tasks.task import Task
from ...stimuli.tasks.trial import Trial
from ..design.dealing import Run
from ..design.steps import Instructions
from ..design.timing import ERROR_FEEDBACK
from ..design.trial_steps import Block, CardList, Practice, Rest
from ..logformat.table import Row
from ..running.instructions import introduction, opening, part_opening
from ..running.score import earned
from ..running.screens import Page
from .draft import Draft, Node, either


def instructions(draft: Draft, step: Instructions) -> list[Node]:
    welcome, *about_keys = introduction(draft.seat, draft.seat.task(step.task))
    return [
        either(lambda touch: draft.page(welcome, touch)),
        *({"either": [draft.page(page), None]} for page in about_keys),
    ]


def block(draft: Draft, step: Block | CardList) -> list[Node]:
    seat = draft.seat
    page = part_opening(seat, step)
    if seat.parts == 1:
        page = replace(page, title="", progress=None)
    after_rest = seat.step > 1 and isinstance(seat.steps[seat.step - 2], Rest)
    return [trials(draft, seat.deal(step), "test", page) | {"after_rest": after_rest}]


def practice(draft: Draft, step: Practice) -> list[Node]:
    page = opening(draft.seat, step, draft.text("practice.title"))
    tries = step.tries if step.criterion else 1
    runs = [trials(draft, draft.seat.deal(step, n), "practice", page) for n in range(tries)]
    again = draft.text("practice.again", correct="{right}", cards="{total}")
    return [until_passed(draft, step.task, step.criterion, [[run] for run in runs], again)]


def until_passed(
    draft: Draft, task: str, criterion: float, tries: list[list[Node]], again: str
) -> Node:
    """A practice. With nobody there to decide, the session goes on after the last failed try."""
    counted = [[node["at"] for node in nodes] for nodes in tries]
    draft.entry("practice", task=task, criterion=criterion, tries=counted)
    return {"type": "tries", "criterion": criterion, "tries": tries, "again": again}


def rest(draft: Draft, step: Rest) -> list[Node]:
    return [{"type": "rest", "text": step.text, "ms": 1000 * step.duration_s}]


def trials(draft: Draft, run: Run, phase: str, page: Page, cells: Row | None = None) -> Node:
    """A run of trials after its opening `page`. The warm-up, if there is one, comes first."""
    step, task, dealt = run.step, run.task, [*filter(None, [run.warmup]), *run.trials]
    cells = {**(cells or {}), "phase": phase, "block_type": run.block_type}
    has_summary = bool(step.summary or step.duration_s)
    # A page that has no use for the answers does not get them.
    is_judged = step.feedback or has_summary or phase == "practice"
    at = draft.entry(
        "trials",
        cells=cells,
        keys=dict(zip(task.order, task.keys, strict=True)),
        warmup=bool(run.warmup),
        timed=bool(step.duration_s),
        trials=[(draft.facts.place(_facts(run, t)), t.deadline_ms) for t in dealt],
    )
    looks = (draft.looks.place(_look(draft, run, t, phase, is_judged)) for t in dealt)
    return {
        "type": "trials",
        "at": at,
        "opening": either(lambda touch: _opening(draft, run, page, touch or step.mouse)),
        "hand": either(lambda touch: _hand(draft, task, phase, touch or step.mouse)),
        "mouse": step.mouse,
        "test": phase == "test",
        "warmup": bool(run.warmup),
        "duration_ms": step.duration_s and 1000 * step.duration_s,
        "feedback_ms": run.timing.feedback_ms * step.feedback,
        "advice_ms": run.timing.feedback_ms * ERROR_FEEDBACK,
        "summary": has_summary,
        "scored": step.is_scored(),
        "trials": [
            (look, t.blank_ms, t.fixation_ms, t.deadline_ms, t.length_ms)
            for look, t in zip(looks, dealt, strict=True)
        ],
    }


def _opening(draft: Draft, run: Run, page: Page, touch: bool) -> Node:
    rule = run.task.rule_text(run.rule), run.task.browser_rule_text(run.rule, touch)
    page = replace(page, text=page.text.replace(*rule))
    prompt = draft.text("browser.tap" if touch else "page.start")
    return draft.page(page, touch, "browser.start") | {"prompt": prompt}


def _stakes(run: Run, trial: Trial) -> list[object] | None:
    """The points for a right response and for a wrong one."""
    row = {**trial.factors, "phase": "test", "response": "any"}
    cells = [earned(run.step, row | {"correct": correct}) for correct in (True, False)]
    return [each["earned"] for each in cells] if run.step.is_scored() else None


def _facts(run: Run, trial: Trial) -> Node:
    return {
        "answer": trial.answer,
        "responses": list(trial.responses),
        "factors": dict(trial.factors),
        "lures": dict(trial.lures),
        "stakes": _stakes(run, trial),
    }


def _look(draft: Draft, run: Run, trial: Trial, phase: str, is_judged: bool) -> Node:
    look: Node = {"frames": [(at, draft.placed(trial.picture(at))) for at in trial.times_ms]}
    if set(trial.responses) != set(run.task.order):
        look["responses"] = list(trial.responses)
    if is_judged or trial.answer is None:
        look |= {"answer": trial.answer, "stakes": _stakes(run, trial)}
    if phase == "practice" and run.step.feedback:
        look["advice"] = either(lambda touch: _advice(draft, run, trial, touch or run.step.mouse))
    return look


def _advice(draft: Draft, run: Run, trial: Trial, touch: bool) -> str:
    label = draft.seat.key_map(run.task).label(trial.answer) if trial.answer else ""
    advice = run.task.advice(trial, label)
    if touch and advice and trial.answer:
        return draft.text("browser.advice", response=run.task.response_name(trial.answer))
    return advice


def _hand(draft: Draft, task: Task, phase: str, touch: bool) -> list[Node]:
    """A button for each response, below the stimulus, or else its `area` in the stimulus."""
    key_map = draft.seat.key_map(task, phase == "practice", touch)
    return [
        {
            "response": response,
            "name": task.response_name(response),
            "key": key,
            "label": label,
            "picture": art and draft.picture(art),
            "area": task.response_area(response),
        }
        for response, key, label, art in zip(
            key_map.responses, key_map.keys, key_map.labels, key_map.pictures, strict=True
        )
    ]
