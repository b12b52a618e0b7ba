"""From another tool's rows to trials in our own columns."""

import numpy as np
import pandas as pd

from ..dataset import CORE_COLUMNS
from ..findings import NotData, Unreadable, counted, quoted
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.numbers import simple_numbers, typed
from ..table.rows import NOT_A_TRIAL, Rows
from ..table.text_column import Cells, Floats, Ints, Mask
from ..tools.base import Tool
from .accuracy import Accuracy, find_accuracy
from .condition import Condition, find_condition
from .people import People, ask_about_hidden_ids, ask_about_shared_ids, identify
from .per_person import one_row_per_condition
from .times import check_times, find_misses, find_rt, read_times
from .trial_rows import ask_about_short_first_block, leave_out_practice, note_short_openings, tasks
from .word_and_ink import UNKNOWN, WordAndInk


def read_trials(tool: Tool, everything: Mask, options: ReadOptions) -> pd.DataFrame | None:
    """The test trials, with the working columns that `assemble` needs. None if there are none.

    `everything` is the rows as they were before the tool and the filters left any out.
    """
    rows = tool.rows
    practised = leave_out_practice(tool, options)
    rows.damage_ragged_rows()
    if not rows.live.any():
        rows.settle_damage(rows.per_sheet(lambda sheet: sheet.stem), options.skip_damaged)
        return None
    condition, colours = _condition(tool, options)
    _leave_out_other_conditions(tool, condition, colours)
    if not rows.live.any():
        return None
    if (summary := one_row_per_condition(tool, condition, options)) is not None:
        return summary
    people = identify(tool, options, everything)
    rt = find_rt(tool, options)
    block, trial = rows.first(*tool.block), rows.first(tool.trial)
    known = {rt, *people.columns, *filter(None, (condition.column, block, trial))}
    accuracy = find_accuracy(tool, rt, colours, known, options)
    _leave_out_screens(tool, rt, accuracy, condition, colours)
    times = read_times(tool, rt, options)
    check_times(rows, rt, times, people.ids.codes)
    times, correct = _score(tool, rt, times, accuracy, options)
    rows.settle_damage(people.ids, options.skip_damaged)
    if not rows.live.any():
        return None

    known |= {accuracy.column} if accuracy and accuracy.column else set()
    reading = tasks(rows, options)
    for name in [block, *rows.find("(exp|trial)?(phase|stage)|part|section|test")]:
        if name and name != condition.column and not practised:
            ask_about_short_first_block(rows, name, people.ids, options)
    if not practised:
        rows.decide("Practice: no row is marked as such.")
        note_short_openings(rows, known, people.ids, options)
    if not options.participant_column:
        if people.named[rows.live].any():
            keys = [rows[name] for name in (trial, block) if name and trial]
            ask_about_shared_ids(rows, people, keys)
        elif type(tool) is Tool:
            ask_about_hidden_ids(
                rows, people, condition.codes, known, [n for n in (trial, block) if n and trial]
            )

    live = rows.live
    frame = pd.DataFrame(
        {
            "participant": people.ids.text(live),
            "session": people.sessions.text(live),
            "block": _block_labels(rows, block).text(live),
            "trial": simple_numbers(rows[trial])[live] if trial else np.nan,
            "task": Cells.of(reading.astype(np.uint8), ["ink", "word"]).text(live),
            "congruency": Cells.of(np.maximum(condition.codes, 0), v.CONDITIONS).text(live),
            "correct": correct[live],
            "rt_ms": times[live],
            **_working_columns(rows, people, rows[rt].filled),
        }
    )
    return pd.concat([frame, _other_columns(rows, known, block, colours)], axis=1)


def _condition(tool: Tool, options: ReadOptions) -> tuple[Condition, WordAndInk | None]:
    found = find_condition(tool.rows, options)
    if not found and tool.logs_screens and len(tool.rows) < 5 * len(tool.rows.sheets):
        raise NotData("a run that stopped before its first trial")
    if not found:
        raise Unreadable(
            f"{tool.rows.place()}: no Stroop contrast: no column says which trials were congruent, "
            "and no pair holds a colour word and its ink. If this is a Stroop task, add "
            "--condition-column COLUMN --congruent VALUE --incongruent VALUE."
        )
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
    """Leave out rows with no condition or no sign of a trial, and name those that lost a part."""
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
) -> tuple[Floats, Floats]:
    """The times with NaN for a miss, and the verdicts."""
    rows = tool.rows
    ways = find_misses(tool, rt, times, accuracy.correct if accuracy else None, options)
    if accuracy:
        ways.append((accuracy.missed, f"its code in {accuracy.column}"))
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
        if (untimed := np.isnan(times) & (correct == 1) & rows.live).any():
            rows.note(f"{counted(untimed.sum(), 'right response')} with no time in {rt}.", untimed)
        # A blank time with a verdict is a time that was withheld, and the verdict stands.
        correct = np.where(missed & ~np.isnan(times), 0.0, correct)
    else:
        rows.decide("Accuracy: not recorded, so every response counts as right.")
        correct = np.where(missed, 0.0, 1.0)
    if said:
        rows.decide(f"No response: {'; '.join(said)}.")
    return np.where(missed, np.nan, times), correct


def _block_labels(rows: Rows, name: str | None) -> Cells:
    return rows[name].renamed(lambda text: text or "0") if name else rows.constant("1")


def _working_columns(rows: Rows, people: People, timed: Mask) -> dict[str, Ints | Mask]:
    # Trials that were left out keep their number, so that their neighbours do not seem adjacent.
    order = np.cumsum(rows.live | (rows.gaps & timed))
    return {
        "@row": np.flatnonzero(rows.live),
        "@order": order[rows.live],
        "@run": people.runs[rows.live],
        "@named": people.named[rows.live],
    }


def _other_columns(
    rows: Rows, used: set[str], block: str | None, colours: WordAndInk | None
) -> pd.DataFrame:
    """The file's other columns, for --by, as numbers where they are."""
    names = {name: name for name in rows.own if name not in used or v.key(name) not in CORE_COLUMNS}
    for name in used - {block}:
        if v.matches(f"{v.PARTICIPANT}|rt(ms)?|condition", name):
            names.pop(name, None)
    ours = (*CORE_COLUMNS, "word", "ink_colour") if colours else CORE_COLUMNS
    names = {n: f"file_{n}" if n in ours or n.startswith("@") else n for n in names}
    if colours:
        names |= {colours.word: "word", colours.ink: "ink_colour"}
    return pd.DataFrame({new: typed(rows[name], rows.live) for name, new in names.items()})
