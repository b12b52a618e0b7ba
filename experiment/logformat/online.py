"""From the results of a published study to ordinary logs: one run for each person, scored here."""

import hashlib
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .browser import Played, played
from .names import parse_name, session_mark
from .parcels import VERSION, Parcel, holds_parcels, parcels_in, unpack
from .stopping import DECLINED

_MOST_ID_BYTES = 64
_OUTCOMES = ("complete", "unfinished", "declined", "repeated", "damaged")
# What the page says of a run, besides its events. It goes into the session file.
_DETAILS = ("pilot", "plans", "balanced")
# Anyone can send anything, so a parcel with a right check may still make no sense.
_NONSENSE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


class Session(NamedTuple):
    origin: Path  # the file that held it
    record: dict[str, Any]
    files: dict[str, bytes]  # its logs by name, the session file last


@dataclass
class Scored:
    sessions: list[Session] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # a sentence for each
    runs: Counter[str] = field(default_factory=Counter)  # by outcome
    unreadable: list[str] = field(default_factory=list)  # the ids that have only damaged results

    def summary(self) -> str:
        counts = ", ".join(f"{self.runs[each]:,} {each}" for each in _OUTCOMES if self.runs[each])
        return f"Runs in a browser: {self.runs.total():,} ({counts})."

    def leave_out_known(self, known: Sequence[dict[str, Any]], merging: bool = False) -> None:
        """Logs outrank the results they were made from, since they hold notes and changed ids."""
        by_mark = {session_mark(record): record for record in known}
        rivals = (record for record in known if merging or record.get("source") == "online")
        taken = {(str(record["participant"]).casefold(), record["session"]) for record in rivals}
        sessions, self.sessions = self.sessions, []
        for session in sessions:
            origin, record, _ = session
            who, logged = record["participant"], by_mark.get(session_mark(record))
            if not logged and (who.casefold(), record["session"]) in taken:
                self.problems.append(
                    f"{origin}: left out, because the study has another session of {who}. To let "
                    "this one count, merge the results into a new folder."
                )
            elif merging or not logged:
                self.sessions.append(session)
            elif logged.get("ended") != record["ended"]:
                self.problems.append(
                    f"{origin}: {who} is read from the logs, which end at another point. Bring "
                    "them up to date with `strooplab merge`."
                )


def may_be_result(path: Path) -> bool:
    is_other = parse_name(path.name) or path.name.startswith((".", "~$"))
    return path.suffix.lower() in (".txt", ".json") and not is_other


class _Run(NamedTuple):
    origin: Path
    participant: str  # as it was given
    about: dict[str, Any]
    events: list[Any]
    played: Played

    @property
    def started(self) -> str:
        return str(self.played.record["started"])

    def rank(self) -> tuple[int, int, str]:
        """The first complete run comes first. Without one, a refusal outranks any data."""
        if self.played.record["completed"]:
            return 0, 0, self.started
        is_declined = self.played.record.get("stopped") == DECLINED
        return 2 - is_declined, -len(self.events), self.started


