"""From files to results: every section in turn, and what they add up to."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import defaults
from .read import Dataset, ReadOptions, read_logs
from .sections import (
    anova,
    distributions,
    effects,
    errors,
    games,
    groups,
    ledger,
    participants,
    planning,
    planning_load,
    reliability,
)
from .sections.provenance import record
from .sections.section import Section
from .statistics.options import Options
from .statistics.study import Study, prepare

RESULTS_VERSION = 1

# Told what is being done, and how much of that stage is finished, from 0 to 1.
Progress = Callable[[str, float], None]

# In the order of the report. Each returns None where the data hold nothing of its kind.
SECTIONS: tuple[Callable[[Study], Section | None], ...] = (
    effects.section,
    planning_load.section,
    planning.section,
    games.section,
    groups.section,
    distributions.section,
    errors.section,
    anova.section,
    reliability.section,
    participants.section,
    ledger.section,
)


@dataclass(eq=False)
class Analysis:
    """`results` is results.json, `participants` is participants.csv, and `write` saves it all."""

    study: Study
    sections: list[Section]
    reading: ReadOptions

    @property
    def finding(self) -> str:
        """The main result in one plain sentence."""
        found = (section.finding for section in self.sections if section.finding)
        return next(found, f"No effect could be computed. {self.study.selections['stroop']}")

    @property
    def warnings(self) -> list[str]:
        return [text for section in self.sections for text in section.warnings]

    @cached_property
    def results(self) -> dict[str, Any]:
        whole: dict[str, Any] = {
            "results_version": RESULTS_VERSION,
            "source": self.study.data.source,
            "simulated": self.study.simulated,
            "finding": self.finding,
            "warnings": self.warnings,
            "effects": {},
            "reliability": {},
        }
        for section in self.sections:
            whole |= section.results
        whole["not_computed"] = {k: v for s in self.sections for k, v in s.not_computed.items()}
        whole["text"] = {part: self._paragraph(part) for part in ("methods", "results")}
        plain: dict[str, Any] = _plain(whole | record(self.study, self.reading))
        return plain

    @cached_property
    def participants(self) -> pd.DataFrame:
        sections = sorted(self.sections, key=lambda section: "participants" not in section.results)
        parts = [s.participants for s in sections if s.participants is not None]
        table = pd.concat(parts or [pd.DataFrame()], axis=1)
        table = pd.concat([table, self.study.about.reindex(table.index)], axis=1)
        table = table.loc[:, ~table.columns.duplicated()].dropna(axis=1, how="all")
        return table.rename_axis("participant").reset_index()

    def write(
        self,
        out: Path | str = defaults.RESULTS_FOLDER,
        *,
        report: bool = True,
        pdf_figures: bool = False,
        progress: Progress | None = None,
    ) -> Path:
        """Save everything in the folder `out`. Returns report.html, or else results.json."""
        from .report.folder import write_folder

        return write_folder(self, Path(out), report, pdf_figures, progress or _quiet)

    def _paragraph(self, part: str) -> str:
        # The methods start with the sample and the trimming, which the report shows last.
        sections = self.sections[-1:] + self.sections[:-1] if part == "methods" else self.sections
        texts = [text for section in sections if (text := getattr(section, f"apa_{part}"))]
        if texts and self.study.simulated:
            texts.insert(0, "[SIMULATED DATA: no person was tested.]")
        return " ".join(texts)


def analyze(
    data: Dataset | Path | str | Iterable[Path | str],
    options: Options | None = None,
    *,
    reading: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Compute everything that `strooplab analyze` reports, from files, folders or a data set."""
    tell, reading = progress or _quiet, reading or ReadOptions()
    if not isinstance(data, Dataset):
        paths = [data] if isinstance(data, Path | str) else data
        tell("Reading", 0)
        data = read_logs(paths, reading, lambda done, total: tell("Reading", done / max(total, 1)))
    tell("Analysing", 0)
    study, sections = prepare(data, options or Options()), []
    for done, section_of in enumerate(SECTIONS, start=1):
        tell("Analysing", done / (len(SECTIONS) + 1))
        if section := section_of(study):
            sections.append(section)
    return Analysis(study, sections, reading)


def _quiet(stage: str, share: float) -> None:
    pass


def _plain(value: Any) -> Any:
    """`value` in the types of JSON. What is missing has no key, so that none holds NaN."""
    if isinstance(value, dict):
        pairs = ((str(key), _plain(item)) for key, item in value.items())
        return {key: item for key, item in pairs if item is not None}
    if isinstance(value, list | tuple | np.ndarray):
        items = [_plain(item) for item in value]
        return None if None in items else items
    if isinstance(value, np.generic):
        value = value.item()
    if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return str(value) if isinstance(value, Path) else value
