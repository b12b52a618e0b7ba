"""`strooplab cards`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from .. import defaults
from .options import LanguageName, as_typed, option


def cards(
    out: Annotated[
        Path,
        typer.Option(
            help=f"A folder, or a .pdf file. {defaults.STOPWATCH_FILE} goes beside the PDF."
        ),
    ] = defaults.CARDS_PDF,
    paper: Annotated[Literal["a4", "letter"], typer.Option(case_sensitive=False)] = defaults.PAPER,
    backs: Annotated[bool, option("--backs", "Add backs, to print two-sided.")] = False,
    language: LanguageName = None,
) -> None:
    """Write a PDF to print: word lists, a stopwatch sheet, and the Stroop'd deck with its rules."""
    from ..actions.cards import write_cards

    pdf, times, kept = write_cards(out, paper, backs, language)
    print(f"Wrote {pdf}. Print it in colour, at actual size.")
    print("  Pages 1 and 2: the word lists, one copy for each pair. Page 3: the stopwatch sheet.")
    print("  Page 4: the rules. From page 5: the deck of 96 cards, one copy for each table.")
    if backs:
        print("  Print the deck two-sided, turning on the long edge.")
    print(f"Type the times into {times}{' (already there, and left as it is)' if kept else ''}.")
    print(f"Next: strooplab analyze {as_typed(times)}")