class Results:
    """Give it every file that may hold results, and then `score` them."""

    def __init__(self) -> None:
        self.paths: list[Path] = []
        self._people: dict[str, dict[str, list[tuple[Path, Parcel]]]] = defaultdict(dict)
        self._scored = Scored()
        self._twice: dict[str, dict[Path, None]] = defaultdict(dict)

    def add(self, path: Path, raw: bytes) -> bool:
        """Whether the file holds any results."""
        if not holds_parcels(raw):
            return False
        self.paths.append(path)
        foreign = []
        for found in parcels_in(raw):
            if isinstance(found, str):
                foreign.append(found)
            elif found.version > VERSION:
                self._say(f"{path}: a result needs a newer strooplab, and was not read. Upgrade.")
            elif found.run:
                runs = self._people[safe_id(found.participant).casefold()]
                runs.setdefault(found.run, []).append((path, found))
            else:
                self._scored.runs["damaged"] += 1
                self._say(f"{path}: a result is damaged, and whose it is cannot be read.")
        if foreign:
            starts = ", ".join(ascii(text[:24]) for text in foreign[:3])
            self._say(
                f"{path}: left out text that is no strooplab result, such as another tool's, in "
                f"{len(foreign):,} place{'s' * (len(foreign) > 1)}: {starts}."
            )
        return True

    def _say(self, problem: str) -> None:
        self._scored.problems.append(problem)

    def score(self) -> Scored:
        scored = self._scored
        for _, parcels in sorted(self._people.items()):
            runs = [run for own in parcels.values() if (run := self._run(own))]
            scored.runs["damaged"] += len(parcels) - len(runs)
            if runs:
                self._choose(sorted(runs, key=_Run.rank))
            else:
                scored.unreadable.append(safe_id(next(iter(parcels.values()))[0][1].participant))
        unfinished = [s.record for s in scored.sessions if _outcome(s.record) == "unfinished"]
        twice = [f"{who} ({', '.join(map(str, paths))})" for who, paths in self._twice.items()]
        for what, names in (
            ("Unfinished, and read as far as they got", [r["participant"] for r in unfinished]),
            ("Received more than once, and counted once", twice),
        ):
            more = f" and {len(names) - 20:,} more" * (len(names) > 20)
            scored.problems += [f"{what}: {', '.join(names[:20])}{more}."] * bool(names)
        scored.problems = list(dict.fromkeys(scored.problems))
        return scored

    def _run(self, parcels: list[tuple[Path, Parcel]]) -> _Run | None:
        """The page load that got furthest. As a rule, each earlier one is the start of it."""
        who = safe_id(parcels[0][1].participant)
        pages: dict[str, list[tuple[Path, Parcel]]] = defaultdict(list)
        for path, parcel in parcels:
            if parcel.text:
                pages[parcel.page].append((path, parcel))
        loads = [run for page in pages.values() if (run := self._load(who, page))]
        best = min(loads, key=_Run.rank, default=None)
        for path in (path for path, parcel in parcels if not parcel.text):
            done = "The rest of it was read" if best else "It cannot be read"
            if best and best.played.record["completed"]:
                done = "A whole copy was read"
            self._say(f"{path}: the result of {who} is cut off or was edited. {done}.")
        if not best:
            return None
        for other in (load for load in loads if load is not best):
            if other.events == best.events and other.played.record["completed"]:
                self._twice[who] |= dict.fromkeys((best.origin, other.origin))
            elif other.events != best.events[: len(other.events)]:
                self._say(f"{other.origin}: {who} also went on in a second tab, which is left out.")
        return best

    def _load(self, who: str, parcels: list[tuple[Path, Parcel]]) -> _Run | None:
        origin, about, seen = parcels[0][0], dict[str, Any](), dict[str, Path]()
        events: list[Any] = []
        try:
            for path, parcel in sorted(parcels, key=lambda each: each[1].first):
                if parcel.text in seen:
                    self._twice[who] |= dict.fromkeys((seen[parcel.text], path))
                    continue
                if parcel.first > len(events):
                    self._say(f"{path}: a part of the run of {who} is missing, so it ends there.")
                    break
                seen[parcel.text] = path
                about |= json.loads(parcel.text)
                events += about.pop("events")[len(events) - parcel.first :]
            if not about:
                return None
            run = _Run(
                origin, about["participant"], about, events, played(unpack(about["key"]), events)
            )
            _session(run, who, 1)
        except _NONSENSE as error:
            self._say(
                f"{origin}: the result of {who} does not fit its plan, and cannot be read "
                f"({ascii(str(error))[1:-1][:120]})."
            )
            return None
        return run

    def _choose(self, runs: list[_Run]) -> None:
        """One session for each protocol that this person played."""
        who = safe_id(runs[0].participant)
        if who != runs[0].participant:
            self._say(
                f"The id {runs[0].participant[:80]!r} is not safe in a file, and became {who}."
            )
        chosen: dict[str, _Run] = {}
        for run in runs:
            first = chosen.setdefault(run.played.record["protocol"]["name"], run)
            if first is not run:
                self._scored.runs["repeated"] += 1
                self._say(
                    f"{run.origin}: {who} took part more than once. This run is left out, and the "
                    f"one in {first.origin} counts (begun {first.started[:16]})."
                )
        for number, run in enumerate(sorted(chosen.values(), key=lambda r: r.started), 1):
            self._scored.sessions.append(session := _session(run, who, number))
            self._scored.runs[_outcome(session.record)] += 1


def _session(run: _Run, participant: str, number: int) -> Session:
    details = {name: run.about[name] for name in _DETAILS if name in run.about}
    if _outcome(run.played.record) == "unfinished":
        details["stopped"] = "left the page"
    files = run.played.files(participant, number, "online", **details)
    return Session(run.origin, json.loads([*files.values()][-1]), files)


def _outcome(record: dict[str, Any]) -> str:
    if record["completed"]:
        return "complete"
    return "declined" if record.get("stopped") == DECLINED else "unfinished"


def safe_id(given: str) -> str:
    """An id that is safe in a file name and a spreadsheet, and differs where the given ones do."""
    tidy = "-".join(unicodedata.normalize("NFC", given).split())
    plain = re.sub(r"[^\w.-]+|\.\.+", "-", tidy).lstrip("_.-")
    if plain and plain == tidy and len(plain.encode()) <= _MOST_ID_BYTES:
        return plain
    mark = hashlib.sha256(tidy.casefold().encode(errors="surrogatepass")).hexdigest()[:8]
    start = plain.encode()[:40].decode(errors="ignore").rstrip("-.")
    return unicodedata.normalize("NFC", f"{start or 'id'}-{mark}")
