"""Sheets that have the same columns, joined into one table."""

import pyarrow as pa

from .sheet import Sheet

# Thousands of small tables take far more memory than one large one.
_JOIN_EVERY = 200


class Stack:
    def __init__(self, *sheets: Sheet) -> None:
        self.sheets: list[Sheet] = []
        self._tables: list[pa.Table] = []
        for sheet in sheets:
            self.add(sheet)

    def add(self, sheet: Sheet) -> None:
        """Take over a sheet's cells."""
        self.sheets.append(sheet)
        self._tables.append(sheet.table)
        sheet.table = None
        if len(self.sheets) % _JOIN_EVERY == 0:
            recent = pa.concat_tables(self._tables[-_JOIN_EVERY:], promote_options="default")
            self._tables[-_JOIN_EVERY:] = [recent.combine_chunks()]

    def drain(self) -> dict[str, list[pa.Array]]:
        """Hand over the pieces of each column, in the order of the sheets."""
        table, self._tables = pa.concat_tables(self._tables, promote_options="default"), []
        return {name: table[name].chunks for name in table.column_names}
