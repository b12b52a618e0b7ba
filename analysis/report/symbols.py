"""Which letters of a text are statistical symbols, which APA style sets in italics."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# The groups are a symbol and its subscript, if it has one.
_SYMBOL = r"(?<![\w'’./\"-])(?:(d)(z)|(η)([pG])|(SD|SE|OR|Mdn|df|[tFprnNMdbzVWR]))"
# In prose a letter counts only where a statistic is meant: "p = .03", "t(23)", "t test".
_IN_PROSE = re.compile(
    _SYMBOL + r"(?:(?<=dz|SD|SE)\b|(?<='s [tdr])\b|(?<=r)(?=[ ,])"
    r"|(?=²? [=<>≤≥] |\(\d| (?:units|tests?|values?|distribution)\b))"
)
_IN_HEADING = re.compile(_SYMBOL + r"(?=$|[ ,(²])")


class Run(NamedTuple):
    text: str
    italic: bool = False
    subscript: bool = False


def runs(text: str, heading: bool = False) -> Iterator[Run]:
    """The text in pieces that are each set in one way. `heading` is for a table's column.

    >>> [run.text for run in runs("A t test gave p = .03 in group n.") if run.italic]
    ['t', 'p']
    """
    start = 0
    for match in (_IN_HEADING if heading else _IN_PROSE).finditer(text):
        symbol, *subscript = filter(None, match.groups())
        if match.start() > start:
            yield Run(text[start : match.start()])
        yield Run(symbol, italic=symbol.isascii())  # Greek letters stay upright.
        yield from (Run(part, subscript=True) for part in subscript)
        start = match.end()
    if text[start:]:
        yield Run(text[start:])
