"""Tables that hold one time for each person and condition, such as a stopwatch sheet."""

import re

import numpy as np
import pandas as pd

from ..dataset import CORE_COLUMNS
from ..findings import either, option, quoted
from ..options import ReadOptions, matcher
from ..table import vocabulary as v
from ..table.numbers import read_numbers, typed
from ..table.rows import Rows
from ..table.text_column import Cells, Floats, Ints, Mask, groups
from ..tools.base import Tool
from .condition import Condition
from .times import REWRITTEN, measured_columns

_NOT_TIMES = re.compile(
    r"acc|err|fehler|fout|correct|sd$|std|se$|var|count|num|n$|pct|percent|prop|diff|effect|minus"
)
_TOTALS = (
    "(class|group|grand|overall)?(mean|average|avg|median|total|sum)(time|rt)?|sd|stdev|std|min|max"
    "|standarddeviation|mittelwert|durchschnitt|summe|media|promedio|moyenne|gemiddelde|example"
)
_IDS = "id|nr|no|number|name|nombre|nom|naam|initials|code|schuler|alumno|eleve|leerling"


def condition_columns(rows: Rows, options: ReadOptions) -> dict[str, list[str]]:
    """For each condition, the columns that may hold its time. Empty if it is not such a table."""
    if options.condition_column or options.rt_column:
        return {}
    told = (options.congruent, options.neutral, options.incongruent)
    found = {}
    for condition, values in zip(v.CONDITIONS, told, strict=True):
        names = list(filter(matcher(values), rows.own)) or [
            name
            for name in rows.own
            if v.condition(name, short=True) == condition
            and not any(_NOT_TIMES.match(word) for word in v.words(name))
        ]
        if names := [name for name in names if _holds_times(rows, name)]:
            found[condition] = names
    return found if v.INCONGRUENT in found and len(found) > 1 else {}


def _holds_times(rows: Rows, name: str) -> bool:
    texts = [text for text in rows[name].counts(rows.live) if not v.is_missing(text)]
    numbers = [text for text in texts if re.match(r"[.,]?\d", text) and v.truth(text) is None]
    return len(numbers) >= max(1, len(texts) / 2)


def read_summary(rows: Rows, columns: dict[str, list[str]], options: ReadOptions) -> pd.DataFrame:
    if any(len(names) > 1 for names in columns.values()):
        choices = "; ".join(either(c, names) for c, names in columns.items() if len(names) > 1)
        raise rows.error(f"several columns could hold a condition's time. Choose: {choices}.")
    names = {condition: found[0] for condition, found in columns.items()}
    rows.decide(f"One row for each person, with times in {quoted(names.values())}.")
    for name in rows.own:
        totals = rows[name].where(lambda text: v.matches(_TOTALS, text))
        if totals.sum() < 8 and not totals[rows.live].all():
            rows.leave_out_with_note(totals, "a total, not a person", "with a total or an example")
    rows.damage_ragged_rows()
    blank = {c: ~rows[name].filled for c, name in names.items()}
    rows.leave_out(np.logical_and.reduce(list(blank.values())), "empty row")
    lacking = np.logical_or.reduce(
        [m for c, m in blank.items() if c != v.NEUTRAL or len(blank) == 2]
    )
    rows.leave_out_with_note(lacking, "a time is missing", "in which a time is missing")
    times = {c: _times(rows, name, options) for c, name in names.items()}
    id_columns = _id_columns(rows, options)
    _leave_out_unlabelled_mean(rows, list(times.values()), id_columns)
    ids, sessions = _people(rows, id_columns, options)
    unit = _unit(rows, names, times, options)
    _check_people_differ(rows, ids, sessions, list(times.values()))
    rows.settle_damage(ids, options.skip_damaged)
    frames = [
        _frame(
            rows, ids, sessions, rows.constant(c), times[c], unit, {*names.values(), *id_columns}
        )
        for c in names
    ]
    frame = pd.concat(frames).sort_values("@row", kind="stable").dropna(subset="rt_ms")
    frame.attrs["unit"] = unit
    return frame


