"""What a session file says of a colour check and of a practice."""

from collections import Counter
from collections.abc import Sequence
from typing import Any


def colour_check_result(verdicts: Sequence[tuple[str, bool]]) -> dict[str, Any]:
    """From each item's pair of colours and verdict. One slip is allowed a pair, of four items."""
    misses = Counter(pair for pair, is_right in verdicts if not is_right)
    confused = sorted(pair for pair, count in misses.items() if count > 1)
    return {
        "items": len(verdicts),
        "correct": len(verdicts) - misses.total(),
        "misses": dict(sorted(misses.items())),
        "confused": confused,
        "passed": not confused,
    }


def practice_result(
    step: int, task: str, accuracies: Sequence[float], criterion: float, goes_on: bool = True
) -> dict[str, Any]:
    """`accuracies` has one share for each try. `goes_on` is the decision after a failure."""
    failed = "failed, went on" if goes_on else "failed, stopped"
    return {
        "step": step,
        "task": task,
        "accuracies": [round(accuracy, 4) for accuracy in accuracies],
        "result": "passed" if accuracies[-1] >= criterion else failed,
    }
