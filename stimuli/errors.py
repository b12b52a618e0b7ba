"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class StrooplabError(Exception):
    """A problem the user can mend. The message names the file, the place and the fix."""


def in_words(error: Exception) -> str | None:
    """The message for a problem that the user can mend, or None for a fault of the program."""
    if isinstance(error, OSError) and error.filename is not None:
        return (
            f"{error.filename}: {error.strerror}. Check the name, that you may write there, "
            "that no other program has it open and that the disk has room."
        )
    return str(error) if isinstance(error, StrooplabError) else None


def suggest(given: object, valid: Iterable[str]) -> str:
    """A sentence that names the valid value nearest to `given`, or else all of them."""
    choices = list(valid)
    spellings = {choice.lower(): choice for choice in reversed(choices)}
    if near := get_close_matches(str(given).strip().lower(), list(spellings), n=1):
        return f'Did you mean "{spellings[near[0]]}"?'
    return f"Use one of: {', '.join(choices)}."
