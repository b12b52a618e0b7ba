"""A data set made ready for the statistics: rescored, joined, trimmed and flagged."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ...stimuli.errors import StrooplabError
from ...stimuli.tasks.contrast import Contrast
from ..prepare.block_numbers import RENUMBERED, without_retries
from ..prepare.design import Design, families, read_design, tasks_of
from ..prepare.factors import Columns, is_between, named_apart, order_arms, spelled
from ..prepare.rescore import rescore
from ..prepare.session_files import about_people
from ..prepare.trials import HISTORY, factor, holds, matches, people
from ..prepare.trimming import Trimming, analysed, trim
from ..read import Dataset
from ..read.dataset import CORE_COLUMNS
from ..wording import Scale, listed
from .comparison import MOST_LEVELS, Comparison, compare
from .individuals import flag_participants
from .inference import NotComputable
from .options import Options
from .selection import Selection, conditions, select

# In these sources, each session is another round with a task of its own.
IN_ROUNDS = ("classroom", "demo")
NO_TRIALS = "The table has one row per person, not single trials."
_NO_CELLS = "No participant has a valid trial in every cell that this needs."
_NO_ORDER = "The files do not say in which order the trials were run."
# Columns of participants.csv that a question must not hide.
_OWN_COLUMNS = ("counterbalance", "excluded", "flags", "points", "simulated")


@dataclass(eq=False)
class Question:
    """What the options, and a protocol's arms, ask of the data. Names are as the data spell them.

    `within` names the contrasts asked for within participants, and `between` has the others.
    """

    by: tuple[str, ...] = ()
    references: dict[str, str] = field(default_factory=dict)
    within: list[str] = field(default_factory=list)
    between: list[Contrast] = field(default_factory=list)
    covariates: "dict[str, pd.Series[float] | None]" = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)  # all that could have been named


@dataclass(eq=False)
class Study:
    """What every section of the results works from.

    `trials` may be empty. It has every row of `data.trials`, each with its `trial_status`.
    Excluded participants are gone from `data.tables`. `excluded` gives the reason for each,
    and `about` what the session files say of each participant. `selections` has the trials of
    each contrast, or the reason why it has none.
    """

    data: Dataset
    options: Options
    trials: pd.DataFrame
    flags: pd.DataFrame
    excluded: dict[str, str]
    mismatches: pd.DataFrame | None
    about: pd.DataFrame
    design: Design
    selections: dict[str, Selection | NotComputable]
    asked: Question = field(default_factory=Question)

    @property
    def by(self) -> tuple[str, ...]:
        """The columns across which the effects are compared."""
        return self.asked.by

    def compare(self, column: str, name: str = "") -> Comparison:
        contrast = self.design.contrasts[name or self.main]
        return compare(self.trials, column, contrast, self.asked.references.get(column, ""))

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """The main effect across each of those columns that allows it."""
        found = []
        for column in self.by:
            with suppress(NotComputable):
                found.append(self.compare(column))
        return found

    @cached_property
    def effects(self) -> dict[str, Selection]:
        """The effects that the data allow, the main one first."""
        return {k: found for k, found in self.selections.items() if isinstance(found, Selection)}

    @property
    def main(self) -> str:
        """The name of the main effect, or nothing."""
        return next(iter(self.effects), "")

    @property
    def contrast(self) -> Contrast:
        return self.design.contrasts[self.main]

    def title(self, name: str = "") -> str:
        return self.design.contrasts[name or self.main].title

    def phrase(self, name: str = "") -> str:
        return self.design.phrase(name or self.main)

    def defined(self, name: str = "") -> str:
        """The phrase with its definition, for where an effect is first named."""
        phrase, definition = self.phrase(name), self.design.contrasts[name or self.main].definition
        return phrase if definition.casefold() in phrase.casefold() else f"{phrase} ({definition})"

    def condition(self, cell: str) -> str:
        """A cell's name in the words of the data."""
        return " ".join(self.design.conditions.get(word, word) for word in cell.split("_"))

    @cached_property
    def conditions(self) -> Selection:
        """The main effect's cells, with the neutral trials beside them if there are any."""
        return conditions(self.trials, self.contrast)

    def by_task(self) -> list[Self]:
        """The study once for each task that has an effect, with that task's contrasts alone."""
        parts = [
            replace(self, selections={name: self.selections[name] for name in names})
            for names in families(self.design.contrasts.values())
        ]
        found = [part for part in parts if part.main]
        return sorted(found, key=lambda part: list(self.effects).index(part.main))

    @cached_property
    def task_conditions(self) -> dict[str, Selection]:
        """The conditions of each value of `task`, from the first contrast that is about it."""
        found: dict[str, Selection] = {}
        for name in self.selections:
            contrast = self.design.contrasts[name]
            task, *others = tasks_of([contrast]) or [name]
            # An interaction has its own table of cells, and two contrasts may share a column.
            crossed = len(contrast.compare) > 1 and name == self.main
            if task not in found and not others and not crossed:
                with suppress(NotComputable):
                    cells = conditions(self.trials, contrast)
                    same = (
                        np.array_equal(cells.cell >= 0, s.cell >= 0)
                        and {*cells.names} == {*s.names}
                        for s in found.values()
                    )
                    if not any(same):
                        found[task] = cells
        return found

    @property
    def scale(self) -> Scale:
        return Scale.of(self.options.measure, self.data.per_person and self.data.unit == "s")

    @cached_property
    def simulated(self) -> bool:
        tables = (self.data.trials, *self.data.tables.values())
        return "simulated" in self.data.source or any(
            holds(table, "source", "simulated").any() for table in tables
        )


