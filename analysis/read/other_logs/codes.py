"""Labels and what they mean, for the condition and for accuracy alike."""

from collections.abc import Mapping

from ..findings import Choice, choice, listed, quoted

UNKNOWN, CONGRUENT, NEUTRAL, INCONGRUENT = range(-1, 3)  # places in vocabulary.CONDITIONS
Meanings = dict[str, int]  # the code of each label
Words = Mapping[int, str]  # the word for each code


def _by_word(meanings: Meanings, words: Words) -> dict[str, tuple[str, ...]]:
    return {
        words[code]: tuple(sorted(t for t in meanings if meanings[t] == code)) for code in words
    }


def coding(meanings: Meanings, flags: Words, when: str = "", **column: str) -> Choice:
    """The options that give these meanings."""
    return choice(when, **column, **_by_word(meanings, flags))


def explained(name: str, meanings: Meanings, words: Words) -> str:
    """What a column's labels were taken for, but for those that say it themselves."""
    parts = [
        f"{quoted(labels, 3)} is {word}"
        for word, labels in _by_word(meanings, words).items()
        if [text.casefold() for text in labels] not in ([], [word])
    ]
    return f"{name}, where {listed(parts)}" if parts else name
