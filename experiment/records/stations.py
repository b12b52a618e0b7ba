"""Running one study at several stations: their shares, their ids, and people who come back."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...stimuli.errors import StrooplabError
from ..design.shares import MAX_STATIONS, Share
from ..logformat.names import loosely
from .disk import Taken, claim, lock_folder, write_file
from .study import STATION, Study

Record = Mapping[str, Any]


def take_share(folder: Path, text: str) -> None:
    """Remember in `folder` which station it belongs to. `text` is as in 2/3."""
    share = Share.parse(text)
    if share is None:
        raise StrooplabError(
            f'--station: "{text}" is not understood. Write 2/3 for the second of three stations. '
            f"There can be up to {MAX_STATIONS}."
        )
    with lock_folder(folder):
        study = Study(folder)
        before = study.share()
        is_used = any("station_share" in record for record in study.records)
        if before and before.number != share.number and is_used:
            raise StrooplabError(
                f"{folder}: this is the folder of station {before}. Computers that share a folder "
                f"count as one station, so leave out --station. Give station {share} a folder of "
                f"its own with --out or, if this is a copy made for it, delete {folder / STATION}."
            )
        if share != before:
            write_file(folder / STATION, f"{share}\n".encode())


@contextmanager
def offer_id(study: Study, pilot: bool = False) -> Iterator[str]:
    """The next free id, which no other station in the folder is offered until this ends."""
    with lock_folder(study.folder):
        study.reread()
        for participant in study.free_ids(pilot):
            name = hashlib.sha256(loosely(participant).encode()).hexdigest()[:16]
            with suppress(Taken):
                lock = claim(study.folder, f"offer-{name}", "")
                break
    try:
        yield participant
    finally:
        lock.release()


def return_warnings(study: Study, record: Record) -> list[str]:
    """What is amiss with a new session, given the person's others. It never names an arm."""
    participant, session = record["participant"], record["session"]
    own = [r for r in study.records if r["participant"] == participant and r["session"] != session]
    warnings = differences([*own, record])
    if missing := min(set(range(1, session)) - {r["session"] for r in own}, default=0):
        drawn = "key map and arm" if record.get("arm") else "key map"
        warnings.append(
            f"{study.folder} has no session {missing} of {participant}"
            + ("" if own else f", so their {drawn} will be drawn afresh and may differ")
            + ". Check the id. If that session is at another station, bring it here first with "
            "`strooplab merge`."
        )
    return warnings


def differences(records: list[Record]) -> list[str]:
    """How the last of one person's sessions differs from the others in key map and arm."""
    *earlier, last = records
    found = {}
    for record in reversed(earlier):
        before, now = _key_maps(record), _key_maps(last)
        if any(before[task] != now[task] for task in before.keys() & now.keys()):
            found["has another key map"] = record["session"]
        if record.get("arm") and last.get("arm") and record["arm"] != last["arm"]:
            found["is in another arm"] = record["session"]
    return [
        f"Session {last['session']} of {last['participant']} {what} than their session {session}."
        for what, session in found.items()
    ]


def _key_maps(record: Record) -> dict[str, object]:
    """By task. Logs of version 1 are all of Stroop'd, and games have no key map."""
    if isinstance(tasks := record.get("tasks"), dict):
        return {name: task.get("key_map") for name, task in tasks.items() if isinstance(task, dict)}
    return {"stroopd": record["key_map"]} if record.get("key_map") else {}
