"""Trials made ready for the statistics: judged again, given one shape, and trimmed."""
