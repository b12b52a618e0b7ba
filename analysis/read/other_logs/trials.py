"""From another tool's rows to trials in our own columns."""

import numpy as np
import pandas as pd

from ...wording import counted
from ..dataset import CORE_COLUMNS, Caution
from ..findings import NotData, Question, Unreadable, quoted
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.numbers import simple_numbers, typed
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Cells, Floats, Ints, Mask, groups
from ..tools.base import Tool
from .accuracy import Accuracy, find_accuracy
from .assemble import Part
from .condition import Condition, condition_choices, find_condition
from .id_checks import ask_about_hidden_ids, ask_about_shared_ids, odd_cells
from .order import trial_positions
from .people import People, identify
from .per_person import read_long_means
from .stretches import check_stretches
from .task import ask_if_responses_follow_the_word, find_reading, name_design
from .times import check_times, find_misses, find_rt, read_times
from .trial_rows import (
    ask_about_short_first_block,
    is_filtered,
    leave_out_practice,
    note_short_openings,
)
from .word_and_ink import UNKNOWN, WordAndInk

_FEWEST_UNTIMED_ERRORS = 10  # fewer could all be misses, in a file with no error


def read_trials(tool: Tool, options: ReadOptions) -> Part | None:
    """The test trials, or None if there are none."""
    rows = tool.rows
    practised = leave_out_practice(tool, options)
    rows.damage_ragged_rows()
    if not rows.live.any():
        return None
    condition, colours = _condition(tool, options)
    _leave_out_other_conditions(tool, condition, colours)
    if not rows.live.any():
        return None
    if means := read_long_means(tool, condition, options):
        return means
    people = identify(tool, options)
    rt = find_rt(tool, options)
    block = rows.first(*tool.block)
    trial = rows.named(options.trial_column or "") or rows.first(tool.trial)
    design_columns = filter(None, (people.session_column, condition.column, block, trial))
    known = {rt, *people.columns, *design_columns}
    target = (colours.word if options.task == "word" else colours.ink) if colours else None
    accuracy = find_accuracy(tool, rt, target, known, people.ids.codes, options)
    _leave_out_screens(tool, rt, accuracy, condition, colours)
    times = read_times(tool, rt, options)
    check_times(rows, rt, times, people.ids.codes)
    times, correct, untimed = _score(tool, rt, times, accuracy, options)
    rows.settle_damage(people.ids, options.skip_damaged)
    if not rows.live.any():
        return None

    known |= {accuracy.column} if accuracy and accuracy.column else set()
    reading = find_reading(rows, condition.column, options)
    response = tool.response_column(rt)
    if colours and response and not (options.task or colours.doubt or rows.found.questions):
        ask_if_responses_follow_the_word(rows, response, colours, ~reading)
    counters = [rows[name].codes for name in (trial, block) if name and trial]
    counters += [reading.view(np.uint8)] * bool(trial)
    if not options.participant_column and people.named[rows.live].any():
        chosen = {name for name in rows.own if is_filtered(rows, name, options)}
        ask_about_shared_ids(rows, people, counters, known | chosen)
    elif not options.participant_column and type(tool) is Tool:
        bare = not (accuracy or colours or response)
        ask_about_hidden_ids(rows, people, condition.codes, known, counters, bare)
    blocks = rows[block].renamed(lambda text: text or "0") if block else rows.constant("1")
    who = groups(people.runs, people.ids.codes, people.sessions.codes)
    position, ordered = trial_positions(tool, who, blocks.codes, rt, options)
    if not practised:
        _ask_about_unmarked_practice(
            rows, people, position, {block} - {condition.column}, known, options
        )
    check_stretches(tool, people, position, condition.codes, known, options)

    live = rows.live
    ours = {
        "participant": people.ids.text(live),
        "session": people.sessions.text(live),
        "block": blocks.text(live),
        "trial": simple_numbers(rows[trial])[live]
        if trial and options.trial_column != "@row"
        else np.nan,
        "task": Cells.of(reading.astype(np.uint8), ["ink", "word"]).text(live),
        "congruency": Cells.of(np.maximum(condition.codes, 0), v.CONDITIONS).text(live),
        "correct": correct[live],
        "rt_ms": times[live],
        **({"untimed": untimed[live]} if untimed[live].any() else {}),
        "@row": np.flatnonzero(live),
        "@order": position[live],
        "@run": people.runs[live],
        "@named": people.named[live],
    }
    frame = pd.concat([pd.DataFrame(ours), _other_columns(rows, known, block, colours)], axis=1)
    design = name_design(tool, condition.own_names, bool(colours), options)
    return Part(tool, frame, design, people.columns, ordered, odd_cells(rows, people))


