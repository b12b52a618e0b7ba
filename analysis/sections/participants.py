"""Each participant's own effects, and who looks doubtful."""

from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from .. import wording
from ..figures import plots
from ..statistics.individuals import individual
from ..statistics.inference import NotComputable
from ..statistics.selection import CONTRASTS, task_conditions
from ..statistics.study import Study
from .section import Figure, Section, Table
from .tables import in_sentence, without_blanks

# A longer list is left to participants.csv.
_MOST_LISTED = 40


def section(study: Study) -> Section | None:
    if study.flags.empty:
        return None
    part = Section("Participants")
    own = {name: individual(s, study.options.measure) for name, s in study.effects.items()}
    flags = study.flags[["flags"]] if study.data.per_person else study.flags
    excluded = flags.index.isin(list(study.excluded)).astype(int)
    part.participants = pd.concat(
        [*_effect_columns(study, own), _cell_columns(study), flags.assign(excluded=excluded)],
        axis=1,
    )
    flagged = study.flags[study.flags["flags"] != ""]
    part.results["participants"] = {
        "read": len(flags),
        "analysed": len(flags) - int(excluded.sum()),
        "flagged": flagged["flags"].to_dict(),
        "excluded": study.excluded,
    }
    if own and not study.data.per_person:
        _individuals(study, own, part)
    _flags(study, flagged, part)
    return part


def _effect_columns(study: Study, own: dict[str, pd.DataFrame]) -> list[pd.DataFrame]:
    tables = []
    for name, table in own.items():
        selection = study.effects[name]
        table = table.add_prefix(f"{name}_").rename(columns=lambda c: c.replace("_effect_", "_"))
        if study.options.measure == "log":
            table.insert(0, f"{name}_ms", np.exp(selection.table("log")) @ selection.signs)
        with suppress(NotComputable):
            table[f"{name}_error_points"] = selection.scores("errors")
        tables.append(table)
    return tables


def _cell_columns(study: Study) -> pd.DataFrame:
    columns: dict[str, object] = {}
    measure = study.options.measure
    for task, prefix in (("ink", ""), ("word", "word_")):
        with suppress(NotComputable):
            cells = task_conditions(study.trials, task)
            times = np.exp(cells.table(measure)) if measure == "log" else cells.table(measure)
            names = [prefix + name for name in cells.names]
            columns |= {f"{name}_ms": x for name, x in zip(names, times.T, strict=True)}
            if not study.data.per_person:
                counts = cells.grid(cells.cells().n).astype(int)
                columns |= {f"{name}_n": x for name, x in zip(names, counts.T, strict=True)}
            rates = zip(names, cells.table("errors").T, strict=True)
            columns |= {f"{name}_error_percent": x for name, x in rates}
    return pd.DataFrame(columns, index=study.flags.index)


def _individuals(study: Study, own: dict[str, pd.DataFrame], part: Section) -> None:
    scale, key = study.scale, study.scale.key
    main = own[study.main].dropna(subset=f"effect_{key}")
    if len(main) == 1:
        return
    main = main.rename(columns=lambda name: name.removesuffix(f"_{key}")).sort_values("effect")
    caption = "Each participant's effect, with the 95% interval from their own trials."
    if "shrunken" in main:
        caption += (
            " The shrunken estimate moves a noisy score toward the group mean, and is the better "
            "guess at that person's true effect."
        )
    else:
        part.not_computed["participants.shrunken"] = "This needs three participants or more."
    label = f"{CONTRASTS[study.main].title} ({scale.unit})"
    draw = partial(plots.individuals, table=main, label=label)
    part.body += [
        Figure("participants", caption, draw, (7.5, 2.8)),
        f"The effect was above zero for {int((main['effect'].round(9) > 0).sum()):,} of "
        f"{len(main):,} participants, and the whole interval was for "
        f"{int((main['ci95_low'] > 0).sum()):,}. Everyone's numbers are in participants.csv.",
    ]
    if len(main) <= _MOST_LISTED:
        part.body.append(_listing(study, own[study.main]))


def _listing(study: Study, own: pd.DataFrame) -> Table:
    scale, key = study.scale, study.scale.key
    own = own.dropna(subset=f"effect_{key}")
    columns = {
        "Participant": list(own.index),
        f"Effect, {scale.unit}": list(map(scale.number, own[f"effect_{key}"])),
        "95% interval": list(map(scale.bounds, own[f"ci95_low_{key}"], own[f"ci95_high_{key}"])),
        "Shrunken": list(map(scale.number, own.get(f"shrunken_{key}", [None] * len(own)))),
        "Correct, %": list(map(wording.number, study.flags["accuracy_percent"][own.index])),
    }
    title = f"Each participant's {in_sentence(CONTRASTS[study.main].title)}"
    return Table("individuals", title, own.reset_index(), without_blanks(pd.DataFrame(columns)))


def _flags(study: Study, flagged: pd.DataFrame, part: Section) -> None:
    limits = study.options.limits
    rule = (
        f"A participant is flagged for under {limits.min_accuracy:g}% correct, or under half in "
        f"one condition; over {limits.max_anticipations:g}% of trials too fast; over "
        f"{limits.max_timeouts:g}% unanswered or too slow; or under {limits.min_trials} valid "
        "trials in a cell of the main effect."
    )
    if study.data.per_person:
        return
    if flagged.empty:
        part.body.append(f"Nobody was flagged. {rule}")
        return
    gone = flagged.index.isin(list(study.excluded))
    shown = pd.DataFrame(
        {
            "Participant": flagged.index,
            "Flags": flagged["flags"],
            "Correct, %": flagged["accuracy_percent"],
            "Too fast, %": flagged["anticipation_percent"],
            "Too slow, %": flagged["timeout_percent"],
            "Thinnest cell": flagged["thinnest_cell"],
            "Excluded": np.where(gone, "yes", "no"),
        }
    )
    part.body.append(Table("flags", "Doubtful participants", flagged.reset_index(), shown, rule))
    if len(kept := flagged[~gone]):
        names = wording.listed((f"{name} ({why})" for name, why in kept["flags"].items()), 4)
        part.warnings.append(
            f"Flagged as doubtful, and kept in: {names}."
            + (" --exclude-flagged leaves them out." if len(kept) < len(study.flags) else "")
        )
