"""What a row of a lab's item table means as Stroop'd cards."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...errors import suggest
from ...language import Language
from ...lettering import undrawable
from ...stroopd.cards import Card, Kind
from .sequences import KINDS

LONGEST_WORD = 30


def expand(
    item: Mapping[str, Any], rule: str, colours: Sequence[str], language: Language
) -> Iterator[dict[str, Any]]:
    """The item in its ink, or else in each colour. Raises ValueError if it cannot be shown."""
    word, ink = item.get("word", ""), item.get("ink", "")
    if not (word or item.get("picture")):
        raise ValueError("it has neither a word nor a picture. Fill one in, or delete the row.")
    shown = word
    if code := re.fullmatch(r"\{(.*)\}", word):
        # {red} is the colour's name in whichever language the session has.
        names: dict[str, str] = {
            str(colour): name for colour, name in language.colour_words.items()
        }
        if (word := code[1]) not in names:
            raise ValueError(f'there is no colour "{word}". {suggest(word, names)}')
        shown = names[word]
    if len(word) > LONGEST_WORD or "\n" in word:
        raise ValueError(f"the word is too long. Keep to one line of {LONGEST_WORD} letters.")
    if problem := undrawable(word, language.word_font or language.bold_font):
        raise ValueError(problem)
    named, own_ink = (_colour(text, language) for text in (item.get("word_colour", word), ink))
    if "word_colour" in item and not named:
        given = item["word_colour"]
        raise ValueError(f'there is no colour "{given}". {suggest(given, language.palette)}')
    for kind in KINDS[rule]:
        if kind is Kind.SPEECH and named not in colours:
            raise ValueError(
                f'"{word}" names none of the colours, so task = "{rule}" has no answer.'
            )
        allowed = colours if kind is Kind.SPLATTER else [*language.palette, "white"]
        if ink and (own_ink or ink.lower()) not in allowed:
            raise ValueError(f'there is no ink "{ink}". {suggest(ink, allowed)}')
        inks: Sequence[Any] = [own_ink] if ink else colours
        for each in inks:
            rest = {name: value for name, value in item.items() if name != "ink"}
            yield rest | {"word": word, "_shown": shown, "card": Card(kind, named, each)}


def _colour(word: str, language: Language) -> Any:
    """The colour that `word` names, in the session's language or by its English code."""
    names: dict[str, str] = {colour: colour for colour in language.colour_words}
    names |= {name.casefold(): colour for colour, name in language.colour_words.items()}
    return names.get(word.casefold())