def prepare(data: Dataset, options: Options) -> Study:
    trials, mismatches = data.trials, None
    if trials.empty:
        trials = pd.DataFrame(columns=list(CORE_COLUMNS))
    if data.native and len(trials):
        trials, mismatches = rescore(trials)
    compared = (*options.by, *options.contrast, *options.reference)
    by_block = data.native and any(spelled(text.split("=")[0], ["block"]) for text in compared)
    if (blocks := without_retries(trials) if by_block else None) is not None:
        trials = trials.assign(block=blocks)
    trimming = _trimming(data, options)
    trials = trim(trials, replace(trimming, within=()), pool_lists=options.pool_lists)
    design = read_design(data, trials)
    design.doubts += [RENUMBERED] * (blocks is not None)
    known = list(people(trials))
    for table in data.tables.values():
        known += [name for name in table["participant"].unique() if name not in people(trials)]
    about = about_people(data.sessions, {*map(str, trials), *_OWN_COLUMNS})
    columns = Columns(data, trials, about, options.participants, known)
    asked = _read_question(columns, options, design)
    within = tuple(columns.add("--trim-within", name) for name in trimming.within)
    trimming, asked.columns = replace(trimming, within=within), columns.names
    if all(values is not None for values in asked.covariates.values()):
        columns.check_table_is_used()
    own_conditions = _mark_conditions(trials, design)
    if trimming.within or (own_conditions and trimming.rule != "none"):
        trials = trim(trials, trimming)
    selections = _selections(trials, design, data)
    main = next((name for name, found in selections.items() if isinstance(found, Selection)), "")
    limits = replace(options.limits, min_trials=1) if data.per_person else options.limits
    limits = replace(limits, min_trials=0) if asked.between and not main else limits
    flags = flag_participants(trials, limits, design.contrasts.get(main, "stroop"))
    if data.source in IN_ROUNDS and isinstance(found := selections.get(main), Selection):
        # Someone whose run of the main round was dropped is not in doubt for lacking it.
        absent = ~flags.index.isin(trials["participant"][found.cell >= 0].unique())
        flags.loc[absent, "flags"] = flags["flags"].str.replace("(; )?thin cell", "", regex=True)
    excluded = dict.fromkeys(_named(options.exclude, known), "by request")
    if options.exclude_flagged:
        excluded = {str(name): why for name, why in flags["flags"].items() if why} | excluded
    if excluded:
        if set(excluded) >= set(known):
            raise StrooplabError("Every participant would be excluded. Exclude fewer.")
        trials = trim(trials, trimming, [name for name in excluded if name in flags.index])
        tables = {k: t[~t["participant"].isin(list(excluded))] for k, t in data.tables.items()}
        data, selections = replace(data, tables=tables), _selections(trials, design, data)
    _check_by(trials, asked.by)
    if within != options.trimming.within:
        options = replace(options, trimming=trimming)
    return Study(
        data, options, trials, flags, excluded, mismatches, about, design, selections, asked
    )


