"""The results of a published study, as the logs that they stand for."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ....experiment.logformat.names import parse_name
from ....experiment.logformat.online import Results, may_be_result
from ..dataset import Dataset
from ..findings import Unreadable
from .loading import File


class _Log(File):
    content: bytes

    def read(self, most: int = -1) -> bytes:
        return self.content if most < 0 else self.content[:most]


class OnlineResults:
    """Puts logs in the place of the `files` that hold results."""

    def __init__(self, files: dict[Path, File], notes: list[str]) -> None:
        results = Results()
        for path in filter(may_be_result, list(files)):
            with suppress(Unreadable):  # It is raised again when the file is read as a table.
                if results.add(path, files[path].read()):
                    del files[path]
        self._scored = scored = results.score()
        if not results.paths:
            return
        for folder in {folder for path in results.paths for folder in path.parents[:3]}:
            files.pop(folder / "metadata.json", None)  # JATOS's own account of its export
        scored.leave_out_known([record for file in files.values() if (record := _record(file))])
        notes += [scored.summary(), *scored.problems]
        for origin, _, logs in scored.sessions:
            for name, content in logs.items():
                files[origin / name] = log = _Log(origin / name, len(content))
                log.content = content

    def accounted_for(self, data: Dataset) -> Dataset:
        if "online" in data.source.split("+"):
            unread = set(self._scored.unreadable) - set(data.trials["participant"].unique())
            data.people_left_out |= dict.fromkeys(sorted(unread), "no readable log")
            data.log_problems += self._scored.problems
        return data


def _record(file: File) -> dict[str, Any] | None:
    if (name := parse_name(file.path.name)) and name.table == "session":
        with suppress(Unreadable, ValueError, TypeError, RecursionError):
            return {"participant": name.participant, "session": name.session} | dict(
                json.loads(file.read())
            )
    return None
