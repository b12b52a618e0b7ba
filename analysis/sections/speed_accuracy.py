"""The main effect in scores that combine speed and accuracy."""

from dataclasses import replace

import pandas as pd

from .. import wording
from ..prepare.trials import people
from ..statistics.combined import combined
from ..statistics.inference import Result, paired_test
from ..statistics.study import Study
from ..wording import Scale
from .levels import minus, tested
from .section import Section
from .tables import brief, tests_table

_SCALES = {"ies": Scale("", "ms", 1), "lisas": Scale("", "ms", 1), "bis": Scale("", "z units", 2)}
_TERMS = (
    "Each score guards against trading accuracy for speed. IES, the inverse efficiency score, is "
    "the mean time divided by the share correct. LISAS, the linear integrated speed-accuracy "
    "score, adds time for errors. BIS, the balanced integration score, is standardised accuracy "
    "minus standardised time, so in BIS a cost is negative."
)


def add_combined(study: Study, part: Section) -> None:
    scores = {key: x[0] for key, x in combined([study.effects[study.main]]).items()}
    results = part.results["combined"] = {key: paired_test(x) for key, x in scores.items()}
    columns = {f"{study.main}_{key}": values for key, values in scores.items()}
    part.participants = pd.DataFrame(columns, index=people(study.trials))
    groups = {study.phrase(): dict(results)}
    for levels in study.comparisons[:1]:
        with part.attempt(f"combined.by.{levels.column}"):
            for key, x in combined(list(levels.parts.values())).items():
                found = levels.test(dict(zip(levels.parts, x, strict=True)))
                results[key] = results.get(key, {}) | {"by": {levels.column: found}}
                for test in tested(found):
                    name = f"difference in it ({minus(levels.column, test)})"
                    groups.setdefault(name, {})[key] = test
    rows = {
        f"{key.upper()} ({_SCALES[key].unit}), {name.replace('in it ', '')}": test
        for name, tests in groups.items()
        for key, test in tests.items()
    }
    title = "Speed and accuracy combined"
    table = tests_table("combined", title, rows, Scale("", "", 2), heading="Score")
    part.body.append(replace(brief(table), note=_TERMS))
    if "t" in results["ies"]:
        part.apa_results += "".join(
            f" With speed and accuracy combined, the {name} was {_sizes(tests)}."
            for name, tests in groups.items()
        )
        part.apa_methods = (
            "Speed and accuracy were also combined, from mean correct times, as inverse efficiency "
            "(IES), the linear integrated speed-accuracy score (LISAS) and the balanced "
            "integration score (BIS, in which a cost is negative)."
        )


def _sizes(tests: dict[str, Result]) -> str:
    return "; ".join(
        f"{_SCALES[key].mean(test)} {_SCALES[key].unit} in {key.upper()}"
        + (f", {wording.t_clause(test)}" if "t" in test else "")
        + (f", Holm-adjusted {wording.p_clause(test['p_holm'])}" if "p_holm" in test else "")
        for key, test in tests.items()
    )
