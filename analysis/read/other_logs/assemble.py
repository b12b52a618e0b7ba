"""Trials from several files as one numbered table, with copies left out and ids checked."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from ...wording import counted
from ..dataset import CORE_COLUMNS, EXTERNAL, Design
from ..findings import Findings, Question, at_most, choice, listed, quoted, shown
from ..options import ReadOptions
from ..table.text_column import Floats, Ints, Mask, by_group, changes, firsts, groups, repeats
from ..tools.base import Tool

# This many trials in a row with the same times as earlier ones are a copy.
_ECHO = 8

Place = Callable[[int], str]


@dataclass
class Part:
    """What was read from the files that have the same columns."""

    tool: Tool
    # Besides the trials' columns: each one's @row in the tool's rows, its @run, its @order in
    # that run, and whether its participant is @named in the data and not just by the file.
    frame: pd.DataFrame
    design: Design
    id_columns: list[str]
    ordered: bool = False
    odd_cells: dict[str, str] = field(default_factory=dict)
    unit: str | None = None  # of a table of means. None for trials.


def assemble(parts: list[Part], options: ReadOptions, found: Findings) -> pd.DataFrame:
    trials = pd.concat([part.frame for part in parts], ignore_index=True)
    batch = np.repeat(np.arange(len(parts)), [len(part.frame) for part in parts])
    row = trials["@row"].to_numpy()

    def place(at: int) -> str:
        return parts[int(batch[at])].tool.rows.place(int(row[at]))

    trials["@run"] = groups(batch, trials["@run"].to_numpy())
    if "untimed" in trials:
        trials["untimed"] = trials["untimed"].eq(True)
    if options.participant_column == ("@file",) and options.session_column != "@folder":
        _part_namesakes(trials, parts)
    _one_spelling(trials, found)
    twice = _given_twice(trials, place, found)
    if twice.any():
        for number, part in enumerate(parts):
            copies = np.isin(np.arange(len(part.tool.rows)), row[twice & (batch == number)])
            found.left_out["given twice"] += part.tool.rows.leave_out(copies, "given twice")
        trials = trials[~twice].reset_index(drop=True)
        batch, row = batch[~twice], row[~twice]
    if options.session_column in ("@file", "@run"):
        visit = codes_of(trials, "participant", "session")
        rank = pd.Series(visit).groupby(codes_of(trials, "participant")).rank(method="dense")
        trials["session"] = rank.astype(int).astype(str)
    _ask_about_shared_ids(trials, place, parts[0].id_columns, found)
    return _numbered(trials)


def codes_of(trials: pd.DataFrame, *names: str) -> Ints:
    return groups(
        *(pd.factorize(trials[n], use_na_sentinel=False)[0].astype(np.uint32) for n in names)
    )


def _part_namesakes(trials: pd.DataFrame, parts: list[Part]) -> None:
    """Files of one name in different folders go by their whole paths."""
    sheets = [sheet for part in parts for sheet in part.tool.rows.sheets]
    if len({sheet.stem for sheet in sheets}) < len(sheets):
        names = []
        for part in parts:
            part.tool.rows.people = labels = part.tool.rows.per_sheet(lambda sheet: sheet.label)
            names.append(labels.text(part.frame["@row"].to_numpy()))
        trials["participant"] = pd.concat(names, ignore_index=True)


def same_id(name: str) -> str:
    return normalize("NFKC", name).casefold()


def _one_spelling(trials: pd.DataFrame, found: Findings) -> None:
    spellings = defaultdict(list)
    for name in trials["participant"].unique():
        spellings[same_id(name)].append(name)
    if several := [names for names in spellings.values() if len(names) > 1]:
        same = {name: names[0] for names in several for name in names}
        trials["participant"] = trials["participant"].map(lambda name: same.get(name, name))
        found.notes.append(f"{quoted(several[0])} are taken as one participant.")
    note_padded_ids([names[0] for names in spellings.values()], found)


def note_padded_ids(ids: list[str], found: Findings) -> None:
    numbers = defaultdict(list)
    for name in filter(str.isdigit, ids):
        numbers[name.lstrip("0")].append(name)
    if alike := [quoted(names) for names in numbers.values() if len(names) > 1]:
        found.notes.append(
            f"These ids are taken as different participants: {'; '.join(alike[:5])}. If a "
            "spreadsheet dropped the zeros from one, put them back."
        )


def _given_twice(trials: pd.DataFrame, place: Place, found: Findings) -> Mask:
    """Trials that repeat earlier ones of the same participant, or of a file with no id in it."""
    times = np.floor(trials["rt_ms"].fillna(0).to_numpy() + 0.501)
    what = groups(codes_of(trials, "congruency", "block", "trial"), times)
    who = np.where(trials["@named"], codes_of(trials, "participant", "session") + 1, 0)
    keys = groups(who, what)
    twice = _echoes(keys, times, trials["@run"].to_numpy())
    # A single trial can be seen to be there twice if it has a number or a place in its run.
    person = codes_of(trials, "participant", "session")
    if (same := repeats(person, what)).any():
        twice |= repeats(person, codes_of(trials, "@run", "@order"), what)
        same &= trials["trial"].notna().to_numpy()
        slot = repeats(person, codes_of(trials, "block", "trial"))
        twice |= same & (by_group(slot & ~same, person, "sum") == 0)
    originals = firsts(keys)
    starts = np.flatnonzero(twice & ~np.roll(twice, 1))
    ends = np.flatnonzero(twice & ~np.roll(twice, -1))
    notes = [
        f"{place(start)}: {counted(end - start + 1, 'trial')} already given in "
        f"{place(originals[keys[start]])}, and counted once."
        for start, end in zip(starts[:1000], ends, strict=False)
    ]
    found.notes += at_most(notes, 10, "more places with trials given twice")
    _note_twins(trials, np.where(twice, np.nan, times), found)
    return twice


def _echoes(keys: Ints, times: Floats, runs: Ints) -> Mask:
    """The rows in a stretch of `_ECHO` or more that has been seen before."""
    seen = repeats(keys)
    found = np.zeros(len(keys), dtype=bool)
    if len(keys) < 2 * _ECHO:
        return found
    starts = np.flatnonzero(sliding_window_view(seen, _ECHO).all(axis=1))
    if not len(starts):
        return found
    count = len(keys) - _ECHO + 1
    stretch = groups(*(keys[i : i + count].astype(np.uint32) for i in range(_ECHO)))
    within = groups(stretch, runs[:count])
    pasted = np.bincount(within)[within] <= 3  # more repeats than that are by design
    starts = starts[(repeats(stretch) & pasted)[starts]]
    varied = (np.diff(np.sort(sliding_window_view(times, _ECHO)[starts])) > 0).sum(axis=1) >= 5
    # A stretch of misses looks like any other, so it is a copy only beside copied times.
    echo = np.cumsum(np.diff(starts, prepend=0) > 1)
    for offset in range(_ECHO):
        found[starts[np.isin(echo, echo[varied])] + offset] = True
    return found


def _note_twins(trials: pd.DataFrame, times: Floats, found: Findings) -> None:
    """Different ids with the very same times. Which is the copy cannot be told."""
    person = codes_of(trials, "participant", "session")
    times = np.nan_to_num(times)
    sums = pd.DataFrame(
        {power: np.bincount(person, (times % 9973) ** power) for power in (1, 2, 3)}
    )
    count = np.bincount(person, times > 0)
    varied = sums[2] * count > sums[1] ** 2
    twins = sums[(count >= _ECHO) & varied]
    if twins.duplicated().any():
        copy = twins[twins.duplicated()].iloc[0]
        pair = firsts(person)[twins.index[(twins == copy).all(axis=1)][:2]]
        names = [
            f"{shown(r.participant)} (session {r.session})" for r in trials.iloc[pair].itertuples()
        ]
        found.notes.append(
            f"{listed(names)} have the very same times, so one may be a copy"
            + (f", as may {more:,} more" if (more := twins.duplicated().sum() - 1) else "")
            + ". All are counted. To leave one out, add --drop COLUMN=ID."
        )


def _ask_about_shared_ids(
    trials: pd.DataFrame, place: Place, ids: list[str], found: Findings
) -> None:
    slot = codes_of(trials, "participant", "session", "block", "task", "congruency")
    runs = trials["@run"].to_numpy()
    original = firsts(slot)[slot]
    clash = runs != runs[original]
    if not clash.any():
        return
    at = int(clash.argmax())
    first, second = place(int(original[at])), place(at)
    starts = firsts(groups(runs, codes_of(trials, "participant")))
    files = [place(start).rpartition(", ")[0] for start in starts]
    people = trials["participant"].iloc[starts].tolist()
    one, other = (Path(text.rpartition(", ")[0]) for text in (first, second))
    by = "@folder" if one.name == other.name else "@file"
    if len(set(zip(files, people, strict=True))) < len(files):
        by = "@run"
    # Where a file or a folder holds several people, its name alone would make them one.
    homes = files if by == "@file" else [str(Path(file).parent) for file in files]
    shared = by != "@run" and len(set(zip(homes, people, strict=True))) > len(set(homes))
    others = trials.loc[clash, "participant"].nunique() - 1
    text = (
        f"the participant {shown(trials['participant'].iloc[at])} also has a run in {first}"
        f"{f' ({others:,} more ids have several runs)' if others else ''}."
    )
    apart = choice(
        "different people share the id", participant_column=(by, *(ids or ["@file"]) * shared)
    )
    together = choice("they are one person's sessions", session_column=by)
    found.questions[text] = Question(f"{second}: {text}", [apart, together])


def _numbered(trials: pd.DataFrame) -> pd.DataFrame:
    codes, labels = pd.factorize(trials["block"])
    numbers = [int(text) if text.isdecimal() and len(text) < 9 else -1 for text in labels]
    if min(numbers, default=0) < 0:
        numbers = list(range(1, len(labels) + 1))
    trials["block"] = np.array(numbers, dtype=np.int64)[codes]
    person = codes_of(trials, "participant", "session")
    order = np.lexsort((trials["@order"], trials["@run"], person))
    if (np.diff(order) < 0).any():
        trials, person = trials.iloc[order].reset_index(drop=True), person[order]
    own = trials["trial"].to_numpy(dtype=float)
    whole = (own % 1 == 0).all() and (abs(own) < 1e12).all()
    if whole and not repeats(person, trials["block"].to_numpy(), own).any():
        trials["trial"] = own.astype(np.int64)
    else:
        # A step of more than one is a trial left out, or the break between two runs.
        step = np.maximum(np.diff(trials["@order"], prepend=0), 1)
        step[changes(trials["@run"].to_numpy())] = 2
        step[firsts(person)] = 1
        trials["trial"] = pd.Series(step).groupby(person).cumsum()
    same = {"phase": "test", "block_type": "pure", "source": EXTERNAL}
    trials = pd.concat([trials, pd.DataFrame(same, index=trials.index)], axis=1)
    if trials["task"].nunique() > 1:
        trials = _with_block_types(trials)
    rest = [name for name in trials.columns if name not in CORE_COLUMNS and name[0] != "@"]
    trials = trials[[*CORE_COLUMNS, *rest]].reset_index(drop=True)
    # A copy gathers the columns, without which pandas warns whoever adds one to a wide table.
    return trials.copy() if len(rest) > 50 else trials


def _with_block_types(trials: pd.DataFrame) -> pd.DataFrame:
    """A block is mixed where the task changes often, and not just once or twice."""
    block = codes_of(trials, "participant", "session", "block")
    switches = changes(codes_of(trials, "task")) & ~changes(block)
    return trials.assign(
        block_type=np.where(by_group(switches, block, "mean") > 0.15, "mixed", "pure")
    )
