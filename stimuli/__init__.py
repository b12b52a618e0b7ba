"""The two card games and the tasks, with their artwork and words. No window and no clock."""

from .errors import StrooplabError

__all__ = ["StrooplabError"]
