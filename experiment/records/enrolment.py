"""Opening a participant's session: a new one with its seed and group, or one to resume."""

import secrets
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from ...stimuli.errors import StrooplabError, suggest
from ..design.counterbalance import (
    Group,
    group_in,
    groups_of,
    key_maps,
    next_group,
    seeded,
    steps_for,
)
from ..design.dealing import rehearse
from ..design.protocol import Protocol
from ..design.shares import Share, next_place
from ..design.steps import Step
from ..logformat.stopping import DECLINED
from ..logformat.trials import columns_for
from .checking import check_session
from .disk import lock_folder
from .log import SessionLog
from .study import Study, checked_id

Record = dict[str, Any]


def peers(study: Study, protocol: Protocol, source: str, pilot: bool) -> list[dict[str, Any]]:
    """The study's earlier sessions of the same sort."""
    name = unicodedata.normalize("NFC", protocol.name)
    return [
        record
        for record in study.records
        if (record["protocol"].get("name"), record["source"]) == (name, source)
        and bool(record.get("pilot")) == pilot
        and record.get("stopped") != DECLINED
        and isinstance(record.get("group"), int)
    ]


def stimulus_details(protocol: Protocol) -> dict[str, Any]:
    language = protocol.load_language()
    return {
        "language": language.code,
        "colours": {str(colour): value for colour, value in language.palette.items()},
        "words": {str(c): word for c, word in language.colour_words.items()}
        | dict(language.neutral_words),
    }


def design_details(protocol: Protocol, group: Group, seed: int) -> dict[str, Any]:
    """What a session file says of its design: all that the analysis needs to know of its tasks."""
    tasks = protocol.all_tasks(group.key_map)
    tested = [request for step in protocol.step if step.is_part and (request := step.request())]
    described = {
        task.name: {
            "title": task.title,
            "method": task.description(tested),
            "responses": list(task.response_keys()),
            "key_map": dict(zip(task.keys, task.order, strict=True)),
            "settings": task.model_dump(mode="json"),
            "files": task.digest,
        }
        for task in tasks
    }
    settings = protocol.settings()
    # These hold completion codes, and logs get shared.
    settings["browser"] = protocol.browser.model_dump(exclude={"return_url", "declined_url"})
    return {
        "protocol": settings,
        "protocol_hash": protocol.fingerprint(),
        "seed": seed,
        "group": group.number,
        "arm": group.arm or None,
        "key_maps": key_maps(protocol),
        "key_map": described[tasks[0].name]["key_map"],
        **stimulus_details(protocol),
        "tasks": described,
        "contrasts": {name: c.to_data() for name, c in protocol.all_contrasts().items()},
        "columns": columns_for(tasks, protocol.columns()),
    }


def step_details(steps: Sequence[Step]) -> dict[str, Any]:
    sections = [name for name, _ in groupby(step.section for step in steps) if name]
    return {"steps": len(steps), "section_order": sections}


def source_of(protocol: Protocol) -> str:
    return "demo" if protocol.demonstration else "lab"


def enrol(
    protocol: Protocol,
    study: Study,
    participant: str,
    session: int = 1,
    *,
    seed: int | None = None,
    source: str | None = None,
    pilot: bool = False,
    durable: bool = True,
    arm: str | None = None,
    **details: Any,
) -> SessionLog:
    """Claim a new session, in the emptiest group. Someone who returns keeps their keys and arm."""
    participant, source = checked_id(participant), source or source_of(protocol)
    seed = secrets.randbelow(2**31) if seed is None else seed
    with lock_folder(study.folder):
        if source != "simulated":  # A simulation enrols thousands, and has its folder to itself.
            study.reread()
        study.refuse_misnamed(participant)
        own = [record for record in study.records if record["participant"] == participant]
        others, share = peers(study, protocol, source, pilot), study.share()
        group = _group_for(protocol, own, others, seed, arm, share)
        steps = steps_for(protocol, group, seed)
        rehearse(protocol, group, seed)
        if share:
            details["station_share"] = str(share)
        return SessionLog.create(
            study,
            participant,
            session,
            source=source,
            pilot=pilot,
            durable=durable,
            **design_details(protocol, group, seed),
            **step_details(steps),
            arm_given=arm is not None,
            steps_done=0,
            **details,
        )


