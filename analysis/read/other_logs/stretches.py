"""Columns that cut each person's trials into a few long stretches, which may be unlike."""

import numpy as np

from ..dataset import Caution
from ..findings import choice, one_of, option, quoted
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.text_column import Ints, changes, groups
from ..tools.base import Tool
from .people import People
from .trial_rows import is_filtered

_SHORTEST = 8  # trials in a stretch, on average


def check_stretches(
    tool: Tool, people: People, order: Ints, condition: Ints, known: set[str], options: ReadOptions
) -> None:
    """They may be two tasks, or two people with one id. `order` is each row's position."""
    rows = tool.rows
    names = [n for n in rows.own if n not in known and 1 < len(rows.labels(n)) < 5]
    names = [n for n in names if not (v.matches(v.NAMES.repeats, n) or v.names_a_time(n))]
    if not names or rows.found.questions:
        return
    live = np.flatnonzero(rows.live)
    who = groups(people.ids.codes[live], people.sessions.codes[live])
    by_person = np.lexsort((order[live], who))
    at, who, count = live[by_person], who[by_person], int(who.max()) + 1
    for name in names:
        codes, labels = rows[name].codes, list(rows.labels(name))
        cuts = changes(codes[at]) & ~changes(who)
        few = cuts.sum() < 2 * len(labels) * count and len(at) >= _SHORTEST * (cuts.sum() + count)
        if not few or len(np.unique(who[cuts])) < count / 3 or is_filtered(rows, name, options):
            continue
        if groups(codes[at], condition[at]).max() < len(labels):
            continue  # only another name for the conditions, run in blocks
        each = one_of("keep", (f"{name}={text}" for text in labels))
        pool = choice("they belong together", keep=f"{name}=*")
        ids = (name, *people.columns) if people.columns and not options.participant_column else ()
        apart = [choice("different people share an id", participant_column=ids)] * bool(ids)
        stacked = count > len(rows.sheets) and changes(codes[live]).sum() < len(labels)
        plain = type(tool) is Tool and not v.matches(v.NAMES.parts, name)
        if plain and stacked and apart and not rows.first(tool.trial):
            rows.ask(f"the ids start again for each {name}: {quoted(labels)}.", [*apart, pool])
        elif plain and len({v.matches(".*(stroop|colou?rword).*", t) for t in labels}) > 1:
            rows.ask(f"{name} may name several tasks: {quoted(labels)}.", [*each, pool])
        else:
            fact = f"Trials were pooled over {name} ({quoted(labels)}), which changes in stretches."
            advice = f"If these are different tasks, pick one, as with {each[0]}."
            advice += "".join(f" If {way.when}, add {way}." for way in apart)
            advice += (
                f" To compare them, add {option('by', name)}. If they belong together, add {pool}."
            )
            rows.found.cautions.append(Caution(fact, advice, name))
