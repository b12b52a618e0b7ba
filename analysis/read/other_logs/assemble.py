"""Trials from several files as one numbered table, with copies left out and ids checked."""

from collections.abc import Collection, Mapping
from operator import attrgetter
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from ..dataset import CORE_COLUMNS, EXTERNAL
from ..findings import Question, choice, listed, quoted, shown
from ..table import vocabulary as v
from ..table.numbers import Floats, Ints, Mask
from ..table.pool import Pool, alike_ids, note_padded_ids
from ..table.text_column import Cells, Key, by_group, changes, firsts, groups, repeats
from ..tools.base import Tool

# This many trials in a row with the same times as earlier ones are a copy.
_ECHO = 8


def as_frame(
    rows: Tool,
    codes: Ints,
    times: Floats,
    reading: Mask,
    more: Mapping[str, Key],
    renamed: dict[str, str],
    used: Collection[str | None],
) -> pd.DataFrame:
    """The live rows in our columns, and then the file's own, but for those that are `used` up."""
    ours: dict[str, Key] = {
        "participant": rows.people,
        "session": rows.sessions,
        "block": rows.constant("1"),
        "trial": np.full(len(rows), np.nan),
        "task": Cells.of(reading.astype(np.uint8), ["ink", "word"]),
        "congruency": Cells.of(np.maximum(codes, 0), v.CONDITIONS),
        "correct": np.ones(len(rows)),
        "rt_ms": times,
        "@row": np.arange(len(rows)),
        "@order": np.arange(len(rows)),  # within the run
        "@run": rows.runs,
        "@named": rows.has_id,
        **more,
    }
    frame = {
        n: c.text(rows.live) if isinstance(c, Cells) else c[rows.live] for n, c in ours.items()
    }
    spent = "|".join([*map(v.key, CORE_COLUMNS), v.PARTICIPANT, "rt|condition"])
    for name in (name for name in rows.own if not (name in used and v.matches(spent, name))):
        clashes = name in (*CORE_COLUMNS, *renamed.values(), "untimed") or name.startswith("@")
        frame[renamed.get(name, "file_" * clashes + name)] = rows[name].typed(rows.live)
    return pd.DataFrame(frame | {new: rows[old].typed(rows.live) for old, new in renamed.items()})


def assemble(pool: Pool, id_columns: list[str]) -> pd.DataFrame:
    options, trials = pool.tables[0].options, pool.frame
    trials["@run"] = groups(pool.table, trials["@run"])
    if "untimed" in trials:
        trials["untimed"] = trials["untimed"].eq(True)
    if several := alike_ids(trials["participant"].unique(), same_id):
        same = {name: names[0] for names in several for name in names}
        trials["participant"] = trials["participant"].map(lambda name: same.get(name, name))
        pool.found.notes.append(f"{quoted(several[0])} are taken as one participant.")
    note_padded_ids(trials["participant"].unique(), pool.found)
    _leave_out_copies(pool)
    _note_twins(pool)
    if options.session_column in ("@file", "@run"):
        visit = pd.Series(pool.groups("participant", "session")).groupby(pool.groups("participant"))
        pool.frame["session"] = visit.rank(method="dense").astype(int).astype(str)
    _ask_about_shared_ids(pool, id_columns)
    _name_groups_by_place(pool)
    return _numbered(pool.frame, pool.groups("participant", "session"))


def same_id(name: str) -> str:
    return normalize("NFKC", name).casefold()


def _whole_ms(pool: Pool) -> Floats:
    return np.floor(np.nan_to_num(np.asarray(pool.frame["rt_ms"], dtype=np.float64)) + 0.501)


def _leave_out_copies(pool: Pool) -> None:
    """Trials that repeat earlier ones of the same participant, or of a file with no id in it."""
    trials, times, person = pool.frame, _whole_ms(pool), pool.groups("participant", "session")
    what = groups(pool.groups("congruency", "block", "trial"), times)
    keys = groups(np.where(trials["@named"], person + 1, 0), what)
    twice = _echoes(keys, times, trials["@run"].to_numpy())
    # A single trial can be seen to be there twice if it has a number or a place in its run.
    if (same := repeats(person, what)).any():
        twice |= repeats(person, pool.groups("@run", "@order"), what)
        same &= trials["trial"].notna().to_numpy()
        slot = repeats(person, pool.groups("block", "trial"))
        twice |= same & (by_group(slot & ~same, person, "sum") == 0)
    pool.leave_out_copies(twice, firsts(keys)[keys], "trial")


def _echoes(keys: Ints, times: Floats, runs: Ints) -> Mask:
    """The rows in a stretch of `_ECHO` or more that has been seen before."""
    found = np.zeros(len(keys), dtype=bool)
    if len(keys) < 2 * _ECHO or not sliding_window_view(repeats(keys), _ECHO).all(axis=1).any():
        return found
    stretch = groups(*sliding_window_view(keys.astype(np.uint32), _ECHO).T)
    within = groups(stretch, runs[: len(stretch)])
    pasted = np.bincount(within)[within] <= 3  # more repeats than that are by design
    starts = np.flatnonzero(repeats(stretch) & pasted)
    varied = (np.diff(np.sort(sliding_window_view(times, _ECHO)[starts])) > 0).sum(axis=1) >= 5
    # A stretch of misses looks like any other, so it is a copy only beside copied times.
    echo = np.cumsum(np.diff(starts, prepend=0) > 1)
    found[starts[np.isin(echo, echo[varied]), None] + np.arange(_ECHO)] = True
    return found


