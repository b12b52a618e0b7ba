"""Our own logs as one data set: which source and protocol, and each session once."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from ....experiment.logformat.table import SOURCES
from ....experiment.logformat.trials import TRIALS
from ...wording import counted
from ..dataset import CORE_COLUMNS, Dataset
from ..findings import (
    Choice,
    Findings,
    Question,
    Refusal,
    at_most,
    choice,
    either,
    listed,
    one_of,
    option,
    quoted,
    shown,
)
from ..intake import Intake
from ..options import ReadOptions
from ..other_logs.assemble import codes_of, note_padded_ids
from ..other_logs.trial_rows import apply_filters, check_filters_matched, pick
from ..table.text_column import Mask, firsts
from .session_files import SessionCheck, SessionFile, has_withdrawn, withdrawn_rows
from .tables import WHO, Log, Who, labelled, read_log


def sources_in(logs: list[Log], options: ReadOptions) -> list[str]:
    """The sources that have rows to analyse, the preferred first."""
    present: set[str] = set()
    for log in logs:
        wanted = log.rows.live if options.include_pilot else log.rows.live & ~log.pilots()
        present |= log.text("source").counts(wanted).keys()
    return [source for source in SOURCES if source in present]


def read_study(intake: Intake, logs: list[Log]) -> Dataset:
    options, found, chooser = intake.options, intake.found, _Chooser(intake, logs)
    files = chooser.without_withdrawn()
    check = SessionCheck(logs)
    chooser.filter()
    chooser.without_dropped(files)
    sources, protocols = chooser.sources(), chooser.protocols()
    frames = defaultdict(list)
    for log in logs:
        frames[log.table.name].append((log, read_log(log, options)))
    chooser.account("damaged")
    pa.default_memory_pool().release_unused()
    tables = {name: _joined(frames.pop(name), found) for name in list(frames)}
    for log in logs:
        if not log.is_trials:  # The counts of what was left out are of trials.
            log.rows.found.left_out.clear()
        found.add(log.rows.found)
    found.stop_if_unsettled()
    if not (tables := {name: table for name, table in tables.items() if len(table)}):
        raise intake.nothing("no rows are left to analyse")
    everyone = pd.concat(
        as_text(table[[*WHO, "protocol_hash"]].iloc[firsts(codes_of(table, *WHO, "protocol_hash"))])
        for table in tables.values()
    ).drop_duplicates()
    used = dict.fromkeys(everyone[list(WHO)].itertuples(index=False, name=None))
    _note_changed_protocols(everyone, found)
    note_padded_ids(list(everyone["participant"].unique()), found)
    given = intake.files.keys() - set(map(Path, intake.unreadable))
    problems = at_most(list(filter(None, check.notes(files, used, given))), 30, "more")
    rowless = {who[2] for who in check.without_rows(files, used)} - {who[2] for who in used}
    found.notes += problems
    found.decisions.insert(0, f"Source: {listed(sources)}. Protocol: {listed(protocols)}.")
    trials = tables.pop(TRIALS.name) if TRIALS.name in tables else _no_trials()
    order = dict.fromkeys((*CORE_COLUMNS, *trials.columns))
    data = Dataset(
        trials[list(order)].astype({"correct": float}),
        source="+".join(sources),
        protocols=tuple(protocols),
        native=True,
        tables={name: as_text(table) for name, table in tables.items()},
        sessions=[f.record | {"participant": who[2]} for who, f in files.items() if who in used],
        people_left_out=dict.fromkeys(sorted(rowless), "no readable log") | chooser.left_out,
        log_problems=problems,
    )
    return intake.finish(data, [(log.rows, f"strooplab {log.table.name}") for log in logs])


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes("category"), "str"))


def _no_trials() -> pd.DataFrame:
    types = {"text": "str", "integer": "int64", "boolean": "int64", "ms": "float64"}
    empty = pd.DataFrame({c.name: pd.Series(dtype=types[c.type]) for c in TRIALS.columns})
    return empty.astype({"session": "str"})


class _Chooser:
    """Leaves rows out, and keeps the reason for each person who has none left."""

    def __init__(self, intake: Intake, logs: list[Log]) -> None:
        self.intake, self.logs, self.options = intake, logs, intake.options
        self.notes = intake.found.notes
        self.left_out: dict[str, str] = {}
        self._people = self._present("participant")

    def _present(self, name: str) -> set[str]:
        return {text for log in self.logs for text in log.text(name).counts(_whole(log)) if text}

    def account(self, reason: str) -> None:
        before, self._people = self._people, self._present("participant")
        self.left_out |= dict.fromkeys(sorted(before - self._people), reason)

    def _leave_out(self, rows: Callable[[Log], Mask], reason: str) -> list[str]:
        """Returns the people whose rows these were."""
        people: set[str] = set()
        for log in self.logs:
            mask = rows(log)
            people |= log.text("participant").counts(mask & log.rows.live).keys()
            log.rows.leave_out(mask, reason)
        if people:
            self.account(reason)
        return sorted(people)

    def without_withdrawn(self) -> dict[Who, SessionFile]:
        """Returns the session files of everyone else."""
        files, marks = self.intake.session_files, self.intake.finder.withdrawals
        if marks:
            self._leave_out(lambda log: withdrawn_rows(log, files, marks), "withdrew")
        kept: dict[Who, SessionFile] = {}
        for file in files:
            person, started = str(file.record["participant"]), file.record.get("started")
            if not has_withdrawn(file.path, person, started, marks):
                kept.setdefault(file.who(self.options.participant_column), file)
        return kept

    def filter(self) -> None:
        used: set[str] = set()
        for log in self.logs:
            apply_filters(log.rows, self.options, used, strict=False)
        check_filters_matched(self.options, used)
        if used:
            self.account("--keep or --drop")

    def without_dropped(self, files: dict[Who, SessionFile]) -> None:
        for reason, key, value in (
            ("dropped by the teacher", "dropped", True),
            ("consent declined", "stopped", "consent declined"),
        ):
            if dropped := [who for who, file in files.items() if file.record.get(key) == value]:
                self._leave_out(partial(_rows_of, dropped), reason)
                names = quoted(dict.fromkeys(who[2] for who in dropped))
                self.notes.append(
                    f"Set aside {counted(len(dropped), 'session')} ({names}): {reason}."
                )

    def sources(self) -> list[str]:
        present, asked = sources_in(self.logs, self.options), self.options.source
        if not self.options.include_pilot and (pilots := self._leave_out(Log.pilots, "pilot")):
            text = f"the pilot runs of {quoted(pilots)}. Add --include-pilot to analyse them."
            if not present:
                text = f"{self.logs[0].rows.place()}: there is nothing but {text}"
                raise _refusal(text, choice(include_pilot=True))
            self.notes.append(f"Left out {text}")
        chosen = present if "all" in asked else pick(asked, present, "source") or present[:1]
        for source in (source for source in present if source not in chosen):
            self.notes.append(
                f"Set aside {self._set_aside('source', source)} from the source {source}. To "
                f"analyse that, add {option('source', source)}."
            )
        return chosen

    def protocols(self) -> list[str]:
        present = sorted(self._present("protocol"))
        asked = tuple(normalize("NFC", name) for name in self.options.protocol)
        if len(present) > 1 and not (asked or self.options.pool_protocols):
            rows = [log.rows for log in self.logs]
            sheets = (r.sheets[at] for r in rows for at in np.unique(r.sheet[r.live]))
            raise _refusal(
                f"{listed(dict.fromkeys(sheet.path.parent for sheet in sheets), 3)}: the logs are "
                f"of several protocols: {quoted(present)}. Pick one with "
                f"{either('protocol', present)}, or add --pool-protocols.",
                *one_of("protocol", present),
                choice(pool_protocols=True),
            )
        chosen = pick(asked, present, "protocol") if asked else present
        for name in (name for name in present if name not in chosen):
            size = self._set_aside("protocol", name)
            self.notes.append(f"Set aside {size} of the protocol {shown(name)}.")
        return chosen

    def _set_aside(self, name: str, value: str) -> str:
        people = self._leave_out(
            lambda log: log.text(name).where(value.__eq__) & _whole(log), f"another {name}"
        )
        return counted(len(people), "participant")


def _whole(log: Log) -> Mask:
    """The live rows whose cells are where they belong. The others will be named as damaged."""
    return np.asarray(log.rows.live & log.text("source").one_of(SOURCES))


def _rows_of(sessions: list[Who], log: Log) -> Mask:
    mask = log.rows.nothing
    for who, rows in log.sessions():
        mask[rows] = who in sessions
    return mask


def _joined(parts: list[tuple[Log, pd.DataFrame]], found: Findings) -> pd.DataFrame:
    """One table, without the rows that are there twice."""
    table = _concatenated([frame for _, frame in parts])
    part = np.repeat(np.arange(len(parts), dtype=np.int32), [len(frame) for _, frame in parts])
    row = table.pop("@row").to_numpy()

    def place(at: int) -> str:
        return parts[int(part[at])][0].rows.place(int(row[at]))

    def path(at: int) -> Path:
        rows = parts[int(part[at])][0].rows
        return rows.sheets[int(rows.sheet[row[at]])].path

    log = parts[0][0]
    names = (*WHO, "pilot", "trial") if log.is_trials else {*log.table.names} - {"protocol_hash"}
    slots = codes_of(table, *names)
    original = firsts(slots)[slots]
    again = original != np.arange(len(table))
    if log.is_trials:
        times = table["rt_ms"].fillna(-1).to_numpy()
        if (clash := abs(times - times[original]) > 0.51).any():
            at = int(clash.argmax())
            raise _clash(
                f"{place(at)}: session {table['session'].iloc[at]} of the participant "
                f"{shown(table['participant'].iloc[at])} is also in {place(original[at])}, with "
                f"other times.",
                path(at),
                path(original[at]),
                log,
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
    return _in_order(table) if log.is_trials else table


def _concatenated(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """pandas keeps a column as categories only if it has the same ones in every frame."""
    for name in (
        {n for frame in frames for n in frame.select_dtypes("category")} if frames[1:] else ()
    ):
        columns = [frame[name].astype("category") for frame in frames if name in frame]
        kind = pd.CategoricalDtype(sorted({v for c in columns for v in c.cat.categories}, key=str))
        for frame in frames:
            frame[name] = pd.Series(frame.get(name), frame.index).astype(kind)
    return pd.concat(frames, ignore_index=True)


def _clash(text: str, one: Path, other: Path, log: Log) -> Refusal:
    text += " Put each set of files in a folder of its own, and analyse one folder at a time"
    for by in ("@folder", "@file"):
        if labelled("id", one, [by]) != labelled("id", other, [by]):
            apart = choice(participant_column=(*log.apart_by, by))
            return _refusal(f"{text}, or, if different people share the id, add {apart}.", apart)
    return _refusal(f"{text}.")


def _refusal(text: str, *choices: Choice) -> Refusal:
    """The text names the choices itself, in words that `export` can adapt to its own options."""
    refusal = Refusal(text)
    refusal.questions = [Question(text, choices)]
    return refusal


def _in_order(trials: pd.DataFrame) -> pd.DataFrame:
    """Undo any sorting in a spreadsheet."""
    session, number = codes_of(trials, *WHO), trials["trial"].to_numpy()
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
