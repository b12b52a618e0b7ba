"""The main result in plain words."""

import math

import numpy as np

from .. import wording
from ..statistics.individuals import individual
from ..statistics.inference import Result
from ..statistics.study import Study

# In a planning study, these are the questions that were asked. Each has a subject and an object.
_LOADS = {
    "load_interaction": ("Holding a plan", "that"),
    "planning_interaction": ("Compared with memorising a solution, planning it", "the effect"),
}


def finding(study: Study, results: dict[str, Result]) -> str:
    sentences = [_main(study, results[study.main])]
    if study.main not in _LOADS and study.options.measure != "log":
        found = ((results.get(name, {}), words) for name, words in _LOADS.items())
        sentences += [_load(study, load, *words) for load, words in found if "p" in load]
    return " ".join(sentences)


def _load(study: Study, load: Result, subject: str, unchanged: str) -> str:
    low, high = (wording.number(bound, 0) for bound in load["ci95_ms"])
    size, interval = _size(study, load["mean_ms"]), f"95% interval {low} to {high} ms"
    if load["p"] >= 0.05:
        return f"{subject} did not clearly change {unchanged} ({interval})."
    change = "added {} ms to" if load["mean_ms"] > 0 else "took {} ms off"
    return f"{subject} {change.format(size)} the effect ({interval})."


def _main(study: Study, result: Result) -> str:
    key = study.scale.key
    mean, bounds = result[f"mean_{key}"], result.get(f"ci95_{key}")
    kind = "simulated participant" if study.simulated else "participant"
    who = f"On average, {wording.counted(result['n'], kind)} were"
    if result["n"] == 1:
        own = individual(study.effects[study.main], study.options.measure)
        own = own[own[f"effect_{key}"].notna()]
        who = f"{kind.capitalize()} {own.index[0]} was"
        ends = [float(own[f"ci95_{end}_{key}"].iloc[0]) for end in ("low", "high")]
        bounds = ends if np.isfinite(ends).all() else None
    comparison = study.contrast.slower or f"({study.contrast.definition})"
    sentence = f"{who} {_amount(study, mean)} {comparison}"
    if bounds is None:
        return f"{sentence}."
    low, high = bounds
    if low <= 0 <= high:
        return (
            f"{sentence}, which may be chance (95% interval {_amount(study, low)} "
            f"to {_amount(study, high)})."
        )
    near, far = sorted(bounds, key=abs)
    return f"{sentence} (95% interval {_size(study, near)} to {_size(study, far)}{_unit(study)})."


def _amount(study: Study, value: float) -> str:
    return f"{_size(study, value)}{_unit(study)} {'faster' if value < 0 else 'slower'}"


def _size(study: Study, value: float) -> str:
    if study.options.measure == "log":
        return wording.number(abs(100 * math.expm1(value)), 1)
    size = abs(value) * study.scale.factor
    return wording.number(size, study.scale.digits - (size >= 1))


def _unit(study: Study) -> str:
    return "%" if study.options.measure == "log" else f" {study.scale.unit}"
