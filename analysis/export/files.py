"""Text files as both standards want them: UTF-8 with no BOM, the same bytes on every system."""

import csv
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd

from ..wording import inert


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def write_readme(path: Path, title: str, paragraphs: Iterable[str]) -> None:
    wrapped = (fill(text, 100, break_on_hyphens=False) for text in paragraphs)
    write_text(path, "\n\n".join([f"# {title}", *wrapped]) + "\n")


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(text)


def write_table(path: Path, cells: pd.DataFrame, delimiter: str = ",", missing: str = "") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(map(guarded, cells.columns))
        for row in cells.to_numpy().tolist():
            writer.writerow([guarded(cell) if cell else missing for cell in row])


def guarded(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula. A lone sign, as of a key, is none."""
    return cell if cell[:1].isalnum() or len(cell) == 1 else str(inert(cell))