def _group_for(
    protocol: Protocol,
    own: list[Record],
    others: list[Record],
    seed: int,
    arm: str | None,
    share: Share | None,
) -> Group:
    """`own` are the person's earlier sessions, and `others` everyone's in this protocol."""
    groups, maps = groups_of(protocol), key_maps(protocol)
    taken = {r["participant"]: group for r in others if (group := group_in(groups, r))}
    if arm is not None and arm not in protocol.arms:
        advice = suggest(arm, protocol.arms) if protocol.arms else "This protocol has no arms."
        raise StrooplabError(f'--arm: there is no arm "{arm}". {advice}')
    earlier_arm = next((r["arm"] for r in own if r.get("arm") in protocol.arms), None)
    if arm and earlier_arm and arm != earlier_arm:
        raise StrooplabError(
            f"--arm: participant {own[0]['participant']} is in another arm. Check the id, or "
            "leave out --arm."
        )
    if own and own[0]["participant"] in taken:
        return taken[own[0]["participant"]]
    # Logs of version 1 are all of Stroop'd, which has four key maps.
    kept = [
        (r["group"] - 1) % maps for r in own if r.get("group") and r.get("key_maps", 4) % maps == 0
    ]
    open_to = [g for g in groups if g.key_map in (kept[:1] or range(maps))]
    open_to = [g for g in open_to if (arm or earlier_arm) in (None, g.arm)]
    if not share:
        return next_group(open_to, list(taken.values()), seeded(seed, "group"))
    # Those who were merged in from another station, or began there, hold a place of that one.
    began_at = {r["participant"]: Share.parse(r.get("station_share")) for r in reversed(others)}
    here = [group for who, group in taken.items() if (began_at[who] or share)[0] == share.number]
    return next_place(share, unicodedata.normalize("NFC", protocol.name), groups, here, open_to)


def resume(
    protocol: Protocol,
    study: Study,
    participant: str,
    session: int = 1,
    *,
    seed: int | None = None,
    source: str | None = None,
    pilot: bool = False,
) -> SessionLog:
    """Claim an unfinished session, if it can go on exactly as it began."""
    log = SessionLog.reopen(study, participant, session)
    record = log.record
    problem = None
    if record.get("completed"):
        problem = (
            "this session is complete, so there is nothing to resume. For another visit, use "
            f"--session {study.next_session(record['participant'])} without --resume."
        )
    elif record["source"] != (source or source_of(protocol)):
        problem = f"this session holds {record['source']} data. Use another id."
    elif pilot and not record.get("pilot"):
        problem = "this session did not begin as a pilot. Leave out --pilot."
    elif changed := changes(record, protocol):
        problem = (
            f"this session began with other settings ({'; '.join(changed)}). Resume it with the "
            "protocol and --language that it began with: the session file holds a copy."
        )
    elif seed not in (None, record["seed"]):
        problem = f"this session began with seed {record['seed']}. Leave out --seed."
    elif lost := check_session(study.folder, record):
        problem = (
            f"this session cannot go on where it stopped. {' '.join(lost)} Restore the files from "
            f"a backup, or start afresh with --session {study.next_session(record['participant'])}."
        )
    if problem:
        log.close()
        raise StrooplabError(f"{log.path()}: {problem}")
    return log


def changes(record: Mapping[str, Any], protocol: Protocol) -> list[str]:
    """How `protocol` differs from the one that a session ran."""
    found = []
    if record.get("protocol_hash") != protocol.fingerprint():
        found = _differences(record["protocol"], protocol.settings(), "")
        for task in protocol.all_tasks():
            if record.get("tasks", {}).get(task.name, {}).get("files") != task.digest:
                found.append(f"the files in the folder {task.name} were others")
        found = found or ["another version"]
    for key, now in stimulus_details(protocol).items():
        if not found and record.get(key) != now:
            found = _differences(record.get(key), now, key)
    return found[:4] + [f"{len(found) - 4} more"] * (len(found) > 4)


def _differences(before: Any, now: Any, place: str) -> list[str]:
    if isinstance(before, dict) and isinstance(now, dict):
        keys = [key for key in now if key in before]
        return [d for k in keys for d in _differences(before[k], now[k], f"{place} {k}".strip())]
    if place == "step" and isinstance(before, list):
        if len(before) != len(now):
            return [f"there were {len(before)} steps, now {len(now)}"]
        pairs = enumerate(zip(before, now, strict=True), 1)
        return [d for number, (a, b) in pairs for d in _differences(a, b, f"step {number}")]
    return [] if before == now else [f"{place} was {before!s:.30}, now {now!s:.30}"]
