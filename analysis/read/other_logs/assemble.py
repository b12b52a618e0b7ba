"""Trials from several files as one table: nothing twice, nobody confused, all numbered."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from ..dataset import CORE_COLUMNS, EXTERNAL
from ..findings import Findings, at_most, counted, listed, quoted, shown
from ..options import ReadOptions
from ..table.rows import Rows
from ..table.text_column import Floats, Ints, Mask, by_group, changes, firsts, groups

# So many trials in a row with the same times are not chance.
_ECHO = 8

Place = Callable[[int], str]


def assemble(
    parts: list[tuple[Rows, pd.DataFrame]], options: ReadOptions, found: Findings
) -> pd.DataFrame:
    trials = pd.concat([frame for _, frame in parts], ignore_index=True)
    batch, row = (
        np.repeat(np.arange(len(parts)), [len(f) for _, f in parts]),
        trials["@row"].to_numpy(),
    )

    def place(at: int) -> str:
        return parts[int(batch[at])][0].place(int(row[at]))

    trials["@run"] = groups(batch, trials["@run"].to_numpy())
    if options.participant_column == ("@file",) and options.session_column != "@folder":
        _part_namesakes(trials, parts)
    _one_spelling(trials, found)
    twice = _given_twice(trials, place, found)
    if twice.any():
        found.left_out["given twice"] += int(twice.sum())
        trials = trials[~twice].reset_index(drop=True)
        batch, row = batch[~twice], row[~twice]
    if options.session_column in ("@file", "@run"):
        visit = codes_of(trials, "participant", "session")
        number = pd.Series(visit).groupby(codes_of(trials, "participant")).rank(method="dense")
        trials["session"] = number.astype(int).astype(str)
    _ask_about_shared_ids(trials, place, found)
    return _numbered(trials)


def codes_of(trials: pd.DataFrame, *names: str) -> Ints:
    return groups(
        *(pd.factorize(trials[n], use_na_sentinel=False)[0].astype(np.uint32) for n in names)
    )


def _part_namesakes(trials: pd.DataFrame, parts: list[tuple[Rows, pd.DataFrame]]) -> None:
    """Files of one name in different folders go by their whole paths."""
    sheets = [sheet for rows, _ in parts for sheet in rows.sheets]
    if len({sheet.stem for sheet in sheets}) < len(sheets):
        trials["participant"] = [
            rows.sheets[sheet].label for rows, frame in parts for sheet in rows.sheet[frame["@row"]]
        ]


def _one_spelling(trials: pd.DataFrame, found: Findings) -> None:
    spellings = defaultdict(list)
    for name in trials["participant"].unique():
        spellings[normalize("NFKC", name).casefold()].append(name)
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
    # With its own number, a single trial can be seen to be there twice.
    numbered = trials["trial"].notna().to_numpy()
    if numbered.any():
        person = codes_of(trials, "participant", "session")
        same = pd.Series(groups(person, what)).duplicated().to_numpy() & numbered
        if same.any():
            slot = pd.Series(groups(person, codes_of(trials, "block", "trial"))).duplicated()
            twice |= same & (by_group(slot.to_numpy() & ~same, person, "sum") == 0)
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
    seen = pd.Series(keys).duplicated().to_numpy()
    found = np.zeros(len(keys), dtype=bool)
    if len(keys) < 2 * _ECHO:
        return found
    starts = np.flatnonzero(sliding_window_view(seen, _ECHO).all(axis=1))
    if not len(starts):
        return found
    count = len(keys) - _ECHO + 1
    stretch = groups(*(keys[i : i + count].astype(np.uint32) for i in range(_ECHO)))
    within = groups(stretch, runs[:count])
    pasted = np.bincount(within)[within] <= 3  # more often than that is a pattern, not a slip
    starts = starts[(pd.Series(stretch).duplicated().to_numpy() & pasted)[starts]]
    varied = (np.diff(np.sort(sliding_window_view(times, _ECHO)[starts])) > 0).sum(axis=1) >= 5
    # A row of misses proves nothing alone, but does as part of a longer echo.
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


def _ask_about_shared_ids(trials: pd.DataFrame, place: Place, found: Findings) -> None:
    slot = codes_of(trials, "participant", "session", "block", "task", "congruency")
    runs = trials["@run"].to_numpy()
    original = firsts(slot)[slot]
    clash = runs != runs[original]
    if not clash.any():
        return
    at = int(clash.argmax())
    first, second = place(int(original[at])), place(at)
    files = [place(start).rpartition(", ")[0] for start in firsts(runs)]
    namesakes = len({Path(text.rpartition(", ")[0]).name for text in (first, second)}) == 1
    by = "@run" if len(set(files)) < len(files) else "@folder" if namesakes else "@file"
    others = trials.loc[clash, "participant"].nunique() - 1
    question = (
        f"the participant {shown(trials['participant'].iloc[at])} also has a run in {first}"
        f"{f' ({others:,} more ids have several runs)' if others else ''}. If different people "
        f"share the id, add --participant-column {by}. If they are one person's sessions, add "
        f"--session-column {by}."
    )
    found.questions[question] = second


def _numbered(trials: pd.DataFrame) -> pd.DataFrame:
    codes, labels = pd.factorize(trials["block"])
    numbers = [int(text) if text.isdecimal() and len(text) < 9 else -1 for text in labels]
    if min(numbers, default=0) < 0:
        numbers = list(range(1, len(labels) + 1))
    trials["block"] = np.array(numbers, dtype=np.int64)[codes]
    person = codes_of(trials, "participant", "session")
    block = groups(person, trials["block"].to_numpy())
    own = trials["trial"].to_numpy(dtype=float)
    if (
        (own % 1 == 0).all()
        and (abs(own) < 1e12).all()
        and groups(block, own).max() + 1 == len(own)
    ):
        trials["trial"] = own.astype(np.int64)
        if ((np.diff(own) < 0) & ~changes(block)[1:]).any():  # sorted by something else
            trials = trials.iloc[np.lexsort((own, trials["block"], person))]
    else:
        # Where a person's rows lie together, a step of more than one is a trial left out.
        order = trials["@order"].to_numpy()
        step = np.maximum(np.diff(order, prepend=order[:1]), 1)
        step[changes(person)] = 1
        step[changes(trials["@run"].to_numpy()) & ~changes(person)] = 2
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
