"""The sample and the trimming, in sentences for a methods section."""

import math
from collections import Counter

import numpy as np
import pandas as pd

from .. import wording
from ..prepare.trials import numbers, occurring
from ..prepare.trimming import Trimming, analysed, go_no_go
from ..statistics.measures import untimed
from ..statistics.study import IN_ROUNDS, Study
from .provenance import software

_SELST = "procedure with a moving criterion (Van Selst & Jolicoeur, 1994)"
_SUMMARIES = {"mean": "mean", "median": "median", "log": "mean of the natural logarithms"}


def methods(study: Study, counts: pd.DataFrame) -> str:
    sentences = [*_tasks(study), *_sample(study)]
    if study.data.per_person:
        logs = " Tests were on their logarithms." if study.options.measure == "log" else ""
        return " ".join(
            [*sentences, f"The table held untrimmed summaries, not single trials.{logs}"]
        )
    total, test = counts["total"], analysed(study.trials)
    tested, trimming = int(test.sum()), study.options.trimming

    def share(status: str) -> str:
        percent = 100 * total[status] / tested
        return "none" if not percent else "< 0.1%" if percent < 0.05 else f"{percent:.1f}%"

    errors = untimed(study.trials) & (numbers(study.trials, "correct") == 0)
    removed, among = [], f", {errors.sum():,} errors among them" * bool(errors.any())
    if total["no response"]:
        removed.append(f"trials without a response time{among} ({share('no response')})")
    if trimming.min_ms > 0:
        removed.append(f"responses under {trimming.min_ms:,g} ms ({share('too fast')})")
    if math.isfinite(trimming.max_ms):
        removed.append(f"responses over {trimming.max_ms:,g} ms ({share('too slow')})")
    if trimming.drop_disturbed:
        removed.append(f"trials with a technical disturbance ({share('disturbed')})")
    if trimming.drop_post_error:
        removed.append(f"trials after an error or a timeout ({share('after an error')})")
    if total["no verdict"]:
        removed.append(f"trials without a recorded accuracy ({share('no verdict')})")
    sentences.append(f"Of {tested:,} test trials, we removed {wording.listed(removed) or 'none'}.")
    if total["error"]:
        sentences.append(f"Response time analyses also left out errors ({share('error')}).")
    if trimming.rule != "none":
        cells = wording.listed(("participant", "condition", *trimming.within))
        sentences.append(f"Within each {cells}, {_rule(trimming)} ({share('outlier')}).")
    if trimming.errors_from == "all":
        sentences.append("Error rates include timeouts and responses outside the window.")
    if (stopping := test & go_no_go(study.trials)).any():
        withheld = study.trials["target"][stopping].isna().sum()
        sentences.append(
            f"On {withheld:,} test trials it was right to give no response, so that task's error "
            "rates count all its trials, with misses and false alarms as errors."
        )
    pooled = len(occurring(study.trials, "session", test)) > 1
    compared = (
        *study.by,
        *(c for name in study.effects for c in study.design.contrasts[name].compare),
    )
    sessions = ", with sessions pooled" + " except where they are compared" * (
        "session" in compared
    )
    sentences.append(
        f"Each participant's response times in a condition were summarised by the "
        f"{_SUMMARIES[study.options.measure]}{sessions * pooled}."
    )
    sentences += [
        f"The {task.phrase()} was taken from {basis}."
        for task in study.by_task()
        if (basis := task.effects[task.main].basis) != "test trials"
    ]
    return " ".join(sentences)


def _tasks(study: Study) -> list[str]:
    """What was done. A class's rounds share a task's name, but not its description."""
    rounds = {
        record["session"]: " ".join(task["method"] for task in record["tasks"].values())
        for record in study.data.sessions
        if study.data.source in IN_ROUNDS and record.get("tasks")
    }
    if len(set(rounds.values())) > 1:
        return [f"Session {number}: {rounds[number]}" for number in sorted(rounds)]
    return list(filter(None, study.design.methods.values()))


def _sample(study: Study) -> list[str]:
    """Who and what was read, set aside and excluded. The counts add up to those analysed."""
    data, read = study.data, len(study.flags)
    unread = Counter(
        why for who, why in data.people_left_out.items() if who not in study.flags.index
    )
    people = wording.counted(read + unread.total(), "participant")
    sentences = [f"Data from {people} were read with strooplab {software()['strooplab']}."]
    for noun, counts in (("participant", unread), ("row", Counter(data.left_out))):
        if counts.total():
            reasons = "; ".join(f"{reason}: {count:,}" for reason, count in (+counts).items())
            sentences.append(f"We set aside {wording.counted(counts.total(), noun)} ({reasons}).")
    if data.unreadable:
        sentences.append(f"{wording.counted(len(data.unreadable), 'file')} could not be read.")
    sentences += _exclusions(study)
    left = int((~study.flags.index.isin(list(study.excluded))).sum())
    whole = int(np.isfinite(study.effects[study.main].scores()).sum()) if study.main else left
    if whole < left:
        sentences.append(
            f"Of the {left:,} analysed, {left - whole:,} lacked a valid trial in a cell of the "
            f"{study.phrase()}, which left {whole:,} for it."
        )
    elif unread or study.excluded or data.unreadable:
        sentences.append(f"This left {wording.counted(left, 'participant')}.")
    elif not data.left_out.get("dropped by the teacher"):
        sentences.append("No participant was excluded.")
    return sentences


def _exclusions(study: Study) -> list[str]:
    named = sum(reason == "by request" for reason in study.excluded.values())
    sentences, limits = [], study.options.limits
    if named:
        sentences.append(f"We excluded {wording.counted(named, 'participant')} [give the reason].")
    if flagged := len(study.excluded) - named:
        sentences.append(
            f"We excluded {wording.counted(flagged, 'participant')} for having under "
            f"{limits.min_accuracy:g}% correct (or under half in a condition), over "
            f"{limits.max_anticipations:g}% anticipations, over {limits.max_timeouts:g}% missing "
            f"or slow responses, or under {limits.min_trials} valid trials in a cell."
        )
    return sentences


def _rule(trimming: Trimming) -> str:
    if trimming.rule not in ("sd", "mad"):
        return f"outliers were removed by the {trimming.rule.replace('d-r', 'd r')} {_SELST}"
    side = "above" if trimming.upper_only else "from"
    spread = {
        "sd": f"SD {side} the mean",
        "mad": f"scaled median absolute deviations {side} the median",
    }
    return f"we removed response times more than {trimming.cutoff:g} {spread[trimming.rule]}"