def one_row_per_condition(
    tool: Tool, condition: Condition, options: ReadOptions
) -> pd.DataFrame | None:
    """The same kind of table in long form, or None if these rows are trials."""
    rows = tool.rows
    if type(tool) is not Tool or rows.live.sum() > 200_000 or rows.first(tool.trial):
        return None
    if any(
        all(v.truth(t) is not None for t in rows.labels(n) or "?") for n in rows.find(v.ACCURACY)
    ):
        return None
    id_columns = _id_columns(rows, options)
    if not id_columns or condition.column is None:
        return None
    said = len(rows.found.decisions)
    ids, sessions = _people(rows, id_columns, options)
    live = rows.live & (condition.codes >= 0)
    cells = groups(ids.codes[live], sessions.codes[live], condition.codes[live])
    if not 1 < ids.distinct(live) < live.sum() * 0.6 or cells.max() + 1 < 0.9 * len(cells):
        del rows.found.decisions[said:]
        return None
    rows.leave_out(~live, "no condition")
    if options.rt_column:
        names = [rows.require(options.rt_column, "rt-column")]
    else:
        names = [n for n in rows.own if v.names_a_time(n) or v.matches("(mean)?(time|sec).*", n)]
    if len(names) != 1:
        choices = either("rt-column", names or measured_columns(rows) or ["COLUMN"])
        raise rows.error(f"say which column holds the time, with {choices}.")
    rows.decide(f"One row for each person and condition, with times in {names[0]}.")
    rows.leave_out_with_note(~rows[names[0]].filled, "a time is missing", "with no time")
    times = _times(rows, names[0], options)
    unit = _unit(rows, {"": names[0]}, {"": times}, options)
    _check_people_differ(rows, ids, sessions, [times], condition.codes)
    rows.settle_damage(ids, options.skip_damaged)
    labels = Cells.of(np.maximum(condition.codes, 0), v.CONDITIONS)
    frame = _frame(rows, ids, sessions, labels, times, unit, {*names, *id_columns})
    frame.attrs["unit"] = unit
    return frame


def _times(rows: Rows, name: str, options: ReadOptions) -> Floats:
    values = read_numbers(rows, name, options.decimal)
    rows.damage_cells(rows[name].filled & ~(values > 0), name, "which is not a time")
    return values


def _id_columns(rows: Rows, options: ReadOptions) -> list[str]:
    if options.participant_column:
        return [
            name if name.startswith("@") else rows.require(name, "participant-column")
            for name in options.participant_column
        ]
    return list(filter(None, [rows.first(v.PARTICIPANT, _IDS)]))


def _people(rows: Rows, columns: list[str], options: ReadOptions) -> tuple[Cells, Cells]:
    def label(row: int) -> str:
        sheet = rows.sheets[rows.sheet[row]]
        places = {"@file": sheet.stem, "@folder": sheet.folder, "@run": ""}
        parts = [places[name] if name in places else rows[name][row] for name in columns]
        return "_".join(parts) if all(parts) and parts else f"{sheet.stem} row {number[row]}"

    before = np.concatenate([[0], np.cumsum(rows.live | rows.gaps)])
    number = before[1:] - before[rows.starts[rows.sheet]]
    if (
        len(columns) == 1
        and columns[0] in rows.columns
        and rows[columns[0]].filled[rows.live].all()
    ):
        ids = rows[columns[0]]
    else:
        ids = Cells.of(np.arange(len(rows)), [label(row) for row in range(len(rows))])
    rows.decide(f"Participant: {' with '.join(columns) or 'each row'}.")
    session = options.session_column or rows.first(v.SESSION)
    if not session:
        return ids, rows.constant("1")
    rows.decide(f"Session: {session}.")
    if session in ("@file", "@run", "@folder"):
        by_folder = session == "@folder"
        return ids, rows.per_sheet(lambda s: s.folder if by_folder else s.stem)
    return ids, rows[rows.require(session, "session-column")].renamed(lambda text: text or "1")


