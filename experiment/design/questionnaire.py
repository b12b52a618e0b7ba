"""The questionnaire step, and the table that its items come from."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, ValidationInfo, model_validator

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.language import Language
from ...stimuli.lettering import wrap_lines
from ...stimuli.settings import Settings, setting
from ...stimuli.tablefile import read_table
from ..logformat.answers import sums_of
from .steps import Asking, beside_protocol, check_column_name

if TYPE_CHECKING:
    from .protocol import Protocol

MAX_POINTS = 11
MAX_ITEMS = 500
# How the words are set: their size and width in screen heights, and the lines they may take.
STEM = (0.028, 1.2, 2)
ITEM = (0.036, 1.2, 4)
OPTION = (0.03, 1.0, 1)
ANCHOR = (0.026, 0.3, 3)

_TYPES = ("scale", "choice", "number", "text")
_ONLY_FOR = {
    "min": ("scale", "number"),
    "max": ("scale", "number"),
    "anchors": ("scale",),
    "choices": ("choice",),
    "reverse": ("scale",),
    "subscale": ("scale",),
    "filler": ("scale",),
}
_COLUMNS = ("text", "name", "type", *_ONLY_FOR, "note")
_YES, _NO = ("yes", "y", "true", "1", "x", "r"), ("no", "n", "false", "0", "")


class Item(Settings):
    """One question. `name` is its column, and `labels` are a scale's anchors or the choices."""

    name: str
    text: str
    type: Literal["scale", "choice", "number", "text"]
    min: int = 1
    max: int = 1
    labels: tuple[str, ...] = ()
    reverse: bool = False
    subscale: tuple[str, ...] = ()
    filler: bool = False
    place: str = Field(default="", exclude=True)  # the file and row, for messages

    @property
    def points(self) -> range:
        """The numbers that stand beside the options of a scale or a choice."""
        return range(self.min, self.max + 1) if self.type in ("scale", "choice") else range(0)

    @property
    def is_list(self) -> bool:
        """Whether every option has a label. If not, the points stand in a row."""
        return len(self.labels) == len(self.points)


class Questionnaire(Asking):
    """Questions from a spreadsheet, one to a screen, with sum scores."""

    kind: Literal["questionnaire"]
    name: str = setting(
        ..., "Column name", "One plain word for the sum in the data, such as worry."
    )
    items: list[Item] = setting(
        ...,
        "Questions",
        "Head the columns in the first row: text, and if you need them reverse (yes), subscale, "
        "type (scale, choice, number or text) and choices (left|right).",
        form="table",
    )
    text: str = setting("", "Text above each scale", max_length=300)
    min: int = setting(1, "Lowest point")
    max: int | None = setting(None, "Highest point", "A scale has 2 to 11 points.")
    anchors: list[str] = setting(
        [],
        "Labels of the points",
        "For every point, for the two ends, or for the ends and the middle.",
    )
    max_missing: int = setting(
        0, "Items that a sum may lack", "Each counts as the mean of the others.", rare=True, ge=0
    )

    @model_validator(mode="before")
    @classmethod
    def _items_from_file(cls, given: Any, info: ValidationInfo) -> Any:
        """Take the items in, so that the session file and the hash hold what was asked."""
        if not isinstance(given, dict) or "items" not in given:
            return given
        if not isinstance(given["items"], str):
            raise ValueError('items must name a CSV or xlsx file, as in items = "worry.csv".')
        # A stand-in finds the mistakes in the step's own keys, before they are blamed on a row.
        step = _Keys.model_validate({k: v for k, v in given.items() if k in _Keys.model_fields})
        check_column_name(step.name)
        try:
            return given | {"items": list(_read(beside_protocol(given["items"], info), step))}
        except StrooplabError as error:
            raise ValueError(str(error)) from None

    def answer_names(self) -> list[str]:
        sums = sums_of(self.model_dump())
        return [*(item.name for item in self.items), *sums, *(f"{name}_missing" for name in sums)]

    def own_text(self) -> str:
        return self.text

    def check(self, protocol: "Protocol") -> None:
        super().check(protocol)
        language = protocol.load_language()
        if problem := _too_long(self.text, STEM, language.font):
            raise ValueError(f'{problem} Put longer instructions in a kind = "text" step.')
        for item in self.items:
            if problem := _unshowable(item, language):
                raise ValueError(f"{item.place}: {problem}")


class _Keys(Settings):
    name: str
    min: int = 1
    max: int | None = None
    anchors: list[str] = Field(default=[])


def _read(path: Path, step: _Keys) -> Iterator[Item]:
    (top, header), *rows = read_table(path, "text")
    columns = [cell.casefold() for cell in header]
    for column in filter(None, columns):
        if column not in _COLUMNS:
            raise ValueError(
                f'{path}, row {top}: there is no column "{column}". {suggest(column, _COLUMNS)} '
                'A column for your own remarks is headed "note".'
            )
        if columns.count(column) > 1:
            raise ValueError(f'{path}, row {top}: two columns are headed "{column}". Keep one.')
    if not 0 < len(rows) <= MAX_ITEMS:
        raise ValueError(f"{path}: has {len(rows)} items. List from 1 to {MAX_ITEMS}, one a row.")
    first_rows: dict[str, int] = {}
    for count, (number, row) in enumerate(rows, 1):
        place = f"{path}, row {number}"
        try:
            item = _item(_cells(columns, row), count, step, place)
            if (first := first_rows.setdefault(item.name.casefold(), number)) != number:
                raise ValueError(f"it has the name of row {first}. Give each item its own.")
        except ValueError as problem:
            raise ValueError(f"{place}: {problem}") from None
        yield item


