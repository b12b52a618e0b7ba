"""Copying a protocol."""

import json
import re
from pathlib import Path

from ...experiment.design.protocol import built_in_protocols, protocol_path
from ...stimuli.errors import StrooplabError
from ...stimuli.textfile import read_text


def copy_protocol(protocol: str, file: Path) -> None:
    """Write a copy with its comments, and name it after the file."""
    name = f"name = {json.dumps(file.stem, ensure_ascii=False)}"
    text = re.sub(r"(?m)^name = .*$", lambda _: name, read_text(protocol_path(protocol)), count=1)
    copies = {}
    # A built-in protocol's table of items comes along, under the copy's name.
    table = protocol_path(protocol).with_suffix(".csv")
    if protocol in built_in_protocols() and table.exists():
        copies[own := file.with_suffix(".csv")] = read_text(table)
        text = text.replace(f'"{table.name}"', json.dumps(own.name, ensure_ascii=False))
    copies[file] = text
    for path in filter(Path.exists, copies):
        raise StrooplabError(f"{path}: exists already. Give the copy another name.")
    for path, content in copies.items():
        with path.open("x", encoding="utf-8") as copied:
            copied.write(content)
