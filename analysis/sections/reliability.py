"""Whether the effects can tell one person from another."""

from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from .. import wording
from ..figures import plots
from ..statistics.comparison import split
from ..statistics.effects import flat
from ..statistics.inference import NotComputable, Result
from ..statistics.reliability import (
    across_sessions,
    permuted_halves,
    trials_needed,
    trials_per_cell,
    two_sessions,
)
from ..statistics.selection import Selection, select
from ..statistics.study import NO_TRIALS, Study
from .section import Figure, Section, Table
from .tables import without_blanks

# Below this many participants a correlation says little.
_FEW = 30


def section(study: Study) -> Section:
    part, title = Section("Reliability"), study.title()
    main = _measure(study, study.effects[study.main], "reliability", part)
    others = {
        name: _measure(study, selection, f"reliability.others.{name}", part if main else None)
        for name, selection in study.effects.items()
        if name != study.main
    }
    rows = {title: main} | {study.title(name): result for name, result in others.items()}
    by: Result = {}
    for column in study.by:
        with suppress(NotComputable):
            for label, level in split(select(study.trials, study.contrast, column), column).items():
                result = _measure(study, level, "", None)
                by.setdefault(column, {})[label] = rows[f"{title}, {column} {label}"] = result
    if not main:
        return part
    others = {name: result for name, result in others.items() if result}
    part.results["reliability"] = {"effect": study.main, **main, "others": others, "by": by}
    sentences = _sentences(study, main)
    part.terminal += sentences
    part.apa_results, part.apa_methods = " ".join(sentences), _methods(study, main)
    part.body.append(_explanation(study, main))
    if (main.get("halves") or main["retest"])["n"] < _FEW:
        part.caveats.append(f"With under {_FEW} participants, a reliability is only a rough guide.")
    _figure(study, main, part)
    part.body.append(_table({label: result for label, result in rows.items() if result}, study))
    if prediction := main.get("retest", {}).get("prediction"):
        part.body.append(_prediction(study, prediction))
    return part


def _measure(study: Study, selection: Selection, key: str, part: Section | None) -> Result:
    options, notes = study.options, part or Section("")
    result: Result = {}
    with notes.attempt(f"{key}.split_half"):
        if study.data.per_person:
            raise NotComputable(NO_TRIALS)
        halves = permuted_halves(selection, options.measure, options.splits, options.seed)
        result |= {"split_half": halves["reliability"], "halves": halves}
        result["trials_per_cell"] = trials_per_cell(selection)
        with notes.attempt(f"{key}.trials_needed"):
            result["trials_needed"] = trials_needed(
                halves["reliability"], result["trials_per_cell"], options.target_reliability
            )
    with notes.attempt(f"{key}.retest_icc"):
        if study.data.source in ("classroom", "demo", "game"):
            raise NotComputable("Sessions here are different rounds, not one task taken twice.")
        retest = across_sessions(selection, options.measure)
        result |= {"retest_icc": retest["icc21"], "retest": retest}
        with notes.attempt(f"{key}.retest_errors"):
            result["retest_errors"] = across_sessions(selection, "errors")
    return result


def _repeats(study: Study, main: Result) -> bool:
    """Sessions count as one task taken twice if they are only numbered, and are not compared."""
    numbered = all(label.isdigit() for label in main["retest"]["sessions"])
    return numbered and "session" not in study.by


def _sentences(study: Study, main: Result) -> list[str]:
    title, found = study.phrase(), []
    if halves := main.get("halves"):
        found.append(
            f"The split-half reliability of the {title} was {wording.bounded(main['split_half'])} "
            f"(n = {halves['n']:,}), 95% of splits "
            f"{wording.bounded_interval(halves['interval95'])}."
        )
    if retest := main.get("retest"):
        interval = retest.get("icc21_ci95")
        found.append(
            f"Across sessions {wording.listed(retest['sessions'])} (n = {retest['n']:,}), the "
            f"{title} had an ICC(2,1) of {wording.bounded(retest['icc21'])}"
            + (f", 95% CI {wording.bounded_interval(interval)}." if interval else ".")
        )
        if not _repeats(study, main):
            found.append(
                "The sessions may differ by design, so this also reflects whatever was changed "
                "between them, and is not the reliability of the measure alone."
            )
    return found


