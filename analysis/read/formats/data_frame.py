"""A pandas DataFrame as a sheet, so that it is read just as a file is."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ..findings import NotData
from .json_records import unpack_json_cells
from .sheet import Sheet, coded, unique_names
from .workbook import value_text


def read_data_frame(path: Path, frame: pd.DataFrame) -> tuple[Sheet, str]:
    """The sheet and a checksum of its cells. An index that has a name counts as a column."""
    if frame.empty:
        raise NotData("it has no rows")
    parts = [
        (name, frame.index.get_level_values(n)) for n, name in enumerate(frame.index.names) if name
    ]
    columns = [(name, pd.Series(values)) for name, values in parts if name not in frame]
    columns += [(name, frame.iloc[:, place]) for place, name in enumerate(frame.columns)]
    names, arrays, digest = [], [], hashlib.sha256()
    for name, column in columns:
        try:
            codes, values = pd.factorize(column)
        except TypeError:  # Cells that hold lists cannot be hashed.
            codes, values = pd.factorize(column.astype(str))
        texts = [*map(value_text, values.tolist()), ""]
        names.append(" ".join(map(str, name)) if isinstance(name, tuple) else str(name))
        arrays.append(coded(texts).take(codes % len(texts)))
        digest.update(ascii((names[-1], texts)).encode() + codes.astype("<i8").tobytes())
    # Rows are counted as `iloc` counts them.
    sheet = Sheet(path, pa.table(arrays, unique_names(names)), np.arange(len(frame)), "row")
    return unpack_json_cells(sheet), digest.hexdigest()
