"""Who did each trial, in which session, and in which run of the experiment."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..findings import choice, one_of, quoted, shown
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.rows import Rows
from ..table.text_column import Cells, Ints, Mask, by_group, firsts, groups
from ..tools.base import Tool

BLANK_ID = "(blank)"
BY_PLACE = ("@file", "@folder", "@run")
_SESSION_IN_NAME = re.compile(
    r"(.+?)(?:[-_ ]+|(?<=\d))"
    r"(?:(?:session|sess|ses|day|visit|run|block|part)[-_ ]?0*(\d+)|(pre|post|retest))(?:[-_ ].*)?",
    re.I,
)


@dataclass
class People:
    ids: Cells
    sessions: Cells
    runs: Ints
    named: Mask  # the id was in the data, and is not just the name of the file
    columns: list[str]  # of the ids
    session_column: str | None


def identify(tool: Tool, options: ReadOptions) -> People:
    rows, runs = tool.rows, tool.runs
    names = told_id_columns(rows, options) or _the_id_column(tool)
    by_file = _cells(rows, "@run", runs)
    session = options.session_column
    if not session:
        session = rows.first(tool.session)
    elif session not in BY_PLACE:
        session = rows.require(session, "session-column")
    sessions = rows.constant("1")
    if not names:
        ids, named = by_file, rows.nothing
        if not session:
            ids, sessions = _split_file_names(rows, ids)
        several = by_file.distinct(rows.live) > len(np.unique(rows.sheet[rows.live]))
        rows.decide(f"Participant: {'each run in the file' if several else 'the file name'}.")
    else:
        parts = [_cells(rows, name, runs) for name in names]
        ids = _joined(parts) if len(parts) > 1 else parts[0]
        named = np.full(len(rows), not set(names) <= set(BY_PLACE))
        if names[0] not in BY_PLACE:
            ids, unnamed = _fill_blanks(rows, names[0], ids, runs, by_file)
            named &= ~unnamed
        rows.decide(f"Participant: {' with '.join(map(_spoken, names))}.")
    if session:
        sessions = _cells(rows, session, runs)
        sessions = sessions.renamed(lambda text: re.sub(r"^0*(\d+)([.,]0)?$", r"\1", text) or "1")
        rows.decide(f"Session: {_spoken(session)}.")
    mangled = ids.where(re.compile(r"\d([.,]\d+)?[eE]\+\d+").fullmatch)
    rows.damage(mangled, lambda _: "a spreadsheet has rounded this id, which others may now share")
    return People(ids, sessions, runs, named, names, session)


def told_id_columns(rows: Rows, options: ReadOptions) -> list[str]:
    names = dict.fromkeys(options.participant_column)
    return [n if n in BY_PLACE else rows.require(n, "participant-column") for n in names]


def _spoken(name: str) -> str:
    places = {"@folder": "the folder's name", "@run": "each run"}
    return places.get(name, "the file name") if name.startswith("@") else name


def _cells(rows: Rows, place: str, runs: Ints) -> Cells:
    """A column, or the labels that @file, @folder or @run stands for."""
    if place != "@run":
        return rows.by_place(place) if place in BY_PLACE else rows[place]
    # Runs with no trials are numbered last, so that the others are 1, 2, 3 and so on.
    at = np.concatenate([np.flatnonzero(rows.live), np.flatnonzero(rows.content & ~rows.live)])
    first = at[firsts(runs[at])]
    numbers = pd.Series(first).groupby(rows.sheet[first]).cumcount() + 1
    with_trials = np.bincount(rows.sheet[first], rows.live[first])
    labels = [""] * (int(runs.max(initial=0)) + 1)
    for row, number in zip(first, numbers, strict=True):
        several = bool(number > 1 or with_trials[rows.sheet[row]] > 1)
        labels[runs[row]] = rows.sheets[rows.sheet[row]].stem + f" run {number}" * several
    return Cells.of(runs, labels)


def _joined(parts: list[Cells]) -> Cells:
    codes = groups(*(cells.codes for cells in parts))
    return Cells.of(codes, ["_".join(cells[row] for cells in parts) for row in firsts(codes)])


def _split_file_names(rows: Rows, ids: Cells) -> tuple[Cells, Cells]:
    """p1_session1 and p1_session2 are one person."""
    found = {text: _SESSION_IN_NAME.fullmatch(text) for text in ids.levels if text}
    parts = {t: (m[1], (m[2] or m[3]).lower()) for t, m in found.items() if m and " run " not in t}
    if len({session for _, session in parts.values()}) < 2:
        return ids, rows.constant("1")
    people = {person for person, _ in parts.values()}
    if len(people) == 1 and len(parts) > 1:
        rows.ask(
            f"{quoted(parts, 3)} may be several people or one person's sessions.",
            [
                choice("they are several", participant_column="@file"),
                choice("they are one", participant_column="@folder", session_column="@file"),
            ],
        )
    rows.decide("Session: the end of the file name.")
    return (
        ids.renamed(lambda text: parts.get(text, (text, "1"))[0]),
        ids.renamed(lambda text: parts.get(text, (text, "1"))[1]),
    )


def id_columns(tool: Tool) -> list[str]:
    """The columns named as the participant. The id may be in a row that is not a trial."""
    rows = tool.rows
    for pattern in tool.participant:
        names = [
            name
            for name, cells in rows.columns.items()
            if v.matches(pattern, name)
            and (cells.filled & rows.content).any()
            # A different id in every row counts rows, not people.
            and not (v.key(name) == "id" and cells.distinct(rows.live) > rows.live.sum() / 2)
        ]
        if names:
            filled = {name: (rows[name].filled & rows.live).sum() for name in names}
            return [name for name in names if 2 * filled[name] >= max(filled.values())]
    return []


def _the_id_column(tool: Tool) -> list[str]:
    names = id_columns(tool)
    each = [tool.rows[name].codes[tool.rows.live] for name in names]
    if len(names) > 1 and len({groups(c).max() for c in each} | {groups(*each).max()}) > 1:
        text = f"{quoted(names)} could each be the participant, and they differ."
        raise tool.rows.error(text, choices=one_of("participant_column", names))
    return names[:1]


def _fill_blanks(
    rows: Rows, name: str, ids: Cells, runs: Ints, by_file: Cells
) -> tuple[Cells, Mask]:
    """The ids with none blank, and the rows for which the file's name had to stand in."""
    blank = ids.one_of(["", "n/a", "null", "undefined", "nan"])
    if not (blank & rows.live).any():
        return ids, rows.nothing
    known = np.where(blank | ~rows.content, np.nan, ids.codes)
    low, high = by_group(known, runs, "min"), by_group(known, runs, "max")
    unnamed = blank & np.isnan(low)
    nameless = np.unique(runs[unnamed & rows.live])
    unnamed &= np.isin(runs, nameless)
    if len(nameless) == 1 and np.isin(rows.sheet[unnamed], rows.sheet[~blank & rows.content]).all():
        by_file = rows.constant(BLANK_ID)
    if len(nameless):
        row = int((unnamed & rows.live).argmax())
        rows.note(f"{name} is empty, so this run goes by {shown(by_file[row])}.", row)
    ids = Cells(np.where(blank & (low == high), low, ids.codes).astype(np.int64), ids.values)
    lost = blank & (low < high) & rows.live
    at = np.flatnonzero(rows.live)
    if lost[at].mean() > 0.5 and not lost[at[0]] and ids.distinct(~blank) == (~blank).sum():
        raise rows.error(
            f"{name} is given only in each participant's first row. Fill it down into their "
            "other rows (in Excel: unmerge the cells, select them, and press Ctrl+D).",
            lost,
        )
    if lost[at].any():
        # One stretch of the usual length is a person. Scattered rows could be anyone's.
        sizes = np.bincount(ids.codes[at][~lost[at]])
        usual = np.median(sizes[sizes > 0]) if sizes.any() else 0
        one_stretch = np.ptp(np.flatnonzero(lost[at])) + 1 == lost[at].sum()
        if one_stretch and 0.75 * usual <= lost[at].sum() <= 1.25 * usual:
            rows.note(f"a run with no {name} is taken as the participant {BLANK_ID}.", lost)
        else:
            rows.damage(lost, lambda _: f"{name} is empty")
    return ids.unless(unnamed, by_file).unless(lost, rows.constant(BLANK_ID)), unnamed
