"""A table of facts about the participants, such as their groups."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ...stimuli.errors import StrooplabError
from ...stimuli.textfile import warn_of_encoding
from .files.loading import gunzipped, on_disk
from .findings import NotData, shown
from .formats import read_sheets
from .formats.stack import Stack
from .table import vocabulary as v
from .table.numbers import typed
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
    rows.settle_damage(rows[name], skip=False)
    if rows.found.damage or rows.found.notes:
        raise StrooplabError(f"{(rows.found.damage or rows.found.notes)[0]} Mend that row.")
    exact = set(known)
    alike = defaultdict(list)
    for text in exact:
        alike[_loosely(text)].append(text)

    def spelled(text: str) -> str:
        matches = alike[_loosely(text)]
        return matches[0] if text not in exact and len(matches) == 1 else text

    ids = rows[name].renamed(spelled)
    if (blank := ids.one_of([""]) & rows.live).any():
        raise rows.error(f"{name} is empty. Fill it in, or delete the row.", blank)
    for text, count in ids.counts(rows.live).items():
        if count > 1:
            where = ids.where(text.__eq__) & rows.live
            raise rows.error(f"{shown(text)} has {count} rows. Keep one for each person.", where)
    others = [other for other in rows.own if other not in (name, "participant")]
    facts = {other: typed(rows[other], rows.live) for other in others}
    return pd.DataFrame({"participant": ids.text(rows.live), **facts})


def _rows(path: Path) -> Rows:
    if not path.is_file():
        raise StrooplabError(f"{path}: no such file. Check the name.")
    try:
        sheet, *_ = read_sheets(path, gunzipped(path, on_disk(path).read()))
        if not len(sheet.lines):
            raise NotData("it has no rows")
    except NotData as error:
        raise StrooplabError(
            f'{path}: {error}. It needs a column "participant" and one for each fact.'
        ) from None
    warn_of_encoding(path, sheet.encoding)
    return Rows(Stack(sheet))


def _loosely(text: str) -> str:
    return text.casefold().removeprefix("sub-").lstrip("0")
