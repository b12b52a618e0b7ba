"""What reading gives the analysis: the trials, and an account of how they were got."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

# Every table of trials has these, whichever tool wrote the files.
CORE_COLUMNS = (
    "participant",
    "session",
    "block",
    "trial",
    "phase",
    "task",
    "block_type",
    "congruency",
    "correct",
    "rt_ms",
    "source",
)
# The `source` of data that strooplab did not record.
EXTERNAL = "external"


@dataclass(frozen=True)
class InputFile:
    """A file that went into the data set."""

    path: Path
    sha256: str
    format: str
    rows: int


@dataclass(frozen=True)
class Design:
    """What another tool's task and its two conditions are called."""

    task: str = ""  # such as "flanker", or blank if nothing names it
    stroop: bool = True  # whether the task may be described as naming the ink
    congruent: str = "congruent"
    incongruent: str = "incongruent"


class Caution(NamedTuple):
    """A doubt that reading leaves. Its `fact` goes into the text to paste."""

    fact: str
    advice: str = ""
    column: str = ""  # comparing this column's levels settles it


@dataclass
class Dataset:
    """Stroop data from any tool, in the columns of strooplab's own log.

    `trials` has `CORE_COLUMNS`, then the input's other columns, in the order the trials were run.
    `participant` and `session` are text, `block` and `trial` integers, and `rt_ms` is NaN where
    there was no response. `correct` is 1.0 or 0.0, and NaN only where a file gives neither a
    response nor a verdict. `congruency` is congruent, neutral or incongruent.

    Where the input has one row per person, `per_person` is true and `trials` has a row for each
    person and condition, which must not be trimmed. `unit` is then the unit the file used.

    Every row read is in `trials` or counted in `left_out`, under its reason. Everyone who is in
    the files but not in `trials` is in `people_left_out`. `ordered` is false where nothing says
    in which order the trials were run.

    >>> data = Dataset(pd.DataFrame({"rt_ms": [612.0, 705.0]}), left_out={"practice": 4})
    >>> data.rows_read
    6
    """

    trials: pd.DataFrame
    source: str = EXTERNAL
    protocols: tuple[str, ...] = ()
    native: bool = False
    per_person: bool = False
    unit: str = "ms"
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    sessions: list[dict[str, Any]] = field(default_factory=list)
    files: list[InputFile] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    people_left_out: dict[str, str] = field(default_factory=dict)  # the reason for each id
    log_problems: list[str] = field(default_factory=list)  # the notes on what our logs have lost
    cautions: list[Caution] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # the files that were skipped as such
    design: Design | None = None  # None for our own logs, whose session files say
    ordered: bool = True
    # For a column that describes people, the cell that differs from the person's other rows.
    odd_cells: dict[str, str] = field(default_factory=dict)

    @property
    def rows_read(self) -> int:
        return len(self.trials) + sum(self.left_out.values())
