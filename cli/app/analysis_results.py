"""One folder of results: its report, its downloads, and the command that gives it again."""

from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote

from starlette.responses import Response

from ...analysis.report.folder import MANUSCRIPT, PARTICIPANTS, PLAN, PLAN_AS_RUN, REPORT
from ...analysis.report.plan import read_plan
from ...stimuli.errors import StrooplabError
from ..actions.saved_results import (
    SavedResults,
    data_files,
    data_of,
    next_results_folder,
    saved_results,
)
from ..actions.studies import StudyFolder
from ..terminal.options import as_typed
from .analysis_choices import Chosen
from .analysis_words import clickable, described
from .page import Page, Routes

routes = Routes()
_WORD_FILE = f"{MANUSCRIPT}/manuscript.docx"
_MOST_SIDE_FILES = 100


@routes.get("analyse/results")
def show(page: Page) -> Response:
    saved, study = _named(page), page.study
    chosen, files = _choices_of(saved, study), saved.files
    again = page.url("analyse", None, set=1, **chosen)
    advice = [text for text in saved.results.get("warnings", []) if " --" in text]
    return page.render(
        "analyse_results.html",
        saved=saved,
        latest=saved_results(study)[0],
        changes=saved.changes(study),
        again=again,
        choices=described(chosen),
        advice=[clickable(text, data_of(study), again) for text in advice],
        command=_command(saved, study, chosen),
        report=REPORT if REPORT in files else None,
        word=_WORD_FILE if _WORD_FILE in files else None,
        plan=_plan_of(saved).name if _plan_of(saved).name in files else None,
    )


@routes.get("analyse/file")
def one_file(page: Page) -> Response:
    saved, name = _named(page), page.query.get("file", "")
    if name not in saved.files:
        raise StrooplabError(f"{saved.folder} has no {name}. Analyse again to make it.")
    return page.file(page.study.inside(saved.folder / name), "view" not in page.query)


@routes.get("analyse/zip")
def several_files(page: Page) -> Response:
    saved, part = _named(page), "tables" if "tables" in page.query else ""
    wanted = ("tables/", PARTICIPANTS) if part else ""
    name = quote("-".join(filter(None, [page.study.name, saved.folder.name, part])))
    return Response(
        saved.zipped([name for name in saved.files if name.startswith(wanted)]),
        headers={"Content-Disposition": f"attachment; filename*=utf-8''{name}.zip"},
        media_type="application/zip",
    )


def address(page: Page, path: str, chosen: Chosen, place: str = "") -> Response:
    """Go on to a page with these choices. `set` tells none at all from the last ones."""
    response = page.redirect(path, "", None, set=1, **chosen)
    response.headers["location"] += f"#{quote(place)}" * bool(place)
    return response


def from_plan(study: StudyFolder, path: Path, follow: bool) -> Chosen:
    """A plan's choices. If it is to be followed, the report names every departure from it."""
    chosen = Chosen.of(read_plan(path).planned)
    if follow:
        chosen["plan"] = [path.relative_to(study.folder).as_posix()]
    for name in chosen.get("participants", []):
        found = [each for each in side_files(study, [Path(name).suffix]) if Path(each).name == name]
        chosen["participants"] = found if len(found) == 1 else [name]
    return chosen


def side_files(
    study: StudyFolder, suffixes: Collection[str], unless: Collection[Path] = ()
) -> list[str]:
    """The study's files of some kinds, such as may be a plan or a table of participants."""
    paths = dict.fromkeys([*sorted(study.folder.iterdir()), *data_files(study)])
    found = (p for p in paths if p.suffix.lower() in suffixes and p not in unless)
    names = [path.relative_to(study.folder).as_posix() for path in found if not path.is_symlink()]
    return names[:_MOST_SIDE_FILES]


def _named(page: Page) -> SavedResults:
    name = page.query.get("name", "")
    for saved in saved_results(page.study):
        if saved.folder.name == name:
            return saved
    raise StrooplabError(f"{page.study.folder} has no results called {name}. Analyse again.")


def _plan_of(saved: SavedResults) -> Path:
    return saved.folder / (PLAN_AS_RUN if PLAN_AS_RUN in saved.results["files"] else PLAN)


def _choices_of(saved: SavedResults, study: StudyFolder) -> Chosen:
    if not _plan_of(saved).is_file():
        return Chosen()
    chosen, files = from_plan(study, _plan_of(saved), follow=False), saved.results["files"]
    followed = saved.results.get("plan", {}).get("file")
    plans = [name for name in side_files(study, [".toml"]) if Path(name).name == followed]
    pdf = any(name.endswith(".pdf") for name in files)
    more = {"plan": tuple(plans[:1]), "pdf_figures": pdf, "no_manuscript": _WORD_FILE not in files}
    return Chosen(chosen | Chosen.of(more))


def _command(saved: SavedResults, study: StudyFolder, chosen: Chosen) -> str:
    """With a plan, only the departures are options. No option can switch a choice off again."""
    typed = Chosen(chosen)
    word = ["--manuscript"] * (typed.pop("no_manuscript", None) is None)
    if "plan" in typed:
        changed = saved.results["plan"]["departures"].keys()
        kept = {*changed, "plan", "participants", "pdf_figures"}
        if changed <= typed.keys():
            typed = Chosen({key: values for key, values in typed.items() if key in kept})
        else:
            del typed["plan"]
    for key in typed.keys() & {"plan", "participants"}:
        typed[key] = [str(study.folder / typed[key][0])]
    out = next_results_folder(study)
    return as_typed("strooplab", "analyze", data_of(study), *typed.flags(), *word, "--out", out)
