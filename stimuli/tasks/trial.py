"""Trials as values, and what a step asks a task for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..scene import Sprite


@dataclass(frozen=True)
class Trial:
    """One trial. Positions count from the fixation cross, and times from the onset of `shows`.

    - `answer`: the right response, or None if it is right to give none.
    - `factors`: cells for the log, besides those of the condition that the trial was made for.
    - `marker`: the code sent to EEG equipment at the onset.
    - `frames`: other pictures, by the time in ms at which each replaces what is on the screen.
      A cue has a negative time, and `{150: []}` takes the stimulus away after 150 ms.
    - `lures`: wrong responses that the stimulus suggests, with the `outcome` to log for each.
    - `responses`, `blank_ms`, `fixation_ms`, `deadline_ms`: the allowed responses and the times
      around the stimulus. Those left out are filled in from the task and the protocol.

    >>> from strooplab.stimuli.tasks import Panel, Sprite, Trial
    >>> dot = Sprite(Panel(0.04, 0.04, "white"), x=0.3)
    >>> Trial([dot], answer="right", frames={150: []}).times_ms
    [0, 150]
    """

    shows: Sequence[Sprite]
    answer: str | None
    factors: Mapping[str, Any] = field(default_factory=dict)
    marker: int = 10
    frames: Mapping[float, Sequence[Sprite]] = field(default_factory=dict)
    lures: Mapping[str, str] = field(default_factory=dict)
    responses: Sequence[str] = ()
    blank_ms: float | None = None
    fixation_ms: float | None = None
    deadline_ms: float | None = None
    length_ms: float | None = None  # from the protocol's trial_ms

    def __post_init__(self) -> None:
        for shown in (self.shows, *self.frames.values()):
            if not isinstance(shown, list | tuple) or not all(isinstance(s, Sprite) for s in shown):
                raise TypeError(
                    "a trial shows a list of sprites, as in Trial([Sprite(art)], answer)"
                )

    @property
    def times_ms(self) -> list[float]:
        return sorted({0, *self.frames})

    def picture(self, at_ms: float = 0) -> tuple[Sprite, ...]:
        """What is on the screen at that time."""
        since = max(time for time in self.times_ms if time <= at_ms)
        return tuple(self.frames[since] if since else self.shows)


@dataclass(frozen=True)
class Request:
    """A step's order for trials. `kind` is block, practice or list, and `rule` is its `task`."""

    kind: str
    rule: str
    trials: int
    neutral: bool = True
    congruency: str | None = None
    congruent_share: float | None = None
    equal_frequency: bool = False
    items: Sequence[Mapping[str, str]] = ()
    folder: Path = Path()  # from which the items' pictures are named
