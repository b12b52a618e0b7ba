"""What limits an effect: who and what it leaves out, and what else could have caused it."""

import numpy as np

from ..prepare.trials import Mask, occurring
from ..statistics.effects import with_errors
from ..statistics.inference import Floats, NotComputable, Result
from ..statistics.repetition import repeats_a_feature
from ..statistics.selection import is_blocked
from ..statistics.study import IN_ROUNDS, Study
from ..wording import counted, listed
from .section import Section
from .tables import apa_test


def add_cautions(study: Study, results: dict[str, Result], part: Section) -> None:
    _main_effect(study, results[study.main], part)
    for name, result in results.items():
        contrast, selection = study.design.contrasts[name], study.effects[name]
        if lacking := result["lacking_a_cell"]:
            part.caution(
                f"The {study.phrase(name)} rests on {counted(result['n'], 'participant')}, and "
                f"leaves out {len(lacking):,} with no valid trial in one of its cells.",
                who=lacking,
            )
        if "previous_congruency" in contrast.columns:
            _repetitions(study, name, result, part)
        rounds = occurring(study.trials, "session", selection.cell >= 0)
        if len(rounds) > 1 and study.data.source in IN_ROUNDS:
            part.caution(
                f"The {study.phrase(name)} draws on different rounds, which also differ in their "
                "order, cards and answer buttons.",
                "Do not interpret it.",
            )
        tasks = occurring(study.trials, "task", selection.cell >= 0)
        if len(tasks) > 1 and "task" not in contrast.columns:
            text = f"The {study.phrase(name)} pools the tasks {listed(tasks)}."
            if name in study.asked.within:
                part.caution(text, "--by task gives it for each.")
            else:  # The protocol asked for that, so it is no cause for a warning.
                part.caveats.append(text)
    _lists(study, part)


def _main_effect(study: Study, result: Result, part: Section) -> None:
    selection, title = study.effects[study.main], study.phrase()
    in_order = study.data.ordered and not study.data.per_person
    if in_order and selection.by_share and is_blocked(study.trials, selection.cell >= 0):
        part.caution(
            "The conditions came in whole lists, not shuffled. That inflates the effect and its "
            "reliability.",
            "Do not compare them with those of shuffled trials.",
        )
    if len(far := study.flags.index[_far_out(selection.scores(study.options.measure))]):
        part.caution(
            f"The {title} of {listed(far)} lies very far from the others, and is kept in.",
            "Check those data. The Wilcoxon test is little moved by them.",
        )
    if len(loads := occurring(study.trials, "_load", selection.cell >= 0)) > 1:
        *others, last = (f"the {load}" for load in reversed(loads))
        part.body.append(f"The {title} pools {', '.join(others)} and {last} episodes.")
        part.caveats.append(str(part.body[-1]))
    errors = result.get("errors", {})
    if max(result.get("p", 1), errors.get("p", 1)) < 0.05 and result["t"] * errors["t"] < 0:
        part.caution(
            f"The {title} points one way in time and the other in errors. Participants may have "
            "traded accuracy for speed."
        )


def _lists(study: Study, part: Section) -> None:
    apart = {study.phrase(name): s for name, s in study.effects.items() if s.shares}
    if apart:
        shares = sorted({share for selection in apart.values() for share in selection.shares})
        lost = sum((s.cell >= 0).sum() > (s.layout[0] >= 0).sum() for s in apart.values())
        part.caution(
            f"The blocks differed in their share of congruent trials, so the {listed(apart)} "
            f"{'was' if len(apart) == 1 else 'were'} computed within each share "
            f"({listed(f'{share}%' for share in shares)}, neutral trials aside) and then averaged."
            + " Where a participant's blocks of one share lacked a cell, they were left out."
            * bool(lost),
            "--pool-lists pools the blocks instead.",
        )
    elif study.options.pool_lists:
        part.caveats.append("Blocks were pooled, whatever their share of congruent trials.")


def _repetitions(study: Study, name: str, result: Result, part: Section) -> None:
    """Repeated stimuli can pass for a sequence effect (Mayr et al., 2003)."""
    selection, repeats = study.effects[name], repeats_a_feature(study.trials)
    if repeats is not None and not (repeats & (selection.cell >= 0)).any():
        return
    text = "Stimuli that repeat from one trial to the next can produce a sequence effect"
    if repeats is None:
        text += " by themselves, and such trials could not be told from the rest."
    else:
        try:
            clean = with_errors(selection.only(~repeats), study.options.measure)
        except NotComputable as reason:
            part.not_computed[f"effects.{name}.no_repetition"] = str(reason)
            text += " by themselves. Here a cell is empty without such trials."
        else:
            result["no_repetition"] = clean
            text += f" by themselves. Without them it was {apa_test(clean, study.scale)}."
    part.body.append(text)
    part.caveats.append(text)


def _far_out(scores: Floats) -> Mask:
    """Scores over ten robust SDs from the median, which suggests a typing error."""
    if np.isfinite(scores).sum() < 10:
        return np.zeros(len(scores), dtype=bool)
    distance = np.abs(scores - np.nanmedian(scores))
    return np.asarray(distance > 10 * 1.4826 * (np.nanmedian(distance) or np.inf))
