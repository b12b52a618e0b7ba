"""Signs that one id, or one file, holds several people."""

import numpy as np

from ..findings import choice, one_of, shown
from ..table import vocabulary as v
from ..table.rows import Rows
from ..table.text_column import Floats, Ints, by_group, changes, groups, repeats
from .order import telling_apart
from .people import People

_ONE_PERSON = choice("each file is one person's trials", participant_column="@file")


def ask_about_hidden_ids(
    rows: Rows, people: People, condition: Ints, known: set[str], counters: list[Ints], bare: bool
) -> None:
    """For a table with no id column. It is `bare` if it has no accuracy and no stimuli."""
    at = np.flatnonzero(rows.live)
    runs = people.runs[at]
    kinds = len(np.unique(condition[at]))
    text = "no column is named as the participant"
    names = []
    for name in (n for n in rows.own if n not in known and not v.matches(v.NAMES.parts, n)):
        # An id cuts the table into whole little experiments.
        values = groups(runs, rows[name].codes[at])
        count = int(values.max()) + 1
        several = count >= 2 * len(np.unique(runs)) and len(at) >= (2 if bare else 4) * count
        together = changes(values).sum() < kinds * count or count > 12
        whole = groups(values, condition[at]).max() + 1 > 1.8 * count
        if several and together and whole and not any(map(v.colour, rows.labels(name))):
            names.append(name)
    keys = [people.runs, people.sessions.codes, condition, *counters]
    if counters and repeats(*(key[at] for key in keys)).mean() > 0.1 and len(rows.sheets) == 1:
        names += _parting(rows, at, *keys)
        by_run = [choice("each start is another person", participant_column="@run")]
        text += ", and the trial numbers start again."
    elif bare and not counters and len(rows.sheets) < 3 and len(at) > kinds:
        when = "they are means, with people in the same order in each condition"
        by_run = [choice(when, participant_column="@run")]
        text += ", and the rows could be several people's means or one person's trials."
    elif names:
        by_run, text = [], f"{text}, but {names[0]} could be."
    else:
        return
    named = one_of("participant_column", dict.fromkeys(names))
    rows.ask(text, [*named, *by_run * (not names), _ONE_PERSON])


def ask_about_shared_ids(rows: Rows, people: People, counters: list[Ints], known: set[str]) -> None:
    """One id with two ages, or with the same trial numbers twice, may be two people."""
    at = np.flatnonzero(rows.live)
    who = groups(people.runs, people.ids.codes, people.sessions.codes)
    again = repeats(who[at], *(count[at] for count in counters)) & bool(counters)
    no_groups = counters and again.mean() < 0.1
    names = rows.find(v.NAMES.traits if no_groups else f"{v.NAMES.traits}|{v.NAMES.group}")
    if again.mean() >= 0.1:
        names += _parting(rows, at, who, *counters)
    for name in (name for name in names if name not in known):
        filled = at[rows[name].filled[at]]
        share = _shares(who[filled], rows[name].codes[filled])
        if (split := (share > 0.1) & (share < 0.9)).any():
            row = int(filled[split.argmax()])
            text = f"participant {shown(people.ids[row])} has more than one {name}."
            own = people.columns[0]
            apart = choice("different people share an id", participant_column=(name, own))
            rows.ask(text, [apart, choice("each id is one person", participant_column=own)], row)
            return
    doubled = by_group(again, who[at], "mean") > 0.3
    if 0 < len(np.unique(who[at][doubled])) <= len(np.unique(who[at])) / 2:
        # The second set becomes a run of its own, which `assemble` will ask about.
        people.runs = people.runs.copy()
        people.runs[at[again & doubled]] += people.runs.max() + 1


def _parting(rows: Rows, at: Ints, *keys: Ints) -> list[str]:
    return [name for name in telling_apart(rows, at, *keys) if not v.matches(v.NAMES.parts, name)]


def _shares(who: Ints, codes: Ints) -> Floats:
    """For each row, the share of its person's rows that have the same value."""
    pair = groups(who, codes)
    return np.bincount(pair)[pair] / np.bincount(who)[who]


def odd_cells(rows: Rows, people: People) -> dict[str, str]:
    """The columns that describe people, but for a few cells that differ from a person's others."""
    at = np.flatnonzero(rows.live)
    who = groups(people.ids.codes[at], people.sessions.codes[at])
    found = {}
    for name in (name for name in rows.own if len(rows.labels(name)) > 1):
        share = _shares(who, rows[name].codes[at])
        odd, usual = share <= 0.1, share >= 0.9
        if odd.any() and (odd | usual).all() and len(np.unique(rows[name].codes[at[usual]])) > 1:
            row = int(at[odd.argmax()])
            found[name] = (
                f"{rows.place(row)}: {name} is {shown(rows[name][row])} here, but not in the other "
                f"rows of participant {shown(people.ids[row])}. Mend the cell."
            )
    return found
