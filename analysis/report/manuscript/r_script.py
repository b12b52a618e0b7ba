"""A script in base R that trims the trial-level file and gives the main tests again."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ... import wording
from ...prepare import outliers
from ...prepare.trimming import Trimming
from ...statistics.inference import NotComputable
from ...statistics.selection import Selection
from ...statistics.study import Study
from .tidy import Tidy, compared

_TEMPLATE = Path(__file__).parents[1] / "templates" / "analysis.R"


def r_script(study: Study, table: Tidy) -> str:
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["r"] = _literal
    return environment.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        simulated=study.simulated,
        trimming=Trimming(0, math.inf) if study.data.per_person else study.options.trimming,
        measure=study.options.measure,
        outliers=outliers,
        tests=[*_effects(study, table), *_differences(study, table)],
    )


def _effects(study: Study, table: Tidy) -> Iterator[str]:
    for name, selection in compared(study).items():
        column = table.names[f"{name}_cell"]
        for ending, outcome in (("", ""), (".errors", ", errors = TRUE"))[
            : 1 + _has_errors(study, selection)
        ]:
            key = _literal(f"effects.{name}{ending}")
            if name in study.effects:
                yield f"test({key}, {_scores(column, selection, outcome)})"
            else:
                second, first = (
                    f"scores({_literal(column)}, {_level(group)}, 1{outcome})"
                    for group in reversed(selection.names)
                )
                yield f"test({key},\n     {second},\n     {first}, paired = FALSE)"


def _differences(study: Study, table: Tidy) -> Iterator[str]:
    for comparison in study.comparisons:
        cells = table.names[f"{study.main}_cell_by_{comparison.column}"]
        column = table.names.get(f"@{comparison.column}") or table.names[comparison.column]
        for pair in comparison.pairs:
            first, second = (
                _scores(cells, comparison.parts[k], f", rows = trials${column} %in% {_level(k)}")
                for k in pair
            )
            key = _literal(f"by.{comparison.column}.{study.main}: {pair[1]} - {pair[0]}")
            paired = _literal(not comparison.between)
            yield f"test({key},\n     {second},\n     {first}, paired = {paired})"


def _has_errors(study: Study, selection: Selection) -> bool:
    try:
        selection.cells("errors")
    except NotComputable:
        return False
    return not study.data.per_person


def _scores(column: str, selection: Selection, more: str) -> str:
    cells = _literal([wording.inert(name) for name in selection.names])
    signs, lists = _literal(selection.signs.tolist()), ", by_list = TRUE" * bool(selection.shares)
    return f"scores({_literal(column)}, {cells}, {signs}{lists}{more})"


def _level(text: str) -> str:
    """A level as the CSV file spells it."""
    return _literal(wording.inert(text))


def _literal(value: Any) -> str:
    """A value as R code, in ASCII, so that it means the same in every locale."""
    if isinstance(value, list | tuple):
        return f"c({', '.join(map(_literal, value))})"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        plain = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in value)
        return f'"{"".join(plain)}"'
    return "Inf" if math.isinf(value) else str(value).removesuffix(".0")
