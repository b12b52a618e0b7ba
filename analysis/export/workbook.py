"""One workbook with every table and the codebook.

Each cell carries its type, so no locale's decimal mark or separator comes into it.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from .contents import Contents
from .variables import Sheet, Variable, one_line

MOST_ROWS = 2**20 - 1  # what a worksheet holds below its header

_CODEBOOK = {"sheet": 14, "column": 22, "type": 10, "unit": 7, "values": 40, "meaning": 100}
_TYPES = {"boolean": "0 or 1"}
_WRAPPED = Alignment(wrap_text=True, vertical="top")


def write_workbook(contents: Contents, path: Path) -> list[str]:
    book = Workbook(write_only=True)
    book.properties.title = one_line(contents.name)
    book.properties.creator = one_line("; ".join(contents.authors)) or "strooplab"
    about = [
        *contents.summary(),
        *(f"{sheet.name}: {sheet.description}" for sheet in contents.sheets),
        "codebook: What every column means. An empty cell is a missing value.",
    ]
    _prose(_worksheet(book, "about", {one_line(contents.name): 110}), ([text] for text in about))
    _prose(
        _worksheet(book, "codebook", _CODEBOOK),
        (
            [
                sheet.name,
                v.name,
                _TYPES.get(v.type, v.type),
                v.unit,
                ", ".join(v.levels),
                v.description,
            ]
            for sheet in contents.sheets
            for v in sheet.variables
        ),
    )
    for sheet in contents.sheets:
        _table(book, sheet)
    book.save(path)
    return [
        f"The {sheet.name} table is too long for one worksheet, and goes on in {sheet.name}_2."
        for sheet in contents.sheets
        if len(sheet.cells) > MOST_ROWS
    ]


def _worksheet(book: Any, title: str, widths: dict[str, int]) -> Any:
    worksheet = book.create_sheet(title)
    worksheet.freeze_panes = "A2"
    header = [_text(worksheet, name) for name in widths]
    for number, (cell, width) in enumerate(zip(header, widths.values(), strict=True), 1):
        cell.font = Font(name="Calibri", size=11, bold=True)
        worksheet.column_dimensions[get_column_letter(number)].width = width
    worksheet.append(header)
    return worksheet


def _prose(worksheet: Any, rows: Iterable[Sequence[str]]) -> None:
    for row in rows:
        cells = [_text(worksheet, one_line(text)) for text in row]
        for cell in cells:
            cell.alignment = _WRAPPED
        worksheet.append(cells)


def _table(book: Any, sheet: Sheet) -> None:
    longest = {name: max(map(len, set(sheet.cells[name]))) for name in sheet.cells.columns}
    widths = {name: min(40, max(len(name) + 4, size + 2)) for name, size in longest.items()}
    for number, start in enumerate(range(0, len(sheet.cells), MOST_ROWS), 1):
        worksheet = _worksheet(book, sheet.name + f"_{number}" * (number > 1), widths)
        rows = sheet.cells.iloc[start : start + MOST_ROWS].to_numpy()
        worksheet.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{len(rows) + 1}"
        kinds = [_kind(worksheet, variable) for variable in sheet.variables]
        for row in rows:
            worksheet.append(
                [k(text) if text else None for k, text in zip(kinds, row, strict=True)]
            )


def _kind(worksheet: Any, variable: Variable) -> Callable[[str], Any]:
    if variable.type != "text":
        return float if variable.type == "number" else int
    # A plain word needs no guard, and is written much faster without one.
    return lambda text: text if text.isalpha() else _text(worksheet, one_line(text))


def _text(worksheet: Any, text: str) -> Any:
    """A cell that stays text, also when edited: =A1 is no formula, 007 no number, 1-2 no date."""
    cell = WriteOnlyCell(worksheet, text or None)
    cell.data_type = "s"
    if len(text) < 256:  # older versions of Excel show a longer one in this format as ###
        cell.number_format = "@"
    return cell
