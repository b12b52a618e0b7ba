"""The data with a row for each trial, and with a row for each person, for R, JASP and SPSS."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from ....experiment.logformat.answers import free_texts
from ...prepare.trials import holds, levels, people
from ...prepare.trimming import design_cells, disturbed
from ...statistics.inference import NotComputable
from ...statistics.selection import Selection, select
from ...statistics.study import Study
from ..results import Results
from ..tables import csv_bytes

# Words that SPSS or R does not take as the name of a variable.
_RESERVED = "all and by eq ge gt le lt ne not or to with if else repeat while function for in next"
_RESERVED += " break true false null inf nan na simulated"
_CORE = ("participant", "session", "block", "trial", "phase", "correct", "rt_ms", "trial_status")
_STATUS = "valid, or the first reason for which the trial gives no response time"
# SPSS cuts a value's label at 120 bytes, and a variable's at 256.
_LONGEST_LABEL = 120


@dataclass
class Tidy:
    """Columns under names that all three programs take, each with a label for SPSS."""

    simulated: bool
    columns: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # by the name that was asked for

    def add(self, name: str, values: Any, label: str = "") -> None:
        taken = {*_RESERVED.split(), *map(str.lower, self.columns)}
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        plain = re.sub(r"\W+", "_", plain)[:58].strip("_")
        own = plain = plain if plain[:1].isalpha() else f"x{plain}"
        for number in range(2, len(taken) + 2):
            own = f"{plain}_{number}" if own.lower() in taken else own
        column = pd.Series(values).reset_index(drop=True).infer_objects()
        self.columns[own] = column.astype(float) if pd.api.types.is_bool_dtype(column) else column
        self.labels[own] = label or name
        self.names.setdefault(name, own)

    @property
    def data(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns, copy=False)

    def csv(self) -> bytes:
        table = self.data
        for name in table.select_dtypes(float):
            table[name] = table[name].convert_dtypes()  # Whole numbers lose their ".0".
        return csv_bytes(table, self.simulated)

    def sav(self) -> bytes:
        """Factors are numbers with value labels, which is how SPSS's procedures want them."""
        columns, measures = {}, {}
        value_labels: dict[str, dict[float, str]] = {}
        for name, column in self.columns.items():
            numeric = pd.api.types.is_numeric_dtype(column)
            measures[name] = "scale" if numeric else "nominal"
            if numeric:
                columns[name] = pd.Series(column.to_numpy(dtype=float, na_value=np.nan))
                continue
            found = levels(column).remove_unused_categories()
            texts = list(found.categories)
            if name == "participant" or any(len(t.encode()) > _LONGEST_LABEL for t in texts):
                columns[name] = pd.Series(found).astype(object).fillna("")
            else:
                columns[name] = pd.Series(np.where(found.codes < 0, np.nan, found.codes + 1.0))
                value_labels[name] = dict(enumerate(texts, start=1))
        table = pd.DataFrame(columns | ({"simulated": 1.0} if self.simulated else {}))
        with TemporaryDirectory() as folder:
            pyreadstat.write_sav(
                table,
                path := Path(folder, "table.sav"),
                file_label="SIMULATED DATA" * self.simulated,
                column_labels={name: label[:_LONGEST_LABEL] for name, label in self.labels.items()},
                variable_value_labels={k: v for k, v in value_labels.items() if v},
                variable_measure=measures,
                row_compress=True,
            )
            return path.read_bytes()


def compared(study: Study) -> dict[str, Selection]:
    """The trials of each contrast, within participants or between them."""
    found = dict(study.effects)
    for contrast in study.asked.between:
        with suppress(NotComputable):
            found[contrast.name] = select(study.trials, contrast)
    return found


def trial_table(study: Study) -> Tidy:
    """Every trial that was read, with what the analysis made of it."""
    trials, tidy = study.trials, Tidy(study.simulated)
    described = {
        c["name"]: c["description"] for s in study.data.sessions[:1] for c in s.get("columns", ())
    }
    described["trial_status"] = _STATUS
    for name in filter(trials.__contains__, _CORE):
        tidy.add(name, trials[name], described.get(name, ""))
    _add_choices(study, tidy)
    for name, selection in compared(study).items():
        _add_cells(tidy, f"{name}_cell", selection.cell, selection.names)
    for comparison in study.comparisons:
        parts = list(comparison.parts.values())
        cell = np.max([part.cell for part in parts], axis=0)
        _add_cells(tidy, f"{study.main}_cell_by_{comparison.column}", cell, parts[0].names)
    # Without its format_version, the table is not mistaken for one of our logs.
    left_out = (*_CORE, "format_version")
    for name in map(str, trials):
        if name not in left_out and name[:1] != "_" and trials[name].notna().any():
            tidy.add(name, trials[name], described.get(name, ""))
            tidy.names[f"@{name}"] = list(tidy.columns)[-1]
    return tidy


def _add_choices(study: Study, tidy: Tidy) -> None:
    trials, trimming = study.trials, study.options.trimming
    gone = holds(trials, "participant", *study.excluded)
    tidy.add("valid", holds(trials, "trial_status", "valid"), "1 if it gives a response time")
    tidy.add("excluded", gone, "1 if the participant was excluded")
    tidy.add("list_share", trials["_share"], "Percent congruent in this kind of list; 0 if pooled")
    if trimming.drop_post_error:
        tidy.add("after_error", holds(trials, "_previous_correct", "0"), "1 after an error")
    if trimming.drop_disturbed:
        tidy.add("disturbed", disturbed(trials), "1 if focus, a frame or the clock was lost")
    if trimming.rule != "none":
        cells = design_cells(trials, np.arange(len(trials)), trimming.within)
        tidy.add("trim_cell", cells.cell + 1, "The trials among which an outlier is judged")


def _add_cells(tidy: Tidy, name: str, cell: Any, names: list[str]) -> None:
    values = pd.Categorical.from_codes(cell, pd.Index(names), ordered=True)
    tidy.add(name, values, "The trial's cell in this contrast; empty if it is in none")


def wide_table(analysis: Results) -> Tidy:
    """Those analysed: participants.csv, with the cells that a repeated-measures ANOVA needs."""
    study, tidy = analysis.study, Tidy(analysis.study.simulated)
    table = analysis.participants.set_index("participant")
    cells = {f"{name}_": selection for name, selection in study.effects.items()}
    for comparison in (c for c in study.comparisons if not c.between):
        prefix = f"{study.main}_{comparison.column}"
        cells |= {f"{prefix}_{level}_": part for level, part in comparison.parts.items()}
    means = {
        f"{prefix}{cell}_{study.scale.key}": values
        for prefix, selection in cells.items()
        for cell, values in zip(
            selection.names, selection.table(study.options.measure).T, strict=True
        )
    }
    if means:
        own = pd.DataFrame(means, people(study.trials))
        table = table.drop(columns=list(own), errors="ignore").join(own)
    # These files are for sharing, and a person's own words may tell who they are.
    private = {name for session in study.data.sessions for name in free_texts(session)}
    left_out = ["excluded", *private, *(f"answer_{name}" for name in private)]
    table = table.drop(index=list(study.excluded), columns=left_out, errors="ignore")
    for name, column in table.rename_axis("participant").reset_index().items():
        tidy.add(str(name), column)
    return tidy
