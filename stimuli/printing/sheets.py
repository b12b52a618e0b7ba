"""What is on each printed sheet."""

from collections.abc import Iterator, Sequence

from ..language import Language
from ..scene import Art, Panel
from ..stroopd.art import PLATE, CardBack, CardFace
from ..stroopd.cards import Card, Colour, Kind, deck, required_colour
from ..stroopd.shapes import ASPECT
from .paper import GREY, MARGIN, Sheet

LIST_WORDS = 48
STOPWATCH_ROWS = 36
_CARD_HEIGHT = 88.0  # that of a playing card, so sleeves fit
_CARD_WIDTH = _CARD_HEIGHT / ASPECT


def rules_sheet(paper: str, language: Language) -> Sheet:
    """In the largest type at which this language fits the page."""
    for size in (4.5, 4.2, 3.9, 3.6, 3.3, 3.0, 2.6):
        sheet = Sheet(paper, language)
        if _set_rules(sheet, size) <= sheet.height - MARGIN:
            break
    return sheet


def _set_rules(sheet: Sheet, size: float) -> float:
    text = sheet.language.text
    y = sheet.write(text("print.rules_title"), MARGIN, 2.1 * size, bold=True)
    for name in ("goal", "play", "race", "turns", "challenge"):
        y = sheet.write(text(f"print.{name}_title"), y + size, 1.2 * size, bold=True)
        y = sheet.write(text(f"print.{name}"), y + 0.5, size)
        if name == "play":
            y = max(_example(sheet, kind, y + 3, size) for kind in Kind)
    return sheet.write(text("print.credit"), y + 1.5 * size, 0.75 * size, colour=GREY)


def _example(sheet: Sheet, kind: Kind, y: float, size: float) -> float:
    """A top card, an arrow, and a card that may be played on it."""
    left = MARGIN + (sheet.inner / 2 + 3 if kind is Kind.SPEECH else 0)
    top = Card(kind, Colour.RED, Colour.GREEN, Colour.YELLOW)
    played = Card(Kind.SPLATTER, Colour.YELLOW, Colour.BLUE, required_colour(top))
    sheet.place(CardFace(top, sheet.language, 46), left + 17, y + 23)
    sheet.label("→", left + 40, y + 23, 8, 10, GREY)
    sheet.place(CardFace(played, sheet.language, 46, 2), left + 63, y + 23)
    caption = sheet.language.text(f"print.{kind}")
    return sheet.write(caption, y + 48, size, bold=True, column=(left, sheet.inner / 2 - 5))


def deck_sheets(paper: str, language: Language, backs: bool) -> Iterator[Sheet]:
    """Nine cards to a sheet. With `backs`, each is followed by its reverse, mirrored."""
    faces = [CardFace(card, language, _CARD_HEIGHT, 1 + n % 2) for n, card in enumerate(deck())]
    for start in range(0, len(faces), 9):
        nine = faces[start : start + 9]
        yield _grid(Sheet(paper, language), nine)
        if backs:
            # Rows are always full, so the mirror image is the same grid.
            yield _grid(Sheet(paper, language), [CardBack(_CARD_HEIGHT)] * len(nine))


def _grid(sheet: Sheet, cards: Sequence[Art]) -> Sheet:
    left, top = (sheet.width - 3 * _CARD_WIDTH) / 2, (sheet.height - 3 * _CARD_HEIGHT) / 2
    for place, card in enumerate(cards):
        row, column = divmod(place, 3)
        sheet.place(card, left + (column + 0.5) * _CARD_WIDTH, top + (row + 0.5) * _CARD_HEIGHT)
    rows = len(cards) // 3
    for column in range(4):
        x = left + column * _CARD_WIDTH
        sheet.rule(x, top - 4, x, top + rows * _CARD_HEIGHT + 4)
    for row in range(rows + 1):
        y = top + row * _CARD_HEIGHT
        sheet.rule(left - 4, y, sheet.width - left + 4, y)
    return sheet


def list_sheet(paper: str, language: Language, letter: str, cards: Sequence[Card]) -> Sheet:
    """Each word has the cards' dark plate behind it, since yellow cannot be read on white."""
    sheet = Sheet(paper, language)
    y = sheet.write(language.text("print.list_title", letter=letter), MARGIN, 8, bold=True)
    y = sheet.write(language.text("print.list_text"), y + 1, 4) + 5
    across, down = sheet.inner / 4, (sheet.height - MARGIN - y) / (len(cards) / 4)
    size = min(8, (across - 9) / max(map(sheet.width_in_ems, language.colour_words.values())))
    for place, card in enumerate(cards):
        row, column = divmod(place, 4)
        middle = MARGIN + (column + 0.5) * across, y + (row + 0.5) * down
        sheet.place(Panel(across - 4, 12, PLATE, 2.5), *middle)
        if card.word and card.ink:
            word, ink = language.colour_words[card.word], language.palette[card.ink]
            sheet.label(word, *middle, size, across, ink)
    return sheet


def stopwatch_sheet(paper: str, language: Language, file: str) -> Sheet:
    sheet, text = Sheet(paper, language), language.text
    y = sheet.write(text("print.sheet_title"), MARGIN, 8, bold=True)
    y = sheet.write(text("print.sheet_text"), y + 1, 4) + 5
    rows, bottom = STOPWATCH_ROWS // 2, sheet.height - MARGIN - 14
    pitch, width = (bottom - y) / (rows + 1), sheet.inner / 2 - 3
    for side in (0, 1):
        left = MARGIN + side * (width + 6)
        edges = [left, left + 13, left + 13 + (width - 13) / 2, left + width]
        for x in edges:
            sheet.rule(x, y, x, bottom)
        for row in range(rows + 2):
            sheet.rule(left, y + row * pitch, left + width, y + row * pitch)
        for column, name in enumerate(("player", "congruent", "incongruent")):
            start, end = edges[column : column + 2]
            heading = text(f"print.sheet_{name}")
            sheet.label(heading, (start + end) / 2, y + pitch / 2, 3.6, end - start - 2)
        for row in range(1, rows + 1):
            sheet.label(str(side * rows + row), left + 6.5, y + (row + 0.5) * pitch, 3.8, 11, GREY)
    sheet.write(text("print.sheet_footer", file=file), bottom + 4, 3.2, colour=GREY)
    return sheet
