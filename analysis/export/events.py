"""The four columns that BIDS defines for events, in seconds, from each table of the log."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from .session_files import Record, entries, part
from .variables import Variable

COLUMNS = ("onset", "duration", "trial_type", "response_time")
_SCAN_ONSET = "scan_onset_ms"


@dataclass(frozen=True)
class Events:
    """Which columns of a table give them. The duration is the sum of `lasts`."""

    onset: str
    lasts: tuple[str, ...]
    duration_text: str
    trial_type: str
    response_time: str

    def variables(self, own: tuple[Variable, ...]) -> tuple[Variable, ...]:
        """The four columns, and then the log's own."""
        named = {variable.name: variable for variable in own}
        onset, kind, time = (named[n] for n in (self.onset, self.trial_type, self.response_time))
        about = f"{onset.name} in seconds. {onset.description}"
        if _SCAN_ONSET in named:
            about += (
                f" In a file with a run number it is {_SCAN_ONSET}, from the scanner's trigger."
            )
        return (
            Variable("onset", "number", about, unit="s"),
            Variable("duration", "number", self.duration_text, unit="s"),
            Variable("trial_type", "text", f"Copy of {kind.name}. {kind.description}", kind.levels),
            Variable(
                "response_time", "number", f"{time.name} in seconds. {time.description}", unit="s"
            ),
            *(replace(variable, name=_apart(variable.name)) for variable in own),
        )

    def cells(self, own: pd.DataFrame, record: Record) -> pd.DataFrame:
        parts = [own[name].tolist() for name in self.lasts] or [["0"] * len(own)]
        if "outcome" in own:  # an unanswered stimulus stays up until the deadline
            parts = [own["rt_ms"].mask(own["outcome"] == "timeout", _deadline(record)).tolist()]
        is_scanned = _SCAN_ONSET in own and all(own[_SCAN_ONSET])
        front = zip(
            map(_seconds, own[_SCAN_ONSET if is_scanned else self.onset]),
            map(_seconds, *parts),
            own[self.trial_type],
            map(_seconds, own[self.response_time]),
            strict=True,
        )
        events = pd.DataFrame(list(front), own.index, list(COLUMNS))
        return pd.concat([events, own.rename(columns=_apart)], axis=1)


def by_scan(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of each scanner run, after its part of a file's name. The rest have no such part."""
    if _SCAN_ONSET not in rows:
        yield "", rows
        return
    for scan, own in rows.groupby("scan", sort=False):
        yield f"_run-{scan}" * bool(scan), own


def _deadline(record: Record) -> str:
    """The protocol's one deadline. Where it varies, the log does not say which a trial had."""
    protocol = part(record, "protocol")
    usual = part(protocol, "timing").get("deadline_ms")
    own = (part(step, "timing").get("deadline_ms", usual) for step in entries(protocol, "step"))
    return str(usual) if isinstance(usual, int | float) and all(ms == usual for ms in own) else ""


def _apart(name: str) -> str:
    """A task's own column cannot keep a name that BIDS defines."""
    return f"task_{name}" if name in COLUMNS else name


def _seconds(*milliseconds: str) -> str:
    return f"{sum(map(float, milliseconds)) / 1000:.6f}" if all(milliseconds) else ""


_ACTION = Events("time_ms", (), "Always 0: an action is an instant.", "action", "rt_ms")

EVENTS = {
    "trials": Events(
        "onset_ms",
        ("rt_ms",),
        "From stimulus onset to the response or, on a timeout, to the protocol's deadline. "
        "Empty on a timeout if the deadline varies.",
        "congruency",
        "rt_ms",
    ),
    "puzzles": Events(
        "onset_ms",
        ("first_move_ms", "execution_ms"),
        "From board onset to the last attempt's second key. Empty if there was no attempt.",
        "puzzle_kind",
        "first_move_ms",
    ),
    "moves": Events(
        "onset_ms",
        ("source_rt_ms", "pile_rt_ms"),
        "From the onset to the key that chose the pile.",
        "grade",
        "source_rt_ms",
    ),
    "stroopd": _ACTION,
    "skipbo": _ACTION,
}
