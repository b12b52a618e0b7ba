"""Answers in a session file, and the scores that its questionnaires make of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

MAX_TYPED = 2000  # characters of an answer in the participant's own words

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Score:
    """A sum in one session. `values` has each item's value after reversal, or None if missing."""

    name: str
    values: Mapping[str, int | None]
    max_missing: int

    @property
    def missing(self) -> int:
        return sum(value is None for value in self.values.values())

    @property
    def total(self) -> float | None:
        """The sum. Up to `max_missing` items count as the mean of the rest; more give None."""
        given = [value for value in self.values.values() if value is not None]
        if not given or self.missing > self.max_missing:
            return None
        return round(sum(given) * len(self.values) / len(given), 3) if self.missing else sum(given)


def sums_of(step: Record) -> dict[str, list[Record]]:
    """The items in each sum of a questionnaire step: the total, and then the subscales."""
    sums: dict[str, list[Record]] = {}
    for item in step["items"]:
        if item["type"] == "scale" and not item["filler"]:
            for name in (step["name"], *(f"{step['name']}_{part}" for part in item["subscale"])):
                sums.setdefault(name, []).append(item)
    return sums


def questionnaires(record: Record) -> Iterator[Record]:
    """The questionnaire steps that this session reached."""
    answers = record.get("answers") or {}
    for step in (record.get("protocol") or {}).get("step") or ():
        if (
            step.get("kind") == "questionnaire"
            and step.get("arm") in ("", None, record.get("arm"))
            and any(item["name"] in answers for item in step["items"])
        ):
            yield step


def free_texts(record: Record) -> set[str]:
    """The names of the answers in a participant's own words, which may tell who they are."""
    return {i["name"] for s in questionnaires(record) for i in s["items"] if i["type"] == "text"}


def scores(record: Record) -> Iterator[Score]:
    for step in questionnaires(record):
        for name, items in sums_of(step).items():
            values = {i["name"]: _scored(i, record["answers"].get(i["name"])) for i in items}
            yield Score(name, values, step["max_missing"])


def _scored(item: Record, answer: int | None) -> int | None:
    if answer is None or not item["reverse"]:
        return answer
    return int(item["min"] + item["max"] - answer)


def answers_and_scores(record: Record) -> dict[str, Any]:
    """Each sum with its number of missing items, and each answer as it was given."""
    found: dict[str, Any] = {}
    for score in scores(record):
        found |= {score.name: score.total, f"{score.name}_missing": score.missing}
    return found | (record.get("answers") or {})


def first_answers(records: Iterable[Record]) -> dict[str, Any]:
    """One person's first answer to each question, from their sessions in order.

    A questionnaire comes whole from the first session that reached it, so its sums fit its items.
    """
    found: dict[str, Any] = {}
    settled: set[str] = set()
    for record in records:
        for name, value in answers_and_scores(record).items():
            if name not in settled and found.get(name) is None:
                found[name] = value
        for step in questionnaires(record):
            settled |= {*sums_of(step), *(item["name"] for item in step["items"])}
    return found
