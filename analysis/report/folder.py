"""The folder of results. It never mixes two analyses, and never replaces a file of the user's."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...stimuli.errors import StrooplabError
from ..sections.section import Figure, Table
from .drawing_ahead import Pictures, draw
from .plan import plan_text
from .results import Results
from .tables import csv_bytes

# Told what is being done, and how much of that stage is finished, from 0 to 1.
Progress = Callable[[str, float], None]

RESULTS, REPORT, PARTICIPANTS = "results.json", "report.html", "participants.csv"
PLAN, PLAN_AS_RUN, MANUSCRIPT = "plan.toml", "plan_as_run.toml", "manuscript"
_OWN_NAME = re.compile(
    r"report\.html|participants\.csv|plan(_as_run)?\.toml"
    r"|(tables|figures|manuscript)/[\w-]+\.(csv|svg|pdf|sav|docx|R)"
)


def write_folder(
    analysis: Results,
    out: Path,
    report: bool,
    pdf_figures: bool,
    manuscript: bool,
    progress: Progress,
    draw: Callable[[Figure, bool, bool], Pictures] = draw,
) -> Path:
    earlier, simulated = check_folder(out), analysis.study.simulated
    items = [item for section in analysis.sections for item in section.body]
    files = {PARTICIPANTS: csv_bytes(analysis.participants, simulated)}
    plan = plan_text(analysis.study.options, analysis.reading).encode("utf-8", "replace")
    if _was_given(out / PLAN, analysis) and (out / PLAN).read_bytes() != plan:
        earlier = [name for name in earlier if name != PLAN]
        files[PLAN_AS_RUN] = plan
    else:
        earlier += [PLAN] * _was_given(out / PLAN, analysis)
        files[PLAN] = plan
    for table in (item for item in items if isinstance(item, Table)):
        files[f"tables/{table.name}.csv"] = csv_bytes(table.data, simulated)
    if report:
        progress("Drawing", 0)
        from .page import page

        figures = [item for item in items if isinstance(item, Figure)]
        pictures = {}
        for done, figure in enumerate(figures, start=1):
            kinds = ["svg", "pdf"] if pdf_figures else ["svg"]
            pictures[figure.name] = drawn = draw(figure, pdf_figures, simulated)
            files |= {f"figures/{figure.name}.{kind}": drawn[kind] for kind in kinds}
            progress("Drawing", done / len(figures))
        files[REPORT] = page(analysis, pictures).encode("utf-8", "replace")
    if manuscript:
        progress("Writing the manuscript", 0)
        from .manuscript import manuscript_files

        files |= {f"{MANUSCRIPT}/{k}": data for k, data in manuscript_files(analysis).items()}
    _spare(out, [*files, *earlier], earlier, analysis.results["inputs"])
    for name in earlier:
        (out / name).unlink(missing_ok=True)
    # results.json goes first: it says which of the other files are ours.
    analysis.results["files"] = {name: _digest(files[name]) for name in sorted(files)}
    for name, data in ({RESULTS: to_json(analysis.results).encode()} | files).items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)
    return out / (REPORT if report else RESULTS)


def _was_given(path: Path, analysis: Results) -> bool:
    """The plan that an analysis was run with is never changed, wherever it lies."""
    return analysis.plan is not None and path.resolve() == analysis.plan.resolve() and path.exists()


def to_json(results: dict[str, Any]) -> str:
    return json.dumps(results, indent=2, allow_nan=False) + "\n"


def check_folder(out: Path) -> list[str]:
    """The files of an earlier analysis that nobody has edited. Refuses a foreign folder."""
    if out.exists() and not out.is_dir():
        raise StrooplabError(f"{out}: this is a file. Give --out a folder.")
    if not (out / RESULTS).exists():
        _spare(out, [PARTICIPANTS, REPORT], [], [])
        return []
    try:
        earlier = json.loads((out / RESULTS).read_bytes())
        if earlier["results_version"]:
            return [
                name
                for name, digest in earlier["files"].items()
                if _OWN_NAME.fullmatch(name)
                and (out / name).is_file()
                and _digest((out / name).read_bytes()) == digest
            ]
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise _in_the_way(out / RESULTS)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _spare(out: Path, names: list[str], ours: list[str], inputs: list[dict[str, Any]]) -> None:
    read = {Path(file["path"]).resolve() for file in inputs}
    for name in names:
        if (out / name).resolve() in read:
            raise StrooplabError(
                f"{out / name}: this file was read as input, and the results would replace it. "
                "Move it, or choose another folder with --out."
            )
        if name not in ours and (out / name).exists():
            raise _in_the_way(out / name)


def _in_the_way(path: Path) -> StrooplabError:
    return StrooplabError(
        f"{path}: this was edited, or is not from an earlier analysis, and the results would "
        "replace it. Move it, or choose another folder with --out."
    )
