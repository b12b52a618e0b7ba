"""From another tool's rows to trials in our own columns."""

import numpy as np

from ...wording import counted
from ..dataset import Caution, Dataset
from ..findings import NotData, Question, Unreadable, quoted
from ..table.numbers import Floats, Mask
from ..table.rows import NOT_A_TRIAL
from ..table.text_column import Key
from ..tools.base import Tool
from .accuracy import Accuracy, find_accuracy
from .assemble import as_frame
from .codes import UNKNOWN
from .condition import Condition, condition_choices, find_condition, which_is_the_other
from .id_checks import ask_about_hidden_ids, ask_about_shared_ids, check_stretches, odd_cells
from .order import trial_positions
from .people import identify
from .per_person import read_long_means
from .practice import leave_out_practice, look_for_unmarked_practice
from .task import check_responses, find_reading, name_design
from .times import find_misses, find_rt, read_times
from .word_and_ink import WordAndInk, word_and_ink

_FEWEST_UNTIMED_ERRORS = 10  # fewer could all be misses, in a file with no error


def read_trials(rows: Tool) -> Dataset | None:
    """The test trials, or None if there are none."""
    options, practised = rows.options, leave_out_practice(rows)
    rows.damage_ragged_rows()
    if not rows.live.any():
        return None
    unwanted = "@none" in (options.ink_column, options.condition_column)
    colours = None if unwanted else word_and_ink(rows, options.word_column, options.ink_column)
    condition = _condition(rows, colours)
    if not rows.live.any():
        return None
    if means := read_long_means(rows, condition):
        return means
    identify(rows)
    rows.rt, block = find_rt(rows), rows.first(*rows.block)
    trial = rows.named(options.trial_column or "") or rows.first(rows.trial)
    rows.taken |= {rows.rt, condition.column, block, trial}
    target = colours and (colours.word if options.task == "word" else colours.ink)
    accuracy = find_accuracy(rows, target)
    rows.taken.add(accuracy.column if accuracy else None)
    _leave_out_screens(rows, accuracy, condition, colours)
    times, correct, untimed = _score(rows, read_times(rows), accuracy)
    rows.settle_damage()
    if not rows.live.any():
        return None

    reading, response = find_reading(rows, condition.column), rows.response_column()
    if colours and response and not (options.task or colours.doubt or rows.found.questions):
        check_responses(rows, response, colours, ~reading)
    blocks = rows[block].renamed(lambda text: text or "0") if block else rows.constant("1")
    counters: list[Key] = [rows[trial], blocks, reading] if trial else []
    if not options.participant_column and rows.has_id[rows.live].any():
        ask_about_shared_ids(rows, counters)
    elif not options.participant_column and type(rows) is Tool:
        ask_about_hidden_ids(rows, condition.codes, counters, not (accuracy or colours or response))
    position, ordered = trial_positions(rows, blocks)
    in_order = np.flatnonzero(rows.live)[np.argsort(position[rows.live], kind="stable")]
    if not practised:
        look_for_unmarked_practice(rows, in_order, block if block != condition.column else None)
    if not rows.found.questions:
        check_stretches(rows, in_order, condition.codes)

    ours: dict[str, Key] = {"block": blocks, "correct": correct, "@order": position}
    ours |= {"trial": rows[trial].numbers} if trial and options.trial_column != "@row" else {}
    ours |= {"untimed": untimed} if untimed[rows.live].any() else {}
    renamed = {colours.word: "word", colours.ink: "ink_colour"} if colours else {}
    frame = as_frame(rows, condition.codes, times, reading, ours, renamed, rows.taken - {block})
    design = name_design(rows, condition.own_names, bool(colours))
    return Dataset(frame, design=design, ordered=ordered, odd_cells=odd_cells(rows))


def _condition(rows: Tool, colours: WordAndInk | None) -> Condition:
    """Find the condition, and leave out the rows that have none or another."""
    found, blank = find_condition(rows, colours), rows.nothing
    if not found and rows.logs_screens and len(rows) < 5 * len(rows.sheets):
        raise NotData("a run that stopped before its first trial")
    if not found:
        text = (
            f"{rows.place()}: no Stroop contrast: no column says which trials were congruent, "
            "and no pair is named as a colour word and its ink. --contrast COLUMN=A,B compares "
            "two levels of any column."
        )
        raise Unreadable(Question(text, condition_choices(rows, None)))
    rows.decide(f"Condition: {found.how}.")
    if name := found.column:
        blank, other = ~rows[name].filled, rows.filled(name) & (found.codes == UNKNOWN)
        labels = list(rows[name].counts(other))
        rows.found.if_no_contrast += which_is_the_other(rows, found, labels)
        rows.leave_out(other, "another condition", note=f"whose {name} is {quoted(labels)}")
    elif colours:
        blank = ~rows[colours.word].filled & ~rows[colours.ink].filled
    rows.leave_out(blank & rows.logs_screens, NOT_A_TRIAL)
    rows.leave_out(blank, "no condition", note="with no condition")
    return found