def _selections(
    trials: pd.DataFrame, design: Design, data: Dataset
) -> dict[str, Selection | NotComputable]:
    found: dict[str, Selection | NotComputable] = {}
    for name, contrast in design.contrasts.items():
        try:
            if contrast.columns & {*HISTORY} and (data.per_person or not data.ordered):
                raise NotComputable(NO_TRIALS if data.per_person else _NO_ORDER)
            found[name] = selection = select(trials, contrast)
            if np.isnan(selection.scores()).all():
                raise NotComputable(_NO_CELLS)
        except NotComputable as reason:
            found[name] = reason.with_traceback(None)
    return found


def _mark_conditions(trials: pd.DataFrame, design: Design) -> bool:
    """Number the cells of a study's own factors, so that outliers are judged within each."""
    usual = {"task", "block_type", "congruency", "load", *HISTORY}
    own = [c for c in design.contrasts.values() if not usual.issuperset(c.compare)]
    if own:
        masks = [matches(trials, cell.where) for contrast in own for cell in contrast.cells]
        trials["_condition"] = np.unique(masks, axis=1, return_inverse=True)[1].ravel()
    return bool(own)


def _trimming(data: Dataset, options: Options) -> Trimming:
    if options.trimming.drop_post_error and not data.ordered:
        raise StrooplabError(f"--drop-post-error: {_NO_ORDER} Leave out this option.")
    if not data.per_person:
        return options.trimming
    if options.trimming != Trimming():
        raise StrooplabError(
            "A table with one row per person has no trials to trim. Leave out the trimming "
            "options, or use --exclude to leave a person out."
        )
    return Trimming(min_ms=0, max_ms=math.inf)


def _named(given: tuple[str, ...], known: list[str]) -> list[str]:
    """The ids to exclude. Commas part them, unless the whole text is an id."""
    names = [
        part.strip() for text in given for part in ([text] if text in known else text.split(","))
    ]
    for name in filter(None, names):
        if name not in known:
            near = [
                other for other in known if other.lstrip("0").lower() == name.lstrip("0").lower()
            ]
            raise StrooplabError(
                f'--exclude: there is no participant "{name}". '
                + (f'Did you mean "{near[0]}"?' if near else f"The ids are {listed(known)}.")
            )
    return list(filter(None, names))


def _read_question(columns: Columns, options: Options, design: Design) -> Question:
    """Find what the options name, and put the contrasts that they ask for first in `design`."""
    trials, asked = columns.trials, Question()
    arms = order_arms(trials, columns.data)
    by = [columns.add("--by", name) for name in options.by]
    contrasts = named_apart([columns.contrast(text) for text in options.contrast], design.contrasts)
    asked.between = [contrast for contrast in contrasts if is_between(trials, contrast)]
    asked.within = [contrast.name for contrast in contrasts if contrast not in asked.between]
    design.contrasts = {c.name: c for c in contrasts if c.name in asked.within} | design.contrasts
    design.tell_apart()
    for contrast in asked.between:
        ((column, (_, reference)),) = contrast.compare.items()
        asked.references.setdefault(column, reference)
    asked.references |= dict(map(columns.reference, options.reference))
    asked.by = tuple(dict.fromkeys([*by, *asked.references, *["arm"] * arms]))
    for typed in options.covariate:
        # What is not found here may be a score that a section works out.
        name = columns.find(typed)
        asked.covariates[name or typed] = columns.measure(name) if name else None
    return asked


def _check_by(trials: pd.DataFrame, columns: tuple[str, ...]) -> None:
    for name in columns:
        level = factor(trials, name)[0][analysed(trials)]
        if (count := len(pd.unique(level[level >= 0]))) > MOST_LEVELS:
            raise StrooplabError(
                f'--by: "{name}" has {count:,} different values, and at most {MOST_LEVELS} can be '
                "compared. Sort them into groups in a column of their own or, for a measure, use "
                "--covariate."
            )
