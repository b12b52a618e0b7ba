"""Analysing data into a folder of results."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...analysis import Analysis, Options, analyze
from ...analysis.read import ReadOptions
from ...analysis.report.folder import check_folder
from ...analysis.report.plan import Plan, plan_text
from ...stimuli.errors import StrooplabError


def analyze_into(
    paths: Sequence[Path],
    out: Path,
    options: Options | None = None,
    reading: ReadOptions | None = None,
    report: bool = True,
    pdf_figures: bool = False,
    progress: Callable[[str, float], None] | None = None,
    plan: Path | Plan | None = None,
    manuscript: bool = False,
) -> tuple[Analysis, Path]:
    """The analysis and its main file. A folder that cannot be used is refused before the work."""
    check_folder(out)
    done = analyze(paths, options, reading=reading, plan=plan, progress=progress)
    return done, done.write(
        out, report=report, pdf_figures=pdf_figures, manuscript=manuscript, progress=progress
    )


def write_plan(file: Path, options: Options, reading: ReadOptions) -> None:
    """Write the choices down, which needs no data."""
    if file.suffix.lower() != ".toml":
        raise StrooplabError(f"{file}: a plan's name ends in .toml, as in plan.toml.")
    if file.exists():
        raise StrooplabError(f"{file}: this exists already. Edit it, or choose another name.")
    file.write_text(plan_text(options, reading), encoding="utf-8", newline="\n")
