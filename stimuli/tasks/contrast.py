"""A contrast as data: which rows of a trial log it takes, their signs, and its words."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, Self

from ..errors import StrooplabError, suggest

# The values that each named column may hold. "" stands for an empty cell.
Filter = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Cell:
    """One condition of a contrast. The effect is the sum of `sign` × each cell's mean."""

    name: str
    sign: int
    where: Filter


@dataclass(frozen=True)
class Contrast:
    """A difference between two conditions, or a difference between two such differences.

    - `compare`: a column and its levels A and B, for A minus B. A second column gives that
      difference under its own A, minus the same difference under its B.
    - `where`: only rows with one of these values in each of these columns.
    - `levels`: what a level in `compare` stands for, if it is not simply a value of its column.
    - `prefer`: named parts of the rows. The analysis takes the first that the study has.
    - `matched`: columns whose values count for a person only if they met them in every cell.
    - `by`: a column by which the report also splits the effect.
    - `title`, `definition`, `basis`: what the effect, its difference and its rows are called.
    - `slower`: what follows "Participants were 30 ms slower".

    >>> cue = Contrast.from_data("cueing", {"compare": {"cue": ["invalid", "valid"]}})
    >>> cue.title, cue.definition
    ('Cueing effect', 'invalid − valid')
    >>> cue.cell({"cue": "valid", "rt_ms": 412.5}).sign
    -1
    """

    name: str
    compare: Filter
    where: Filter = field(default_factory=dict)
    levels: Mapping[str, Filter] = field(default_factory=dict)
    prefer: Mapping[str, Filter] = field(default_factory=dict)
    matched: tuple[str, ...] = ()
    by: str = ""
    title: str = ""
    definition: str = ""
    basis: str = ""
    slower: str = ""

    @classmethod
    def from_data(cls, name: str, data: object) -> Self:
        """Check a table of a TOML or session file, and fill in the words that it leaves out."""
        try:
            given = {key: _value(key, value) for key, value in _table(data, "it").items()}
            _check_compare(given.get("compare", {}))
        except ValueError as error:
            raise StrooplabError(f'The contrast "{name}": {error}') from None
        return cls(name, **(_default_words(name, given) | given))

    @classmethod
    def parse(cls, text: str) -> Self:
        """The contrast written as COLUMN=A,B.

        >>> Contrast.parse("category=alcohol,neutral").name
        'alcohol_vs_neutral'
        """
        column, _, listed = (part.strip() for part in text.partition("="))
        pair = [level.strip() for level in listed.split(",")]
        if not column or len(pair) != 2 or not all(pair):
            raise StrooplabError(
                f'The contrast "{text}" must name a column and two of its values, as in '
                "category=alcohol,neutral."
            )
        data = {"compare": {column: pair}, "title": f"Effect of {column.replace('_', ' ')}"}
        return cls.from_data("_vs_".join(pair), data)

    def to_data(self) -> dict[str, Any]:
        """What `from_data` takes, in the types of JSON."""
        return {key: _plain(value) for key in _KEYS if (value := getattr(self, key))}

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        """The two or four conditions, B before A. `where` applies to each of them too."""
        sides = [
            [
                Cell(level, sign, self.levels.get(level, {column: (level,)}))
                for level, sign in ((b, -1), (a, 1))
            ]
            for column, (a, b) in reversed(list(self.compare.items()))
        ]
        return tuple(
            Cell(
                "_".join(side.name for side in crossed),
                prod(side.sign for side in crossed),
                {column: values for side in crossed for column, values in side.where.items()},
            )
            for crossed in product(*sides)
        )

    @property
    def columns(self) -> set[str]:
        """The columns of the log that decide a row's cell."""
        return {*self.where, *(column for cell in self.cells for column in cell.where)}

    def cell(self, row: Mapping[str, object]) -> Cell | None:
        """The cell of one row, if any. `prefer` and `matched` need a whole study, so play no part.

        To plant an effect, add `cell.sign * effect / len(cells)` to the row's time.
        """
        if not _fits(row, self.where):
            return None
        return next((cell for cell in self.cells if _fits(row, cell.where)), None)


_KEYS = [key.name for key in fields(Contrast) if key.name != "name"]


def read_contrasts(data: object) -> dict[str, Contrast]:
    """The contrasts of a parsed contrasts.toml, or of a session file's "contrasts", in order."""
    if not isinstance(data, Mapping):
        raise StrooplabError("The contrasts must be a table with one entry for each name.")
    return {name: Contrast.from_data(name, entry) for name, entry in data.items()}


def label(value: object) -> str:
    """A value as a contrast names it: nothing is "", true is "1", and 2.0 is "2"."""
    if type(value) is str:
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return str(value)


def _fits(row: Mapping[str, object], where: Filter) -> bool:
    return all(label(row.get(column)) in values for column, values in where.items())


def _value(key: str, value: object) -> Any:
    if key not in _KEYS:
        raise ValueError(f'there is no key "{key}". {suggest(key, _KEYS)}')
    if key in ("compare", "where"):
        return _filter(value, key)
    if key in ("levels", "prefer"):
        return {name: _filter(part, f"{key}.{name}") for name, part in _table(value, key).items()}
    if key == "matched":
        return _labels(value, key)
    if not isinstance(value, str):
        raise ValueError(f"{key} must be text in quotes.")
    return value


def _table(value: object, place: str) -> Mapping[str, object]:
    if not isinstance(value, Mapping):
        raise ValueError(f'{place} must be a table, such as {{ column = ["a", "b"] }}.')
    return value


def _filter(value: object, place: str) -> Filter:
    return {name: _labels(part, f"{place}.{name}") for name, part in _table(value, place).items()}


def _labels(value: object, place: str) -> tuple[str, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    if not values or not all(isinstance(item, str | int | float) for item in values):
        raise ValueError(f'{place} must be a list of one or more values, such as ["a", "b"].')
    return tuple(map(label, values))


def _check_compare(compare: Filter) -> None:
    if len(compare) not in (1, 2):
        raise ValueError(
            "compare must name one column, or two for a difference of differences, as in "
            'compare = { congruency = ["incongruent", "congruent"] }.'
        )
    for column, pair in compare.items():
        if len(pair) != 2 or pair[0] == pair[1]:
            raise ValueError(f"compare.{column} must list two different levels: A minus B.")


def _default_words(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    (a, b), *context = given["compare"].values()
    definition, slower = f"{a} − {b}", f"on {a} trials than on {b} trials"
    if context:
        definition, slower = "{} under {} − under {}".format(f"({definition})", *context[0]), ""
    title = name.replace("_", " ").removesuffix(" effect")
    tasks = " and ".join(given.get("where", {}).get("task", ("test",)))
    return {
        "title": f"{title[:1].upper()}{title[1:]} effect",
        "definition": definition,
        "basis": f"{tasks} trials",
        "slower": slower,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return list(value) if isinstance(value, tuple) else value
