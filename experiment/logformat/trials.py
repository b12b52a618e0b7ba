"""`_trials.csv`: one row per trial, with the columns that every task has and each task's own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ...stimuli.errors import StrooplabError
from ...stimuli.scoring import Outcome, judge
from ...stimuli.stroopd.cards import Card, Colour, Congruency, Kind
from .table import SESSION_COLUMNS, Cell, Column, Row, Table

if TYPE_CHECKING:
    from ...stimuli.tasks.task import Task
    from ...stimuli.tasks.trial import Trial

_CONGRUENCY = tuple(map(str, Congruency))
_AFTER_BREAK = "Empty on the first trial after any break."

COMMON = Table(
    "trials",
    "One row per trial.",
    (
        *SESSION_COLUMNS,
        Column(
            "phase",
            "text",
            "Only test trials are analysed. A warm-up trial opens each block and follows each gap.",
            ("practice", "warmup", "test"),
        ),
        Column("step", "integer", "Number of the step, in the order this session ran them."),
        Column("block", "integer", "Number of the run of trials, from 1, practice included."),
        Column("block_type", "text", "One rule throughout, or both.", ("pure", "mixed")),
        Column("trial", "integer", "Number of the trial, from 1. Unique within the file."),
        Column("position", "integer", "Place of the trial in its block. Empty on a warm-up."),
        Column("arm", "text", "The participant's arm of the study. Empty if it has none."),
        Column("task", "text", "What the trial asks for: ink, word, or the name of another task."),
        Column("congruency", "text", "Whether what to ignore agrees with the answer.", _CONGRUENCY),
        Column("target", "text", "The right response. Empty if it is right to give none."),
        Column("response", "text", "The response given. Empty if there was none."),
        Column(
            "response_key",
            "text",
            "Key pressed, by its US position; or touch or mouse. Empty on a timeout.",
        ),
        Column("rt_ms", "ms", "Time from stimulus onset to key down. Empty on a timeout."),
        Column("correct", "boolean", "Whether the response is the target. 0 on a timeout."),
        Column(
            "outcome",
            "text",
            "The first that applies of: no response; a response under 200 ms; correct; what was "
            "to be ignored; the card's background; the previous response again; any other error.",
            tuple(map(str, Outcome)),
        ),
        Column(
            "transition",
            "text",
            f"Whether the task is that of the trial before. {_AFTER_BREAK}",
            ("repeat", "switch"),
        ),
        Column(
            "previous_congruency",
            "text",
            f"Congruency of the trial before. {_AFTER_BREAK}",
            _CONGRUENCY,
        ),
        Column("previous_correct", "boolean", f"Verdict on the trial before. {_AFTER_BREAK}"),
        Column(
            "load",
            "text",
            "Held in mind: a Skip-Bo plan, nothing, or a shown solution. Empty outside an episode.",
            ("plan", "control", "memory"),
        ),
        Column("episode", "integer", "Number of the planning episode, from 1."),
        Column("puzzle", "text", "Id of the episode's puzzle."),
        Column("onset_ms", "ms", "Stimulus onset, counted from the start of the session."),
        Column("blank_ms", "ms", "Measured length of the blank before the trial."),
        Column("fixation_ms", "ms", "Measured time for which the cross was shown."),
        Column("early_presses", "integer", "Response keys pressed in the blank or the fixation."),
        Column("unmapped_presses", "integer", "Other keys pressed. Which ones is never stored."),
        Column("extra_presses", "integer", "More response keys pressed within 20 ms of the first."),
        Column(
            "dropped_frames",
            "integer",
            "Refreshes by which the stimulus came late. Empty without a steady refresh.",
        ),
        Column("lost_focus", "boolean", "1 if the window lost focus, or the page was hidden."),
        Column(
            "clock_step_ms",
            "ms",
            "Jump of the computer's clock during the trial, already taken out of rt_ms. "
            "Empty if there was none.",
        ),
        Column("after_gap", "boolean", "1 on the first trial after a pause or a resumed session."),
    ),
)


_COLOURS = tuple(map(str, Colour))
# Stroop'd's own columns. They stand here since logs of version 1 have them and do not list them.
_CARD_COLUMNS = (
    Column("card_kind", "text", "The shape on the card.", tuple(map(str, Kind))),
    Column("word", "text", "The word as its table has it, or else its English code."),
    Column("word_colour", "text", "Colour the word names. Empty if neutral.", _COLOURS),
    Column("ink_colour", "text", "Colour the word is printed in.", (*_COLOURS, "white")),
    Column("background_colour", "text", "Colour of the card itself.", (*_COLOURS, "grey")),
    Column(
        "artwork",
        "text",
        "Which of the kind's two pictures was shown.",
        ("splatter1", "splatter2", "speech1", "speech2"),
    ),
    Column("target_colour", "text", "The colour that the rules ask for.", _COLOURS),
    Column("response_colour", "text", "Colour played. Empty on a timeout.", _COLOURS),
    Column(
        "hand",
        "text",
        "The hand's setting. A memorised one shows in practice, and for touch or mouse.",
        ("memorised", "labels", "patches"),
    ),
    Column("hand_order", "text", "The hand's colours from left to right."),
)
_VERSION_1_ORDER = """phase step block block_type trial position card_kind task word word_colour
    ink_colour background_colour artwork congruency target_colour response_key response_colour rt_ms
    correct outcome transition previous_congruency previous_correct load episode puzzle hand
    hand_order onset_ms fixation_ms early_presses unmapped_presses extra_presses dropped_frames
    lost_focus clock_step_ms after_gap"""


def _table(columns: Iterable[Column]) -> Table:
    return Table(COMMON.name, COMMON.description, tuple(columns))


_KNOWN = {column.name: column for column in (*COMMON.columns, *_CARD_COLUMNS)}
VERSION_1 = _table([*SESSION_COLUMNS, *(_KNOWN[name] for name in _VERSION_1_ORDER.split())])
# A log of Stroop'd alone. Its columns keep the places that they had in version 1.
TRIALS = _table(
    [*VERSION_1.columns, *map(_KNOWN.__getitem__, ("target", "response", "arm", "blank_ms"))]
)
# A log has these where its protocol calls for them.
OPTIONAL = {
    column.name: column
    for column in (
        Column("picture", "text", "File of the item's picture."),
        Column("points", "integer", "Points that the item offered."),
        Column("earned", "integer", "Points won or lost on this trial."),
        Column(
            "elapsed_ms",
            "ms",
            "Time used of a timed block, at the end of this trial and its feedback.",
        ),
        Column("cue_ms", "ms", "Planned time from the cue to what follows it."),
        Column("soa_ms", "ms", "Planned onset of what is to be ignored, from that of the target."),
        Column("scan", "integer", "Number of the scanner's run, from 1."),
        Column("scan_onset_ms", "ms", "Stimulus onset, counted from that run's trigger."),
    )
}
RESERVED = {*TRIALS.names, *OPTIONAL}


def columns_for(tasks: Sequence["Task"], extra: Iterable[str]) -> list[dict[str, Any]]:
    """The session file's list of a log's columns. `extra` names those that the steps add."""
    own: dict[str, Column] = {}
    for task in tasks:
        for name in (*task.factors, *task.columns):
            description = task.columns.get(name, f"A factor of the task {task.name}.")
            own.setdefault(name, Column(name, "text", description))
    shared = TRIALS if any("ink" in task.rules for task in tasks) else COMMON
    # Another task may use a name of Stroop'd's, such as ink_colour, for values of its own.
    own_colours = any(
        set(task.response_keys()) - set(_COLOURS) for task in tasks if "ink" in task.rules
    )
    is_open = [
        c.name in own or (own_colours and c.name.endswith("_colour")) for c in shared.columns
    ]
    shared = _table(
        replace(c, levels=()) if o else c for c, o in zip(shared.columns, is_open, strict=True)
    )
    for name in extra:
        own.setdefault(
            name, OPTIONAL.get(name) or Column(name, "text", "A factor of the lab's own.")
        )
    columns = [*shared.columns, *(c for name, c in own.items() if name not in shared.names)]
    return [asdict(column) | {"levels": list(column.levels)} for column in columns]


def trials_table(record: Mapping[str, Any]) -> Table:
    """The table of the session that has this session file."""
    if "columns" not in record:
        return VERSION_1 if record.get("format_version") == 1 else TRIALS
    try:
        listed = ((c["name"], c["type"], c["description"], *c["levels"]) for c in record["columns"])
        return _listed_table(tuple(listed))
    except (KeyError, TypeError):
        raise StrooplabError(
            f'The session file of participant {record.get("participant")}: "columns" has been '
            "changed. Restore the file from a backup."
        ) from None


@lru_cache(maxsize=32)
def _listed_table(columns: tuple[tuple[Any, ...], ...]) -> Table:
    return _table(Column(c[0], c[1], c[2], c[3:]) for c in columns)


def trial_row(
    trial: "Trial",
    response: str | None,
    rt_ms: float | None,
    previous: Row | None,
    cells: Mapping[str, Cell],
) -> Row:
    """A trial's row. `previous` is the row before, if no break came between.

    `cells` are what only the front end knows: the trial's place, and its measured times.
    """
    # Rounded as it is logged, so that scoring the log again gives the same outcome.
    rt_ms = None if rt_ms is None else round(rt_ms, 3)
    verdict = judge(trial.answer, trial.lures, response, rt_ms, previous and previous["response"])
    row = {**trial_facts(trial, previous), **cells, "response": response, "rt_ms": rt_ms}
    if "target_colour" in row:
        row["response_colour"] = response
    return row | verdict._asdict()


def trial_facts(trial: "Trial", previous: Row | None) -> Row:
    """The cells that are known before the response."""
    row: Row = {**trial.factors, "target": trial.answer}
    if previous:
        row["transition"] = "repeat" if previous["task"] == row["task"] else "switch"
        row["previous_congruency"] = previous.get("congruency")
        row["previous_correct"] = previous["correct"]
    return row


def card_from_cells(kind: str, word_colour: Any, ink: Any, background: Any) -> Card:
    """The card that a row's `card_kind` and three colour cells describe."""
    ink, background = (None if cell in ("white", "grey") else cell for cell in (ink, background))
    return Card(Kind(kind), word_colour or None, ink, background)
