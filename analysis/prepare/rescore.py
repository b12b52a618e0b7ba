"""Our own logs, judged again: cards by the rules engine, other trials against their target."""

from typing import Any

import numpy as np
import pandas as pd

from ...experiment.logformat.trials import card_from_cells
from ...stimuli.errors import StrooplabError
from ...stimuli.scoring import ANTICIPATION_MS, Outcome
from ...stimuli.stroopd.cards import required_colour
from ...stimuli.stroopd.scoring import score
from .trials import Codes, Mask, numbers, previous_row

_CARD = ["card_kind", "word_colour", "ink_colour", "background_colour"]
_VERDICT = ["task", "congruency", "target_colour", "correct", "outcome"]
_PLACE = ["participant", "session", "trial"]


def rescore(trials: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The trials with fresh verdicts, and a row for each cell in which the log differs."""
    trials = trials.reset_index(drop=True)
    cards = np.zeros(len(trials), dtype=bool)
    if {*_CARD, *_VERDICT, "response_colour"} <= set(trials):
        cards = trials["card_kind"].notna().to_numpy()
    targets = ~cards & {"target", "response"}.issubset(trials)
    if targets.any():
        targets &= trials["target"].notna().to_numpy()
    if not (cards | targets).any():
        return trials, None
    before, found = previous_row(trials), []
    verdicts = _by_the_rules(trials, cards, before) if cards.any() else {}
    if targets.any():
        target, response = (trials[name][targets].astype(object) for name in ("target", "response"))
        own = response.eq(target).astype(float)
        verdicts["correct"] = pd.concat([own, verdicts["correct"]]) if verdicts else own
    for name, engine in verdicts.items():
        logged = trials[name][engine.index]
        engine = engine[engine.ne(logged).to_numpy(dtype=bool, na_value=True)]
        if name == "outcome" and len(engine):
            engine = engine[~_either_error(trials, engine, before)]
        if len(engine):
            wrong = trials.loc[engine.index, _PLACE]
            found.append(wrong.assign(column=name, logged=logged[engine.index], engine=engine))
            trials[name] = trials[name].astype(object)
            trials.loc[engine.index, name] = engine
            _mend_history(trials, name, before, trials.index.isin(engine.index))
    columns = [*_PLACE, "column", "logged", "engine"]
    return trials, pd.concat(found).sort_index() if found else pd.DataFrame(columns=columns)


def _by_the_rules(trials: pd.DataFrame, cards: Mask, before: Codes) -> dict[str, "pd.Series[Any]"]:
    """The engine's verdicts on the cards whose log says anything else."""
    rt, response = numbers(trials, "rt_ms"), trials["response_colour"]
    # All that the engine looks at, and what was logged. A study has a few thousand such cases.
    cases = trials[[*_VERDICT, *_CARD]].assign(
        response=response,
        rt=np.where(np.isnan(rt), np.nan, np.where(rt < ANTICIPATION_MS, 0, ANTICIPATION_MS)),
        previous=response.take(before.clip(0)).set_axis(trials.index).where(before >= 0),
    )[cards]
    case = cases.groupby(list(cases), dropna=False, sort=False, observed=True).ngroup().to_numpy()
    examples = cases[~pd.Series(case).duplicated().to_numpy()]
    shown = examples.drop(columns=_VERDICT).itertuples()
    judged = pd.DataFrame([_judge(trials, row, cells) for row, *cells in shown], columns=_VERDICT)
    logged = examples[_VERDICT].to_numpy(object)
    differs = judged.to_numpy(object) != np.where(pd.isna(logged), np.array(None), logged)
    rows = differs.any(axis=1)[case]
    verdicts = judged.take(case[rows]).set_axis(cases.index[rows])
    return {name: verdicts[name] for name in _VERDICT}


def _either_error(trials: pd.DataFrame, engine: "pd.Series[Any]", before: Codes) -> Mask:
    """After a gap or a break, a repeated response cannot be told from any other error."""
    unsure = before < 0
    if "previous_congruency" in trials:
        unsure |= trials["previous_congruency"].isna().to_numpy()
    either = [Outcome.PERSEVERATION.value, Outcome.OTHER.value]
    both = engine.isin(either) & trials["outcome"][engine.index].isin(either)
    return np.asarray(unsure[engine.index] & both)


def _judge(trials: pd.DataFrame, row: int, cells: Any) -> tuple[str, str, str, float, str]:
    kind, word, ink, background, response, rt, previous = (None if pd.isna(c) else c for c in cells)
    try:
        card = card_from_cells(str(kind), word, str(ink), str(background))
        target, verdict = required_colour(card), score(card, response, rt, previous)
    except ValueError as error:
        participant, session, trial = trials[_PLACE].iloc[row]
        raise StrooplabError(
            f"Participant {participant}, session {session}, trial {trial}: the card and response "
            f"cannot be scored ({error}). Restore this log from its original."
        ) from error
    congruency = card.congruency.value
    return card.kind.task, congruency, str(target), float(verdict.correct), verdict.outcome.value


def _mend_history(trials: pd.DataFrame, name: str, before: Any, changed: Any) -> None:
    """The next row repeats a trial's congruency and verdict, so it must change with them."""
    if (copy := f"previous_{name}") in trials:
        stale = (before >= 0) & changed[before] & trials[copy].notna().to_numpy()
        values = trials[copy].to_numpy(dtype=object, copy=True)
        values[stale] = trials[name].to_numpy()[before[stale]]
        trials[copy] = values
