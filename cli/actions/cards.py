"""Writing the PDF of printed cards, and the stopwatch table beside it."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from ...stimuli.language import load_language
from ...stimuli.printing import sheets
from ...stimuli.printing.paper import Sheet, save_pdf
from ...stimuli.tasks.stroopd.sequences import Dealer
from ...stimuli.tasks.trial import Request
from .. import defaults


def write_cards(
    out: Path, paper: str = defaults.PAPER, backs: bool = False, language: str | None = None
) -> tuple[Path, Path, bool]:
    """The PDF, the stopwatch table, and whether that table was there already and was kept."""
    words = load_language(language or defaults.LANGUAGE)
    dealer = Dealer(None, False, Random(1))  # the same lists each time, so reprints match

    def pages() -> Iterator[Sheet]:
        for letter, congruency in (("A", "congruent"), ("B", "incongruent")):
            faces = dealer.card_list(Request("list", "ink", sheets.LIST_WORDS, False, congruency))
            yield sheets.list_sheet(paper, words, letter, [card for card, _, _ in faces])
        yield sheets.stopwatch_sheet(paper, words, defaults.STOPWATCH_FILE)
        yield sheets.rules_sheet(paper, words)
        yield from sheets.deck_sheets(paper, words, backs)

    pdf = out if out.suffix.lower() == ".pdf" else out / defaults.CARDS_PDF
    pdf.parent.mkdir(parents=True, exist_ok=True)
    save_pdf(pages(), pdf, "Stroop'd")
    times = pdf.with_name(defaults.STOPWATCH_FILE)
    kept = times.exists()
    if not kept:
        rows = [f"{number},," for number in range(1, sheets.STOPWATCH_ROWS + 1)]
        lines = ["student,congruent (s),incongruent (s)", *rows, ""]
        times.write_text("\n".join(lines), encoding="utf-8")
    return pdf, times, kept
