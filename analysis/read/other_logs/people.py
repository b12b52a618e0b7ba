"""Who did each trial, in which session, and in which run of the experiment."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..findings import either, option, quoted, shown
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.numbers import simple_numbers
from ..table.rows import Rows
from ..table.text_column import Cells, Ints, Mask, by_group, changes, firsts, groups
from ..tools.base import Tool

BLANK_ID = "(blank)"
BY_PLACE = ("@file", "@folder", "@run")
_SESSION_IN_NAME = re.compile(
    r"(.+?)(?:[-_ ]+|(?<=\d))"
    r"(?:(?:session|sess|ses|day|visit|run|block|part)[-_ ]?0*(\d+)|(pre|post|retest))(?:[-_ ].*)?",
    re.I,
)
_TRAITS = "age|sex|gender|geschlecht|alter|handedness|study|experiment|site|lab|school|class"


@dataclass
class People:
    ids: Cells
    sessions: Cells
    runs: Ints
    named: Mask  # the id was in the data, and is not just the name of the file
    columns: list[str]


def identify(tool: Tool, options: ReadOptions, everything: Mask) -> People:
    """`everything` includes the rows that are not trials, since the id may be in one of them."""
    rows = tool.rows
    runs = _runs(tool, everything, "@run" in options.participant_column)
    names = [
        name if name in BY_PLACE else rows.require(name, "participant-column")
        for name in options.participant_column
    ] or _id_column(tool, everything)
    by_file = _by_place(rows, "@run", runs)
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
        several = len(by_file.values) > len(rows.sheets)
        rows.decide(f"Participant: {'each run in the file' if several else 'the file name'}.")
    else:
        parts = [_by_place(rows, n, runs) if n in BY_PLACE else rows[n] for n in names]
        ids = _joined(parts) if len(parts) > 1 else parts[0]
        named = np.full(len(rows), not set(names) <= set(BY_PLACE))
        if names[0] not in BY_PLACE:
            ids, unnamed = _fill_blanks(rows, names[0], ids, runs, everything, by_file)
            named &= ~unnamed
        rows.decide(f"Participant: {' with '.join(map(_spoken, names))}.")
    if session:
        sessions = _by_place(rows, session, runs) if session in BY_PLACE else rows[session]
        sessions = sessions.renamed(lambda text: re.sub(r"^0*(\d+)([.,]0)?$", r"\1", text) or "1")
        rows.decide(f"Session: {_spoken(session)}.")
    mangled = ids.where(re.compile(r"\d([.,]\d+)?[eE]\+\d+").fullmatch)
    rows.damage(mangled, lambda _: "a spreadsheet has rounded this id, which others may now share")
    return People(ids, sessions, runs, named, [*names, *filter(None, [session])])


def _spoken(name: str) -> str:
    places = {"@folder": "the folder's name", "@run": "each run"}
    return places.get(name, "the file name") if name.startswith("@") else name


def _runs(tool: Tool, everything: Mask, wanted: bool) -> Ints:
    rows = tool.rows
    starts = changes(rows.parts)
    if clock := rows.first(tool.clock):
        values = simple_numbers(rows[clock])
        at = np.flatnonzero(np.isfinite(values) & everything)
        # Back to about where it began, which a few rows out of order do not do.
        back = (np.diff(values[at]) < 0) & (
            values[at][1:] <= np.quantile([0, *values[at][:500]], 0.02)
        )
        starts[at[1:][back]] = True
    if rows.after_header.any() and (counter := rows.first(tool.trial, "senderid")):
        at = np.flatnonzero(everything)
        again = rows[counter].codes[at] == rows[counter].codes[at[0]]
        starts[at[again & changes(np.cumsum(rows.after_header)[at])]] = True
    if wanted and (counter := rows.first(tool.trial)):
        at = np.flatnonzero(rows.live)
        first = groups(*(rows[n].codes[at] for n in (counter, rows.first(*tool.block)) if n)) == 0
        starts[at[first]] |= not starts.any()
    marks = [rows[name].codes for name in rows.find(tool.run)]
    return groups(np.cumsum(starts, dtype=np.uint32), *marks)


def _by_place(rows: Rows, place: str, runs: Ints) -> Cells:
    if place == "@folder":
        return rows.per_sheet(lambda sheet: sheet.folder)
    stems = rows.per_sheet(lambda sheet: sheet.stem)
    if place == "@file":
        return stems
    at = np.flatnonzero(rows.live)
    first = at[firsts(runs[at])]
    files = pd.Series(rows.sheet[first])
    numbers = files.groupby(files).cumcount() + 1
    labels = [""] * (int(runs.max(initial=0)) + 1)
    for row, number, several in zip(first, numbers, files.duplicated(keep=False), strict=True):
        labels[runs[row]] = rows.sheets[rows.sheet[row]].stem + (
            f" run {number}" if several else ""
        )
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
            f"{quoted(parts, 3)} may be several people or one person's sessions. Add "
            "--participant-column @file if they are several, or --participant-column @folder "
            "--session-column @file if they are one."
        )
    rows.decide("Session: the end of the file name.")
    return (
        ids.renamed(lambda text: parts.get(text, (text, "1"))[0]),
        ids.renamed(lambda text: parts.get(text, (text, "1"))[1]),
    )


def _id_column(tool: Tool, everything: Mask) -> list[str]:
    rows = tool.rows
    for pattern in tool.participant:
        names = [
            name
            for name, cells in rows.columns.items()
            if v.matches(pattern, name)
            and (cells.filled & everything).any()
            # A different id in every row counts rows, not people.
            and not (v.key(name) == "id" and cells.distinct(rows.live) > rows.live.sum() / 2)
        ]
        names = [name for name in names if rows.has_values(name)] or names
        if names:
            each = [rows[name].codes[rows.live] for name in names]
            if len(names) > 1 and len({groups(c).max() for c in each} | {groups(*each).max()}) > 1:
                raise rows.error(
                    f"{quoted(names)} could each be the participant, and they differ. Choose with "
                    f"{either('participant-column', names)}."
                )
            return names[:1]
    return []


def _fill_blanks(
    rows: Rows, name: str, ids: Cells, runs: Ints, everything: Mask, by_file: Cells
) -> tuple[Cells, Mask]:
    """The ids with none blank, and the rows for which the file's name had to stand in."""
    blank = ids.one_of(["", "n/a", "null", "undefined", "nan"])
    if not (blank & rows.live).any():
        return ids, rows.nothing
    known = np.where(blank | ~everything, np.nan, ids.codes)
    low, high = by_group(known, runs, "min"), by_group(known, runs, "max")
    unnamed = blank & np.isnan(low)
    nameless = np.unique(runs[unnamed & rows.live])
    if len(nameless) == 1 and np.isin(rows.sheet[unnamed], rows.sheet[~blank & everything]).all():
        by_file = rows.constant(BLANK_ID)
    if len(nameless):
        row = int((unnamed & rows.live).argmax())
        rows.note(f"{name} is empty, so this run goes by {shown(by_file[row])}.", row)
    ids = Cells(np.where(blank & (low == high), low, ids.codes).astype(np.int64), ids.values)
    lost = blank & (low < high)
    at = np.flatnonzero(rows.live)
    if lost[at].any():
        # One whole run with no id is a person. Anything else could be anyone's.
        sizes = np.bincount(ids.codes[at][~lost[at]])
        usual = np.median(sizes[sizes > 0]) if sizes.any() else 0
        one_stretch = np.ptp(np.flatnonzero(lost[at])) + 1 == lost[at].sum()
        if one_stretch and 0.75 * usual <= lost[at].sum() <= 1.25 * usual:
            rows.note(
                f"a run with no {name} is taken as the participant {BLANK_ID}.", lost & rows.live
            )
        else:
            rows.damage(lost, lambda _: f"{name} is empty")
    return ids.unless(unnamed, by_file).unless(lost, rows.constant(BLANK_ID)), unnamed