def _leave_out_unlabelled_mean(rows: Rows, times: list[Floats], id_columns: list[str]) -> None:
    """A last row that is the mean or the sum of those above it is a formula."""
    at = np.flatnonzero(rows.live)
    if len(at) < 6 or any(n in rows.columns and rows[n].filled[at[-1]] for n in id_columns):
        return
    for total in (np.nanmean, np.nansum):
        columns = [t[at] for t in times if not np.isnan(t[at]).any()]
        if len(columns) > 1 and all(abs(total(t[:-1]) / t[-1] - 1) < 5e-4 for t in columns):
            last = np.arange(len(rows)) == at[-1]
            rows.leave_out_with_note(last, "a total, not a person", "that sums up those above it")


def _unit(rows: Rows, names: dict[str, str], times: dict[str, Floats], options: ReadOptions) -> str:
    values = np.concatenate([t[rows.live] for t in times.values()])
    if np.isnan(values).all():
        return "ms"
    middle = float(np.nanmedian(values))
    for condition, name in names.items():
        far = (times[condition] > middle * 30) | (times[condition] < middle / 30)
        rows.damage_cells(far, name, f"among times of about {middle:g}, {REWRITTEN}")
    stated = {v.unit_in(name) for name in names.values()} - {None}
    by_size = "s" if middle < 150 else "ms" if middle > 250 else None
    if not (stated or options.rt_unit) and np.nanmax(values) in (1, 100):
        raise rows.error(
            f"{quoted(names.values())} go up to exactly {np.nanmax(values):g}, so they may be "
            "accuracies and not times. If they are times, add --rt-unit s or --rt-unit ms."
        )
    if options.rt_unit:
        unit, why = options.rt_unit, "as you said"
    elif len(stated) == 1 and (by_size is None or by_size in stated):
        unit, why = str(stated.pop()), "as the header says"
    elif by_size and not stated:
        unit, why = by_size, "going by the size of the values"
    else:
        raise rows.error(
            f"the times are about {middle:g}, and their unit is in doubt. Say which with "
            "--rt-unit ms or --rt-unit s. If 1,234 is over a thousand here, add --decimal point; "
            "if 1.234 is, add --decimal comma."
        )
    rows.decide(f"Unit: {'seconds' if unit == 's' else 'milliseconds'}, {why}.")
    return unit


def _check_people_differ(
    rows: Rows, ids: Cells, sessions: Cells, times: list[Floats], *within: Ints
) -> None:
    def repeats(*more: Floats) -> Mask:
        keys = groups(rows.live, ids.codes, sessions.codes, *within, *more)
        return np.asarray(pd.Series(keys).duplicated() & rows.live)

    rows.leave_out_with_note(repeats(*times), "given twice", "given twice")
    if (again := repeats()).any():
        rows.ask(
            f"the participant {quoted(ids.counts(again), 3)} has more than one row. If each row is "
            f"another person, add --participant-column @run. If they are sessions, add "
            f"{option('session-column', 'COLUMN' if len(rows.sheets) == 1 else '@file')}.",
            again,
        )


def _frame(
    rows: Rows, ids: Cells, sessions: Cells, labels: Cells, times: Floats, unit: str, used: set[str]
) -> pd.DataFrame:
    live = rows.live
    ours = {
        "participant": ids.text(live),
        "session": sessions.text(live),
        "block": rows.constant("1").text(live),
        "trial": np.nan,
        "task": rows.constant("ink").text(live),
        "congruency": labels.text(live),
        "correct": 1.0,
        "rt_ms": np.round(times[live] * (1000 if unit == "s" else 1), 9),
        "@row": np.flatnonzero(live),
        "@order": np.flatnonzero(live),
        "@run": rows.sheet[live],
        "@named": bool(used & set(rows.find(f"{v.PARTICIPANT}|{_IDS}"))),
    }
    taken = {*used, *ours, *CORE_COLUMNS}
    return pd.DataFrame(ours | {n: typed(rows[n], live) for n in rows.own if n not in taken})
