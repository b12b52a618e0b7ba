"""Who did each trial, and in which session."""

import re
from functools import reduce

import numpy as np

from ..findings import choice, one_of, quoted, shown
from ..table import vocabulary as v
from ..table.text_column import Cells, by_group, count_groups, firsts
from ..tools.base import Tool

BLANK_ID = "(blank)"
_SPOKEN = {"@file": "the file name", "@folder": "the folder's name", "@run": "each run"}
_SESSION_IN_NAME = re.compile(
    r"(.+?)(?:[-_ ]+|(?<=\d))"
    r"(?:(?:session|sess|ses|day|visit|run|block|part)[-_ ]?0*(\d+)|(pre|post|retest))(?:[-_ ].*)?",
    re.I,
)


def identify(rows: Tool) -> None:
    """Set `people`, `sessions`, `id_columns` and `has_id`."""
    by_run = rows.places["@run"] = _run_names(rows)
    told = list(dict.fromkeys(rows.options.participant_column))
    names = [] if told else id_columns(rows)
    each = [rows[name] for name in names]
    sizes = {ids.distinct(rows.live) for ids in each}
    if each[1:] and sizes != {count_groups(*each, at=rows.live)}:
        text = f"{quoted(names)} could each be the participant, and they differ."
        raise rows.error(text, *one_of("participant_column", names))
    names = told or names[:1]
    several = by_run.distinct(rows.live) > rows.per_sheet(str).distinct(rows.live)
    take_ids(rows, names, "each run in the file" if several else "the file name")
    if not (names or rows.options.session_column or rows.first(rows.session)):
        _split_file_names(rows)
    elif names and names[0] not in rows.places:
        _fill_blanks(rows, rows.id_columns[0])
    mangled = rows.people.like(r"\d([.,]\d+)?e\+\d+")
    rows.damage(mangled, "a spreadsheet has rounded this id, which others may now share")


def take_ids(rows: Tool, names: list[str], otherwise: str) -> None:
    """Read the ids from these columns, or else go by the run, and read the sessions."""
    rows.id_columns = names = [rows.require(name, "participant-column") for name in names]
    rows.people = reduce(Cells.joined, (rows[name] for name in names or ["@run"]))
    rows.has_id = np.full(len(rows), not set(names) <= rows.places.keys())
    rows.decide(f"Participant: {' with '.join(map(_spoken, names)) or otherwise}.")
    rows.taken |= set(names)
    if session := rows.options.session_column or rows.first(rows.session):
        rows.taken.add(session := rows.require(session, "session-column"))
        rows.sessions = rows[session].renamed(
            lambda t: re.sub(r"^0*(\d+)([.,]0)?$", r"\1", t) or "1"
        )
        rows.decide(f"Session: {_spoken(session)}.")


def _spoken(name: str) -> str:
    return _SPOKEN.get(name, "the file name") if name.startswith("@") else name


def _run_names(rows: Tool) -> Cells:
    # Runs with no trials are numbered last, so that the others are 1, 2, 3 and so on.
    at = np.concatenate([np.flatnonzero(rows.live), np.flatnonzero(rows.content & ~rows.live)])
    first = at[firsts(rows.runs[at])]
    numbers = by_group(first, rows.sheet[first], "cumcount") + 1
    several = (numbers > 1) | (by_group(rows.live[first], rows.sheet[first], "sum") > 1)
    names = [""] * (int(rows.runs.max(initial=0)) + 1)
    for row, number, numbered in zip(first, numbers, several.tolist(), strict=True):
        names[rows.runs[row]] = rows.sheet_of(row).stem + f" run {number:.0f}" * numbered
    return Cells.of(rows.runs, names)


def _split_file_names(rows: Tool) -> None:
    """p1_session1 and p1_session2 are one person."""
    found = {text: _SESSION_IN_NAME.fullmatch(text) for text in rows.people.levels}
    parts = {t: (m[1], (m[2] or m[3]).lower()) for t, m in found.items() if m and " run " not in t}
    if len({session for _, session in parts.values()}) < 2:
        return
    if len({person for person, _ in parts.values()}) == 1:
        text = f"{quoted(parts, 3)} may be several people or one person's sessions."
        one = choice("they are one", participant_column="@folder", session_column="@file")
        rows.ask(text, choice("they are several", participant_column="@file"), one)
    rows.decide("Session: the end of the file name.")
    rows.sessions = rows.people.renamed(lambda text: parts.get(text, (text, "1"))[1])
    rows.people = rows.people.renamed(lambda text: parts.get(text, (text, "1"))[0])


def id_columns(rows: Tool) -> list[str]:
    """The columns named as the participant. The id may be in a row that is not a trial."""
    for pattern in rows.participant:
        filled = {
            name: rows.filled(name).sum()
            for name, cells in rows.columns.items()
            if v.matches(pattern, name) and (cells.filled & rows.content).any()
            # A different id in every row counts rows, not people.
            if not (v.key(name) == "id" and cells.distinct(rows.live) > rows.live.sum() / 2)
        }
        if filled:
            return [name for name in filled if 2 * filled[name] >= max(filled.values())]
    return []


def _fill_blanks(rows: Tool, name: str) -> None:
    """A blank id is that of its run, if the run has one, and else the run's name."""
    ids, runs, stand_in = rows.people, rows.runs, rows["@run"]
    blank = ids.one_of(["", "n/a", "null", "undefined", "nan"])
    if not (blank & rows.live).any():
        return
    known = np.where(blank | ~rows.content, np.nan, ids.codes)
    low, high = by_group(known, runs, "min"), by_group(known, runs, "max")
    unnamed = rows.like(np.isnan(low) & rows.live, runs)
    beside_others = rows.like(~blank & rows.content, rows.sheet)[unnamed].all()
    if count_groups(runs, at=unnamed) == 1 and beside_others:
        stand_in = rows.constant(BLANK_ID)
    if unnamed.any():
        row = int((unnamed & rows.live).argmax())
        rows.note(f"{name} is empty, so this run goes by {shown(stand_in[row])}.", row)
    ids = Cells(np.where(blank & (low == high), low, ids.codes).astype(np.int64), ids.values)
    lost = blank & (low < high) & rows.live
    at = np.flatnonzero(lost[rows.live])
    if len(at) > rows.live.sum() / 2 and at[0] and ids.distinct(~blank) == (~blank).sum():
        fix = "Fill it down into their other rows (in Excel: unmerge, select, and press Ctrl+D)."
        raise rows.error(f"{name} is given only in each participant's first row. {fix}", row=lost)
    # One stretch of the usual length is a person. Scattered rows could be anyone's.
    usual = np.median([*ids.counts(rows.live & ~lost).values()] or [0])
    if len(at) and np.ptp(at) + 1 == len(at) and 0.75 * usual <= len(at) <= 1.25 * usual:
        rows.note(f"a run with no {name} is taken as the participant {BLANK_ID}.", lost)
    else:
        rows.damage(lost, f"{name} is empty")
    rows.people = ids.unless(unnamed, stand_in).unless(lost, rows.constant(BLANK_ID))
    rows.has_id &= ~unnamed
