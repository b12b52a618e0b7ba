"""Protocols on disk, and changing them as the Design page does."""

import re

from strooplab.cli.actions.drafting.changes import change
from strooplab.cli.actions.drafting.draft import Draft, Drafted
from strooplab.cli.actions.protocol import copy_protocol
from strooplab.experiment.design.protocol import built_in_protocols
from support.paths import ROOT

_PAGE = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"(?s)```toml\n(.*?)```\n(?:\n```csv\n(.*?)```)?", _PAGE)
EXAMPLES = [*built_in_protocols(), *range(len(RECIPES))]


def write_example(example, folder):
    """A built-in protocol by its name, a recipe by its number, or any text."""
    path = folder / "study.toml"
    if example in built_in_protocols():
        copy_protocol(example, path)
        return path
    text, table = RECIPES[example] if isinstance(example, int) else (example, "")
    path.write_text(text, encoding="utf-8")
    for name in re.findall(r'items = "(.*)"', text) if table else ():
        (folder / name).write_text(table, encoding="utf-8")
    return path


def drafted(path, *changes):
    """Each change is an action and a name, with the new text if it types or pastes."""
    draft = Draft.of(path)
    for action, name, *text in changes:
        change(draft, path, action, name, ["(before)", *text])
    return Drafted(draft, path)
