"""A table of facts about the participants, such as their groups."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ...stimuli.errors import StrooplabError
from ...stimuli.textfile import warn_of_encoding
from .files.loading import gunzipped, on_disk
from .findings import NotData, shown
from .formats import read_sheets
from .formats.sheet import Stack
from .options import ReadOptions
from .table import vocabulary as v
from .table.rows import Rows


def read_participants(path: Path | str, known: Iterable[str] = ()) -> pd.DataFrame:
    """A table with a row for each person, whose ids come back as text in `participant`.

    An id is spelled as in `known` where only case, leading zeros or "sub-" set it apart.

    >>> _ = Path("people.csv").write_text("subject,group\\n7,old\\n")
    >>> read_participants("people.csv", known=["007"]).to_dict("records")
    [{'participant': '007', 'group': 'old'}]
    """
    rows = _rows(Path(path))
    rows.damage_ragged_rows()
    rows.remove_apostrophes()
    name = rows.first(v.PARTICIPANT, "id|name|code")
    if not name:
        raise rows.error('no column holds the ids. Call that column "participant".')
    rows.people = rows[name]
    rows.settle_damage()
    if rows.found.damage or rows.found.notes:
        raise StrooplabError(f"{(rows.found.damage or rows.found.notes)[0]} Mend that row.")
    exact = set(known)
    alike = Counter(map(_loosely, exact))
    spelling = {_loosely(text): text for text in exact if alike[_loosely(text)] == 1}
    ids = rows[name].renamed(lambda t: t if t in exact else spelling.get(_loosely(t), t))
    if (blank := ids.one_of([""]) & rows.live).any():
        raise rows.error(f"{name} is empty. Fill it in, or delete the row.", row=blank)
    for text, count in ids.counts(rows.live).items():
        if count > 1:
            fault = f"{shown(text)} has {count} rows. Keep one for each person."
            raise rows.error(fault, row=ids.where(text.__eq__) & rows.live)
    facts = {n: rows[n].typed(rows.live) for n in rows.own if n not in (name, "participant")}
    return pd.DataFrame({"participant": ids.text(rows.live), **facts})


def _rows(path: Path) -> Rows:
    if not path.is_file():
        raise StrooplabError(f"{path}: no such file. Check the name.")
    try:
        sheet, *_ = read_sheets(path, gunzipped(path, on_disk(path).read()))
    except NotData as error:
        fix = 'It needs a column "participant" and one for each fact.'
        raise StrooplabError(f"{path}: {error}. {fix}") from None
    warn_of_encoding(path, sheet.encoding)
    return Rows(Stack(sheet), ReadOptions())


def _loosely(text: str) -> str:
    return text.casefold().removeprefix("sub-").lstrip("0")
