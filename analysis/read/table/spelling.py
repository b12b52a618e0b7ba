"""A file's own words as a second witness to its encoding, which in a short file may be wrong."""

import re
from functools import lru_cache
from pathlib import Path

from ..findings import Question, Refusal, choice, quoted
from . import vocabulary as v

# The code pages of the languages whose words we know.
_PAGES = ("cp1252", "mac_roman", "cp850", "cp1250", "cp1251", "cp1254", "cp932", "gbk", "cp950")


def check_spelling(path: Path, raw: bytes, encoding: str) -> Question | None:
    """Ask if another code page gives words that we know.

    Colour words often decide nothing, so a question about them alone is returned for later.
    """
    cells = set(re.split(rb"[\0-/:-?|]+", raw[:1_000_000]))
    accented = [cell for cell in cells if not cell.isascii() and len(cell) < 40]
    known = {page: sorted({_known(c, page) for c in accented} - {""}) for page in _PAGES}
    best = max(known, key=lambda page: len(known[page]))
    if len(known[best]) > len({_known(cell, encoding) for cell in accented} - {""}):
        text = f"{path}: seems to be in {encoding}, but in {best} it holds {quoted(known[best])}."
        sure = choice("the file has no such words", encoding=encoding)
        question = Question(text, [choice("those are its words", encoding=best), sure])
        if all(map(v.colour, known[best])):
            return question
        raise Refusal(question)
    return None


@lru_cache(maxsize=20_000)
def _known(cell: bytes, encoding: str) -> str:
    """The cell as text, if it is then a word that means something to us."""
    text = cell.decode(encoding, "replace")
    if not all(letter.isascii() or letter.isalpha() for letter in text):
        return ""
    means = v.colour(text) or v.is_practice(text, weak=True) or v.is_usual_name(text)
    return text if means or (len(text) > 3 and v.truth(text) is not None) else ""
