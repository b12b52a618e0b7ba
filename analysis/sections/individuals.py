"""Each participant's own score on a task's main effect."""

from functools import partial

import pandas as pd

from .. import wording
from ..figures import plots
from ..statistics.individuals import individual
from ..statistics.study import Study
from .section import Figure, Section, Table
from .tables import without_blanks

# A longer list is left to participants.csv.
_MOST_LISTED = 40


def section(study: Study) -> Section | None:
    scale, key, part = study.scale, study.scale.key, Section("Individual effects")
    own = individual(study.effects[study.main], study.options.measure)
    own = own.dropna(subset=f"effect_{key}")
    if len(own) == 1 or study.data.per_person:
        return None
    main = own.rename(columns=lambda name: name.removesuffix(f"_{key}")).sort_values("effect")
    caption = "Each participant's effect, with the 95% interval from their own trials."
    if "shrunken" in main:
        caption += (
            " The shrunken estimate moves a noisy score toward the group mean, and is the better "
            "guess at that person's true effect."
        )
    else:
        part.not_computed["participants.shrunken"] = "This needs three participants or more."
    label = f"{study.title()} ({scale.unit})"
    draw = partial(plots.individuals, table=main, label=label)
    part.body += [
        Figure("participants", caption, draw, (7.5, 2.8)),
        f"The effect was above zero for {int((main['effect'].round(9) > 0).sum()):,} of "
        f"{len(main):,} participants, and the whole interval was for "
        f"{int((main['ci95_low'] > 0).sum()):,}. Everyone's numbers are in participants.csv.",
    ]
    if len(main) <= _MOST_LISTED:
        part.body.append(_listing(study, own))
    return part


def _listing(study: Study, own: pd.DataFrame) -> Table:
    scale, key = study.scale, study.scale.key
    columns = {
        "Participant": list(own.index),
        f"Effect, {scale.unit}": list(map(scale.number, own[f"effect_{key}"])),
        "95% interval": list(map(scale.bounds, own[f"ci95_low_{key}"], own[f"ci95_high_{key}"])),
        "Shrunken": list(map(scale.number, own.get(f"shrunken_{key}", [None] * len(own)))),
        "Correct, %": list(map(wording.number, study.flags["accuracy_percent"][own.index])),
    }
    title = f"Each participant's {study.phrase()}"
    return Table("individuals", title, own.reset_index(), without_blanks(pd.DataFrame(columns)))