def _leave_out_screens(
    rows: Tool, accuracy: Accuracy | None, condition: Condition, colours: WordAndInk | None
) -> None:
    """Leave out rows with no condition or no sign of a trial. A trial with no word is damaged."""
    timed, unknown = rows[rows.rt].filled, condition.codes == UNKNOWN
    judged = ~np.isnan(accuracy.correct) if accuracy else timed
    if rows.logs_screens and accuracy and not rows.blank_is_miss:
        signs = [timed, judged, *(mask for mask, _ in rows.misses())]
        signs += [rows[key].one_of(["none"])] if (key := rows.response_column()) else []
        rows.leave_out(~np.logical_or.reduce(signs), NOT_A_TRIAL)
    if colours and not condition.column:
        no_word = unknown & rows[colours.ink].filled & judged
        rows.damage(no_word, f"{colours.word} is empty, so the condition is unknown")
    rows.leave_out(unknown & (rows.logs_screens | ~(timed | judged)), NOT_A_TRIAL)
    rows.leave_out(unknown, "no condition", note="with no condition")


def _score(rows: Tool, times: Floats, accuracy: Accuracy | None) -> tuple[Floats, Floats, Mask]:
    """The times with NaN for a miss, the verdicts, and the responses that have no time."""
    correct = accuracy.correct if accuracy else np.full(len(rows), np.nan)
    ways = find_misses(rows, times, correct)
    ways += [(accuracy.missed, f"its code in {accuracy.column}")] if accuracy else []
    # A blank time is no miss if the row is right or has a key, or if no error was ever timed.
    answered = rows.live & ~np.logical_or.reduce([mask for mask, _ in ways])
    blank, wrong = answered & np.isnan(times), answered & (correct == 0)
    keyed = (key := rows.response_column()) and rows.filled(key).any()
    withheld = wrong.sum() >= _FEWEST_UNTIMED_ERRORS and blank[wrong].all()
    untimed = blank & ((correct == 1) | (wrong & bool(keyed or withheld)))
    missed, said = rows.nothing, []
    for mask, how in [(np.isnan(times) & ~untimed, f"no time in {rows.rt}"), *ways]:
        said += [how] * bool((mask & rows.live & ~missed).any())
        missed |= mask
    if accuracy:
        rows.leave_out(np.isnan(correct) & ~missed, "no verdict", note="with a time but no verdict")
        _note_odd_verdicts(rows, accuracy, missed, untimed)
    else:
        fact = "Accuracy was not read, so any wrong answers are in the mean response times."
        advice = "If a column holds it, name it with --accuracy-column."
        rows.found.cautions.append(Caution(fact, "" if rows.options.accuracy_column else advice))
    unread = "not recorded, so every response counts as right"
    rows.decide(f"Accuracy: {accuracy.how if accuracy else unread}.")
    if said:
        rows.decide(f"No response: {'; '.join(said)}.")
    correct = np.where(missed & ~np.isnan(times), 0.0, correct if accuracy else 1.0 - missed)
    return np.where(missed, np.nan, times), correct, untimed


def _note_odd_verdicts(rows: Tool, accuracy: Accuracy, missed: Mask, untimed: Mask) -> None:
    name, correct = accuracy.column, accuracy.correct
    if name and len(judged := correct[rows.live & ~missed]) >= 20 and judged.mean() < 0.5:
        rows.note(f"under half the responses are right. Check what {name} means.")
    if name and rows.live.sum() >= 100 and (correct[rows.live] == 1).all():
        rows.note(f"{name} marks every trial as right, so it may say nothing.")
    if untimed.any():
        errors = (untimed & (correct == 0)).sum()
        text = f"{counted(untimed.sum(), 'response')} with no time in {rows.rt}, {errors:,} wrong"
        rows.note(f"{text}. They count towards accuracy, and not as misses.", untimed)
