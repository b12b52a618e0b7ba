"""What the sections add up to: results.json, participants.csv and the text to paste."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..read import ReadOptions
from ..sections.provenance import record
from ..sections.section import Section
from ..statistics.study import Study
from ..wording import counted

RESULTS_VERSION = 1


@dataclass(eq=False, repr=False)
class Results:
    study: Study
    sections: list[Section]
    reading: ReadOptions
    plan: Path | None = None  # the plan file that was given

    def __repr__(self) -> str:
        data, mark = self.study.data, " of SIMULATED DATA" * self.study.simulated
        notes = counted(len(self.warnings) + len(data.notes), "warning")
        decisions = counted(len(data.decisions), "decision")
        return f"<Analysis{mark}: {self.finding} In .results: {notes}; {decisions} on reading.>"

    @property
    def finding(self) -> str:
        """The main result of each task, in a plain sentence."""
        found = [section for section in self.sections if section.finding]
        effects = [section for section in found if section.is_main or "effects" in section.results]
        reason = next(iter(self.study.selections.values()), "The study names none.")
        sentences = " ".join(section.finding for section in effects or found[:1])
        return sentences or f"No effect could be computed. {reason}"

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(text for section in self.sections for text in section.warnings))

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
            whole = _merged(whole, section.results)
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

    def _paragraph(self, part: str) -> str:
        if part == "methods":
            # They start with the sample and the trimming, which the report shows last.
            ordered = sorted(self.sections, key=lambda section: "ledger" not in section.results)
            texts = [section.apa_methods for section in ordered]
        else:
            texts = [section.apa_results for section in self.sections]
            texts += [text for section in self.sections for text in section.caveats if any(texts)]
        if any(texts) and self.study.simulated:
            texts.insert(0, "[SIMULATED DATA: no person was tested.]")
        return " ".join(dict.fromkeys(filter(None, texts)))


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    shared = {k: _merged(first[k], v) for k, v in second.items() if isinstance(first.get(k), dict)}
    return first | second | shared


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
