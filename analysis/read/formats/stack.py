"""Sheets that have the same columns, joined into one table."""

from itertools import groupby

import pyarrow as pa

from .sheet import Sheet

# Thousands of small tables take far more memory than one large one.
_JOIN_EVERY = 200


class Stack:
    def __init__(self, *sheets: Sheet) -> None:
        self.sheets = list(sheets)
        self._tables: list[pa.Table] = []

    def add(self, sheet: Sheet) -> None:
        self.sheets.append(sheet)
        if len(self.sheets) > len(self._tables) * _JOIN_EVERY + _JOIN_EVERY:
            self._join()

    def _join(self) -> None:
        """Take over the cells of the next sheets, and parse those that have waited for it."""
        tables = []
        recent = self.sheets[len(self._tables) * _JOIN_EVERY :][:_JOIN_EVERY]
        for layout, alike in groupby(recent, lambda sheet: sheet.unparsed and sheet.unparsed[0]):
            if layout:
                tables.append(layout.parse(b"".join(s.unparsed[1] for s in alike if s.unparsed)))
            else:
                tables += [sheet.table for sheet in alike]
        self._tables.append(pa.concat_tables(tables, promote_options="default").combine_chunks())
        for sheet in recent:
            sheet.table = sheet.unparsed = None

    def drain(self) -> dict[str, list[pa.Array]]:
        """Hand over the pieces of each column, in the order of the sheets."""
        self._join()
        table, self._tables = pa.concat_tables(self._tables, promote_options="default"), []
        return {name: table[name].chunks for name in table.column_names}
