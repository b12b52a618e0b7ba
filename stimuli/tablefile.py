"""The rows of a CSV file or a workbook as text cells, each with its row number."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from .errors import StrooplabError
from .textfile import check_small, read_small_file, read_text

Line = tuple[int, list[str]]  # a row's number, from 1, and its cells

# Commas come last, since they may be decimal marks.
DELIMITERS = "\t;|,"
ZIP, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how such files begin; xlsx and ods are zip files

_MAX_WORKSHEET_CELLS = 50_000_000
_MAX_ODS_CELLS = 10_000_000
_MAX_WORKSHEET_ROWS = 2**20  # Excel's own limit


class OpenQuote(StrooplabError):
    """A quoted cell that never ends. `is_last` says that it is on the file's last line."""

    def __init__(self, path: Path, line: int, is_last: bool) -> None:
        super().__init__(
            f"{path}, line {line}: a quotation mark is not closed where its cell ends. Mend it in "
            "a text editor."
        )
        self.line, self.is_last = line, is_last


def read_table(path: Path, column: str) -> list[Line]:
    """A lab's own table: the first row with a cell that says `column`, and the rows below it.

    Cells are stripped, blank rows and Markdown are dropped, and no row is shorter than the header.

    >>> _ = Path("words.csv").write_text("My list\\nWord;count\\n\\nbeer; 2\\nboat\\n")
    >>> read_table(Path("words.csv"), "word")
    [(2, ['Word', 'count']), (4, ['beer', '2']), (5, ['boat', ''])]
    """
    for lines in _readings(path, column):
        rows = [(number, _trimmed(cell.strip() for cell in cells)) for number, cells in lines]
        for at, (_, header) in enumerate(rows):
            if _has_cell(header, column):
                table = _without_markdown(path, [(n, row) for n, row in rows[at:] if row])
                return [(n, row + [""] * (len(header) - len(row))) for n, row in table]
    raise StrooplabError(f'{path}: no column is headed "{column}". Name the columns in a top row.')


def is_markdown(row: list[str]) -> bool:
    """Whether the row is a fence of backticks, or the rule under a Markdown table's headings."""
    cells = [cell.strip() for cell in row if cell.strip()]
    # Dashes alone on a line may be a neutral stimulus.
    is_rule = len(row) > 1 and cells and all(re.fullmatch(":?-+:?", cell) for cell in cells)
    return _is_fence(row) or bool(is_rule and (len(cells) > 1 or not row[0]))


def _is_fence(row: list[str]) -> bool:
    return bool(re.fullmatch(r"\s*`{3,}\w*\s*", "".join(row)))


def _without_markdown(path: Path, rows: list[Line]) -> list[Line]:
    """A table that was copied from a page or a chat often brings its fence or its rule along."""
    for (fence, cells), (number, _) in pairwise(rows):
        if _is_fence(cells):
            raise StrooplabError(
                f"{path}, row {number}: this comes after the ``` in row {fence}, which ends the "
                "table. Delete one or the other."
            )
    return [r for at, r in enumerate(rows) if not (is_markdown if at == 1 else _is_fence)(r[1])]


def _readings(path: Path, column: str) -> Iterator[Iterable[Line]]:
    """Each worksheet, or the text split at whichever delimiter makes `column` a cell."""
    raw = read_small_file(path)
    if raw.startswith((ZIP, XLS)):
        yield from (lines for _, lines in read_worksheets(path, raw, partial(check_small, path)))
        return
    lines = read_text(path).split("\n")
    for line in lines:
        with suppress(csv.Error):
            # Of equals the comma wins, as a table of one column has no other delimiter.
            rows = {d: next(csv.reader([line], delimiter=d)) for d in reversed(DELIMITERS)}
            if fits := [d for d, cells in rows.items() if _has_cell(cells, column)]:
                yield split_lines(path, lines, max(fits, key=lambda d: len(rows[d])))


def _has_cell(cells: list[str], name: str) -> bool:
    return name.casefold() in (cell.strip(' "\xa0').casefold() for cell in cells)


