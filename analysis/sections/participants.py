"""Where every participant went, their columns in participants.csv, and who looks doubtful."""

from contextlib import suppress

import numpy as np
import pandas as pd

from .. import wording
from ..statistics.effects import cell_columns
from ..statistics.individuals import individual
from ..statistics.inference import NotComputable
from ..statistics.study import Study
from .section import Section, Table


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
    unread = {k: why for k, why in study.data.people_left_out.items() if k not in flags.index}
    flagged = study.flags[study.flags["flags"] != ""]
    part.results["participants"] = {
        "read": len(flags) + len(unread),
        "left_out_on_reading": unread,
        "analysed": len(flags) - int(excluded.sum()),
        "flagged": flagged["flags"].to_dict(),
        "excluded": study.excluded,
    }
    _flags(study, flagged, part)
    return part


def _effect_columns(study: Study, own: dict[str, pd.DataFrame]) -> list[pd.DataFrame]:
    tables = []
    for name, table in own.items():
        selection = study.effects[name]
        table = table.add_prefix(f"{name}_").rename(columns=lambda c: c.replace("_effect_", "_"))
        if study.options.measure == "log":
            table.insert(0, f"{name}_ms", selection.natural("log") @ selection.signs)
        with suppress(NotComputable):
            table[f"{name}_error_points"] = selection.scores("errors")
        tables.append(table)
    return tables


def _cell_columns(study: Study) -> pd.DataFrame:
    columns: dict[str, object] = {}
    for task, cells in study.task_conditions.items():
        # Those of the ink task have no prefix, as in the first release.
        columns |= cell_columns(cells, study.options.measure, "" if task == "ink" else f"{task}_")
    kept = (name for name in columns if not (study.data.per_person and name.endswith("_n")))
    return pd.DataFrame(columns, index=study.flags.index)[list(kept)]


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
        reasons = kept["flags"].str.split("; ").explode().value_counts()
        part.caveats.append(
            f"We kept in {wording.counted(len(kept), 'participant')} flagged as doubtful "
            f"({', '.join(f'{reason}: {count:,}' for reason, count in reasons.items())})."
        )
