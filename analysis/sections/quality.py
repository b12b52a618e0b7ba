"""What a reader should know about the recordings before trusting the numbers."""

from functools import partial

import pandas as pd

from .. import wording
from ..prepare.session_files import troubles
from ..prepare.trials import holds, occurring
from ..prepare.trimming import analysed, disturbed
from ..statistics.study import IN_ROUNDS, Study
from .section import Section, Table

# The share of test trials outside the window above which the window itself is suspect.
_MUCH = 0.2


def check_quality(study: Study, counts: pd.DataFrame, part: Section) -> None:
    for doubt in study.design.doubts:
        part.caution(doubt)
    compared = {c for name in study.effects for c in study.design.contrasts[name].compare}
    for fact, advice, column in study.data.cautions:
        if column not in (*study.by, *compared):
            part.caution(fact, advice)
    _rescoring(study, part)
    _window(study, counts, part)
    if study.data.native:
        _sessions(study, part)
        _disturbances(study, part)
        _mixtures(study, part)


def _rescoring(study: Study, part: Section) -> None:
    if (found := study.mismatches) is None:
        return
    rows = found.index.nunique()
    part.results["rescoring"] = {"rows": len(study.trials), "mismatches": rows}
    cards = bool(occurring(study.trials, "card_kind"))
    if not rows:
        how = (
            "The rules engine scored every card again and"
            if cards
            else "Scoring each response again"
        )
        part.body.append(f"{how} agreed with the logs.")
        return
    first = found.iloc[0]
    part.caution(
        f"Rescoring found a mismatch on {wording.counted(rows, 'trial')}, and the "
        "new verdict was used in place of the log's.",
        f"The first is in {first['column']} of participant {first['participant']}, session "
        f"{first['session']}, trial {first['trial']}. Was the log edited? "
        "See tables/rescoring.csv.",
    )
    shown = found.fillna("").astype(str).rename(columns=str.capitalize)
    part.body.append(Table("rescoring", "Where the logs and the engine disagree", found, shown))


def _window(study: Study, counts: pd.DataFrame, part: Section) -> None:
    outside = int(counts["total"][["too fast", "too slow"]].sum())
    if outside > _MUCH * (tested := int(analysed(study.trials).sum())):
        part.caution(
            f"{100 * outside / tested:.0f}% of the test trials fall outside the window.",
            "Check the unit of the times, and --min-rt and --max-rt.",
        )


def _sessions(study: Study, part: Section) -> None:
    sessions = [s for s in study.data.sessions if s.get("participant") not in study.excluded]
    if problems := len(study.data.log_problems):
        part.caveats.append(
            f"Checking the logs against their session files found "
            f"{wording.counted(problems, 'fault')}, so the data may be incomplete."
        )
    for trouble, names in troubles(sessions).items():
        part.caution(f"{trouble} ({wording.counted(len(names), 'session')}).", who=names)
    part.results["incomplete_sessions"] = [
        {key: session.get(key) for key in ("participant", "session")}
        for session in sessions
        if session.get("completed") is False
    ]


def _disturbances(study: Study, part: Section) -> None:
    trials, test = study.trials, analysed(study.trials)
    if not (upset := disturbed(trials) & test).any():
        return
    kinds = {
        "lost_focus": "the window lost focus",
        "dropped_frames": "a frame was dropped",
        "clock_step_ms": "the clock jumped, which is already corrected",
    }
    counts = {k: int((disturbed(trials[[k]]) & test).sum()) for k in kinds if k in trials}
    part.results["disturbed_trials"] = counts
    what = "; ".join(f"on {count:,} {kinds[key]}" for key, count in counts.items() if count)
    text = f"{wording.counted(int(upset.sum()), 'test trial')} had a disturbance: {what}."
    if study.options.trimming.drop_disturbed:
        part.body.append(f"{text} These were left out.")
    else:
        part.caution(
            f"{text} No trial was left out for that reason.", "--drop-disturbed leaves them out."
        )


def _mixtures(study: Study, part: Section) -> None:
    found = partial(occurring, study.trials, rows=analysed(study.trials))
    if len(sources := found("source")) > 1:
        part.caution(f"These results pool the sources {wording.listed(sources)}.")
    if len(protocols := found("protocol")) > 1:
        part.caution(f"These results pool the protocols {wording.listed(protocols)}.")
    elif (versions := _versions(study)) > 1:
        part.caution(
            f"The protocol ran with {versions} different sets of settings, which are pooled.",
            "--by protocol_hash compares them.",
        )


def _versions(study: Study) -> int:
    """How many sets of settings are pooled. Those of different rounds are not."""
    test = analysed(study.trials)
    rounds = occurring(study.trials, "session") if study.data.source in IN_ROUNDS else []
    parts = [test & holds(study.trials, "session", each) for each in rounds] or [test]
    return max(len(occurring(study.trials, "protocol_hash", rows)) for rows in parts)
