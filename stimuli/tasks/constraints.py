"""Named limits on the order of trials, and their checker. It shares nothing with the generator."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal


@dataclass(frozen=True)
class Constraint:
    """`max_run`: at most `limit` equal values running. `min_gap`: at least `limit` trials between.

    An empty value is free of both.
    """

    name: Literal["max_run", "min_gap"]
    column: str
    limit: int

    def __str__(self) -> str:
        return f"{self.name} = {{ {self.column} = {self.limit} }}"

    def holds(self, values: Sequence[str]) -> bool:
        if self.name == "max_run":
            return all(len(list(run)) <= self.limit for value, run in groupby(values) if value)
        last: dict[str, int] = {}
        for place, value in enumerate(values):
            if value and value in last and place - last[value] <= self.limit:
                return False
            last[value] = place
        return True

    def obstacle(self, values: Sequence[str]) -> str | None:
        """Why no order of these values can meet the limit, if that is so."""
        counts = Counter(filter(None, values))
        if not counts:
            return None
        [(value, most)] = counts.most_common(1)
        if self.name == "max_run":
            needed = most + (most - 1) // self.limit
        else:
            needed = (most - 1) * (self.limit + 1) + list(counts.values()).count(most)
        if needed <= len(values):
            return None
        return (
            f'{self} cannot be met. {self.column} is "{value}" in {most} of the {len(values)} '
            f"trials, and keeping those apart takes {needed}. Loosen the limit, or add other items."
        )
