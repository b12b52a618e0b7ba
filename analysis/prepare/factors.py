"""The columns and levels that the options name, found in the data however they were typed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tasks.contrast import Contrast, label
from ..read import Dataset, read_participants
from ..wording import listed
from .trials import HISTORY, codes, holds, levels, matches, occurring, people


def spelled(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` stands for: itself, or the only one like it but for case or a .0."""
    choices = list(dict.fromkeys(choices))
    alike = [choice for choice in choices if _plain(choice) == _plain(name)]
    return name if name in choices else alike[0] if len(alike) == 1 else None


def _plain(text: str) -> str:
    try:
        return label(float(text.replace("−", "-"))) or text
    except ValueError:
        return text.strip().casefold()


def no_column(flag: str, typed: str, known: Iterable[str], table: Path | None) -> StrooplabError:
    return StrooplabError(
        f'{flag}: there is no column "{typed}". {suggest(typed, dict.fromkeys(known))}'
        + ("" if table else " For another table, add --participants FILE.")
    )


class Columns:
    """Finds a column among the trials, the participants table and the session files' facts."""

    def __init__(
        self,
        data: Dataset,
        trials: pd.DataFrame,
        about: pd.DataFrame,
        path: Path | None,
        known: list[str],
    ) -> None:
        self.data, self.trials, self.about, self.path = data, trials, about, path
        self.table = pd.DataFrame()
        if path is not None:
            self.table = read_participants(path, known).set_index("participant")
        self.used: set[str] = set()

    @property
    def names(self) -> list[str]:
        found = (str(name) for source in (self.table, self.about, self.trials) for name in source)
        return [name for name in found if not name.startswith("_")]

    def find(self, typed: str) -> str | None:
        name = spelled(typed, self.names)
        if name is None and typed.casefold() == "condition":
            name = "congruency"  # Reading renames this column.
        if name in self.data.odd_cells:
            raise StrooplabError(self.data.odd_cells[str(name)])
        if name in self.table and name in self.trials and name not in self.used:
            raise StrooplabError(
                f'{self.path}: the trials have a column "{name}" too. Rename it in this table.'
            )
        self.used |= {name} if name else set()
        return name

    def add(self, flag: str, typed: str) -> str:
        """Make sure that the trials have this column, and give its name there."""
        if (name := self.find(typed)) is None:
            raise no_column(flag, typed, self.names, self.path)
        if name not in self.trials:
            source = self.table if name in self.table else self.about
            values = levels(source[name].reindex(people(self.trials)))
            self.trials[name] = values.take(codes(self.trials, "participant"))
        return name

    def level(self, flag: str, column: str, typed: str) -> str:
        known = occurring(self.trials, column, holds(self.trials, "phase", "test"))
        if (found := spelled(typed, known)) is None:
            advice = suggest(typed, known[:200]) if known else "That column is empty."
            raise StrooplabError(f'{flag}: {column} is never "{typed}" in a test trial. {advice}')
        return found

    def contrast(self, text: str) -> Contrast:
        """COLUMN=A,B in the data's own spelling. Its name stays as it was typed."""
        typed = Contrast.parse(text)
        ((column, pair),) = typed.compare.items()
        if column in HISTORY and column not in self.trials:
            self.trials[column] = self.trials[f"_{column}"]
        column = self.add("--contrast", column)
        a, b = (self.level("--contrast", column, level) for level in pair)
        data = {"compare": {column: [a, b]}, "title": f"Effect of {column.replace('_', ' ')}"}
        return Contrast.from_data(typed.name, data)

    def reference(self, text: str) -> tuple[str, str]:
        column, _, level = (part.strip() for part in text.partition("="))
        if not column or not level:
            raise StrooplabError(f'--reference: write "{text}" as COLUMN=LEVEL, like group=young.')
        column = self.add("--reference", column)
        return column, self.level("--reference", column, level)

    def check_table_is_used(self) -> None:
        if self.path is not None and self.used.isdisjoint(self.table):
            raise StrooplabError(
                f"{self.path}: say which of its columns holds the groups, with --by, or a "
                f"measure, with --covariate. It has "
                f"{listed(self.table.columns) or 'no column but the ids'}."
            )

    def measure(self, name: str) -> "pd.Series[float]":
        """A number for each participant who has one."""
        if name in self.table or name not in self.trials:
            cells = (self.table if name in self.table else self.about)[name].dropna()
        else:
            pairs = self.trials[["participant", name]].dropna().drop_duplicates()
            cells = pd.Series(pairs[name].to_numpy(), pairs["participant"].astype(str).to_numpy())
        if len(twice := cells.index[cells.index.duplicated()]):
            raise StrooplabError(
                f'--covariate: participant {twice[0]} has several values of "{name}", and a '
                "covariate has one for each person. For a condition, use --by or --contrast."
            )
        cells = cells.astype(object)
        cells = cells[cells != ""]
        values = pd.to_numeric(cells, errors="coerce").astype(float)
        if len(wrong := cells[~(values.abs() < 1e100)]):
            raise StrooplabError(
                f'--covariate: "{name}" is "{wrong.iloc[0]}" for participant {wrong.index[0]}, '
                "which is not a number. Mend or empty that cell. For groups, use --by."
            )
        return values


def is_between(trials: pd.DataFrame, contrast: Contrast) -> bool:
    """Whether nobody was tested in both of a contrast's conditions."""
    person, test = codes(trials, "participant"), holds(trials, "phase", "test")
    first, second = (set(person[test & matches(trials, c.where)]) for c in contrast.cells)
    return first.isdisjoint(second)


def named_apart(contrasts: Sequence[Contrast], taken: Mapping[str, Contrast]) -> list[Contrast]:
    """A contrast whose name belongs to another comparison gets its column before it."""
    found: dict[str, Contrast] = {}
    for contrast in contrasts:
        other = found.get(contrast.name) or taken.get(contrast.name, contrast)
        if other.compare != contrast.compare:
            other = replace(contrast, name=f"{next(iter(contrast.compare))}_{contrast.name}")
        found[other.name] = other
    return list(found.values())


def order_arms(trials: pd.DataFrame, data: Dataset) -> bool:
    """Put our logs' arms in the protocol's order. Says whether there are several."""
    found = occurring(trials, "arm") if data.native else []
    if len(found) > 1:
        planned = [arm for s in data.sessions for arm in (s.get("protocol") or {}).get("arms", ())]
        order = [arm for arm in dict.fromkeys([*planned, *found]) if arm in found]
        trials["arm"] = levels(trials["arm"]).reorder_categories(order, ordered=True)
    return len(found) > 1
