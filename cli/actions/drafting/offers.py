"""What a field can take with one click: the fix that a message names, or a level of the items."""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from ....experiment.design.item_table import OWN_COLUMNS
from .draft import Drafted
from .forms import Field
from .tables import from_header, pasted_rows

_MOST_LEVELS = 4


class Offer(NamedTuple):
    label: str
    field: Field
    text: str


def offers(drafted: Drafted, field: Field) -> list[Offer]:
    found = list(_fixes(drafted, field))
    if field.notation.control == "table":
        found += _headings(drafted, field)
    elif field.keys == ("contrasts",):
        for column, levels in list(_factors(drafted, "step/").items())[:3]:
            pairs = permutations(levels, 2)
            found += (Offer(f"{a} − {b}", field, f"{column}={a},{b}") for a, b in pairs)
    elif field.keys[0] == "step" and field.keys[2:] == ("where",):
        for column, levels in _factors(drafted, field.name.removesuffix("where")).items():
            found += (Offer(level, field, f"{column} = {level}") for level in levels)
        found += [Offer("All items", field, "")] * bool(drafted.text_of(field))
    return found


def _fixes(drafted: Drafted, field: Field) -> Iterator[Offer]:
    problem = drafted.problems.get(field.name, "")
    if field.notation.is_short and (numbers := re.search(r"Use (\d+)(?: or (\d+))?\.$", problem)):
        yield from (Offer(f"Use {n}", field, n) for n in numbers.groups() if n)
    for key, value in re.findall(r'(?:Add|Use|or) (\w+) = "(\w+)"', problem):
        for other in drafted.fields():
            if other.keys == (key,) and value in other.notation.choices:
                yield Offer(f"Set {other.title.lower()} to {value}", other, value)


def _headings(drafted: Drafted, field: Field) -> Iterator[Offer]:
    """For a bare list, which is what people often copy."""
    text = drafted.table(drafted.text_of(field))
    first = pasted_rows(text)[0]
    if text and len(first) <= 2 and not from_header(text):
        is_asked = drafted.data["step"][field.keys[1]]["kind"] == "questionnaire"
        names = (["text", "reverse"] if is_asked else ["word", "category"])[: len(first)]
        yield Offer(f"Add the headings: {', '.join(names)}", field, "\t".join(names) + f"\n{text}")


def _factors(drafted: Drafted, within: str) -> dict[str, list[str]]:
    """The columns that sort the items into a few kinds."""
    levels: dict[str, dict[str, None]] = {}
    tables = (f for f in drafted.fields() if f.notation.control == "table")
    for name in dict.fromkeys(drafted.text_of(f) for f in tables if f.name.startswith(within)):
        header, *rows = from_header(drafted.table(name)) or [[]]
        for row in rows * ("text" not in map(str.lower, header)):
            for column, cell in zip(header, row, strict=False):
                if column and cell and column.lower() not in OWN_COLUMNS:
                    levels.setdefault(column, {})[cell] = None
    return {column: list(own) for column, own in levels.items() if 1 < len(own) <= _MOST_LEVELS}
