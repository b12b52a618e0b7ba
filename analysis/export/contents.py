"""What goes into an export, whatever its format."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version

import pandas as pd

from ...experiment.logformat.answers import free_texts
from ...experiment.logformat.codebook import TABLES
from ...experiment.logformat.table import Column, Table
from ...experiment.logformat.trials import TRIALS, trials_table
from ...stimuli.errors import StrooplabError
from ..read import Dataset
from .events import COLUMNS
from .labels import labels
from .people import Session, people
from .session_files import Record, declined, part, shared
from .variables import Sheet

_ROW_NUMBERS = {"trials": "trial", "puzzles": "puzzle_trial", "stroopd": "event", "skipbo": "event"}
_CAUTIONS = {
    "simulated": "SIMULATED DATA: rows whose source is simulated come from a program.",
    "online": "Rows whose source is online were timed in participants' own browsers.",
    "classroom": "Rows whose source is classroom were timed in students' own browsers.",
    "demo": "Rows whose source is demo come from blocked runs, which inflate the Stroop effect.",
}


@dataclass(frozen=True)
class Contents:
    title: str
    authors: tuple[str, ...]
    private: bool
    sessions: list[Session]
    tables: dict[str, Sheet]
    participant_table: Sheet
    session_table: Sheet
    notes: list[str]

    @property
    def sheets(self) -> list[Sheet]:
        return [self.participant_table, self.session_table, *self.tables.values()]

    @cached_property
    def subjects(self) -> dict[str, str]:
        return labels(session.participant for session in self.sessions)

    @cached_property
    def tasks(self) -> dict[tuple[str, str], str]:
        """A label for each protocol and table, since a file holds one kind of row."""
        names = {
            (session.cell("protocol"), table): _task_name(session.cell("protocol"), table)
            for session in self.sessions
            for table in session.tables
        }
        if len(set(names.values())) < len(names):
            names = {key: " ".join(key) for key in names}
        chosen = labels(names.values())
        return {key: chosen[name] for key, name in names.items()}

    def values(self, column: str) -> list[str]:
        return list(dict.fromkeys(session.cell(column) for session in self.sessions))

    @property
    def name(self) -> str:
        name = self.title or f"strooplab: {', '.join(self.values('protocol'))}"
        sources = self.values("source")
        if "simulated" in sources:
            name += " (simulated data)" if len(sources) == 1 else " (partly simulated data)"
        return name

    def record(self, session: Session) -> Record:
        return session.record if self.private else shared(session.record)

    def summary(self) -> list[str]:
        """Paragraphs for someone who has never seen the study."""
        rows = ", ".join(f"{name} {len(sheet.cells):,}" for name, sheet in self.tables.items())
        return [
            *(_CAUTIONS[source] for source in self.values("source") if source in _CAUTIONS),
            f"Key presses and response times, exported by strooplab {version('strooplab')}. "
            f"Protocol: {', '.join(self.values('protocol'))}. Participants: {len(self.subjects)}. "
            f"Sessions: {len(self.sessions)}. Rows: {rows}.",
            *dict.fromkeys(text for session in self.sessions for text in _methods(session.record)),
            "Nothing is trimmed: practice, warm-up trials, errors, timeouts and unfinished "
            "sessions are all here. Values are the same English codes in every language. "
            "`strooplab analyze` reads this export as it reads the logs.",
            "NOT FOR SHARING: it holds the sessions' dates and the experimenter's notes."
            if self.private
            else "The sessions' dates and the experimenter's notes are left out.",
        ]


def _methods(record: Record) -> list[str]:
    if "tasks" not in record:
        return ["The tasks were made of the card games Stroop'd and Skip-Bo."] * bool(record)
    tasks = part(record, "tasks")
    return [str(text) for name in tasks if (text := part(tasks, name).get("method"))]


def _task_name(protocol: str, table: str) -> str:
    return protocol if table == TRIALS.name or protocol.endswith(table) else f"{protocol} {table}"


def gather(
    data: Dataset, place: str, title: str, authors: Sequence[str], private: bool
) -> Contents:
    """Arrange what was read by session. `place` names the input in messages."""
    if not data.native:
        raise StrooplabError(
            f"{place}: not strooplab's own logs, which are all that export takes. Name the folder "
            "with the files that end in _trials.csv and _session.json."
        )
    notes = list(data.notes)
    tables = _tables(data, notes)
    sessions = _consenting(_sessions(tables, data.sessions, place), notes)
    if not sessions:
        raise StrooplabError(f"{place}: no session has data to export. {' '.join(notes)}".strip())
    if bare := [s for s in sessions if not s.record]:
        notes.append(f"No session file, so no answers or settings, for {_named(bare)}.")
    if not private and (typed := sorted({n for s in sessions for n in free_texts(s.record)})):
        notes.append(
            f"Left out, since free text may tell who wrote it: {', '.join(typed)}. "
            "--private keeps it."
        )
    if unfinished := [s for s in sessions if s.record.get("completed") is False]:
        notes.append(f"Exported as far as they got: {_named(unfinished)}.")
    kept = {
        name: replace(sheet, cells=pd.concat(parts).reindex(columns=sheet.cells.columns).fillna(""))
        for name, sheet in tables.items()
        if (parts := [s.tables[name] for s in sessions if name in s.tables])
    }
    return Contents(
        title, tuple(authors), private, sessions, kept, *people(sessions, private), notes
    )


def _tables(data: Dataset, notes: list[str]) -> dict[str, Sheet]:
    frames = {**data.tables, TRIALS.name: data.trials}
    tables = {}
    for table in (_trials_of_all(data.sessions), *TABLES[1:]):
        if len(frame := frames.get(table.name, pd.DataFrame())):
            tables[table.name] = Sheet.of_log(table, frame)
            # The reader adds the columns of version 2 to older logs.
            known = (*table.names, *COLUMNS, *TRIALS.names * (table.name == TRIALS.name))
            if extra := [name for name in frame if name not in known and frame[name].notna().any()]:
                listed = ", ".join(map(str, extra))
                notes.append(f"Left out of {table.name}, as not in the codebook: {listed}.")
    return tables


def _trials_of_all(records: Sequence[Record]) -> Table:
    """Every column that any session file describes. One with differing levels lists none."""
    columns: dict[str, Column] = {}
    for table in dict.fromkeys(map(trials_table, records)) or [TRIALS]:
        for column in table.columns:
            if columns.setdefault(column.name, column).levels != column.levels:
                columns[column.name] = replace(columns[column.name], levels=())
    return replace(TRIALS, columns=tuple(columns.values()))


def _sessions(tables: dict[str, Sheet], records: Sequence[Record], place: str) -> list[Session]:
    parts: dict[tuple[str, str], dict[str, pd.DataFrame]] = defaultdict(dict)
    for name, sheet in tables.items():
        for (who, number), cells in sheet.cells.groupby(["participant", "session"], sort=False):
            parts[str(who), str(number)][name] = cells
    by_key = {(str(r["participant"]), str(r["session"])): r for r in records}
    sessions = []
    for (who, number), own in sorted(parts.items(), key=lambda p: (p[0][0], int(p[0][1]))):
        if _twice(own):
            raise StrooplabError(
                f"{place}: participant {who} has two different sessions {number}, and may be two "
                "people. Export one folder at a time, or choose with --protocol or --source."
            )
        if (record := by_key.get((who, number), {})) and TRIALS.name in own:
            own[TRIALS.name] = own[TRIALS.name][list(trials_table(record).names)]
        sessions.append(Session(who, number, record, own))
    return sessions


def _twice(own: dict[str, pd.DataFrame]) -> bool:
    """Whether rows with one id and session number come from more than one run."""
    runs = pd.concat(cells[["protocol", "source"]] for cells in own.values())
    numbers = (own[table][column] for table, column in _ROW_NUMBERS.items() if table in own)
    return len(runs.drop_duplicates()) > 1 or not all(column.is_unique for column in numbers)


def _consenting(sessions: list[Session], notes: list[str]) -> list[Session]:
    if refused := [session for session in sessions if declined(session.record)]:
        notes.append(f"Left out, because consent was declined: {_named(refused)}.")
    return [session for session in sessions if not declined(session.record)]


def _named(sessions: list[Session]) -> str:
    names = [f"{session.participant} (session {session.number})" for session in sessions]
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
