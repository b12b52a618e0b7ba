"""Where things are, so that a test file can move."""

from pathlib import Path

TESTS = Path(__file__).parents[1]
ROOT = TESTS.parent
FROZEN = TESTS / "frozen"
