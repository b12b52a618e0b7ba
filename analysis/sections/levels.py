"""The levels of a column in words, and the sentences and table rows that compare them."""

import re

from .. import wording
from ..statistics.inference import Result
from ..wording import Scale
from .tables import apa_test

# Columns whose name can follow a level's, as in "the control group".
_NOUNS = ("arm", "block", "category", "cohort", "condition", "group", "list", "session", "study")


def is_number(level: str) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+", level))


def label(column: str, level: str) -> str:
    """A bare number beside an estimate would be hard to read."""
    if not is_number(level):
        return level.replace("_", " ")
    name, value = column.replace("_", " "), level.replace("-", "−")
    if column.endswith("_ms"):
        return f"{name.removesuffix(' ms').replace('soa', 'SOA')} {value} ms"
    return f"{name} {value}"


def place(column: str, level: str) -> str:
    """ "in the primed arm", "in session 2", "with the cue at 100 ms" or "where sex was male"."""
    name, text = column.replace("_", " "), label(column, level)
    if column == "congruency":
        return f"on {text} trials"
    if is_number(level) and column.endswith("_ms"):
        return "with the {} at {} {}".format(*text.rsplit(" ", 2))
    if name.lower().split(" ")[-1] in (*_NOUNS, "task"):
        return f"in {text}" if is_number(level) else f"in the {text} {name}"
    return f"where {name} was {level.replace('-', '−') if is_number(level) else text}"


def minus(column: str, test: Result) -> str:
    return f"{label(column, test['second'])} − {label(column, test['first'])}"


def tested(result: Result) -> list[Result]:
    return [test for test in result.get("differences", ()) if "t" in test]


def differences(column: str, result: Result, scale: Scale, subject: str) -> list[str]:
    """A sentence for each test of a `Comparison`. `subject` is what differs, or nothing."""
    sentences, of = [], f" in {subject}" * bool(subject)
    if "anova" in result:
        n, clause = result["anova"]["n"], wording.f_clause(result["anova"])
        sentences.append(f"The test of their difference{of} (n = {n:,}) gave {clause}.")
    for test in tested(result):
        adjusted = f", Holm-adjusted {wording.p_clause(test['p_holm'])}" if "p_holm" in test else ""
        sentences.append(
            f"The difference{of} ({minus(column, test)}) was {apa_test(test, scale, adjusted)}."
        )
    return sentences
