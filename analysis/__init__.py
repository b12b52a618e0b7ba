"""Read logs, exclude, estimate, draw, report and export.

`analyze` does all that the command does. The single statistics are in `statistics`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .pipeline import Analysis, analyze
    from .statistics.one_effect import Summary, summarize
    from .statistics.options import Options

__all__ = ["Analysis", "Options", "Summary", "analyze", "summarize"]

# Loaded on first use, so that importing one subpackage does not pay for the others.
_MODULES = {
    "Analysis": "pipeline",
    "Options": "statistics.options",
    "Summary": "statistics.one_effect",
    "analyze": "pipeline",
    "summarize": "statistics.one_effect",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
