"""Our own logs as one data set: which source and protocol, and each session once."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ....experiment.logformat.table import SOURCES
from ....experiment.logformat.trials import TRIALS
from ....stimuli.errors import StrooplabError
from ..dataset import CORE_COLUMNS, Dataset
from ..findings import Findings, at_most, counted, either, listed, option, quoted, shown
from ..options import ReadOptions
from ..other_logs.assemble import codes_of, note_padded_ids
from ..other_logs.trial_rows import pick
from ..table.numbers import simple_numbers
from ..table.text_column import Mask, firsts, groups
from .session_files import Who, sessions_of
from .tables import Log, read_log

_WHO = ("source", "protocol", "participant", "session")


def sources_in(logs: list[Log], options: ReadOptions) -> list[str]:
    """The sources that have rows to analyse, the preferred first."""
    present = {
        source
        for log in logs
        for source in log.text("source").counts(log.rows.live & ~_pilots(log, options))
    }
    return [source for source in SOURCES if source in present]


def _pilots(log: Log, options: ReadOptions) -> Mask:
    return log.rows.nothing if options.include_pilot else log.pilots()


def read_study(
    logs: list[Log], records: list[dict[str, Any]], options: ReadOptions, found: Findings
) -> Dataset:
    logged = {who for log in logs for who in _sessions_in(log)}
    _leave_out_dropped(logs, records, found)
    sources = _choose_sources(logs, options, found)
    protocols = _choose_protocols(logs, options, found)
    frames = defaultdict(list)
    for log in logs:
        frames[log.table.name].append((log, read_log(log, options)))
    pa.default_memory_pool().release_unused()
    tables = {name: _joined(parts, options, found) for name, parts in frames.items()}
    for log in logs:
        if log.table is not TRIALS:  # the ledger is of trials
            log.rows.found.left_out.clear()
        found.add(log.rows.found)
    everyone = pd.concat(
        table[[*_WHO, "protocol_hash"]].iloc[firsts(codes_of(table, *_WHO, "protocol_hash"))]
        for table in tables.values()
    ).drop_duplicates()
    analysed = set(everyone[list(_WHO)].itertuples(index=False, name=None))
    _note_changed_protocols(everyone, found)
    note_padded_ids(list(everyone["participant"].unique()), found)
    trials = tables.pop(TRIALS.name) if TRIALS.name in tables else _no_trials()
    rest = [name for name in trials.columns if name not in CORE_COLUMNS]
    found.decisions.insert(0, f"Source: {listed(sources)}. Protocol: {listed(protocols)}.")
    return Dataset(
        trials[[*CORE_COLUMNS, *rest]].astype({"correct": float}),
        source="+".join(sources),
        protocols=tuple(protocols),
        native=True,
        tables={name: table for name, table in tables.items() if len(table)},
        sessions=sessions_of(analysed, logged, records, options, found),
    )


def _sessions_in(log: Log) -> list[Who]:
    columns = [*map(log.text, _WHO[:3]), log.rows[log.columns["session"]]]
    starts = firsts(groups(*(cells.codes for cells in columns)))
    return [tuple(cells[row] for cells in columns) for row in starts]


def _leave_out_dropped(logs: list[Log], records: list[dict[str, Any]], found: Findings) -> None:
    """Leave out the sessions whose session files say that they must not be used."""
    for reason, dropped in (
        ("dropped by the teacher", [r for r in records if r.get("dropped") is True]),
        ("consent declined", [r for r in records if r.get("stopped") == "consent declined"]),
    ):
        for log in logs if dropped else ():
            people, sources = log.text("participant"), log.text("source")
            sessions = simple_numbers(log.rows[log.columns["session"]])
            for record in dropped:
                rows = people.where(str(record.get("participant")).__eq__)
                rows &= sources.one_of([str(record.get("source"))])
                if isinstance(record.get("session"), int):
                    log.rows.leave_out(rows & (sessions == record["session"]), reason)
        if dropped:
            who = quoted(dict.fromkeys(str(record.get("participant")) for record in dropped))
            found.notes.append(f"Set aside {counted(len(dropped), 'session')} ({who}): {reason}.")


def _no_trials() -> pd.DataFrame:
    types = {"text": "str", "integer": "int64", "boolean": "int64", "ms": "float64"}
    empty = pd.DataFrame({c.name: pd.Series(dtype=types[c.type]) for c in TRIALS.columns})
    return empty.astype({"session": "str"})


def _choose_sources(logs: list[Log], options: ReadOptions, found: Findings) -> list[str]:
    present = sources_in(logs, options)
    pilots = {
        p
        for log in logs
        for p in log.text("participant").counts(_pilots(log, options) & log.rows.live)
    }
    if pilots:
        text = f"the pilot runs of {quoted(sorted(pilots))}. Add --include-pilot to analyse them."
        if not present:
            raise StrooplabError(f"{logs[0].rows.place()}: there is nothing but {text}")
        found.notes.append(f"Left out {text}")
    if "all" in options.source:
        chosen = present
    else:
        chosen = pick(options.source, present, "source") if options.source else present[:1]
    for log in logs:
        log.rows.leave_out(_pilots(log, options), "pilot")
    for source in present:
        if source not in chosen:
            size = _set_aside(logs, "source", source)
            found.notes.append(
                f"Set aside {size} from the source {source}. To analyse that, add "
                f"{option('source', source)}."
            )
    return chosen


def _choose_protocols(logs: list[Log], options: ReadOptions, found: Findings) -> list[str]:
    present = sorted({p for log in logs for p in log.text("protocol").counts(_whole(log)) if p})
    if options.protocol:
        chosen = pick(options.protocol, present, "protocol")
    elif len(present) < 2 or options.pool_protocols:
        chosen = present
    else:
        used = (
            log.rows.sheets[i] for log in logs for i in np.unique(log.rows.sheet[log.rows.live])
        )
        folders = dict.fromkeys(str(sheet.path.parent) for sheet in used)
        raise StrooplabError(
            f"{listed(folders, 3)}: the logs are of "
            f"several protocols: {quoted(present)}. Pick one with {either('protocol', present)}, "
            "or add --pool-protocols."
        )
    for protocol in present:
        if protocol not in chosen:
            size = _set_aside(logs, "protocol", protocol)
            found.notes.append(f"Set aside {size} of the protocol {shown(protocol)}.")
    return chosen


def _whole(log: Log) -> Mask:
    """The live rows whose cells are where they belong. The others will be named as damaged."""
    return np.asarray(log.rows.live & log.text("source").one_of(SOURCES))


def _set_aside(logs: list[Log], name: str, value: str) -> str:
    people: set[str] = set()
    for log in logs:
        rows = log.text(name).where(value.__eq__) & _whole(log)
        people |= log.text("participant").counts(rows).keys()
        log.rows.leave_out(rows, f"another {name}")
    return counted(len(people), "participant")


def _joined(
    parts: list[tuple[Log, pd.DataFrame]], options: ReadOptions, found: Findings
) -> pd.DataFrame:
    """One table, without the rows that are there twice."""
    if "@folder" in options.participant_column:
        for log, frame in parts:
            folders = log.rows.per_sheet(lambda sheet: sheet.folder)
            frame["participant"] = folders.text(log.rows.live) + "_" + frame["participant"]
    table = pd.concat([frame for _, frame in parts], ignore_index=True)
    part = np.repeat(np.arange(len(parts), dtype=np.int32), [len(frame) for _, frame in parts])
    row = table.pop("@row").to_numpy()

    def place(at: int) -> str:
        return parts[int(part[at])][0].rows.place(int(row[at]))

    definition = parts[0][0].table
    if definition is TRIALS:
        slots = codes_of(table, *_WHO, "pilot", "trial")
    else:
        slots = codes_of(table, *(name for name in definition.names if name != "protocol_hash"))
    original = firsts(slots)[slots]
    again = original != np.arange(len(table))
    if definition is TRIALS:
        times = table["rt_ms"].fillna(-1).to_numpy()
        if (clash := abs(times - times[original]) > 0.51).any():
            at = int(clash.argmax())
            raise StrooplabError(
                f"{place(at)}: session {table['session'].iloc[at]} of the participant "
                f"{shown(table['participant'].iloc[at])} is also in {place(original[at])}, with "
                "other times. Analyse one folder at a time, or, if different people in different "
                "folders share the id, add --participant-column @folder."
            )
        found.left_out["given twice"] += int(again.sum())
    starts = np.flatnonzero(again & ~np.roll(again, 1))
    notes = [
        f"{place(at)}: rows already given in {place(original[at])}, and counted once."
        for at in starts[:1000]
    ]
    found.notes += at_most(notes, 10, "more places with rows given twice")
    if again.any():
        table = table[~again].reset_index(drop=True)
    return _in_order(table) if definition is TRIALS else table


def _in_order(trials: pd.DataFrame) -> pd.DataFrame:
    """Undo any sorting in a spreadsheet."""
    session, number = codes_of(trials, *_WHO), trials["trial"].to_numpy()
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
