"""The Analyse page: take in data, see how they were read, choose, and run the analysis."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from starlette.datastructures import FormData, UploadFile
from starlette.responses import Response

from ...analysis.report.plan import read_plan
from ...stimuli.errors import StrooplabError
from ..actions.analyze import analyze_into
from ..actions.data_overview import Overview, overview
from ..actions.dropped_files import MOST_FILES, keep_as_study, keep_in
from ..actions.saved_results import data_files, data_of, next_results_folder, saved_results
from . import analysis_results, analysis_words
from .analysis_choices import CONTROLS, DEFAULTS, READING, TYPES, Chosen, texts
from .analysis_results import address, from_plan, side_files
from .jobs import Progress
from .page import LARGEST_REQUEST_BYTES, Page, Routes

routes = Routes(analysis_results.routes)
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".sav", ".dta")
_LARGEST_SIDE_FILE_BYTES = 20_000_000
_MOST_FILTER_VALUES = 30
_PATIENCE_S = 3


@dataclass
class Look:
    """An overview, with the choices and the state of the files that it was made from."""

    chosen: Chosen
    files: list[tuple[Path, int, int]]
    found: Overview
    shown: bool = False


@routes.get("analyse")
def show(page: Page) -> Response:
    if page.opened is None or not any(data_files(page.study)):
        limits = {"bytes": LARGEST_REQUEST_BYTES, "files": MOST_FILES}
        return page.render("analyse_drop.html", limits=limits)
    before = page.job("reading")
    if "set" not in page.query and not page.form and before and before.result:
        return address(page, "analyse", before.result.chosen)
    chosen = Chosen.sent((page.form or page.query).multi_items())
    found = _overview(page, chosen)
    return _form(page, chosen, found) if found else _waiting(page, "reading")


@routes.post("analyse/drop", back=show)
def drop(page: Page) -> Response:
    sent = (file for file in page.form.getlist("files") if isinstance(file, UploadFile))
    folder = keep_as_study(page.app.workspace, [(f.filename, f.file) for f in sent if f.filename])
    notice = f"A copy of your files is in {folder}. The results will go there too."
    return page.redirect("analyse", notice, page.app.studies.open(folder))


@routes.post("analyse/choose", back=show)
def choose(page: Page) -> Response:
    """Every button of the form ends here, so that none loses what the other controls hold."""
    chosen = Chosen.sent([*page.form.multi_items(), *_new_contrast(page)])
    if sent := page.text("choose"):
        chosen = chosen.choosing(sent)
    chosen.pop(page.text("forget"), None)
    with page.blame("participants"):
        if table := _saved(page, "participants_file", _TABLES):
            chosen["participants"] = [table.name]
    with page.blame("plan"):
        plan = _saved(page, "plan_file", (".toml",))
        if "plan" in chosen and chosen["plan"] != [page.text("loaded_plan")]:
            plan = plan or page.study.inside(chosen["plan"][0])
        if plan:
            return address(page, "analyse", from_plan(page.study, plan, follow=True))
    if "run" not in page.form:
        return address(page, "analyse", chosen, page.text("at"))
    study, out = page.study, next_results_folder(page.study)
    options, reading = (None, None) if "plan" in chosen else chosen.options(study)
    pdf, word, planned = "pdf_figures" in chosen, "no_manuscript" not in chosen, chosen.plan(study)

    def work(tell: Progress) -> str:
        analyze_into([data_of(study)], out, options, reading, True, pdf, tell, planned, word)
        return out.name

    page.start("analysis", "Analysing", work)
    return address(page, "analyse/progress", chosen)


@routes.get("analyse/progress")
def progress(page: Page) -> Response:
    job = page.job("analysis")
    if job and job.running:
        return _waiting(page, "analysis")
    if job and job.result:
        return page.redirect("analyse/results", name=job.result)
    page.error = job.error if job else None
    return show(page)


def _waiting(page: Page, job: str) -> Response:
    return page.render("analyse_waiting.html", job=job)


def _overview(page: Page, chosen: Chosen) -> Overview | None:
    """None while the files are still being read."""
    study, job = page.study, page.job("reading")
    files = [(path, (s := path.stat()).st_size, s.st_mtime_ns) for path in data_files(study)]

    def work(tell: Progress) -> Look:
        try:
            return Look(chosen, files, overview(data_of(study), *chosen.options(study), tell))
        except StrooplabError as error:  # The controls stay, so that the choice can be mended.
            usual = Chosen({key: chosen[key] for key in READING if key in chosen})
            usual.pop("deadline_ms", None)
            found = overview(data_of(study), *usual.options(study), tell)
            found.problem = error
            return Look(chosen, files, found)

    if job and not job.running and job.error:
        del page.app.jobs[f"{study.key}/reading"]
        raise StrooplabError(job.error)
    look: Look | None = job.result if job else None
    # While a session writes its log, the files would change under every new reading.
    is_current = look and look.chosen == chosen and (look.files == files or not look.shown)
    if job is None or not (job.running or is_current):
        job = page.start("reading", "Reading the files", work)
    # The answer to a form cannot be loaded again, so it waits.
    job.ended.wait(None if page.form else _PATIENCE_S)
    if not isinstance(done := job.result, Look) or done.chosen != chosen:
        return None
    done.shown = True
    return done.found


def _form(page: Page, chosen: Chosen, found: Overview) -> Response:
    study, data = page.study, found.data
    table = str(study.inside(*chosen["participants"])) if "participants" in chosen else None
    in_table = bool(table and str(found.problem).startswith(table))
    questions = [] if in_table else getattr(found.problem, "questions", [])
    error = "" if questions else page.error or str(found.problem or "")
    words = partial(analysis_words.clickable, folder=data_of(study))
    page.error_field = page.error_field or analysis_words.blamed(error)
    if table and error.startswith(table):
        page.error_field = "participants"
    page.error = words(error) if error else None
    # The frame's controls then show the choices, and the error beside the one that it names.
    unfinished = [(key, page.text(key)) for key in ("of", "minus")]
    page.form = FormData([("_form", "analyse/choose"), *chosen.pairs(), *unfinished])
    read = {file.path for file in data.files} if data else set()
    labels = {k: v for k, v in found.columns.items() if 1 < len(v) <= _MOST_FILTER_VALUES}
    return page.render(
        "analyse.html",
        chosen=chosen,
        found=found,
        questions=questions,
        decisions=analysis_words.by_role(data.decisions if data else [], found.columns),
        earlier=saved_results(study),
        tables=side_files(study, _TABLES, read),
        plans=[n for n in side_files(study, (".toml",)) if _is_plan(study.inside(n))],
        filterable=found.factors if data and data.native else labels,
        words=words,
        answers=analysis_words.answers,
        spelled=analysis_words.spelled,
        described=analysis_words.described,
        defaults={key: "".join(texts(value)) for key, value in DEFAULTS.items()},
        controls=CONTROLS,
        reading=READING,
        roles=analysis_words.ROLES,
        switches=[key for key, kind in TYPES.items() if kind is bool],
    )


def _is_plan(path: Path) -> bool:
    try:
        return bool(read_plan(path).planned)
    except StrooplabError:
        return False


def _new_contrast(page: Page) -> list[tuple[str, str]]:
    (column, _, first), (other, _, second) = (page.text(k).partition("=") for k in ("of", "minus"))
    with page.blame("contrast"):
        if column != other or (column and first == second):
            raise StrooplabError("Choose two different levels of one column.")
    return [("contrast", f"{column}={first},{second}")] if column else []


def _saved(page: Page, field: str, suffixes: tuple[str, ...]) -> Path | None:
    """Keep the file that was chosen in the study's folder."""
    file = page.form.get(field)
    if not isinstance(file, UploadFile) or not file.filename:
        return None
    if not file.filename.lower().endswith(suffixes):
        raise StrooplabError(f"{file.filename}: choose a file that ends in {', '.join(suffixes)}.")
    if (file.size or 0) > _LARGEST_SIDE_FILE_BYTES:
        raise StrooplabError(
            f"{file.filename}: this is over 20 MB. Check that it is the right one."
        )
    before = {*page.study.folder.iterdir()}
    path = keep_in(page.study.folder, file.filename, file.file.read())
    try:
        if path.suffix.lower() == ".toml":
            read_plan(path)
    except StrooplabError:  # Any other TOML file could be taken for the study's protocol.
        if path not in before:
            path.unlink()
        raise
    return path
