"""Names of keys. Each names a position on the keyboard, by what a US layout prints there."""

import json
from collections.abc import Mapping, Sequence
from string import ascii_lowercase, digits

from ...stimuli.errors import suggest
from ...stimuli.language import Language

_SYMBOLS = {
    "left": "←",
    "up": "↑",
    "down": "↓",
    "right": "→",
    "comma": ",",
    "period": ".",
    "slash": "/",
    "semicolon": ";",
}

# Those that PsychoPy names alike on every system, less the ones that steer a session.
RESPONSE_KEYS = (*ascii_lowercase, *digits, *_SYMBOLS, *(f"num_{digit}" for digit in digits))


def checked_keys(keys: Sequence[str], count: int) -> list[str]:
    """`count` different response keys, or a ValueError."""
    keys = [key.strip().lower() for key in keys]
    for key in keys:
        if key not in (*RESPONSE_KEYS, "space"):
            raise ValueError(f'keys cannot hold "{key}". {suggest(key, RESPONSE_KEYS)}')
    if len(keys) != count or len(set(keys)) != count:
        number = dict(enumerate(("two", "three", "four", "five", "six"), 2)).get(count, count)
        example = json.dumps(list("asdfjkl"[4 - (count + 1) // 2 :][:count]))
        raise ValueError(f"keys must be {number} different keys, such as {example}.")
    return keys


def key_label(key: str, language: Language, printed: Mapping[str, str] | None = None) -> str:
    """What to call `key` on screen. `printed` has the labels of this keyboard, where known."""
    if printed and key in printed:
        return printed[key]
    if key in language.texts["keys"]:
        return language.text(f"keys.{key}")
    return _SYMBOLS.get(key) or key.removeprefix("num_").upper()
