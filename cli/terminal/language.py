"""`strooplab language`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import defaults
from .options import as_typed, option


def new(
    file: Annotated[Path, typer.Argument(help="The file to write, such as portuguese.toml.")],
    start: Annotated[str, option("--from", "en, de, es, fr or nl.", "CODE")] = defaults.LANGUAGE,
) -> None:
    """Write a commented copy of a built-in language, to translate or change."""
    from ..actions.language import copy_language

    copy_language(file, start)
    print(f"Wrote {file}. Edit it in a text editor, then run:")
    print(as_typed("strooplab", "language", "check", file, "--picture", file.with_suffix(".png")))


def check(
    file: Annotated[str, typer.Argument(help="Your language file, or a built-in code.")],
    picture: Annotated[
        Path | None,
        typer.Option(metavar="PNG", help="Draw the cards and some text into this file."),
    ] = None,
) -> None:
    """Test a language file's keys, words, colours and font on this computer."""
    from ...stimuli.fonts import font_name
    from ...stimuli.languagecopy import advice
    from ..actions.language import check_language

    language = check_language(file, picture)
    fonts = dict.fromkeys(" ".join(font_name(f)) for f in (language.font, language.bold_font))
    print(f'{file} can be used here, with the code "{language.code}".')
    print(
        f"Words: {', '.join((*language.colour_words.values(), *language.neutral_words.values()))}"
    )
    print(f"Fonts: {', '.join(fonts)}")
    for line in advice(language):
        print(line)
    if picture:
        print(f"Have someone who reads the language look at {picture}.")
