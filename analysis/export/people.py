"""The tables of participants and of sessions, from the session files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ...experiment.logformat.answers import answers_and_scores, first_answers, free_texts
from ...experiment.logformat.codebook import TABLES
from ...experiment.logformat.table import SESSION_COLUMNS
from .questionnaires import questionnaire_variables
from .session_files import Record, entries, listed, moment, part
from .variables import Sheet, Variable, one_line


@dataclass(frozen=True)
class Session:
    """`record` is empty where the session file is missing. `tables` holds the session's cells."""

    participant: str
    number: str
    record: Record
    tables: dict[str, pd.DataFrame]

    def cell(self, column: str) -> str:
        """What every row of the session holds in one of the columns that all tables share."""
        return str(next(iter(self.tables.values()))[column].iloc[0])


# Without format_version, by which a reader knows a table of the log.
_LOGGED = {c.name: Variable.of(c) for c in SESSION_COLUMNS if c.name != "format_version"}
_GROUP = Variable("group", "integer", "Counterbalancing group: the key map and the order of tasks.")
_ARM = Variable("arm", "text", "The arm of the study. Empty if it has none.")
_PARTICIPANT = (
    _LOGGED["participant"],
    _LOGGED["source"],
    _GROUP,
    _ARM,
    Variable("sessions", "integer", "Sessions in this data set."),
)
_SESSION = (
    *_LOGGED.values(),
    Variable("completed", "boolean", "1 if the session ran to its end."),
    Variable("gaps", "integer", "Times it was paused or resumed."),
    Variable("minutes", "number", "From its start to its end, gaps included.", unit="min"),
    Variable("days_after_first", "integer", "Time since the person's first session.", unit="d"),
    _GROUP,
    _ARM,
    Variable("seed", "text", "Seed of the session's sequences."),
    Variable("key_map", "text", "The response that each key gave."),
    Variable("stimulus_language", "text", "Code of the language of the words and the texts."),
    Variable("colour_check_passed", "boolean", "1 if the four colours were told apart."),
    Variable("keyboard_backend", "text", "What timed the key presses."),
    Variable("refresh_hz", "number", "Measured refresh rate. Empty if not steady.", unit="Hz"),
    Variable("screen_size", "text", "Width and height in pixels."),
    Variable("strooplab_version", "text", "Version of the software that ran the session."),
)
_PRIVATE = (
    Variable("started", "text", "Date and time of the start, as in ISO 8601."),
    Variable("ended", "text", "Date and time of the end, as in ISO 8601."),
    Variable("notes", "text", "The experimenter's notes."),
)
# A question cannot have the name of another column, or one that BIDS or Psych-DS reserves.
_TAKEN = {
    *(name for table in TABLES for name in table.names),
    *(variable.name for variable in (*_PARTICIPANT, *_SESSION, *_PRIVATE)),
    *("participant_id", "session_id", "acq_time", "HED", "row_id"),
}


def people(sessions: Sequence[Session], private: bool) -> tuple[Sheet, Sheet]:
    """The table of participants and the table of sessions."""
    hidden = set() if private else {name for s in sessions for name in free_texts(s.record)}
    questions = {name: v for name, v in _questions(sessions).items() if name not in hidden}
    visits: dict[str, list[Session]] = defaultdict(list)
    for session in sessions:
        visits[session.participant].append(session)
    rows = {
        who: [_session_row(session, own[0], questions) for session in own]
        for who, own in visits.items()
    }
    return (
        Sheet.of_rows(
            "participants",
            "One row per participant, with the first answer they gave to each question.",
            (*_PARTICIPANT, *questions.values()),
            (_participant_row(rows[who], own, questions) for who, own in visits.items()),
        ),
        Sheet.of_rows(
            "sessions",
            "One row per session.",
            (*_SESSION, *_PRIVATE * private, *questions.values()),
            (row for own in rows.values() for row in own),
        ),
    )


def _participant_row(
    rows: list[dict[str, Any]], visits: list[Session], questions: dict[str, Variable]
) -> dict[str, Any]:
    first = {k: value for row in reversed(rows) for k, value in row.items() if value is not None}
    answers = first_answers(session.record for session in visits)
    return first | {"sessions": len(rows)} | {v.name: answers.get(n) for n, v in questions.items()}


def _session_row(
    session: Session, first: Session, questions: dict[str, Variable]
) -> dict[str, Any]:
    record, answers = session.record, answers_and_scores(session.record)
    start, end = moment(record, "started"), moment(record, "ended")
    first_start = moment(first.record, "started")
    since = start - first_start if start and first_start else None
    notes = (n.get("text", "") if isinstance(n, dict) else n for n in listed(record, "notes"))
    copied = ("completed", "group", "seed", "keyboard_backend", "refresh_hz", "started", "ended")
    return {
        **{name: session.cell(name) for name in _LOGGED},
        **{name: record.get(name) for name in copied},
        "arm": record.get("arm"),
        "gaps": len(entries(record, "gaps")) if record else None,
        "minutes": f"{(end - start).total_seconds() / 60:.1f}" if start and end else None,
        "days_after_first": None if since is None else round(since.total_seconds() / 86_400),
        "key_map": " ".join(f"{k}:{code}" for k, code in part(record, "key_map").items()),
        "stimulus_language": record.get("language"),
        "colour_check_passed": part(record, "colour_check").get("passed"),
        "screen_size": " x ".join(map(str, listed(record, "screen_size"))),
        "strooplab_version": part(record, "versions").get("strooplab"),
        "notes": " | ".join(map(str, notes)),
        **{v.name: answers.get(name) for name, v in questions.items()},
    }


def _questions(sessions: Sequence[Session]) -> dict[str, Variable]:
    """A column for each question, by its name in the protocol. It may differ between protocols."""
    asked: dict[str, list[dict[str, Any]]] = defaultdict(list)
    answers: dict[str, list[Any]] = defaultdict(list)
    for session in sessions:
        for step in entries(part(session.record, "protocol"), "step"):
            if step.get("kind") == "question":
                asked[step["name"]].append(step)
        for name, answer in part(session.record, "answers").items():
            answers[name] += [] if answer is None else [answer]
    taken = _TAKEN.union(*(cells for session in sessions for cells in session.tables.values()))
    columns, described = {}, questionnaire_variables(session.record for session in sessions)
    for name in {**asked, **described, **answers}:
        column = name
        while column in taken or (column != name and (column in asked or column in answers)):
            column = f"answer_{column}"
        variable = described.get(name) or _question(column, asked[name], answers[name])
        columns[name] = replace(variable, name=column)
    return columns


def _question(column: str, steps: list[dict[str, Any]], answers: list[Any]) -> Variable:
    texts = dict.fromkeys(one_line(step.get("text", "")) for step in steps)
    number = Variable(column, "integer", f"Answer to: {' / '.join(texts) or column}")
    choices = [choice for step in steps for choice in step.get("choices", ())]
    if not choices and all(isinstance(answer, int) for answer in answers):
        return number
    levels = dict.fromkeys(one_line(str(value)) for value in (*choices, *answers))
    return replace(number, type="text", levels=tuple(filter(None, levels)))
