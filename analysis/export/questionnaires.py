"""The columns that questionnaires add to the tables of participants and sessions."""

from collections.abc import Iterable, Iterator

from ...experiment.logformat.answers import Record, questionnaires, sums_of
from .variables import Variable, one_line


def questionnaire_variables(records: Iterable[Record]) -> dict[str, Variable]:
    found: dict[str, Variable] = {}
    seen: list[Record] = []
    for step in (step for record in records for step in questionnaires(record)):
        if step not in seen:
            seen.append(step)
            for variable in (*_sums(step), *map(_item, step["items"])):
                found.setdefault(variable.name, variable)
    return found


def _sums(step: Record) -> Iterator[Variable]:
    rule = "Empty if an item is missing."
    if most := step["max_missing"]:
        rule = f"Up to {most} missing items count as the mean of the rest. Empty if more are."
    for name, items in sums_of(step).items():
        names = ", ".join(item["name"] + " (reversed)" * item["reverse"] for item in items)
        yield Variable(name, "number", f"Sum of {names}. {rule}")
        yield Variable(f"{name}_missing", "integer", f"Items of {name} that have no answer.")


def _item(item: Record) -> Variable:
    name, about = item["name"], f"Answer to: {one_line(item['text'])}"
    if item["type"] in ("choice", "text"):
        return Variable(name, "text", about, tuple(item["labels"]))
    about += f" From {item['min']} to {item['max']}"
    about += f" ({' | '.join(item['labels'])})" * bool(item["labels"])
    return Variable(
        name, "integer", about + ", as given and not yet reversed" * item["reverse"] + "."
    )