def _trimmed(cells: Iterable[str]) -> list[str]:
    row = list(cells)
    while row and not row[-1]:
        row.pop()
    return row


def split_lines(
    path: Path, lines: Iterable[str], delimiter: str, quoted: bool = True
) -> Iterator[Line]:
    """The rows of delimited text, each numbered by the line on which it starts."""
    if delimiter == " ":
        lines = (" ".join(line.split()) for line in lines)
    else:  # A space after a closing quote is harmless, but a strict reader refuses it.
        lines = (t.replace(f'" {delimiter}', f'"{delimiter}').rstrip(" \n") + "\n" for t in lines)
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        is_last = "end of data" in str(error) and reader.line_num <= number
        raise OpenQuote(path, number, is_last) from None


def cell_text(value: object) -> str:
    """A cell's value as text, in which a whole number has no decimals."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value)


def read_worksheets(
    path: Path,
    raw: bytes,
    check_size: Callable[[int], None],
    text: Callable[[object], str] = cell_text,
) -> list[tuple[str, list[Line]]]:
    """The title and rows of each sheet of an xlsx, xls or ods file. Rows end at their last cell.

    `check_size` is given the unpacked size first, and raises if that is too large.
    """
    try:
        names: list[str] = []
        if raw.startswith(ZIP):
            archive = zipfile.ZipFile(io.BytesIO(raw))
            check_size(sum(part.file_size for part in archive.filelist))
            if "content.xml" in (names := archive.namelist()):
                _check_cells(path, _ods_cells(archive.read("content.xml")), _MAX_ODS_CELLS)
        with warnings.catch_warnings(action="ignore"):  # They are about styles.
            sheets = _xlsx_sheets(raw) if "[Content_Types].xml" in names else _other_sheets(raw)
            return [(title, list(_as_text(path, rows, text))) for title, rows in sheets]
    except StrooplabError:
        raise
    except Exception as error:  # The readers let through whatever zip, zlib and XML raise.
        raise StrooplabError(
            f"{path}: not a whole workbook ({type(error).__name__}), or it has a password. Open "
            "it in a spreadsheet program and save it again as xlsx or CSV."
        ) from None


_Sheets = Iterator[tuple[str, Iterable[Iterable[object]]]]


def _xlsx_sheets(raw: bytes) -> _Sheets:
    """Calamine reads xlsx too, but it would turn a cell such as #VALUE! into an empty one."""
    import openpyxl

    for sheet in openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # The size that the file states may be wrong.
        yield sheet.title, sheet.values


def _other_sheets(raw: bytes) -> _Sheets:
    from python_calamine import load_workbook

    book = load_workbook(io.BytesIO(raw))
    for title in book.sheet_names:
        sheet = book.get_sheet_by_name(title)
        yield title, sheet.iter_rows() if sheet.end else ()


def _ods_cells(content: bytes) -> int:
    """How many cells calamine would lay out. A few bytes can repeat a cell a billion times."""
    total = 0
    for sheet in content.split(b"<table:table "):
        row = column = height = width = 0
        for tag in re.finditer(rb"<table:(?:covered-)?table-(row|cell)(?!-)[^>]*", sheet):
            repeat = re.search(rb"(?:rows|columns)-repeated=.(\d+)", tag[0])
            times = int(repeat[1]) if repeat else 1
            row, column = (row + times, 0) if tag[1] == b"row" else (row, column + times)
            if b"value" in tag[0]:
                height, width = row, max(width, column)
        total += height * width
    return total


def _check_cells(path: Path, cells: int, most: int) -> None:
    if cells > most:
        raise StrooplabError(f"{path}: has over {most:,} cells. Split it, or save it as CSV.")


def _as_text(
    path: Path, rows: Iterable[Iterable[object]], text: Callable[[object], str]
) -> Iterator[Line]:
    cells = 0
    for number, row in enumerate(islice(rows, _MAX_WORKSHEET_ROWS), 1):
        texts = list(map(text, row))
        _check_cells(path, cells := cells + len(texts), _MAX_WORKSHEET_CELLS)
        yield number, _trimmed(texts)
