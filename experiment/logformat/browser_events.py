"""What a page reports: what was pressed and when, and never what was right.

`at` is the number of an entry in the plan's key. Times count from the start of the session.
"""

from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter

from .answers import MAX_TYPED

_Ms = Annotated[float, Field(ge=0, le=1e11)]
_Count = Annotated[int, Field(ge=0, le=1_000_000)]
_Device = Literal["key", "mouse", "touch"]


class _Event(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)
    ms: _Ms  # when it was noted


class Start(_Event):
    type: Literal["start"]
    time: AwareDatetime


class Gap(_Event):
    type: Literal["gap"]
    reason: Literal["pause", "resumed"]


class StepDone(_Event):
    type: Literal["done"]
    step: int


class Shown(_Event):
    """A trial. A warm-up has no `position`. `elapsed_ms` is for timed runs."""

    type: Literal["trial"]
    at: _Count
    position: _Count | None = None
    response: str | None = None
    by: _Device | None = None
    rt_ms: _Ms | None = None
    onset_ms: _Ms
    blank_ms: _Ms
    fixation_ms: _Ms
    elapsed_ms: _Ms | None = None
    early_presses: _Count = 0
    unmapped_presses: _Count = 0
    extra_presses: _Count = 0
    lost_focus: bool = False


class TimeUp(_Event):
    type: Literal["time_up"]
    at: _Count


class BoardSeen(_Event):
    """A puzzle was shown: to be studied, for `study_ms` once that is known, or to be played."""

    type: Literal["board"]
    at: _Count
    study_ms: _Ms | None = None
    onset_ms: _Ms | None = None


class Moved(_Event):
    type: Literal["move"]
    at: _Count
    spot: Annotated[int, Field(ge=0, le=9)]
    pile: Annotated[int, Field(ge=0, le=3)]
    by: tuple[_Device, _Device]
    onset_ms: _Ms
    source_rt_ms: _Ms
    pile_rt_ms: _Ms
    cancels: _Count = 0


class PuzzleEnded(_Event):
    type: Literal["end"]
    at: _Count
    ended: Literal["solved", "budget", "stuck", "gave_up", "timeout"]
    cancels: _Count = 0
    unmapped_presses: _Count = 0
    lost_focus: bool = False


class Answered(_Event):
    """An option is given by its number."""

    type: Literal["answer"]
    at: _Count
    value: int | Annotated[str, Field(max_length=MAX_TYPED)] | None = None


Event = Start | Gap | StepDone | Shown | TimeUp | BoardSeen | Moved | PuzzleEnded | Answered
EVENTS = TypeAdapter(list[Annotated[Event, Field(discriminator="type")]])
