"""What was read from several tables as one frame, in which each row can be traced to its file."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from ...wording import counted
from ..findings import Findings, at_most, quoted
from ..formats.sheet import Sheet
from .numbers import Ints, Mask
from .rows import Rows
from .text_column import groups


class Pool:
    def __init__(self, parts: Iterable[tuple[Rows, pd.DataFrame]], found: Findings) -> None:
        """Each frame's column @row holds the numbers of its rows in their table."""
        self.tables, frames = zip(*parts, strict=True)
        self.found, self.frame = found, _concatenated(frames)
        self.table = np.repeat(np.arange(len(frames), dtype=np.uint32), list(map(len, frames)))
        self.row = self.frame.pop("@row").to_numpy()

    def groups(self, *names: str) -> Ints:
        return groups(*(self.frame[name] for name in names))

    def place(self, at: int) -> str:
        return str(self.tables[self.table[at]].place(int(self.row[at])))

    def sheet(self, at: int) -> Sheet:
        rows: Rows = self.tables[self.table[at]]
        return rows.sheet_of(self.row[at])

    def leave_out_copies(self, copies: Mask, originals: Ints, noun: str) -> None:
        """`originals` has, for each row, the first that is like it."""
        if not copies.any():
            return
        edges = np.flatnonzero(np.diff(copies, prepend=False, append=False))
        notes = [
            f"{self.place(start)}: {counted(end - start, noun)} already given in "
            f"{self.place(originals[start])}, and counted once."
            for start, end in edges.reshape(-1, 2)[:1000]
        ]
        self.found.notes += at_most(notes, 10, f"more places with {noun}s given twice")
        for number, rows in enumerate(self.tables):
            own = self.row[copies & (self.table == number)]
            rows.leave_out(np.isin(np.arange(len(rows)), own), "given twice")
        self.frame = self.frame[~copies].reset_index(drop=True)
        self.table, self.row = self.table[~copies], self.row[~copies]


def _concatenated(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """pandas keeps a column as categories only if it has the same ones in every frame."""
    names = {name for frame in frames for name in frame.select_dtypes("category")}
    for name in names if len(frames) > 1 else ():
        columns = [frame[name].astype("category") for frame in frames if name in frame]
        kind = pd.CategoricalDtype(sorted({v for c in columns for v in c.cat.categories}, key=str))
        for frame in frames:
            frame[name] = pd.Series(frame.get(name), frame.index).astype(kind)
    return pd.concat(frames, ignore_index=True)


def alike_ids(ids: Iterable[str], spelling: Callable[[str], str]) -> list[list[str]]:
    """Each set of several ids that have one `spelling`."""
    alike = defaultdict(list)
    for name in ids:
        alike[spelling(name)].append(name)
    return [names for names in alike.values() if len(names) > 1]


def note_padded_ids(ids: Iterable[str], found: Findings) -> None:
    if alike := alike_ids(filter(str.isdigit, ids), lambda name: name.lstrip("0")):
        found.notes.append(
            f"These ids are taken as different participants: {'; '.join(map(quoted, alike[:5]))}. "
            "If a spreadsheet dropped the zeros from one, put them back."
        )