def _methods(study: Study, main: Result) -> str:
    found = []
    if halves := main.get("halves"):
        found.append(
            f"Split-half reliability is the mean correlation over {halves['splits']:,} random "
            "splits of each participant's cells, with the Spearman-Brown correction."
        )
    if "retest" in main:
        what = "Test-retest reliability" if _repeats(study, main) else "Agreement across sessions"
        found.append(f"{what} is ICC(2,1) (Shrout & Fleiss, 1979).")
    return " ".join(found)


def _explanation(study: Study, main: Result) -> str:
    text = (
        "A clear group effect can still be a poor measure of a person. Reliability is the share "
        "of the differences between people's scores that is not noise."
    )
    if "trials_needed" in main:
        text += (
            f" Participants saw about {main['trials_per_cell']:,.0f} trials per cell of the "
            f"{study.phrase()}; a reliability of "
            f"{wording.bounded(study.options.target_reliability)} takes about "
            f"{main['trials_needed']:,}."
        )
    if (n := (main.get("halves") or main["retest"])["n"]) < _FEW:
        text += f" With {n} participants, all of this is a rough guide."
    return text


def _figure(study: Study, main: Result, part: Section) -> None:
    projection, pairs, captions = None, None, []
    if "trials_needed" in main:
        keys = ("split_half", "trials_per_cell", "trials_needed")
        projection = (*(main[key] for key in keys), study.options.target_reliability)
        captions.append(
            "Split-half reliability as measured (dot) and as projected to other lengths."
        )
    if "retest" in main:
        sessions = two_sessions(study.effects[study.main]).items()
        pairs = {
            f"Session {label} ({study.scale.unit})": level.scores(study.options.measure)
            * study.scale.factor
            for label, level in sessions
        }
        captions.append("Each participant's effect in two sessions; on the diagonal they agree.")
    if len(captions) == 2:
        captions = [
            f"{s}: {c[0].lower() + c[1:]}" for s, c in zip(("Left", "Right"), captions, strict=True)
        ]
    if captions:
        draw = partial(plots.reliability, projection=projection, pairs=pairs)
        part.body.append(Figure("reliability", " ".join(captions), draw, (7.5, 3.0)))


def _table(rows: dict[str, Result], study: Study) -> Table:
    data, shown = [], []
    for label, result in rows.items():
        halves, retest = result.get("halves", {}), result.get("retest", {})
        errors = result.get("retest_errors", {})
        low, high = halves.get("interval95", (np.nan, np.nan))
        data.append(
            {"effect": label, **flat(result), "split_half_low": low, "split_half_high": high}
            | {"split_half_n": halves.get("n")}
            | {f"retest_{key}": value for key, value in flat(retest).items()}
            | {f"retest_errors_{key}": value for key, value in flat(errors).items()}
        )
        shown.append(
            {
                "Effect": label,
                "Split-half": wording.bounded(result.get("split_half")),
                "95% of splits": wording.bounded_interval(halves.get("interval95")),
                "Trials a cell": wording.number(result.get("trials_per_cell"), 0),
                "Needed": wording.number(result.get("trials_needed"), 0),
                "Sessions ICC": wording.bounded(result.get("retest_icc")),
                "95% CI": wording.bounded_interval(retest.get("icc21_ci95")),
                "ICC of errors": wording.bounded(errors.get("icc21")),
            }
        )
    note = (
        "The range of the splits shows how much the choice of halves matters; it is not the "
        "uncertainty from sampling participants."
    )
    if any("trials_needed" in result for result in rows.values()):
        note += (
            " Trials needed are for a reliability of "
            f"{wording.bounded(study.options.target_reliability)}, and cannot be projected from a "
            "value of zero or less. Unequal cells are averaged, and should keep their proportions."
        )
    saved = pd.DataFrame(data).dropna(axis=1, how="all")
    return Table("reliability", "Reliability", saved, without_blanks(pd.DataFrame(shown)), note)


def _prediction(study: Study, errors: Result) -> str:
    scale = study.scale
    raw, shrunken, mean = (
        f"{scale.number(errors[f'{key}_rmse_{scale.key}'])} {scale.unit}"
        for key in ("raw", "shrunken", "group_mean")
    )
    return (
        "As a prediction of each participant's effect in the other session, the raw effect of the "
        f"first misses by {raw} (root mean square), the shrunken estimate by {shrunken}, and the "
        f"group mean by {mean}."
    )
