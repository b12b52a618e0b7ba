"""From files to results: every section in turn, and what they add up to."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from . import defaults
from .prepare.reading import read_for
from .read import Dataset, ReadOptions
from .read.load import named_paths
from .report.drawing_ahead import DrawingAhead
from .report.folder import Progress, write_folder
from .report.plan import Plan, read_plan, unusual_choices
from .report.results import Results
from .sections import (
    anova,
    between,
    covariates,
    distributions,
    effects,
    errors,
    exgauss,
    games,
    groups,
    individuals,
    ledger,
    mixed_models,
    participants,
    planning,
    planning_load,
    points,
    reliability,
    sensitivity,
)
from .sections.section import Section
from .sections.tables import define_terms
from .statistics.options import Options
from .statistics.study import Study, prepare

Maker = Callable[[Study], Section | None]

# In the order of the report. Each returns None where the data hold nothing of its kind.
# Those marked True are made once for each task that has an effect.
SECTIONS: tuple[tuple[Maker, bool], ...] = (
    (points.section, False),
    (between.section, False),
    (groups.section, True),
    (effects.missing, False),
    (effects.section, True),
    (planning_load.section, False),
    (planning.section, False),
    (games.section, False),
    (mixed_models.section, True),
    (distributions.section, True),
    (exgauss.section, True),
    (errors.section, True),
    (errors.outcomes, False),
    (anova.section, True),
    (reliability.section, True),
    (individuals.section, True),
    (participants.section, False),
    (ledger.section, False),
    (sensitivity.section, True),
)
# These keys of results.json already have an entry for each effect or task.
_SHARED_KEYS = ("effects", "conditions", "by", "models")


class Analysis(Results):
    """`results` is results.json, `participants` is participants.csv, and `write` saves it all."""

    def write(
        self,
        out: Path | str = defaults.RESULTS_FOLDER,
        *,
        report: bool = True,
        pdf_figures: bool = False,
        manuscript: bool = False,
        progress: Progress | None = None,
    ) -> Path:
        """Save everything in the folder `out`. Returns report.html, or else results.json.

        `manuscript` adds a Word file, tidy data files and an R script.
        """
        return write_folder(self, Path(out), report, pdf_figures, manuscript, progress or _quiet)

    def _repr_html_(self) -> str:
        from .report.notebook import notebook_html

        return notebook_html(self)


def analyze(
    data: Dataset | Path | str | Iterable[Path | str] | pd.DataFrame,
    options: Options | None = None,
    *,
    reading: ReadOptions | None = None,
    plan: Path | str | Plan | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Compute everything that `strooplab analyze` reports, from files, folders or a DataFrame.

    `plan` is a plan file. What `options` and `reading` set beside it is reported as a departure.

    >>> from strooplab.experiment import load_protocol, simulate
    >>> ids = simulate(load_protocol("demo"), 3, "data", seed=1)
    >>> analyze("data", Options(splits=100)).results["effects"]["stroop"]["n"]
    3
    """
    return run_analysis(data, options, reading, plan, progress)


def run_analysis(
    data: Dataset | Path | str | Iterable[Path | str] | pd.DataFrame,
    options: Options | None,
    reading: ReadOptions | None,
    plan: Path | str | Plan | None,
    progress: Progress | None,
    ahead: DrawingAhead | None = None,
) -> Analysis:
    """`ahead` is given each section as soon as it is made."""
    tell, options, reading = progress or _quiet, options or Options(), reading or ReadOptions()
    given = data if isinstance(data, Dataset | pd.DataFrame) else named_paths(data)
    if plan is None:
        return _analyze(given, options, reading, tell, ahead)
    plan = plan if isinstance(plan, Plan) else read_plan(Path(plan))
    plan = plan.overruled(unusual_choices(options, reading))
    options, reading = plan.options([*map(Path, given)] if isinstance(given, list) else [])
    with plan.naming_its_line():
        done = _analyze(given, options, reading, tell, ahead)
    return replace(done, sections=[plan.section(), *done.sections], plan=plan.path)


def _analyze(
    data: Dataset | pd.DataFrame | list[Path | str],
    options: Options,
    reading: ReadOptions,
    tell: Progress,
    ahead: DrawingAhead | None,
) -> Analysis:
    if not isinstance(data, Dataset):
        tell("Reading", 0)
        data = read_for(
            options.contrast,
            data,
            reading,
            lambda done, total: tell("Reading", done / max(total, 1)),
            options.participants,
        )
    tell("Analysing", 0)
    study, sections = prepare(data, options), []
    tasks = study.by_task()
    for done, (make, for_each_task) in enumerate(SECTIONS, start=1):
        tell("Analysing", done / (len(SECTIONS) + 1))
        for number, part in enumerate(tasks if for_each_task else [study], start=1):
            if section := make(part):
                several = for_each_task and len(tasks) > 1
                sections.append(_set_apart(section, part, number) if several else section)
                if ahead:
                    ahead.begin(sections[-1], study.simulated)
    if section := covariates.section(study, sections):
        # It belongs with the answers, after the last section of response times.
        answers = [place for place, other in enumerate(sections) if "effects" in other.results]
        sections.insert(max(answers, default=-1) + 1, section)
    define_terms(sections)
    return Analysis(study, sections, reading)


def _set_apart(section: Section, task: Study, number: int) -> Section:
    """Give one of several tasks its own title and, after the first, its own files and keys."""
    section.title += f": {task.title()}"
    section.terminal = [
        item if isinstance(item, str) else replace(item, title=f"{item.title}: {task.title()}")
        for item in section.terminal
    ]
    if number == 1:
        return section
    section.body = [
        item if isinstance(item, str) else replace(item, name=f"{item.name}_task_{number}")
        for item in section.body
    ]
    if found := section.results.pop("reliability", None):
        others = {task.main: found} | found.pop("others")
        section.results = {"reliability": {"others": others}}
    elif own := {k: section.results.pop(k) for k in [*section.results] if k not in _SHARED_KEYS}:
        section.results["others"] = {task.main: own}
    section.not_computed = {_key(k, task.main): why for k, why in section.not_computed.items()}
    return section


def _key(key: str, effect: str) -> str:
    """Where a later task's result stands in results.json."""
    if key.startswith((*_SHARED_KEYS, "reliability.others.")):
        return key
    if key.startswith("reliability."):
        return key.replace(".", f".others.{effect}.", 1)
    return f"others.{effect}.{key}"


def _quiet(stage: str, share: float) -> None:
    pass
