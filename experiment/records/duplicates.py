"""Sessions that are in a study twice, and ids that may stand for the wrong people."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ...stimuli.errors import StrooplabError
from ..logformat.names import loosely, session_mark
from .stations import differences
from .study import SESSION_SUFFIX, Study, read_record

T = TypeVar("T")


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def find_duplicates(study: Study) -> list[str]:
    """A sentence for each. `Study.problems` has the files whose names say that they are copies."""
    found = []
    for first, *others in grouped(study.records, session_mark):
        found += [
            f"{study.folder}: session {first['session']} of {other['participant']} is a duplicate "
            f"of that of {first['participant']}. Delete the files that have the wrong id."
            for other in others
        ]
    for first_id, *lookalikes in grouped(study.participants(), loosely):
        found += [
            f"{study.folder} has both {first_id} and {other}, who count as two people. If they "
            "are one, correct the wrong id with `strooplab rename`."
            for other in lookalikes
        ]
    in_lab = (record for record in study.records if record["source"] == "lab")
    for own in grouped(in_lab, lambda record: record["participant"]):
        found += differences([*own])
    return [*found, *_in_inner_folders(study.folder)]


def _in_inner_folders(folder: Path) -> Iterator[str]:
    """The analysis reads the folders inside as well, where each station's may have been put."""
    paths = [
        path for at in ("", "*/") for path in sorted(folder.glob(f"{at}sub-*{SESSION_SUFFIX}"))
    ]
    for namesakes in grouped(paths, lambda path: path.name.casefold()):
        records = {}
        for path in namesakes if len(namesakes) > 1 else ():
            with suppress(StrooplabError):
                records[path] = read_record(path)
        for (first, one), *others in grouped(records.items(), lambda pair: pair[1]["source"]):
            for path, other in others:
                if session_mark(one) == session_mark(other):
                    yield f"{path} is a duplicate of {first}. `strooplab merge` keeps one copy."
                else:
                    yield (
                        f"{path} and {first} are different sessions with a duplicate id. If they "
                        "are of one study, give one person another id with `strooplab rename`."
                    )
