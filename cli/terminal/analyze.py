"""`strooplab analyze`: from logs to effects, tables and a report."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ...analysis import defaults
from ...stimuli.errors import StrooplabError
from .options import Group, Names, Option, as_typed, option, with_groups
from .printing import print_summary, progress_bar, say
from .reading import READING

_QUANTILES = ",".join(map(str, defaults.QUANTILES))
_RULES = "Outliers: sd, mad, non-recursive, modified-recursive or hybrid."

# The fields of `Options`, `Trimming` and `Limits`.
CHOICES = (
    Option("contrast", Names, "COLUMN=A,B", "The main result is level A minus B. Repeatable."),
    Option("by", Names, "COLUMN", "Compare the effects across this column. Repeatable."),
    Option("reference", Names, "COLUMN=LEVEL", "Compare a column's other levels with this one."),
    Option("covariate", Names, "COLUMN", "Correlate the effects with this measure. Repeatable."),
    Option("equivalence", float | None, "MS", "Test whether effects are smaller than this (TOST)."),
    Option("model", Names, "mixed|exgauss", "Also fit this model to the trials. Repeatable."),
    Option("participants", Path | None, "FILE", "A table with each person's group or measures."),
    Option("exclude", Names, "IDS", "Leave out these participants, parted by commas."),
    Option("exclude_flagged", bool, None, "Leave out the participants flagged as doubtful."),
    Option("pool_lists", bool, None, "Pool blocks that differ in their share of congruent trials."),
    Option(
        "measure", str, "mean|median|log", "How a cell's times are summed up.", defaults.MEASURE
    ),
    Option("splits", int, "N", "Random splits for reliability.", defaults.SPLITS),
    Option("seed", int, "N", "The seed of those splits.", defaults.SPLIT_SEED),
    Option(
        "target_reliability",
        float,
        "R",
        "Count the trials needed for this.",
        defaults.TARGET_RELIABILITY,
    ),
    Option("quantiles", str, "P,P,...", "The points of the delta plot.", _QUANTILES),
    Option(
        "quantile_type",
        int,
        "5|7",
        "7 as in R and numpy, or 5 as in DMCfun.",
        defaults.QUANTILE_TYPE,
    ),
)
TRIMMING = (
    Option("min_ms", float, "MS", "The fastest response kept.", defaults.MIN_RT_MS, "--min-rt"),
    Option(
        "max_ms", float, "MS", "The slowest response kept, or inf.", defaults.MAX_RT_MS, "--max-rt"
    ),
    Option("rule", str, "RULE", _RULES, defaults.TRIM_RULE, "--trim"),
    Option("criterion", float | None, "N", "How many SDs (2.5) or MADs (3)."),
    Option("upper_only", bool, None, "Trim only slow outliers."),
    Option(
        "within", Names, "COLUMN", "Trim each level of this column apart.", flag="--trim-within"
    ),
    Option("drop_post_error", bool, None, "Leave out trials that follow an error."),
    Option("drop_disturbed", bool, None, "Leave out lost focus, dropped frames and clock steps."),
    Option(
        "errors_from", str, "window|all", "The trials that error rates count.", defaults.ERRORS_FROM
    ),
)
LIMITS = (
    Option(
        "min_accuracy", float, "PERCENT", "Flag a lower accuracy.", defaults.MIN_ACCURACY_PERCENT
    ),
    Option(
        "max_anticipations",
        float,
        "PERCENT",
        "Flag more trials too fast.",
        defaults.MAX_ANTICIPATIONS_PERCENT,
    ),
    Option(
        "max_timeouts",
        float,
        "PERCENT",
        "Flag more trials unanswered or too slow.",
        defaults.MAX_TIMEOUTS_PERCENT,
    ),
    Option("min_trials", int, "N", "Flag fewer valid trials in a cell.", defaults.MIN_TRIALS),
)


@with_groups(choices=CHOICES, trimming=TRIMMING, limits=LIMITS, reading=READING)
def analyze(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Logs, or their folders.")],
    choices: Group,
    trimming: Group,
    limits: Group,
    reading: Group,
    out: Annotated[Path, option("--out", "The folder for the results.", "DIR")] = Path(
        defaults.RESULTS_FOLDER
    ),
    as_json: Annotated[bool, option("--json", "Print results.json and nothing else.")] = False,
    no_report: Annotated[bool, option("--no-report", "Skip the figures and the page.")] = False,
    pdf_figures: Annotated[bool, option("--pdf-figures", "Save figures as PDF too.")] = False,
    plan: Annotated[
        Path | None, option("--plan", "Take the choices from a plan file.", "FILE")
    ] = None,
    manuscript: Annotated[
        bool, option("--manuscript", "Add a Word file, data for R, JASP and SPSS, and an R script.")
    ] = False,
) -> None:
    """Analyse Stroop data, ours or another tool's, and write a report."""
    with _no_collecting(), progress_bar() as progress:
        from ...analysis.report.folder import MANUSCRIPT, to_json
        from ...analysis.report.plan import build, read_plan
        from ..actions.analyze import analyze_into

        given = _typed_in(context, choices | trimming | limits | reading)
        planned = read_plan(plan).overruled(given) if plan else None
        options, read_options = (None, None) if plan else build(given)
        done, written = analyze_into(
            paths,
            out,
            options,
            read_options,
            not no_report,
            pdf_figures,
            progress,
            planned,
            manuscript,
        )
    if as_json:
        sys.stdout.write(to_json(done.results))
        return
    print_summary(done)
    mark = " (simulated data)" if done.results["simulated"] else ""
    say(f"\n{'Results' if no_report else 'Report'}{mark}: {written}", bold=True)
    if manuscript:
        say(f"Word file, data files and R script: {out / MANUSCRIPT}")


@with_groups(choices=CHOICES, trimming=TRIMMING, limits=LIMITS, reading=READING)
def plan(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="The plan to write, such as plan.toml.")],
    choices: Group,
    trimming: Group,
    limits: Group,
    reading: Group,
) -> None:
    """Write down every choice of an analysis, to preregister it before there are data."""
    from ...analysis.report.plan import build
    from ..actions.analyze import write_plan

    write_plan(file, *build(_typed_in(context, choices | trimming | limits | reading)))
    say(f"Wrote {file}. Once you have data: strooplab analyze DATA --plan {as_typed(file)}")


def _typed_in(context: typer.Context, values: Group) -> Group:
    """The choices that stand on the command line, be they defaults or not, by their plan keys."""
    from ...analysis.report.plan import KEYS

    values["quantiles"] = _numbers(values["quantiles"])
    sources = {name: context.get_parameter_source(name) for name in values}
    return {
        KEYS.get(name, name): values[name]
        for name, source in sources.items()
        if source and source.name == "COMMANDLINE"
    }


@contextmanager
def _no_collecting() -> Iterator[None]:
    """Garbage collection would take a tenth of the run, and find almost nothing to free."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in text.split(","))
    except ValueError as error:
        raise StrooplabError(
            f'--quantiles: "{text}" is not a list of numbers. Write it as 0.1,0.5,0.9.'
        ) from error