def _cells(columns: list[str], row: list[str]) -> dict[str, str]:
    for column, cell in zip(columns + [""] * len(row), row, strict=False):
        if cell and not column:
            raise ValueError(
                f'"{cell:.30}" stands under no heading. If a text holds a comma, put it in quotes.'
            )
    tidy = (" ".join(unicodedata.normalize("NFC", cell).split()) for cell in row)
    return dict.fromkeys(_COLUMNS, "") | dict(zip(columns, tidy, strict=False))


def _item(cells: Mapping[str, str], count: int, step: _Keys, place: str) -> Item:
    kind = cells["type"].casefold() or ("choice" if cells["choices"] else "scale")
    if kind not in _TYPES:
        raise ValueError(f'type cannot be "{kind}". {suggest(kind, _TYPES)}')
    if not cells["text"]:
        raise ValueError("it has no text. Write the question, or delete the row.")
    for column, kinds in _ONLY_FOR.items():
        if kind not in kinds and cells[column].casefold() not in _NO:
            raise ValueError(f"an item of type {kind} has no {column}. Empty that cell.")
    fields: dict[str, Any] = {"name": f"{step.name}_{_word(cells['name'] or str(count), 'name')}"}
    if kind == "scale":
        fields |= _scale(cells, step)
    elif kind == "choice":
        fields |= _choices(_parts(cells["choices"]))
    elif kind == "number":
        fields |= {"min": _whole(cells, "min", 0), "max": _whole(cells, "max", 999)}
        if not 0 <= fields["min"] <= fields["max"] <= 999_999:
            raise ValueError("min and max must lie from 0 to 999999, with min the smaller.")
    return Item.model_validate({"text": cells["text"], "type": kind, "place": place, **fields})


def _scale(cells: Mapping[str, str], step: _Keys) -> dict[str, Any]:
    if not cells["max"] and step.max is None:
        raise ValueError(
            "the scale has no highest point. Give max in this row or in the step, or give the "
            "row another type: choice, number or text."
        )
    low, high = _whole(cells, "min", step.min), _whole(cells, "max", step.max or 0)
    points = high - low + 1
    if not 2 <= points <= MAX_POINTS or max(-low, high) > 99:
        raise ValueError(
            f"a scale cannot run from {low} to {high}. Use 2 to {MAX_POINTS} points, between -99 "
            "and 99, or the type number."
        )
    if not cells["anchors"] and step.anchors and (low, high) != (step.min, step.max or high):
        raise ValueError("its scale is not the step's, so give it anchors of its own.")
    anchors = _parts(cells["anchors"]) or tuple(step.anchors)
    if len(anchors) not in (0, 2, points, 3 * (points % 2)):
        raise ValueError(
            f"{len(anchors)} anchors do not fit {points} points. Give one for each point, or two "
            "for the ends, with | between them. An odd scale can have a third in the middle."
        )
    subscales = (_word(part, "subscale").lower() for part in _parts(cells["subscale"]))
    return {
        "min": low,
        "max": high,
        "labels": anchors,
        "reverse": _yes(cells, "reverse"),
        "filler": _yes(cells, "filler"),
        "subscale": tuple(dict.fromkeys(subscales)),
    }


def _choices(choices: tuple[str, ...]) -> dict[str, Any]:
    if not 2 <= len(choices) <= MAX_POINTS or len(set(choices) - {""}) < len(choices):
        raise ValueError(f"list 2 to {MAX_POINTS} different choices, with | between them.")
    return {"labels": choices, "max": len(choices)}


def _parts(cell: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in cell.split("|")) if cell else ()


def _word(cell: str, column: str) -> str:
    if not re.fullmatch(r"\w{1,40}", cell, re.ASCII):
        raise ValueError(
            f'{column} "{cell:.40}" becomes part of a column name. Use only a to z, digits and _.'
        )
    return cell


def _whole(cells: Mapping[str, str], column: str, default: int) -> int:
    cell = cells[column].replace("−", "-")
    if cell and not re.fullmatch(r"[-+]?[0-9]{1,9}([.,]0{1,2})?", cell):
        raise ValueError(f'{column} must be a whole number, not "{cell:.30}".')
    return int(re.split("[.,]", cell)[0]) if cell else default


def _yes(cells: Mapping[str, str], column: str) -> bool:
    if cells[column].casefold() not in (*_YES, *_NO):
        raise ValueError(f'{column} cannot be "{cells[column]:.30}". Write yes, or leave it empty.')
    return cells[column].casefold() in _YES


def _unshowable(item: Item, language: Language) -> str | None:
    problems = [
        language.undrawable(" ".join((item.text, *item.labels))),
        _too_long(item.text, ITEM, language.bold_font),
        *(_too_long(t, OPTION if item.is_list else ANCHOR, language.font) for t in item.labels),
    ]
    return next(filter(None, problems), None)


def _too_long(text: str, setting: tuple[float, float, int], font: str) -> str | None:
    size, width, most = setting
    # A little narrower than on the page, to allow for any screen's rounding.
    if (lines := len(wrap_lines(text, font, size * 1000, width * 970))) <= most:
        return None
    return f'"{text:.30}…" takes {lines} lines, and there is room for {most}. Shorten it.'
