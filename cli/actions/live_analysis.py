"""The results that the demo and the classroom show as they run. They cannot import `analysis`."""

import shutil
from collections import Counter
from collections.abc import Collection, Sequence
from math import isfinite
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import cast

from ...analysis import analyze, summarize
from ...analysis.read import read_logs
from ...analysis.report.drawing_ahead import draw
from ...analysis.report.page import page
from ...analysis.sections.section import Figure
from ...analysis.statistics import Limits
from ...analysis.statistics.inference import mean_interval
from ...experiment.demo.results import Analyst, Pair, Result
from ...experiment.demo.rounds import Round
from ...experiment.logformat.table import Row


def _people(rows: Sequence[Row], played: Round) -> dict[str, Result]:
    cells = [cell.name for cell in played.contrast.cells] if played.contrast else played.cells
    table = summarize(rows, played.contrast or played.effect).people.dropna(subset="effect_ms")
    fewest = _fewest_times(rows, played)
    return {
        str(name): Result(
            _two([row[f"{cell}_ms"] for cell in cells]),
            row["effect_ms"],
            _interval((row["ci95_low_ms"], row["ci95_high_ms"])),
            any(
                row[f"{cell}_n"] < fewest.get((name, cell), Limits.min_trials)
                or 100 - row[f"{cell}_error_percent"] < Limits.min_accuracy
                for cell in cells
            ),
        )
        for name, row in table.to_dict("index").items()
    }


def _two(ms: Sequence[float]) -> Pair:
    """The two times, or the two differences, that a contrast compares."""
    return (ms[0], ms[1]) if len(ms) == 2 else (ms[1] - ms[0], ms[3] - ms[2])


def _fewest_times(rows: Sequence[Row], played: Round) -> dict[tuple[object, str], float]:
    """By person and cell. A teacher's protocol may have fewer trials than are usually asked for."""
    test = (row for row in rows if row["phase"] == "test")
    cells = ((row, played.contrast.cell(row)) for row in test) if played.contrast else ()
    shown = Counter((row["participant"], cell.name) for row, cell in cells if cell)
    return {at: min(Limits.min_trials, n * Limits.min_accuracy / 100) for at, n in shown.items()}


def _group(people: Collection[Result]) -> Result:
    effect = mean_interval([each.effect_ms for each in people])
    first, second = (fmean(each.times_ms[cell] for each in people) for cell in (0, 1))
    return Result((first, second), effect["mean"], _interval(effect.get("ci95")))


def _interval(ends: Sequence[float] | None) -> Pair | None:
    return (ends[0], ends[1]) if ends and all(map(isfinite, ends)) else None


ANALYST = Analyst(_people, _group)


def reread(log: Path) -> list[Row]:
    """A log's rows as `analyze` reads them. It gets a lone copy, or it would skip a dropped run."""
    with TemporaryDirectory() as folder:
        data = read_logs([Path(shutil.copy(log, folder))])
    table = data.tables.get("puzzles", data.trials)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return cast("list[Row]", rows)


def report(folder: Path) -> bytes:
    """The report on a class, as one file."""
    found = analyze([folder])
    figures = (item for part in found.sections for item in part.body if isinstance(item, Figure))
    pictures = {figure.name: draw(figure, False, False) for figure in figures}
    return page(found, pictures, alone=True).encode("utf-8", "replace")
