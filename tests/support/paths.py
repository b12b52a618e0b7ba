"""Where things are, so that a test file can move."""

from pathlib import Path

TESTS = Path(__file__).parents[1]
ROOT = TESTS.parent
FROZEN = TESTS / "frozen"
SOURCE = ("stimuli", "experiment", "analysis", "cli")


def source_files():
    return sorted(path for folder in SOURCE for path in (ROOT / folder).rglob("*.py"))


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(("strooplab", *parts)).removesuffix(".__init__")
