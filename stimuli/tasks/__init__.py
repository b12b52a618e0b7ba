"""Reaction-time tasks, one folder each, and the names that a task is written with."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..scene import Panel, Sprite, Text
    from .task import Task
    from .trial import Trial

__all__ = ["Panel", "Sprite", "Task", "Text", "Trial"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the analysis can read contrasts without any task's code.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"Task": ".task", "Trial": ".trial"}.get(name, "..scene")
    return getattr(import_module(module, __name__), name)
