"""Signs that one id, or one file, holds several people or several tasks."""

import numpy as np

from ..dataset import Caution
from ..findings import choice, one_of, option, quoted, shown
from ..table import vocabulary as v
from ..table.filters import filtered
from ..table.numbers import Floats, Ints
from ..table.text_column import Key, by_group, changes, count_groups, groups, repeats
from ..tools.base import Tool
from .order import telling_apart
from .task import ask_which_task

_SHORTEST = 8  # trials in a stretch, on average


def ask_about_hidden_ids(rows: Tool, condition: Ints, counters: list[Key], bare: bool) -> None:
    """For a table with no id column. It is `bare` if it has no accuracy and no stimuli."""
    at = np.flatnonzero(rows.live)
    kinds, runs, names = count_groups(condition, at=at), count_groups(rows.runs, at=at), []
    for name in (n for n in rows.own if n not in rows.taken and not v.matches(v.NAMES.parts, n)):
        # An id cuts the table into whole little experiments.
        values = groups(rows.runs, rows[name], at=at)
        count = int(values.max()) + 1
        several = count >= 2 * runs and len(at) >= (2 if bare else 4) * count
        together = changes(values).sum() < kinds * count or count > 12
        whole = several and together and count_groups(values, condition[at]) > 1.8 * count
        names += [name] * bool(whole and not any(map(v.colour, rows.labels(name))))
    keys = [rows.runs, rows.sessions, condition, *counters]
    if counters and repeats(*keys, at=at).mean() > 0.1 and len(rows.sheets) == 1:
        names += _parting(rows, at, *keys)
        why, when = "and the trial numbers start again", "each start is another person"
    elif bare and not counters and len(rows.sheets) < 3 and len(at) > kinds:
        why = "and the rows could be several people's means or one person's trials"
        when = "they are means, with people in the same order in each condition"
    elif names:
        why = when = f"but {names[0]} could be"
    else:
        return
    ids = one_of("participant_column", dict.fromkeys(names)) or [
        choice(when, participant_column="@run")
    ]
    one = choice("each file is one person's trials", participant_column="@file")
    rows.ask(f"no column is named as the participant, {why}.", *ids, one)


def ask_about_shared_ids(rows: Tool, counters: list[Key]) -> None:
    """One id with two ages, or with the same trial numbers twice, may be two people."""
    at, who = np.flatnonzero(rows.live), groups(rows.runs, rows.people, rows.sessions)
    again = repeats(who, *counters, at=at) & bool(counters)
    no_groups = counters and again.mean() < 0.1
    names = rows.find(v.NAMES.traits if no_groups else f"{v.NAMES.traits}|{v.NAMES.group}")
    names += _parting(rows, at, who, *counters) if again.mean() >= 0.1 else []
    for name in (name for name in names if name not in rows.taken | filtered(rows)):
        filled = np.flatnonzero(rows.filled(name))
        share = _shares(who[filled], rows[name].codes[filled])
        if (split := (share > 0.1) & (share < 0.9)).any():
            row, own = int(filled[split.argmax()]), rows.id_columns[0]
            text = f"participant {shown(rows.people[row])} has more than one {name}."
            apart = choice("different people share an id", participant_column=(name, own))
            same = choice("each id is one person", participant_column=own)
            return rows.ask(text, apart, same, row=row)
    doubled = by_group(again, who[at], "mean") > 0.3
    if 0 < count_groups(who, at=at[doubled]) <= count_groups(who, at=at) / 2:
        # The second set becomes a run of its own, which `assemble` will ask about.
        rows.runs[at[again & doubled]] += rows.runs.max() + 1


def _parting(rows: Tool, at: Ints, *keys: Key) -> list[str]:
    return [name for name in telling_apart(rows, at, *keys) if not v.matches(v.NAMES.parts, name)]


def _shares(who: Ints, codes: Ints) -> Floats:
    """For each row, the share of its person's rows that have the same value."""
    pair = groups(who, codes)
    return np.bincount(pair)[pair] / np.bincount(who)[who]


def check_stretches(rows: Tool, at: Ints, condition: Ints) -> None:
    """A column may cut each person's trials, which `at` has in order, into unlike stretches."""
    names = [name for name in rows.factors() if name not in rows.taken | filtered(rows)]
    who = groups(rows.people, rows.sessions, at=at)
    at, who, count = at[np.argsort(who, kind="stable")], np.sort(who), int(who.max()) + 1
    for name in (n for n in names if not (v.matches(v.NAMES.repeats, n) or v.names_a_time(n))):
        codes, labels = rows[name].codes, list(rows.labels(name))
        cuts = changes(codes[at]) & ~changes(who)
        few = cuts.sum() < 2 * len(labels) * count and len(at) >= _SHORTEST * (cuts.sum() + count)
        if not few or count_groups(who, at=cuts) < count / 3:
            continue
        if count_groups(codes, condition, at=at) <= len(labels):
            continue  # only another name for the conditions, run in blocks
        pool = choice("they belong together", keep=f"{name}=*")
        apart = choice("different people share an id", participant_column=(name, *rows.id_columns))
        may_share = bool(rows.id_columns) and not rows.options.participant_column
        stacked = count > len(rows.sheets) and changes(codes[rows.live]).sum() < len(labels)
        plain = type(rows) is Tool and not v.matches(v.NAMES.parts, name)
        if plain and stacked and may_share and not rows.first(rows.trial):
            rows.ask(f"the ids start again for each {name}: {quoted(labels)}.", apart, pool)
        elif plain and len({v.matches(".*(stroop|colou?rword).*", t) for t in labels}) > 1:
            ask_which_task(rows, name)
        else:
            fact = f"Trials were pooled over {name} ({quoted(labels)}), which changes in stretches."
            first = choice(keep=f"{name}={labels[0]}")
            advice = f"If these are different tasks, pick one, as with {first}."
            advice += f" If {apart.when}, add {apart}." * may_share
            advice += f" To compare them, add {option('by', name)}. If {pool.when}, add {pool}."
            rows.found.cautions.append(Caution(fact, advice, name))


def odd_cells(rows: Tool) -> dict[str, str]:
    """The columns that describe people, but for a few cells that differ from a person's others."""
    at, found = np.flatnonzero(rows.live), {}
    who = groups(rows.people, rows.sessions, at=at)
    for name in (name for name in rows.own if len(rows.labels(name)) > 1):
        share = _shares(who, rows[name].codes[at])
        odd, usual = share <= 0.1, share >= 0.9
        if odd.any() and (odd | usual).all() and rows[name].distinct(at[usual]) > 1:
            row = int(at[odd.argmax()])
            found[name] = (
                f"{rows.place(row)}: {name} is {shown(rows[name][row])} here, but not in the other "
                f"rows of participant {shown(rows.people[row])}. Mend the cell."
            )
    return found
