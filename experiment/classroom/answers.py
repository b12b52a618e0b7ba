"""A run as the first release's page sent it. A phone may still hold one."""

from typing import Annotated, Literal

from pydantic import Field

from ...stimuli.stroopd.cards import Colour
from ..design.timing import values
from ..logformat.browser import Misfit, Played
from ..logformat.table import Row
from ..logformat.trials import trial_row, trials_table
from ..records.enrolment import design_details
from ..records.log import software, timestamp
from .dealing import Deal
from .limits import Message

_Ms = Annotated[float, Field(ge=0, le=1e10)]
_Count = Annotated[int, Field(ge=0, le=100_000)]


class Response(Message):
    colour: Colour
    rt_ms: _Ms
    by: Literal["key", "touch", "mouse"]


class Answer(Message):
    """`hidden` says that the page was hidden, or lost the focus, during this trial."""

    response: Response | None
    onset_ms: _Ms
    fixation_ms: _Ms
    early_presses: _Count = 0
    hidden: bool = False
    after_gap: bool = False


class Submission(Message):
    answers: list[Answer] = Field(max_length=500)


def answered(deal: Deal, answers: list[Answer]) -> Played:
    rows, now = scored(deal, answers), timestamp()
    record = {
        "started": now,
        "ended": now,
        "completed": True,
        "stopped": None,
        **design_details(deal.protocol, deal.group, deal.seed),
        **software(),
        "keyboard_backend": "browser",
        "gaps": [],
        "notes": [],
        "rows": {"trials": len(rows)},
    }
    return Played(record, {trials_table(record): rows})


def scored(deal: Deal, answers: list[Answer]) -> list[Row]:
    """One row for each card that was dealt. The page says what was pressed, never what is right."""
    protocol, parts = deal.protocol, deal.parts
    dealt = sum(len(part.cards()) for part in parts)
    if len(answers) != dealt:
        raise Misfit(f"{len(answers)} answers to {dealt} cards")
    if any(
        a.response and a.response.rt_ms > max(values(protocol.timing.deadline_ms)) for a in answers
    ):
        raise Misfit("a response after the deadline")
    rows: list[Row] = []
    for block, part in enumerate(parts, 1):
        keys = dict(zip(part.run.task.order, part.run.task.keys, strict=True))
        for index, (trial, position) in enumerate(part.cards()):
            answer = answers[len(rows)]
            cells: Row = {
                "phase": "warmup" if position is None else part.phase,
                "step": block,
                "block": block,
                "block_type": part.run.block_type,
                "trial": len(rows) + 1,
                "position": position,
                "onset_ms": answer.onset_ms,
                "fixation_ms": answer.fixation_ms,
                "early_presses": answer.early_presses,
                "lost_focus": answer.hidden,
                "after_gap": answer.after_gap,
            }
            colour, rt_ms = None, None
            if response := answer.response:
                colour, rt_ms = response.colour, response.rt_ms
                cells["response_key"] = keys[colour] if response.by == "key" else response.by
            previous = rows[-1] if index and not answer.after_gap else None
            rows.append(trial_row(trial, colour, rt_ms, previous, cells))
    return rows
