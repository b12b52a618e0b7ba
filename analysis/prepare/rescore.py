"""Our own logs, judged again by the rules engine from the card and the response."""

from typing import Any

import numpy as np
import pandas as pd

from ...experiment.logformat.trials import card_from_cells
from ...stimuli.errors import StrooplabError
from ...stimuli.stroopd.cards import Colour, required_colour
from ...stimuli.stroopd.scoring import ANTICIPATION_MS, Outcome, score
from .trials import numbers, previous_row

_CARD = ["card_kind", "word_colour", "ink_colour", "background_colour"]
_VERDICT = ["task", "congruency", "target_colour", "correct", "outcome"]
_PLACE = ["participant", "session", "trial"]


def can_rescore(trials: pd.DataFrame) -> bool:
    return len(trials) > 0 and {*_CARD, *_VERDICT, "response_colour"} <= set(trials)


def rescore(trials: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials with the engine's verdicts, and a row for each cell in which the log differs."""
    trials = trials.reset_index(drop=True)
    before, rt = previous_row(trials), numbers(trials, "rt_ms")
    response = trials["response_colour"]
    # All that the engine looks at. A study has only a few thousand different such cases.
    cases = trials[_CARD].assign(
        response=response,
        rt=np.where(np.isnan(rt), np.nan, np.where(rt < ANTICIPATION_MS, 0, ANTICIPATION_MS)),
        previous=response.take(before.clip(0)).set_axis(trials.index).where(before >= 0),
    )
    case = cases.groupby(list(cases), dropna=False, sort=False, observed=True).ngroup().to_numpy()
    first = np.unique(case, return_index=True)[1]
    examples = cases.iloc[first].to_numpy(dtype=object)
    verdicts = pd.DataFrame(
        [_judge(trials, row, cells) for row, cells in zip(first, examples, strict=True)],
        columns=_VERDICT,
    )
    # The response before is not known for certain after a gap or a break.
    unsure = before < 0
    if "previous_congruency" in trials:
        unsure |= trials["previous_congruency"].isna().to_numpy()
    found = []
    for name in _VERDICT:
        engine, logged = verdicts[name].take(case).set_axis(trials.index), trials[name]
        differs = engine.ne(logged).to_numpy(dtype=bool, na_value=True)
        if name == "outcome" and differs.any():
            either = [Outcome.PERSEVERATION.value, Outcome.OTHER.value]
            differs = differs & ~(unsure & (engine.isin(either) & logged.isin(either)).to_numpy())
        if differs.any():
            wrong = trials.loc[differs, _PLACE]
            found.append(wrong.assign(column=name, logged=logged[differs], engine=engine[differs]))
            trials[name] = engine.where(differs, logged.astype(object))
            _mend_history(trials, name, before, differs)
    columns = [*_PLACE, "column", "logged", "engine"]
    return trials, pd.concat(found).sort_index() if found else pd.DataFrame(columns=columns)


def _judge(trials: pd.DataFrame, row: int, cells: Any) -> tuple[str, str, str, float, str]:
    kind, word, ink, background, response, rt, previous = (None if pd.isna(c) else c for c in cells)
    try:
        card = card_from_cells(str(kind), word, str(ink), str(background))
        played, last = (Colour(colour) if colour else None for colour in (response, previous))
        target, verdict = required_colour(card), score(card, played, rt, last)
    except ValueError as error:
        participant, session, trial = trials[_PLACE].iloc[row]
        raise StrooplabError(
            f"Participant {participant}, session {session}, trial {trial}: the card and response "
            f"cannot be scored ({error}). Restore this log from its original."
        ) from error
    congruency = card.congruency.value
    return card.kind.task, congruency, target.value, float(verdict.correct), verdict.outcome.value


def _mend_history(trials: pd.DataFrame, name: str, before: Any, changed: Any) -> None:
    """The next row repeats a trial's congruency and verdict, so it must change with them."""
    if (copy := f"previous_{name}") in trials:
        stale = (before >= 0) & changed[before] & trials[copy].notna().to_numpy()
        values = trials[copy].to_numpy(dtype=object, copy=True)
        values[stale] = trials[name].to_numpy()[before[stale]]
        trials[copy] = values