def _ask_about_unmarked_practice(
    rows: Rows,
    people: People,
    position: Ints,
    blocks: set[str | None],
    known: set[str],
    options: ReadOptions,
) -> None:
    at = np.flatnonzero(rows.live)
    at = at[np.argsort(position[at], kind="stable")]
    stages = set(rows.find("(exp|trial)?(phase|stage)|part|section|test")) - known
    for name in sorted(filter(None, blocks | stages)):
        ask_about_short_first_block(rows, name, people.ids, at, options)
    rows.decide("Practice: no row is marked as such.")
    note_short_openings(rows, known, people.ids, at, options)


def _condition(tool: Tool, options: ReadOptions) -> tuple[Condition, WordAndInk | None]:
    found = find_condition(tool.rows, options)
    if not found and tool.logs_screens and len(tool.rows) < 5 * len(tool.rows.sheets):
        raise NotData("a run that stopped before its first trial")
    if not found:
        text = (
            f"{tool.rows.place()}: no Stroop contrast: no column says which trials were congruent, "
            "and no pair is named as a colour word and its ink. --contrast COLUMN=A,B compares "
            "two levels of any column."
        )
        raise Unreadable(Question(text, condition_choices(tool.rows, None)))
    tool.rows.decide(f"Condition: {found[0].how}.")
    return found


def _leave_out_other_conditions(
    tool: Tool, condition: Condition, colours: WordAndInk | None
) -> None:
    rows = tool.rows
    blank = rows.nothing
    if condition.column:
        cells = rows[condition.column]
        blank = ~cells.filled
        if (other := rows.live & (condition.codes == UNKNOWN) & ~blank).any():
            what = f"whose {condition.column} is {quoted(cells.counts(other))}"
            rows.leave_out_with_note(other, "another condition", what)
    elif colours:
        blank = ~rows[colours.word].filled & ~rows[colours.ink].filled
    if tool.logs_screens:
        rows.leave_out(blank, NOT_A_TRIAL)
    else:
        rows.leave_out_with_note(blank, "no condition", "with no condition")


def _leave_out_screens(
    tool: Tool, rt: str, accuracy: Accuracy | None, condition: Condition, colours: WordAndInk | None
) -> None:
    """Leave out rows with no condition or no sign of a trial. A trial with no word is damaged."""
    rows = tool.rows
    judged = ~np.isnan(accuracy.correct) if accuracy else rows.nothing
    timed = rows[rt].filled
    if tool.logs_screens and accuracy and not tool.blank_is_miss:
        signs = timed | judged
        if response := tool.response_column(rt):
            signs |= rows[response].one_of(["none"])
        if own := tool.missed(rt):
            signs |= own[0]
        rows.leave_out(~signs, NOT_A_TRIAL)
    unknown = condition.codes == UNKNOWN
    if colours and condition.column is None:
        no_word = unknown & rows[colours.ink].filled & (judged if accuracy else timed)
        rows.damage(no_word, lambda _: f"{colours.word} is empty, so the condition is unknown")
    rows.leave_out(unknown & (tool.logs_screens | ~(timed | judged)), NOT_A_TRIAL)
    rows.leave_out_with_note(unknown, "no condition", "with a response but no condition")


