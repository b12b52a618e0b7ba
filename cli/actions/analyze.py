"""Analysing data into a folder of results."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...analysis import Analysis, Options, analyze
from ...analysis.read import ReadOptions
from ...analysis.report.folder import check_folder


def analyze_into(
    paths: Sequence[Path],
    out: Path,
    options: Options | None = None,
    reading: ReadOptions | None = None,
    report: bool = True,
    pdf_figures: bool = False,
    progress: Callable[[str, float], None] | None = None,
) -> tuple[Analysis, Path]:
    """The analysis and its main file. A folder that cannot be used is refused before the work."""
    check_folder(out)
    done = analyze(paths, options, reading=reading, progress=progress)
    return done, done.write(out, report=report, pdf_figures=pdf_figures, progress=progress)