def ask_about_hidden_ids(
    rows: Rows, people: People, condition: Ints, known: set[str], trial_keys: list[str]
) -> None:
    """With no id column, a column that cuts a file into whole little experiments may be one."""
    at = np.flatnonzero(rows.live)
    runs = people.runs[at]
    kinds = len(np.unique(condition[at]))
    for name in rows.own:
        if name in known or v.matches(f"(?!code$)({v.ROLE}|{v.BLOCK}|run|rep.*|cycle|round)", name):
            continue
        values = groups(runs, rows[name].codes[at])
        count = int(values.max()) + 1
        several = count >= 2 * len(np.unique(runs)) and len(at) >= 4 * count
        together = changes(values).sum() < kinds * count or count > 12
        whole = groups(values, condition[at]).max() + 1 > 1.8 * count
        if several and together and whole and not any(map(v.colour, rows.labels(name))):
            rows.ask(
                f"no column is named as the participant, but {name} could be. Add "
                f"{option('participant-column', name)}, or --participant-column @file if each "
                "file is one person."
            )
            return
    if trial_keys and len(rows.sheets) == 1:
        keys = groups(
            runs, people.sessions.codes[at], condition[at], *(rows[n].codes[at] for n in trial_keys)
        )
        if keys.max() + 1 < 0.9 * len(keys):
            rows.ask(
                f"no column is named as the participant, and {trial_keys[0]} starts again. Add "
                "--participant-column @run if each start is another person, or "
                "--participant-column @file if the file is one person."
            )


def ask_about_shared_ids(rows: Rows, people: People, trial_keys: list[Cells]) -> None:
    """One id with two ages, or with each trial twice when others have it once, is two people."""
    at = np.flatnonzero(rows.live)
    who = groups(people.runs[at], people.ids.codes[at], people.sessions.codes[at])
    column = people.columns[0]
    for name in rows.find(_TRAITS):
        codes = np.where(rows[name].filled, rows[name].codes, np.nan)[at]
        differs = np.abs(codes - by_group(codes, who, "first")) > 0
        if differs.any() and changes(groups(who, codes)).sum() < len(at) / 4:
            row = int(at[differs.argmax()])
            own = option("participant-column", column)
            rows.ask(
                f"participant {shown(people.ids[row])} has more than one {name}, so different "
                "people may share the id. Tell them apart with "
                f"{option('participant-column', name)} {own}, or add just {own} if they are one.",
                row,
            )
            return
    if trial_keys:
        keys = groups(who, *(cells.codes[at] for cells in trial_keys))
        again = pd.Series(keys).duplicated().to_numpy()
        doubled = np.bincount(who, again) / np.bincount(who) > 0.3
        if 0 < doubled.mean() <= 0.5:
            people.runs = people.runs.copy()
            later = at[again & doubled[who]]
            people.runs[later] += people.runs.max() + 1  # which the check on runs will question
