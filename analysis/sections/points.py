"""The points that participants earned. With a timed block, they are the main finding."""

import pandas as pd

from .. import wording
from ..prepare.trimming import analysed
from ..statistics.inference import Result, mean_interval
from ..statistics.points import points_by_part, split_half_of_sums
from ..statistics.study import Study
from .section import Section, Table


def section(study: Study) -> Section | None:
    if not study.data.native or "earned" not in study.trials:
        return None
    trials = study.trials[analysed(study.trials) & study.trials["earned"].notna()]
    if trials.empty:
        return None
    is_timed = "elapsed_ms" in trials and bool(trials["elapsed_ms"].notna().any())
    part = Section("Points", is_main=is_timed)
    trials = _of_whole_sessions(trials, study, part)
    if trials.empty:
        part.not_computed["points"] = "No session with points was finished."
        return part
    parts = points_by_part(trials)
    points = parts.sum(axis=1).round(6)
    result = part.results["points"] = mean_interval(points) | {"timed": is_timed}
    part.participants = points.to_frame("points")
    part.finding = _finding(study, points, result)
    part.apa_methods = (
        "A participant's score was the sum of their points over all test trials, untrimmed"
        + ", averaged over sessions" * (trials["session"].nunique() > 1)
        + "."
    )
    spread = f" (SD = {wording.number(result['sd'])})" if "sd" in result else ""
    part.apa_results = f"The mean score was {wording.number(result['mean'])} points{spread}."
    table = _table(points, trials, study.by)
    part.body, part.terminal = [part.apa_methods, table], [table]
    with part.attempt("points.split_half"):
        result["split_half"] = split_half_of_sums(parts)["reliability"]
        cut = "six equal spans of time" if is_timed else "six interleaved sets of trials"
        text = (
            f"The score's split-half reliability was {wording.bounded(result['split_half'])} (each "
            f"block cut into {cut}; mean r of all ten halvings, Spearman-Brown corrected)."
        )
        part.apa_results += f" {text}"
        part.body.append(text)
        part.terminal.append(text)
    return part


def _of_whole_sessions(trials: pd.DataFrame, study: Study, part: Section) -> pd.DataFrame:
    """A sum from a session that broke off would be too low."""
    records = (s for s in study.data.sessions if s.get("completed") is False)
    unfinished = [(str(s.get("participant")), str(s.get("session"))) for s in records]
    visits = pd.MultiIndex.from_frame(trials[["participant", "session"]].astype(str))
    if (cut := visits.isin(unfinished)).any():
        names = [f"{who} (session {number})" for who, number in visits[cut].unique()]
        part.caution("Unfinished sessions were given no points.", who=names)
    return trials[~cut]


def _finding(study: Study, points: "pd.Series[float]", result: Result) -> str:
    kind = "simulated participant" if study.simulated else "participant"
    if len(points) == 1:
        score = f"{points.iloc[0]:g}".replace("-", "−")
        return f"{kind.capitalize()} {points.index[0]} scored {score} points."
    mean, bounds = wording.number(result["mean"]), map(wording.number, result.get("ci95", ()))
    interval = f" (95% interval {' to '.join(bounds)})" * ("ci95" in result)
    return f"On average, {wording.counted(len(points), kind)} scored {mean} points{interval}."


def _table(points: "pd.Series[float]", trials: pd.DataFrame, by: tuple[str, ...]) -> Table:
    """Everyone, and each level of a --by column that differs only between people."""
    groups = {"All": points}
    for column in by:
        levels = trials[column].groupby(trials["participant"].astype(str))
        if levels.nunique().max() == 1:
            split = points.groupby(levels.first(), observed=True)
            groups |= {f"{column} = {level}": own for level, own in split}
    described = {name: mean_interval(own) for name, own in groups.items()}
    data = pd.DataFrame(
        {"group": name, "n": d["n"], "mean": d["mean"], "sd": d.get("sd", float("nan"))}
        for name, d in described.items()
    )
    shown = data.set_axis(["Participants", "n", "Mean", "SD"], axis=1)
    shown["95% CI"] = [wording.interval(d.get("ci95")) for d in described.values()]
    return Table("points", "Points", data, shown)
