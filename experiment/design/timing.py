"""The times of a trial. Each is fixed, or drawn anew for every trial."""

from collections.abc import Iterator
from math import isfinite
from random import Random
from typing import Any

from pydantic import ValidationInfo, field_validator

from ...stimuli.settings import Settings, setting
from ...stimuli.tasks.order import shuffled_decks

# A number; [low, high] for a range; or values to draw from, as a longer list or { one_of = [...] }.
Time = float | list[float] | dict[str, list[float]]

# Feedback on an error in practice has more to read, and stays this many times as long.
ERROR_FEEDBACK = 2.5

_LONGEST_MS = 60_000
_LEAST_MS = {"deadline_ms": 200, "exposure_ms": 5, "trial_ms": 200, "soa_ms": -5000}
_FIXED = ("feedback_ms",)


class Timing(Settings):
    """`[timing]`. A step's own `timing` replaces any of these for that step."""

    blank_ms: Time = setting(250.0, "Blank screen (ms)", "Before each trial.")
    fixation_ms: Time = setting(500.0, "Fixation cross (ms)")
    deadline_ms: Time = setting(
        3000.0, "Time to respond (ms)", "A later response counts as missed."
    )
    feedback_ms: float = setting(
        600.0, "Feedback (ms)", "One number. An error in practice stays 2.5 times as long."
    )
    cue_ms: Time | None = setting(
        None, "Cue (ms)", "The empty splatter or bubble comes this long before the word.", rare=True
    )
    soa_ms: Time | None = setting(
        None,
        "Delay of the distractor (ms)",
        "What is to be ignored comes this long after the target, or before it if negative.",
        rare=True,
    )
    exposure_ms: Time | None = setting(
        None,
        "Exposure (ms)",
        "The stimulus goes after this long. The response can come later.",
        rare=True,
    )
    trial_ms: Time | None = setting(
        None,
        "Fixed length of a trial (ms)",
        "Blank included. Onsets keep to a schedule, as for EEG and fMRI.",
        rare=True,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _usable(cls, given: Any, info: ValidationInfo) -> Any:
        key = str(info.field_name)
        if given is None:
            return None
        listed = given.get("one_of") if isinstance(given, dict) and len(given) == 1 else given
        values = listed if isinstance(listed, list) and key not in _FIXED else [given]
        if not values or not all(type(v) in (int, float) and isfinite(v) for v in values):
            others = "" if key in _FIXED else ", a range such as [400, 900], or a longer list"
            raise ValueError(f"{key} must be a number, without quotes{others}; not {given!s:.40}.")
        for value in values:
            _check_value(key, value)
        if isinstance(given, list) and len(given) == 2 and key in ("cue_ms", "soa_ms"):
            raise ValueError(
                f"{key} = {given} would be a range, but this time is a factor with levels. For "
                f"these two, write {key} = {{ one_of = {given} }}."
            )
        if isinstance(given, list) and len(given) == 2 and given[0] > given[1]:
            raise ValueError(f"{key} = {given} is a range. Put the smaller number first.")
        return given

    def check_fit(self, feedback_ms: float) -> None:
        """Raise ValueError if the parts of a trial can outlast its fixed length."""
        if self.trial_ms is None:
            return
        lead = sum(max(values(time)) for time in (self.blank_ms, self.fixation_ms, self.cue_ms))
        lead -= min(0, *values(self.soa_ms))
        needed = lead + max(values(self.deadline_ms)) + feedback_ms
        if needed > (length := min(values(self.trial_ms))):
            raise ValueError(
                f"trial_ms = {length:g} is too short: the blank, the fixation, any cue, the "
                f"deadline and any feedback can take {needed:g} ms. Use that, or shorten them."
            )


def _check_value(key: str, value: float) -> None:
    if 0 < abs(value) < 5:
        raise ValueError(
            f"{key} = {value:g} is shorter than a screen can show. Times are in "
            f"milliseconds: use {value * 1000:g} for {value:g} s, or 0 for none."
        )
    if value < (least := _LEAST_MS.get(key, 0)):
        raise ValueError(f"{key} = {value:g} is too small. Use {least} or more.")
    if value > _LONGEST_MS:
        raise ValueError(f"{key} = {value:g} is too large. Use {_LONGEST_MS} or less.")


def values(time: Time | None) -> list[float]:
    """The numbers that were written for a time."""
    if isinstance(time, dict):
        return time["one_of"]
    return time if isinstance(time, list) else [time or 0]


def draws(time: Time, rng: Random) -> Iterator[float]:
    """A range is drawn from uniformly. Listed values come equally often."""
    if isinstance(time, list) and len(time) == 2:
        return iter(lambda: float(round(rng.uniform(*time))), None)
    return shuffled_decks(values(time), rng)
