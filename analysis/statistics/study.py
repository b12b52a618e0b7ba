"""A data set made ready for the statistics: rescored, joined, trimmed and flagged."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tasks.contrast import Contrast
from ..prepare.design import Design, families, read_design, tasks_of
from ..prepare.rescore import rescore
from ..prepare.session_files import about_people
from ..prepare.trials import HISTORY, codes, factor, holds, levels, matches, people
from ..prepare.trimming import Trimming, analysed, trim
from ..read import Dataset, read_participants
from ..read.dataset import CORE_COLUMNS
from ..wording import Scale, listed
from .effects import MOST_LEVELS
from .individuals import flag_participants
from .inference import NotComputable
from .options import Options
from .selection import Selection, conditions, select

NO_TRIALS = "The table has one row per person, not single trials."
_NO_CELLS = "No participant has a valid trial in every cell that this needs."
_NO_ORDER = "The files do not say in which order the trials were run."
# Columns of participants.csv that a question must not hide.
_OWN_COLUMNS = ("counterbalance", "excluded", "flags", "points", "simulated")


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
            if task not in found and not others:
                with suppress(NotComputable):
                    found[task] = conditions(self.trials, contrast)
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
    trimming = _trimming(data, options)
    trials = trim(trials, replace(trimming, within=()), pool_lists=options.pool_lists)
    design = read_design(data, trials)
    own_conditions = _mark_conditions(trials, design)
    known = list(people(trials))
    for table in data.tables.values():
        known += [name for name in table["participant"].unique() if name not in people(trials)]
    about = about_people(data.sessions, {*map(str, trials), *_OWN_COLUMNS})
    for column in (*options.by, *trimming.within):
        if column in data.odd_cells:
            raise StrooplabError(data.odd_cells[column])
    _add_groups(trials, about, options, known)
    if trimming.within or (own_conditions and trimming.rule != "none"):
        trials = trim(trials, trimming)
    selections = _selections(trials, design, data)
    main = next((name for name, found in selections.items() if isinstance(found, Selection)), "")
    limits = replace(options.limits, min_trials=1) if data.per_person else options.limits
    flags = flag_participants(trials, limits, design.contrasts.get(main, "stroop"))
    excluded = dict.fromkeys(_named(options.exclude, known), "by request")
    if options.exclude_flagged:
        excluded = {str(name): why for name, why in flags["flags"].items() if why} | excluded
    if excluded:
        if set(excluded) >= set(known):
            raise StrooplabError("Every participant would be excluded. Exclude fewer.")
        trials = trim(trials, trimming, [name for name in excluded if name in flags.index])
        tables = {k: t[~t["participant"].isin(list(excluded))] for k, t in data.tables.items()}
        data, selections = replace(data, tables=tables), _selections(trials, design, data)
    _check_by(trials, options.by)
    return Study(data, options, trials, flags, excluded, mismatches, about, design, selections)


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


def _add_groups(
    trials: pd.DataFrame, about: pd.DataFrame, options: Options, known: list[str]
) -> None:
    """Add what the options ask for from the participants table, or else the session files."""
    wanted = dict.fromkeys((*options.by, *options.trimming.within))
    table = pd.DataFrame()
    if options.participants is not None:
        table = read_participants(options.participants, known).set_index("participant")
        spelled = {name.casefold(): name for name in wanted if name not in (*table, *trials)}
        table = table.rename(columns=lambda name: spelled.pop(str(name).casefold(), name))
    offered = [str(name) for source in (table, about, trials) for name in source]
    for name in wanted:
        if name not in offered:
            choices = [choice for choice in offered if not choice.startswith("_")]
            raise StrooplabError(
                f"{'--by' if name in options.by else '--trim-within'}: there is no column "
                f'"{name}". {suggest(name, choices)}'
                + ("" if options.participants else " For another table, add --participants FILE.")
            )
        if name in table and name in trials:
            raise StrooplabError(
                f'{options.participants}: the trials have a column "{name}" too. '
                "Rename it in this table."
            )
        if name not in trials:
            source = table if name in table else about
            values = levels(source[name].reindex(people(trials)))
            trials[name] = values.take(codes(trials, "participant"))
    if options.participants is not None and not any(name in table for name in wanted):
        raise StrooplabError(
            f"{options.participants}: say which of its columns holds the groups, with --by. "
            f"It has {listed(table.columns) or 'no column but the ids'}."
        )


def _check_by(trials: pd.DataFrame, columns: tuple[str, ...]) -> None:
    for name in columns:
        level = factor(trials, name)[0][analysed(trials)]
        if (count := len(pd.unique(level[level >= 0]))) > MOST_LEVELS:
            raise StrooplabError(
                f'--by: "{name}" has {count:,} different values, and at most {MOST_LEVELS} can be '
                "compared. Sort them into groups in a column of their own."
            )
