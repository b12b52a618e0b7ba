"""Protocols, trial sequences, running a participant, and the log."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .design.protocol import Protocol, load_protocol
    from .simulation.simulate import simulate

__all__ = ["Protocol", "load_protocol", "simulate"]

# Loaded on first use, so that the analysis can read the log format without the rest.
_MODULES = {
    "Protocol": "design.protocol",
    "load_protocol": "design.protocol",
    "simulate": "simulation.simulate",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
