"""A lab's table of words or pictures, read and checked row by row."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tablefile import read_table
from ...stimuli.tasks.contrast import label
from ...stimuli.tasks.stroopd.art import open_picture
from ..logformat.markers import Marker
from ..logformat.trials import RESERVED

MAX_ITEMS = 2000
# These columns say how an item is shown and scored. Every other one is a factor.
OWN_COLUMNS = ("word", "picture", "word_colour", "ink", "count", "marker", "points")
_NUMBERS = {"count": range(MAX_ITEMS + 1), "marker": range(1, 256), "points": range(-9999, 10_000)}

Item = dict[str, str]


def read_items(path: Path) -> list[tuple[str, Item]]:
    """Each row as text by column, after its place for messages."""
    for column in ("word", "picture", "count"):
        try:
            (top, header), *rows = read_table(path, column)
            break
        except StrooplabError as error:
            if "no column is headed" not in str(error):
                raise ValueError(str(error)) from None
    else:
        raise ValueError(f'{path}: no column is headed "word", "picture" or "count". Add one.')
    if not 0 < len(rows) <= MAX_ITEMS:
        raise ValueError(f"{path}: it has {len(rows)} items. List from 1 to {MAX_ITEMS}.")
    names = [name.lower() if name.lower() in OWN_COLUMNS else name for name in header]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise ValueError(f'{path}, row {top}: two columns are headed "{name}". Rename one.')
        # Some tasks have a congruency that a table can choose. The step sees to that one.
        if name not in (*OWN_COLUMNS, "congruency"):
            check_factor(name, f"{path}, row {top}")
    items = []
    for number, cells in rows:
        if any(cells[len(names) :]) or any(c for n, c in zip(names, cells, strict=False) if not n):
            raise ValueError(
                f"{path}, row {number}: a cell has no heading above it. Add one; or, if a word "
                "holds a comma, put the word in quotes."
            )
        items.append(
            (f"{path}, row {number}", {n: c for n, c in zip(names, cells, strict=False) if n})
        )
    return items


def check_factor(name: str, place: str) -> None:
    if name.lower() in RESERVED:
        raise ValueError(
            f'{place}: "{name}" is a column that strooplab writes itself. Rename yours, say to '
            f"item_{name.lower()}."
            + " To say which colour a word names, use word_colour."
            * (name.lower() == "congruency")
        )
    if name.lower() in ("colour", "color", "inks", "counts", "words", "image", "pictures"):
        meant = {"colour": "ink", "color": "ink", "image": "picture"}.get(name.lower(), name[:-1])
        raise ValueError(
            f'{place}: "{name}" would be only a label. Did you mean "{meant.lower()}"?'
        )
    if not re.fullmatch(r"[^\W_][\w .-]{0,39}", name):
        raise ValueError(f'{place}: "{name}" becomes a column name. Use a short, plain word.')


def checked_item(place: str, given: Mapping[str, Any]) -> Item:
    """The item's filled cells, with its numbers written plainly."""
    item = {name: unicodedata.normalize("NFC", label(value)) for name, value in given.items()}
    item = {name: cell for name, cell in item.items() if cell}
    for name in _NUMBERS.keys() & item.keys():
        whole, allowed = re.fullmatch(r"([+-]?\d{1,6})(?:[.,]0{0,2})?", item[name]), _NUMBERS[name]
        if not whole or int(whole[1]) not in allowed:
            raise ValueError(
                f'{place}: {name} cannot be "{item[name]}". Use a whole number from {allowed[0]} '
                f"to {allowed[-1]}."
            )
        item[name] = str(int(whole[1]))
    if int(item.get("marker", 0)) in list(Marker):
        raise ValueError(
            f"{place}: marker {item['marker']} already means something else (see docs/markers.md). "
            "Those from 102 to 255 are all free."
        )
    for name, cell in item.items():
        refuse_formula(f"{place}: {name}", cell)
    if "picture" in item:
        item["picture"] = item["picture"].replace("\\", "/")
    return item


def refuse_formula(place: str, cell: str) -> None:
    if re.match(r"[=@]|[+-].*[(!|]|#(N/A|[A-Z/0]+[!?])$", cell):
        raise ValueError(f'{place} is "{cell}", a spreadsheet formula or error. Retype it.')


def chosen(items: list[Item], where: Mapping[str, Any]) -> list[bool]:
    """Which items have one of the listed values in each of `where`'s columns."""
    keep = [True] * len(items)
    for column, given in where.items():
        known = list(dict.fromkeys(name for item in items for name in item))
        if column not in known:
            raise ValueError(
                f'where: the items have no column "{column}". {suggest(column, known)}'
            )
        wanted = list(map(label, given if isinstance(given, list) else [given]))
        found = [item.get(column, "") for item in items]
        for value in set(wanted) - set(found):
            raise ValueError(
                f'where: {column} is never "{value}". {suggest(value, sorted(set(found)))}'
            )
        keep = [kept and cell in wanted for kept, cell in zip(keep, found, strict=True)]
    return keep


def picture_digest(place: str, path: Path) -> str:
    """A fingerprint of a picture that can be decoded whole."""
    try:
        return _digest(path, path.stat().st_mtime_ns)
    except FileNotFoundError:
        raise ValueError(
            f"{place}: there is no picture {path}. Check its name and folder."
        ) from None
    except Exception as error:  # Pillow's decoders raise many kinds.
        raise ValueError(
            f"{place}: the picture {path} cannot be read ({type(error).__name__}). Save it again "
            "as PNG or JPEG."
        ) from None


@lru_cache(maxsize=MAX_ITEMS)
def _digest(path: Path, changed: int) -> str:
    open_picture(path, (32, 32))
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]
