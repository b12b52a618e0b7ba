"""Analysing data into a folder of results."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import accumulate
from pathlib import Path

from ...analysis import Analysis, Options
from ...analysis.pipeline import run_analysis
from ...analysis.read import ReadOptions
from ...analysis.report.drawing_ahead import DrawingAhead, draw
from ...analysis.report.folder import check_folder, write_folder
from ...analysis.report.plan import Plan, plan_text
from ...stimuli.errors import StrooplabError

# From this size on, the analysis takes longer than a second process needs to start.
_LARGE_BYTES = 1_000_000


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
    with DrawingAhead(pdf_figures) if report and _is_large(paths) else nullcontext() as ahead:
        done = run_analysis(paths, options, reading, plan, progress, ahead)
        drawing, tell = ahead.draw if ahead else draw, progress or (lambda stage, share: None)
        return done, write_folder(done, out, report, pdf_figures, manuscript, tell, drawing)


def _is_large(paths: Sequence[Path]) -> bool:
    files = (file for path in paths for file in (path.iterdir() if path.is_dir() else [path]))
    sizes = accumulate(file.stat().st_size for file in files if file.is_file())
    return any(size > _LARGE_BYTES for size in sizes)


def write_plan(file: Path, options: Options, reading: ReadOptions) -> None:
    """Write the choices down, which needs no data."""
    if file.suffix.lower() != ".toml":
        raise StrooplabError(f"{file}: a plan's name ends in .toml, as in plan.toml.")
    if file.exists():
        raise StrooplabError(f"{file}: this exists already. Edit it, or choose another name.")
    file.write_text(plan_text(options, reading), encoding="utf-8", newline="\n")
