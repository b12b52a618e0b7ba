"""PsychoPy Builder and Pavlovia: a row per routine, with columns for each component and loop."""

import re
from collections.abc import Iterator
from functools import reduce

import numpy as np

from ..formats.sheet import Sheet
from ..table import vocabulary as v
from ..table.numbers import Floats
from ..table.text_column import Cells, groups
from .base import ComponentTool, Mark

_LOOP_END = re.compile(r"[\W_]*this[\W_]*(trial)?[\W_]*n$", re.I)


class PsychoPy(ComponentTool):
    name = "PsychoPy"
    own_time = ".+(rt|time)"
    unit = "s"
    accuracy_suffix = "corr"
    response_suffix = "keys"
    block = (v.BLOCK, "loop")
    run = "date"

    @classmethod
    def recognises(cls, keys: set[str], sheet: Sheet) -> bool:
        return "psychopyversion" in keys or any(
            key.endswith(("thisn", "thistrialn"))
            or (key.endswith(("keys", "corr")) and key[:-4] and f"{key[:-4]}rt" in keys)
            for key in keys
        )

    def _loops(self) -> dict[str, Cells]:
        """Each loop's trial counter, the innermost loop last."""
        columns = self.components("thistrialn") | self.components("thisn")
        counters = {_LOOP_END.sub("", name): self[name] for name in columns.values()}
        # An outer loop fills at least the rows of an inner one, and its columns come first.
        return dict(sorted(counters.items(), key=lambda item: -item[1].filled.sum()))

    def counters(self) -> Iterator[tuple[str, list[Floats]]]:
        if loops := self._loops():
            counts = [np.nan_to_num(cells.numbers, nan=-1) for cells in loops.values()]
            innermost = reduce(lambda outer, inner: np.where(inner < 0, outer, inner), counts)
            loop = self["@loop"]
            outer = [n * ~loop.where(name.__eq__) for name, n in zip(loops, counts, strict=True)]
            yield "the loops' counters", [groups(self.runs, loop).astype(float), *outer, innermost]
        yield from super().counters()

    def time_columns(self) -> list[str]:
        """A mouse logs its clicks under `time`, beside `x`."""
        mice = self.components("x")
        return super().time_columns() + [n for c, n in self.components("time").items() if c in mice]

    def prepare(self) -> None:
        super().prepare()
        loops = self._loops()
        innermost = np.zeros(len(self), dtype=np.int64)
        for number, counter in enumerate(loops.values(), 1):
            innermost[counter.filled] = number
        self.columns["@loop"] = Cells.of(innermost, ["", *loops])

    def practice(self) -> Mark | None:
        # Times are no guide, since the key that ends practice is logged with the next trial.
        scored = {n: self[n] for n in self.components("corr").values()}
        marks = {n: c.filled for n, c in (scored | self._loops()).items() if v.is_practice(n, True)}
        if not marks:
            return None
        return np.logical_or.reduce(list(marks.values())), f"the rows of {list(marks)[-1]}"