def _note_twins(pool: Pool) -> None:
    """Different ids with the very same times. Which is the copy cannot be told."""
    person, times = pool.groups("participant", "session"), _whole_ms(pool)
    hashes = pd.Series(pd.util.hash_array(times[times > 0])).groupby(person[times > 0])
    sums = hashes.sum()[(hashes.size() >= _ECHO) & (hashes.min() < hashes.max())]
    if len(copies := sums[sums.duplicated()]):
        pair = pool.frame.iloc[firsts(person)[sums.index[sums == copies.iloc[0]][:2]]]
        names = listed(f"{shown(r.participant)} (session {r.session})" for r in pair.itertuples())
        more = f", as may {len(copies) - 1:,} more" * (len(copies) > 1)
        fix = "All are counted. To leave one out, add --drop COLUMN=ID."
        pool.found.notes.append(
            f"{names} have the very same times, so one may be a copy{more}. {fix}"
        )


def _ask_about_shared_ids(pool: Pool, ids: list[str]) -> None:
    slot = pool.groups("participant", "session", "block", "task", "congruency")
    people, runs = pool.frame["participant"], pool.frame["@run"].to_numpy()
    original = firsts(slot)[slot]
    if not (clash := runs != runs[original]).any():
        return
    at = int(clash.argmax())
    one, other = (Path(str(pool.sheet(row))).name for row in (at, original[at]))
    each = [(people[row], pool.sheet(row)) for row in firsts(groups(runs, people))]
    by = "@folder" if one == other else "@file"
    by = "@run" if len({(who, str(sheet)) for who, sheet in each}) < len(each) else by
    # Where a file or a folder holds several people, its name alone would make them one.
    homes = {(who, str(sheet if by == "@file" else sheet.path.parent)) for who, sheet in each}
    shared = by != "@run" and len(homes) > len({home for _, home in homes})
    others = people[clash].nunique() - 1
    text = f"the participant {shown(people[at])} also has a run in {pool.place(original[at])}"
    text += f" ({others:,} more ids have several runs)." if others else "."
    apart = choice(
        "different people share the id", participant_column=(by, *(ids or ["@file"]) * shared)
    )
    together = choice("they are one person's sessions", session_column=by)
    pool.found.questions[text] = Question(f"{pool.place(at)}: {text}", [apart, together])


def _name_groups_by_place(pool: Pool) -> None:
    """Groups are often kept in files, sheets or folders of their own, and named nowhere else."""
    for name, named in (("file", attrgetter("stem")), ("folder", attrgetter("folder"))):
        if name in pool.frame or len({named(s) for t in pool.tables for s in t.sheets}) < 2:
            continue
        person, runs = pool.groups("participant"), pool.groups("participant", "@run")
        places = pd.Series([named(pool.sheet(row)) for row in firsts(runs)])
        whose = places.groupby(person[firsts(runs)]).nunique()
        if (whose == 1).all() and 1 < places.nunique() < len(whose):
            pool.frame[name] = places.to_numpy()[runs]


def _numbered(trials: pd.DataFrame, person: Ints) -> pd.DataFrame:
    codes, labels = pd.factorize(trials["block"])
    are_numbers = all(text.isdecimal() and len(text) < 9 for text in labels)
    trials["block"] = np.array([*map(int, labels)], np.int64)[codes] if are_numbers else codes + 1
    order = np.lexsort((trials["@order"], trials["@run"], person))
    if (np.diff(order) < 0).any():
        trials, person = trials.iloc[order].reset_index(drop=True), person[order]
    own = trials["trial"].to_numpy(dtype=float)
    are_whole = ((own % 1 == 0) & (abs(own) < 1e12)).all()
    if not are_whole or repeats(person, trials["block"], own).any():
        # A step of more than one is a trial left out, or the break between two runs.
        step = np.maximum(np.diff(trials["@order"], prepend=0), 1)
        step[changes(trials["@run"].to_numpy())] = 2
        step[firsts(person)] = 1
        own = by_group(step, person, "cumsum")
    trials["trial"] = own.astype(np.int64)
    same = {"phase": "test", "block_type": "pure", "source": EXTERNAL}
    trials = pd.concat([trials, pd.DataFrame(same, index=trials.index)], axis=1)
    if trials["task"].nunique() > 1:
        # A block is mixed where the task changes often, and not just once or twice.
        block = groups(person, trials["block"])
        switches = by_group(changes(groups(trials["task"])) & ~changes(block), block, "mean")
        trials["block_type"] = np.where(switches > 0.15, "mixed", "pure")
    rest = [name for name in trials.columns if name not in CORE_COLUMNS and name[0] != "@"]
    trials = trials[[*CORE_COLUMNS, *rest]]
    # A copy gathers the columns, without which pandas warns whoever adds one to a wide table.
    return trials.copy() if len(rest) > 50 else trials
