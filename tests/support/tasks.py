"""The task that the docs build, written out from their own code."""

import re

from support.paths import ROOT

PAGE = (ROOT / "docs" / "tasks.md").read_text(encoding="utf-8")


def write_cueing(folder):
    """Write each file that the page names before a block of code. Return the protocol's path."""
    files = re.findall(r"^`([\w/]+\.(?:py|toml))`(?:.+\n)+\n```\w+\n((?s:.*?))```", PAGE, re.M)
    assert len(files) == 4
    for name, text in files:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "study.toml"
