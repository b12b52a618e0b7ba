"""An outline as a Word file in APA style."""

import io
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph

from ...sections.section import Figure, Table
from ..drawing import render
from ..symbols import runs
from ..tables import grid
from .outline import Block, Exhibit, Heading

_FONT, _TEXT_WIDTH, _MOST_ROWS = "Times New Roman", 6.5, 100
_SIMULATED = "SIMULATED DATA: no person was tested"
# What the author must supply stands in square brackets. An interval starts with no letter.
_TO_FILL_IN = re.compile(r"(\[[A-Za-z][^\]]*\])")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# What a title leaves in lower case. A Greek capital would be another symbol.
_MINOR = re.compile(r"an?|and|as|at|by|for|in|of|on|or|per|the|to|vs|ms|[α-ω]\W*")


def word_file(blocks: Iterable[Block], simulated: bool) -> bytes:
    document = _blank(simulated)
    for block in blocks:
        if isinstance(block, Heading):
            heading = document.add_heading(_clean(_title_case(block.text)), block.level)
            heading.paragraph_format.page_break_before = block.new_page
        elif isinstance(block, Exhibit):
            _exhibit(document, block, simulated)
        else:
            _write(document.add_paragraph(style="Body Text"), block)
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def _blank(simulated: bool) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.author = about.comments = about.last_modified_by = ""
    about.title = _SIMULATED * simulated
    page = document.sections[0]
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(1)
    _style(document, "Normal", lines=1)
    _style(document, "Body Text").first_line_indent = Inches(0.5)
    _style(document, "Heading 1", bold=True).alignment = WD_ALIGN_PARAGRAPH.CENTER
    _style(document, "Heading 2", bold=True)
    _style(document, "Heading 3", bold=True).keep_with_next = True
    document.styles["Heading 3"].font.italic = True
    _style(document, "Caption", lines=1.5).keep_with_next = True
    header = page.header.paragraphs[0]
    header.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    header.add_run(f"{_SIMULATED}    " * simulated).bold = True
    number = _add(header._p, "fldSimple", instr="PAGE")
    _add(_add(number, "r"), "t").text = "1"
    return document


def _style(document: Document, name: str, bold: bool = False, lines: float = 2) -> Any:
    style = document.styles[name]
    # The template's theme fonts would overrule the one named here.
    for fonts in style.element.xpath("w:rPr/w:rFonts"):
        fonts.attrib.clear()
    font, spacing = style.font, style.paragraph_format
    font.name, font.size, font.bold, font.color.rgb = _FONT, Pt(12), bold, RGBColor(0, 0, 0)
    spacing.line_spacing, spacing.space_before, spacing.space_after = lines, 0, 0
    spacing.widow_control = True
    return spacing


def _write(paragraph: Paragraph, text: str, heading: bool = False, size: float = 0) -> None:
    for place, part in enumerate(_TO_FILL_IN.split(_clean(text))):
        for piece in runs(part, heading):
            run = paragraph.add_run(piece.text)
            run.italic, run.font.subscript = piece.italic or None, piece.subscript or None
            if size:
                run.font.size = Pt(size)
            if place % 2:
                run.font.highlight_color = WD_COLOR_INDEX.YELLOW


def _exhibit(document: Document, exhibit: Exhibit, simulated: bool) -> None:
    number = document.add_paragraph(style="Caption")
    number.add_run(exhibit.label).bold = True
    number.paragraph_format.space_before = Pt(12)
    title = _clean(_title_case(exhibit.title))
    document.add_paragraph(style="Caption").add_run(title).italic = True
    if isinstance(item := exhibit.item, Figure):
        _figure(document, item, simulated)
        note = item.caption
    else:
        more = _table(document, item)
        note = f"{item.note} {f'{more:,} more rows are left out.' * bool(more)}".strip()
    below = document.add_paragraph()
    below.paragraph_format.space_before, below.paragraph_format.space_after = Pt(6), Pt(18)
    below.paragraph_format.keep_together = True
    if note := f"{'Simulated data. ' * simulated}{note}".strip():
        label = below.add_run("Note. ")
        label.italic, label.font.size = True, Pt(10)
        _write(below, note, size=10)


