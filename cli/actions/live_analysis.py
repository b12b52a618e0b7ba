"""The results that the demo and the classroom show as they run. They cannot import `analysis`."""

from collections.abc import Collection, Sequence
from math import isfinite
from pathlib import Path
from statistics import fmean

from ...analysis import analyze, summarize
from ...analysis.report.drawing_ahead import draw
from ...analysis.report.page import page
from ...analysis.sections.section import Figure
from ...analysis.statistics import Limits
from ...analysis.statistics.inference import mean_interval
from ...experiment.demo.results import Analyst, Pair, Result
from ...experiment.demo.rounds import Round
from ...experiment.logformat.table import Row


def _people(rows: Sequence[Row], played: Round) -> dict[str, Result]:
    first, second = (f"{cell}_ms" for cell in played.cells)
    table = summarize(rows, played.effect).people.dropna(subset="effect_ms")
    return {
        str(name): Result(
            (row[first], row[second]),
            row["effect_ms"],
            _interval((row["ci95_low_ms"], row["ci95_high_ms"])),
            any(_doubtful(row[f"{cell}_n"], row[f"{cell}_error_percent"]) for cell in played.cells),
        )
        for name, row in table.to_dict("index").items()
    }


def _doubtful(trials: int, error_percent: float) -> bool:
    return trials < Limits.min_trials or 100 - error_percent < Limits.min_accuracy


def _group(people: Collection[Result]) -> Result:
    effect = mean_interval([each.effect_ms for each in people])
    first, second = (fmean(each.times_ms[cell] for each in people) for cell in (0, 1))
    return Result((first, second), effect["mean"], _interval(effect.get("ci95")))


def _interval(ends: Sequence[float] | None) -> Pair | None:
    return (ends[0], ends[1]) if ends and all(map(isfinite, ends)) else None


ANALYST = Analyst(_people, _group)


def report(folder: Path) -> bytes:
    """The report on a class, as one file."""
    found = analyze([folder])
    figures = (item for part in found.sections for item in part.body if isinstance(item, Figure))
    pictures = {figure.name: draw(figure, False, False) for figure in figures}
    return page(found, pictures, alone=True).encode("utf-8", "replace")
