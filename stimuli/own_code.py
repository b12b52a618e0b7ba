"""Holding back a lab's own task until the user has agreed to run its code."""

from contextvars import ContextVar
from pathlib import Path

# None where nobody need be asked, as in a command that the user typed.
approved_tasks: ContextVar[set[str] | None] = ContextVar("approved_tasks", default=None)


class NotApproved(Exception):
    """Add `mark` to the approved tasks to let this one load, for as long as its files stay."""

    def __init__(self, folder: Path, mark: str) -> None:
        super().__init__(f"{folder} is a task with code of its own, which has not been approved.")
        self.folder, self.mark = folder, mark


def require_approval(folder: Path, digest: str) -> None:
    approved, mark = approved_tasks.get(), f"{digest} {folder}"
    if approved is not None and mark not in approved:
        raise NotApproved(folder, mark)
