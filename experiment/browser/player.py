"""The player's files, joined so that a page can hold them whole."""

import re
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).with_name("static")
# Each needs only those before it. Joined, they share one scope, so their names must differ.
_MODULES = ("dom", "input", "pages", "device", "stage", "trials", "table", "puzzles", "questions")


@cache
def player_script() -> str:
    """One module, which exports `play` and `say`."""
    sources = ((_FOLDER / f"{name}.js").read_text("utf-8") for name in (*_MODULES, "player"))
    joined = re.sub(r"(?m)^import [^;]+;\n|^export ", "", "\n".join(sources))
    return joined + "export { play, say };\n"


@cache
def player_style() -> str:
    return (_FOLDER / "player.css").read_text("utf-8")
