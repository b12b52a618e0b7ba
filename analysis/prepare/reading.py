"""Reading files for a researcher's own contrast, which needs no congruency."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...stimuli.errors import StrooplabError
from ...stimuli.tasks.contrast import Contrast
from ..read import Dataset, ReadOptions
from ..read.intake import Progress
from ..read.load import Paths, read_compactly
from .factors import spelled
from .trials import occurring


def read_for(
    contrasts: Sequence[str],
    given: Paths,
    reading: ReadOptions,
    progress: Progress,
    people: Path | None,
) -> Dataset:
    """Read as usual. If that fails, or loses a contrast's levels, read without a congruency."""
    asked = [Contrast.parse(text) for text in contrasts]
    told = reading.condition_column or reading.congruent or reading.incongruent or reading.neutral
    read = partial(read_compactly, given, progress=progress, people=people)
    if not asked or told:
        return read(reading)
    plainly = replace(reading, condition_column="@none")
    try:
        data = read(reading)
    except StrooplabError:
        if any("congruency" in contrast.compare for contrast in asked):
            raise
        return read(plainly)
    if data.native or not any(_is_lost(data, contrast) for contrast in asked):
        return data
    return read(plainly)


def _is_lost(data: Dataset, contrast: Contrast) -> bool:
    """Whether reading a congruency renamed the contrast's levels or set their rows aside."""
    ((typed, pair),) = contrast.compare.items()
    column = spelled(typed, map(str, data.trials))
    renamed = column is None and typed.casefold() == "condition"
    found = occurring(data.trials, "congruency" if renamed else column or "")
    set_aside = column and data.left_out.keys() & {"another condition", "no condition"}
    return bool(renamed or set_aside) and not all(spelled(level, found) for level in pair)
