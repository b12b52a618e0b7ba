"""A data set made ready for the statistics: rescored, joined, trimmed and flagged."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from ...stimuli.errors import StrooplabError, suggest
from ..prepare.rescore import can_rescore, rescore
from ..prepare.session_files import about_people
from ..prepare.trials import codes, factor, holds, levels, people
from ..prepare.trimming import Trimming, analysed, trim
from ..read import Dataset, read_participants
from ..read.dataset import CORE_COLUMNS
from ..wording import Scale, listed
from .effects import MOST_LEVELS
from .individuals import flag_participants
from .inference import NotComputable
from .options import Options
from .selection import CONTRASTS, Selection, select

# Columns of participants.csv that a question must not hide.
_OWN_COLUMNS = ("counterbalance", "excluded", "flags", "simulated")


@dataclass(eq=False)
class Study:
    """What every topic of the results works from.

    `trials` may be empty. It has every row of `data.trials`, each with its `trial_status`.
    Excluded participants are gone from `data.tables`. `excluded` gives the reason for each,
    and `about` what the session files say of each participant.
    """

    data: Dataset
    options: Options
    trials: pd.DataFrame
    flags: pd.DataFrame
    excluded: dict[str, str]
    mismatches: pd.DataFrame | None
    about: pd.DataFrame

    @cached_property
    def selections(self) -> dict[str, Selection | NotComputable]:
        return {name: _selection(self.trials, name, self.data.per_person) for name in CONTRASTS}

    @cached_property
    def effects(self) -> dict[str, Selection]:
        """The effects that the data allow, the main one first."""
        return {k: found for k, found in self.selections.items() if isinstance(found, Selection)}

    @property
    def main(self) -> str:
        """The name of the main effect, or nothing."""
        return next(iter(self.effects), "")

    @property
    def task(self) -> str:
        return "word" if self.main == "reverse_stroop" else "ink"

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
    if data.native and can_rescore(trials):
        trials, mismatches = rescore(trials)
    trimming = _trimming(data, options)
    trials = trim(trials, replace(trimming, within=()))
    known = list(people(trials))
    for table in data.tables.values():
        known += [name for name in table["participant"].unique() if name not in people(trials)]
    about = about_people(data.sessions, {*map(str, trials), *_OWN_COLUMNS})
    _add_groups(trials, about, options, known)
    if trimming.within:
        trials = trim(trials, trimming)
    main = next((n for n in CONTRASTS if isinstance(_selection(trials, n), Selection)), "stroop")
    limits = replace(options.limits, min_trials=1) if data.per_person else options.limits
    flags = flag_participants(trials, limits, main)
    excluded = dict.fromkeys(_named(options.exclude, known), "by request")
    if options.exclude_flagged:
        excluded = {str(name): why for name, why in flags["flags"].items() if why} | excluded
    if excluded:
        if set(excluded) >= set(known):
            raise StrooplabError("Every participant would be excluded. Exclude fewer.")
        trials = trim(trials, trimming, [name for name in excluded if name in flags.index])
        tables = {k: t[~t["participant"].isin(list(excluded))] for k, t in data.tables.items()}
        data = replace(data, tables=tables)
    _check_by(trials, options.by)
    return Study(data, options, trials, flags, excluded, mismatches, about)


def _selection(
    trials: pd.DataFrame, name: str, per_person: bool = False
) -> Selection | NotComputable:
    if per_person and name == "sequence":
        return NotComputable("The table has one row per person, not single trials.")
    try:
        selection = select(trials, name)
    except NotComputable as reason:
        return reason.with_traceback(None)
    if not (selection.grid(selection.cells().n) > 0).all(axis=1).any():
        return NotComputable("No participant has a valid trial in every cell that this needs.")
    return selection


def _trimming(data: Dataset, options: Options) -> Trimming:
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
