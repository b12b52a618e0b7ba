"""The main result in plain words."""

import math

import numpy as np

from .. import wording
from ..prepare.design import tasks_of
from ..prepare.trials import occurring
from ..statistics.individuals import individual
from ..statistics.inference import Result
from ..statistics.study import Study
from .levels import is_number, place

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
    key, contrast, who = study.scale.key, study.contrast, ""
    if result["n"] == 1:
        own = individual(study.effects[study.main], study.options.measure)
        own = own[own[f"effect_{key}"].notna()]
        who = f"{'simulated ' * study.simulated}participant {own.index[0]}"
        ends = [float(own[f"ci95_{end}_{key}"].iloc[0]) for end in ("low", "high")]
        result = result | ({f"ci95_{key}": ends} if np.isfinite(ends).all() else {})
    column, (a, b) = list(contrast.compare.items())[-1]
    if simple := result.get("simple_effects"):
        sizes = {place(column, level): simple[level] for level in (a, b)}
        subject = inner_effect(study)
        if set(contrast.where) - {"task"}:
            subject += f" in {contrast.basis}"
        return two_sizes(study, subject, sizes, result, who)
    words = contrast.slower or f"({contrast.definition})"
    if words == f"on {a} trials than on {b} trials" and (is_number(a) or column == "session"):
        words = f"{place(column, a)} than {place(column, b)}"
    return slower(study, result, words, who)


def inner_effect(study: Study) -> str:
    """What the difference is called that the main contrast, an interaction, compares."""
    (column, (a, b)), _ = study.contrast.compare.items()
    tasks = set(occurring(study.trials, "task", study.effects[study.main].cell >= 0))
    for name, other in study.design.contrasts.items():
        if other.compare == {column: (a, b)} and tasks <= set(tasks_of([other]) or tasks):
            return study.phrase(name)
    return f"{study.condition(a)} − {study.condition(b)} difference"


def whom(study: Study, n: int) -> str:
    return wording.counted(n, "simulated participant" if study.simulated else "participant")


def slower(study: Study, result: Result, comparison: str, who: str = "") -> str:
    """ "On average, 12 participants were 30 ms slower ...", or the same of the one `who`."""
    key = study.scale.key
    subject = f"On average, {whom(study, result['n'])} were"
    if result.get("design") == "between":
        subject = f"In a sample of {whom(study, result['n'])}, people were"
    subject = f"{wording.capital(who)} was" if who else subject
    sentence = f"{subject} {_amount(study, result[f'mean_{key}'])} {comparison}"
    if (bounds := result.get(f"ci95_{key}")) is None:
        return f"{sentence}."
    low, high = bounds
    if low <= 0 <= high:
        sentence += ", which may be chance"
        interval = f"{_amount(study, low)} to {_amount(study, high)}"
    else:
        near, far = sorted(bounds, key=abs)
        interval = f"{_size(study, near)} to {_size(study, far)}{_unit(study)}"
    return f"{sentence} (95% interval {interval}).{_equivalence(result)}"


def two_sizes(
    study: Study, effect: str, sizes: dict[str, Result], test: Result, who: str = ""
) -> str:
    """An effect in two places, and the `test` of the first minus the second."""
    key = study.scale.key
    sentence = listed_sizes(study, effect, sizes, who or whom(study, test.get("n", 0)))
    if (bounds := test.get(f"ci95_{key}")) is None:
        return f"{sentence}."
    low, high = bounds
    size = f"{_signed(study, test[f'mean_{key}'])}{_unit(study)}"
    verdict = "a difference that may be chance" if low <= 0 <= high else f"a difference of {size}"
    interval = f"{_signed(study, low)} to {_signed(study, high)}{_unit(study)}"
    return f"{sentence}, {verdict} (95% interval {interval}).{_equivalence(test)}"


def listed_sizes(study: Study, effect: str, sizes: dict[str, Result], who: str) -> str:
    means = {where: result[f"mean_{study.scale.key}"] for where, result in sizes.items()}
    texts = {k: f"{_signed(study, mean)}{_unit(study)} {k}" for k, mean in means.items()}
    if len(texts) <= 4:
        return f"For {who}, the {effect} was {wording.listed(texts.values())}"
    low, *_, high = sorted(means, key=means.__getitem__)
    return f"For {who}, the {effect} ranged from {texts[low]} to {texts[high]}"


def _equivalence(test: Result) -> str:
    if not (tost := test.get("equivalence")):
        return ""
    verdict = (
        "shows that it is smaller than" if tost["p"] < 0.05 else "does not show it to be under"
    )
    return f" An equivalence test {verdict} {tost['bound_ms']:g} ms."


def _signed(study: Study, value: float) -> str:
    size = _size(study, value)
    return "−" * (value < 0 and bool(size.strip("0."))) + size


def _amount(study: Study, value: float) -> str:
    return f"{_size(study, value)}{_unit(study)} {'faster' if value < 0 else 'slower'}"


def _size(study: Study, value: float) -> str:
    if study.options.measure == "log":
        return wording.number(abs(100 * math.expm1(value)), 1)
    size = abs(value) * study.scale.factor
    return wording.number(size, study.scale.digits - (size >= 1))


def _unit(study: Study) -> str:
    return "%" if study.options.measure == "log" else f" {study.scale.unit}"