def _figure(document: Document, figure: Figure, simulated: bool) -> None:
    # Drawn at the width of the page, its text keeps its size.
    fitted = replace(figure, inches=(_TEXT_WIDTH, figure.inches[1]))
    picture = io.BytesIO(render(fitted, ["png"], simulated)["png"])
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    shape = paragraph.add_run().add_picture(picture, Inches(_TEXT_WIDTH))
    shape._inline.attrib.update({f"dist{side}": "0" for side in "TBLR"})
    shape._inline.docPr.set("descr", _clean(figure.caption))


def _table(document: Document, table: Table) -> int:
    """Rules above, below and under the headings, and no others. Returns the rows left out."""
    assert table.shown is not None
    cells = grid(table.shown, _MOST_ROWS)
    widths, size = _fit(cells.least_widths(), [cells.headings, *cells.rows], cells.numeric)
    made = document.add_table(0, len(widths))
    made.autofit = False
    margins = OxmlElement("w:tblCellMar")
    made._tbl.tblPr.find(qn("w:tblLook")).addprevious(margins)
    for side in ("left", "right"):
        _add(margins, side, w="50", type="dxa")
    for column, width in zip(made.columns, widths, strict=True):
        column.width = Inches(width)
    for number, texts in enumerate([cells.headings, *cells.rows]):
        row, last = made.add_row(), number == len(cells.rows)
        for setting in ("cantSplit", "tblHeader")[: 1 + (number == 0)]:
            _add(row._tr.get_or_add_trPr(), setting)
        for cell, text, numeric in zip(row.cells, texts, cells.numeric, strict=True):
            rules = _add(cell._tc.get_or_add_tcPr(), "tcBorders")
            for side in ("top", "bottom") if number == 0 else ("bottom",) * last:
                _add(rules, side, val="single", sz="6", color="000000")
            if number == 0:
                _add(cell._tc.tcPr, "vAlign", val="bottom")
            layout = cell.paragraphs[0].paragraph_format
            layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT if numeric else WD_ALIGN_PARAGRAPH.LEFT
            if not numeric and cell._tc is not row._tr.tc_lst[0]:
                layout.left_indent = Pt(6)  # clear of the numbers to its left
            layout.space_before = layout.space_after = Pt(2)
            # A short table stays on one page, and any keeps its first rows and its note.
            layout.keep_with_next = len(cells.rows) <= 16 or number < 3 or last
            _write(cell.paragraphs[0], text, heading=number == 0, size=size)
    return cells.more


def _fit(least: list[int], rows: list[list[str]], numeric: list[bool]) -> tuple[list[float], float]:
    """Column widths in inches, and the largest type in which no number or word must be broken."""
    for size in (10, 9, 8, 7):
        widths = [(0.5 * n + 0.3) * size / 72 + 0.07 for n in least]
        widths[1:] = [w + 0.08 * (not n) for w, n in zip(widths[1:], numeric[1:], strict=True)]
        # Smaller type, down to 9 points, is better than a first column that is squeezed.
        if (spare := _TEXT_WIDTH - sum(widths)) >= (size > 9):
            break
    # What is left goes mostly to the columns whose text would wrap.
    longest = [max(map(len, column)) for column in zip(*rows, strict=True)]
    wants = [
        (a - b) * (0.3 if n else 1) + 1 for a, b, n in zip(longest, least, numeric, strict=True)
    ]
    if spare < 0:
        wants = widths
    return [w + spare * want / sum(wants) for w, want in zip(widths, wants, strict=True)], size


def _add(parent: Any, tag: str, **attributes: str) -> Any:
    child = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): text for name, text in attributes.items()})
    parent.append(child)
    return child


def _title_case(text: str) -> str:
    """What is in parentheses, such as a unit or the levels of a difference, stays as it is."""
    return re.sub(r"( \([^)]*\)?)|\S+", lambda part: part[1] or _title_word(part[0]), text)


def _title_word(word: str) -> str:
    if word.islower() and not _MINOR.fullmatch(word):
        word = word[0].upper() + word[1:]
    return re.sub(r"(?<=[a-z]-)[a-z]", lambda letter: letter[0].upper(), word)


def _clean(text: str) -> str:
    return _NOT_XML.sub("", text)
