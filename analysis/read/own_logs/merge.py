"""Our own logs as one data set: which source and protocol, and each session once."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from ....experiment.logformat.table import SOURCES
from ....experiment.logformat.trials import TRIALS
from ...wording import counted
from ..dataset import CORE_COLUMNS, Dataset
from ..findings import Findings, Question, Refusal, at_most, choice, listed, option, quoted, shown
from ..intake import Intake
from ..table.filters import apply_filters, pick, which_protocol
from ..table.numbers import Mask
from ..table.pool import Pool, note_padded_ids
from ..table.text_column import firsts, groups
from .session_files import SessionCheck, SessionFile, without_withdrawn
from .tables import WHO, Log, Who, labelled

# What a session file may say that sets its session aside.
_DROPPED = {
    "dropped by the teacher": ("dropped", True),
    "consent declined": ("stopped", "consent declined"),
}


def sources_in(logs: list[Log]) -> list[str]:
    """The sources that have rows to analyse, the preferred first."""
    wanted = {log: log.live & (log.options.include_pilot | ~log.pilots()) for log in logs}
    present = {text for log in logs for text in log.text("source").counts(wanted[log])}
    return [source for source in SOURCES if source in present]


def read_study(intake: Intake, logs: list[Log]) -> Dataset:
    found, people = intake.found, _present(logs, "participant")
    files = without_withdrawn(logs, intake.session_files, intake.withdrawals)
    check = SessionCheck(logs)
    apply_filters(logs, intake.options, strict=False)
    _leave_out_dropped(logs, files, found)
    sources, protocols = _choose_sources(logs, found), _choose_protocols(logs, found)
    frames = defaultdict(list)
    for log in logs:
        frames[log.table.name].append((log, log.read()))
    pa.default_memory_pool().release_unused()
    tables = {name: _joined(frames.pop(name), found) for name in list(frames)}
    for log in logs:
        if not log.is_trials:  # The counts of what was left out are of trials.
            log.left_out.clear()
        found.add(log.found)
    found.stop_if_unsettled()
    if not (tables := {name: table for name, table in tables.items() if len(table)}):
        raise intake.nothing("no rows are left to analyse", logs)
    versions = (table[[*WHO, "protocol_hash"]].drop_duplicates() for table in tables.values())
    everyone = pd.concat(map(as_text, versions)).drop_duplicates()
    used = dict.fromkeys(everyone[list(WHO)].itertuples(index=False, name=None))
    _note_changed_protocols(everyone, found)
    note_padded_ids(everyone["participant"].unique(), found)
    given = intake.files.keys() - set(map(Path, intake.unreadable))
    problems = at_most(list(filter(None, check.notes(files, used, given))), 30, "more")
    reasons = {who[2]: "no readable log" for who in sorted(check.without_rows(files, used))}
    reasons |= {
        who: why for log in logs for who, why in log.last_reasons().items() if who in people
    }
    analysed = {who[2] for who in used}
    found.notes += problems
    found.decisions.insert(0, f"Source: {listed(sources)}. Protocol: {listed(protocols)}.")
    trials = tables.pop(TRIALS.name) if TRIALS.name in tables else _no_trials()
    data = Dataset(
        trials[list(dict.fromkeys((*CORE_COLUMNS, *trials.columns)))].astype({"correct": float}),
        source="+".join(sources),
        protocols=tuple(protocols),
        native=True,
        tables={name: as_text(table) for name, table in tables.items()},
        sessions=[f.record | {"participant": who[2]} for who, f in files.items() if who in used],
        people_left_out={who: why for who, why in reasons.items() if who not in analysed},
        log_problems=problems,
    )
    return intake.finish(data, logs)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))


def _no_trials() -> pd.DataFrame:
    types = {"text": "str", "integer": "int64", "boolean": "int64", "ms": "float64"}
    empty = pd.DataFrame({c.name: pd.Series(dtype=types[c.type]) for c in TRIALS.columns})
    return empty.astype({"session": "str"})


def _present(logs: list[Log], name: str) -> set[str]:
    return {text for log in logs for text in log.text(name).counts(log.whole()) if text}


def _leave_out(logs: list[Log], rows: Callable[[Log], Mask], reason: str) -> list[str]:
    """Returns the people whose rows these were."""
    people = {person for log in logs for person in log.people.counts(rows(log) & log.live)}
    for log in logs if people else ():
        log.leave_out(rows(log), reason)
    return sorted(people)


def _set_aside(logs: list[Log], name: str, value: str) -> str:
    people = _leave_out(
        logs, lambda log: log.text(name).where(value.__eq__) & log.whole(), f"another {name}"
    )
    return f"Set aside {counted(len(people), 'participant')}"


def _leave_out_dropped(logs: list[Log], files: dict[Who, SessionFile], found: Findings) -> None:
    for reason, (key, value) in _DROPPED.items():
        if dropped := [who for who, file in files.items() if file.record.get(key) == value]:
            for log in logs:
                at = [row for who, rows in log.sessions() if who in dropped for row in rows]
                log.leave_out(np.isin(np.arange(len(log)), at), reason)
            names = quoted(dict.fromkeys(who[2] for who in dropped))
            found.notes.append(f"Set aside {counted(len(dropped), 'session')} ({names}): {reason}.")


def _choose_sources(logs: list[Log], found: Findings) -> list[str]:
    present, asked = sources_in(logs), logs[0].options.source
    if not logs[0].options.include_pilot and (pilots := _leave_out(logs, Log.pilots, "pilot")):
        text = f"the pilot runs of {quoted(pilots)}. Add --include-pilot to analyse them."
        if not present:
            raise logs[0].error(f"there is nothing but {text}", choice(include_pilot=True))
        found.notes.append(f"Left out {text}")
    chosen = present if "all" in asked else pick(asked, present, "source") or present[:1]
    for name in (name for name in present if name not in chosen):
        fix = f"To analyse that, add {option('source', name)}."
        found.notes.append(f"{_set_aside(logs, 'source', name)} from the source {name}. {fix}")
    return chosen


def _choose_protocols(logs: list[Log], found: Findings) -> list[str]:
    present, options = sorted(_present(logs, "protocol")), logs[0].options
    asked = [normalize("NFC", name) for name in options.protocol]
    if len(present) > 1 and not (asked or options.pool_protocols):
        folders = (
            log.sheets[at].path.parent for log in logs for at in np.unique(log.sheet[log.live])
        )
        text = f"the logs are of several protocols: {quoted(present)}."
        raise which_protocol(f"{listed(dict.fromkeys(folders), 3)}: {text}", present)
    chosen = pick(asked, present, "protocol") or present
    for name in (name for name in present if name not in chosen):
        found.notes.append(f"{_set_aside(logs, 'protocol', name)} of the protocol {shown(name)}.")
    return chosen


def _joined(parts: list[tuple[Log, pd.DataFrame]], found: Findings) -> pd.DataFrame:
    """One table, without the rows that are there twice."""
    pool, log = Pool(parts, found), parts[0][0]
    names = (*WHO, "pilot", "trial") if log.is_trials else {*log.table.names} - {"protocol_hash"}
    slots = pool.groups(*names)
    original = firsts(slots)[slots]
    if log.is_trials:
        times = pool.frame["rt_ms"].fillna(-1).to_numpy()
        if (clash := abs(times - times[original]) > 0.51).any():
            raise _clash(pool, int(clash.argmax()), int(original[clash][0]))
    pool.leave_out_copies(original != np.arange(len(slots)), original, "row")
    return _in_order(pool.frame) if log.is_trials else pool.frame


def _clash(pool: Pool, at: int, original: int) -> Refusal:
    row, one, other = pool.frame.iloc[at], pool.sheet(at).path, pool.sheet(original).path
    text = (
        f"{pool.place(at)}: session {row['session']} of the participant {shown(row['participant'])}"
        f" is also in {pool.place(original)}, with other times. Put each set of files in a folder "
        "of its own, and analyse one folder at a time"
    )
    for by in ("@folder", "@file"):
        if labelled("id", one, [by]) != labelled("id", other, [by]):
            apart = choice(participant_column=(*pool.tables[0].options.participant_column, by))
            text += f", or, if different people share the id, add {apart}."
            return Refusal(Question(text, [apart]))
    return Refusal(f"{text}.")


def _in_order(trials: pd.DataFrame) -> pd.DataFrame:
    """Undo any sorting in a spreadsheet."""
    session, number = groups(*(trials[name] for name in WHO)), trials["trial"].to_numpy()
    steps = np.diff(session)
    if ((steps < 0) | ((steps == 0) & (np.diff(number) < 0))).any():
        return trials.take(np.lexsort((number, session))).reset_index(drop=True)
    return trials


def _note_changed_protocols(everyone: pd.DataFrame, found: Findings) -> None:
    # Every game is logged under one name, whichever it was and however it was set up.
    known = everyone[everyone["protocol"] != "play"].dropna(subset="protocol_hash")
    # Each round of a demonstration or a class has settings of its own.
    rounds = known["session"].where(known["source"].isin(["demo", "classroom"]), "")
    for (protocol, _), group in known.groupby([known["protocol"].to_numpy(), rounds.to_numpy()]):
        # A spreadsheet takes some fingerprints for numbers, and rewrites them.
        whole = group[~group["protocol_hash"].str.fullmatch(r"(?i)[\d.,]+e\+\d+|inf")]
        hashes = whole["protocol_hash"].str.lower().str.lstrip("0")
        if hashes.nunique() > 1:
            people = whole["participant"].groupby(hashes.to_numpy(), sort=False).unique()
            spelled = dict(zip(hashes, whole["protocol_hash"], strict=True))
            versions = "; ".join(
                f"{shown(spelled[str(h)])} for {quoted(ids, 3)}" for h, ids in people.items()
            )
            found.notes.append(
                f"The protocol {shown(protocol)} changed during the study, and its versions are "
                f"pooled: {versions}. To analyse one, add --keep protocol_hash=HASH."
            )