def _score(
    tool: Tool, rt: str, times: Floats, accuracy: Accuracy | None, options: ReadOptions
) -> tuple[Floats, Floats, Mask]:
    """The times with NaN for a miss, the verdicts, and the responses that have no time."""
    rows = tool.rows
    ways = find_misses(tool, rt, times, accuracy.correct if accuracy else None, options)
    if accuracy:
        ways.append((accuracy.missed, f"its code in {accuracy.column}"))
    untimed = _untimed(tool, rt, times, accuracy, ways) if accuracy else rows.nothing
    ways.insert(0, (np.isnan(times) & ~untimed, f"no time in {rt}"))
    missed, said = rows.nothing, []
    for mask, how in ways:
        if (mask & rows.live & ~missed).any():
            said.append(how)
        missed |= mask
    if accuracy:
        rows.decide(f"Accuracy: {accuracy.how}.")
        correct = accuracy.correct
        unjudged = np.isnan(correct) & ~missed
        rows.leave_out_with_note(unjudged, "no verdict", "with a time but no verdict")
        judged = correct[rows.live & ~missed]
        if accuracy.column and len(judged) >= 20 and judged.mean() < 0.5:
            rows.note(f"under half the responses are right. Check what {accuracy.column} means.")
        if accuracy.column and rows.live.sum() >= 100 and (correct[rows.live] == 1).all():
            rows.note(f"{accuracy.column} marks every trial as right, so it may say nothing.")
        if untimed.any():
            errors = (untimed & (correct == 0)).sum()
            text = f"{counted(untimed.sum(), 'response')} with no time in {rt}, {errors:,} wrong"
            rows.note(f"{text}. They count towards accuracy, and not as misses.", untimed)
        correct = np.where(missed & ~np.isnan(times), 0.0, correct)
    else:
        rows.decide("Accuracy: not recorded, so every response counts as right.")
        fact = "Accuracy was not read, so any wrong answers are in the mean response times."
        advice = "If a column holds it, name it with --accuracy-column." * (
            not options.accuracy_column
        )
        rows.found.cautions.append(Caution(fact, advice))
        correct = np.where(missed, 0.0, 1.0)
    if said:
        rows.decide(f"No response: {'; '.join(said)}.")
    return np.where(missed, np.nan, times), correct, untimed


def _untimed(
    tool: Tool, rt: str, times: Floats, accuracy: Accuracy, misses: list[tuple[Mask, str]]
) -> Mask:
    """A blank time is no miss if the row is right or has a key, or if no error was ever timed."""
    rows = tool.rows
    answered = rows.live & ~np.logical_or.reduce([mask for mask, _ in misses])
    blank, wrong = answered & np.isnan(times), answered & (accuracy.correct == 0)
    keyed = (name := tool.response_column(rt)) and rows.has_values(name)
    withheld = wrong.sum() >= _FEWEST_UNTIMED_ERRORS and blank[wrong].all()
    return np.asarray(blank & ((accuracy.correct == 1) | (wrong & bool(keyed or withheld))))


def _other_columns(
    rows: Rows, used: set[str], block: str | None, colours: WordAndInk | None
) -> pd.DataFrame:
    """The file's other columns, for --by, as numbers where they are."""
    names = {name: name for name in rows.own if name not in used or v.key(name) not in CORE_COLUMNS}
    for name in used - {block}:
        if v.matches(f"{v.PARTICIPANT}|rt(ms)?|condition", name):
            names.pop(name, None)
    ours = (*CORE_COLUMNS, "word", "ink_colour") if colours else CORE_COLUMNS
    names = {n: f"file_{n}" if n in (*ours, "untimed") or n.startswith("@") else n for n in names}
    if colours:
        names |= {colours.word: "word", colours.ink: "ink_colour"}
    return pd.DataFrame({new: typed(rows[name], rows.live) for name, new in names.items()})
