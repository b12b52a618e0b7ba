"""The steps that show trials, and those that pace them: a scanner's key, and a rest."""

from collections.abc import Callable
from itertools import dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import PrivateAttr, ValidationError, ValidationInfo, model_validator

from ...stimuli.errors import suggest
from ...stimuli.settings import setting
from ...stimuli.tasks.constraints import Constraint
from ...stimuli.tasks.trial import Request
from . import item_table
from .keys import RESPONSE_KEYS
from .mistakes import explain
from .steps import MAX_TRIALS, Step, beside_protocol
from .timing import Timing

if TYPE_CHECKING:
    from .protocol import Protocol

# A timed run is dealt this many trials for each second, which nobody can use up.
_TRIALS_A_SECOND = 6


class TrialStep(Step):
    """What a practice, a list and a block share."""

    task: str = setting(
        "ink",
        "Task",
        "What is answered. In Stroop: keys, no word names a colour.",
        form="task",
        min_length=1,
    )
    trials: int = setting(
        0,
        "Trials",
        "With items, the default shows the table once.",
        ge=1,
        le=MAX_TRIALS,
    )
    items: list[dict[str, Any]] = setting(
        [],
        "Your own items",
        "Head the columns in the first row: word, and any of your own, such as category. An item "
        "comes in every colour unless it has an ink, and count times.",
        form="table",
    )
    where: dict[str, Any] = setting({}, "Only these items", "As in category = neutral", rare=True)
    pictures: dict[str, str] = setting({}, "Pictures", form="never")
    labels: dict[str, str | int] = setting(
        {}, "Labels", "Columns to add to this step's data, as in list = mostly_congruent", rare=True
    )
    max_run: dict[str, int] = setting({}, "Longest run", "ink = 1 never repeats an ink.", rare=True)
    min_gap: dict[str, int] = setting(
        {}, "Shortest gap", "word = 3 leaves three trials before a word returns.", rare=True
    )
    timing: dict[str, Any] = setting({}, "Timing of this step", rare=True, form=Timing)
    duration_s: float | None = setting(
        None,
        "Time limit (s)",
        "The step ends after this long, and shows its time and points.",
        rare=True,
        ge=1,
        le=3600,
    )
    feedback: bool = setting(False, "Feedback after each trial")
    summary: bool = setting(
        False, "Summary afterwards", "A page with points, accuracy and speed.", rare=True
    )
    points: int = setting(0, "Points for a right response", rare=True, ge=0, le=9999)
    penalty: int = setting(0, "Points lost for a wrong one", rare=True, ge=0, le=9999)
    mouse: bool = setting(False, "Responses can be clicked", rare=True)
    _places: list[str] = PrivateAttr(default_factory=list)
    _folder: Path = PrivateAttr(Path())

    @model_validator(mode="wrap")
    @classmethod
    def _take_items_in(cls, given: Any, build: Callable[[Any], Self], info: ValidationInfo) -> Self:
        """The rows and each picture's fingerprint join the step, and so the session file."""
        if not isinstance(given, dict):
            return build(given)
        if isinstance(seconds := given.get("duration_s"), int | float) and 1 <= seconds <= 3600:
            given = {"trials": min(MAX_TRIALS, int(_TRIALS_A_SECOND * seconds))} | given
        rows, folder = _rows(given, info)
        pictures = {
            item["picture"]: item_table.picture_digest(place, folder / item["picture"])
            for place, item in rows
            if "picture" in item
        }
        step = build(given | {"items": [item for _, item in rows], "pictures": pictures})
        if rows:
            step._places, step._folder = [place for place, _ in rows], folder
        return step

    def constraints(self) -> list[Constraint]:
        runs = [Constraint("max_run", *pair) for pair in self.max_run.items()]
        return runs + [Constraint("min_gap", *pair) for pair in self.min_gap.items()]

    def is_scored(self) -> bool:
        return bool(self.points or self.penalty) or any("points" in item for item in self.items)

    def timing_in(self, protocol: "Protocol") -> Timing:
        try:
            own = Timing.model_validate(self.timing)
        except ValidationError as error:
            raise ValueError(explain(error, "timing")) from None
        return protocol.timing.model_copy(update={key: getattr(own, key) for key in self.timing})

    def _request(self, kind: str, **options: Any) -> Request:
        # A timed run can end anywhere, so it is dealt like a practice: deck by deck.
        kind = "practice" if self.duration_s and kind == "block" else kind
        return Request(
            kind, self.task, self.trials, items=self.items, folder=self._folder, **options
        )

    def check(self, protocol: "Protocol") -> None:
        task = protocol.task(self.task)
        for name in self.labels:
            item_table.check_factor(name, "labels")
            if name in task.factors or any(name in item for item in self.items):
                raise ValueError(f'labels: "{name}" is a factor of the trials too. Rename it.')
        if any(not 1 <= rule.limit <= MAX_TRIALS for rule in self.constraints()):
            raise ValueError("max_run and min_gap count trials. Use 1 or more.")
        for place, item in zip(self._places, self.items, strict=True):
            try:
                for name in item.keys() - {*item_table.OWN_COLUMNS, *task.factors}:
                    item_table.check_factor(name, "its column")
                task.expand(item, self.task)
            except ValueError as problem:
                raise ValueError(f"{place}: {problem}") from None
        if self.trials:
            super().check(protocol)


def _rows(given: dict[str, Any], info: ValidationInfo) -> tuple[list[tuple[str, Any]], Path]:
    """The step's items with their places, and the folder from which their pictures are named."""
    items, folder = given.get("items", []), beside_protocol("", info)
    if isinstance(items, str):
        rows, folder = item_table.read_items(beside_protocol(items, info)), (folder / items).parent
    elif isinstance(items, list) and all(isinstance(item, dict) for item in items):
        rows = [(f"item {number}", item) for number, item in enumerate(items, 1)]
    else:
        raise ValueError('items names a table beside this file, as in items = "words.csv".')
    rows = [(place, item_table.checked_item(place, item)) for place, item in rows]
    if isinstance(where := given.get("where", {}), dict) and where:
        if not rows:
            raise ValueError('where picks rows of a table. Add one, as in items = "words.csv".')
        keep = item_table.chosen([item for _, item in rows], where)
        if not (rows := [row for row, kept in zip(rows, keep, strict=True) if kept]):
            raise ValueError("where: no item has all of these values. Remove one.")
    return rows, folder


class Practice(TrialStep):
    """Trials with feedback, repeated until enough are right. They are not analysed."""

    kind: Literal["practice"]
    trials: int = setting(12, "Trials", ge=1, le=MAX_TRIALS)
    criterion: float = setting(
        0.85,
        "Share to get right",
        "From 0 to 1. The practice is repeated until it is reached.",
        ge=0,
        le=1,
    )
    tries: int = setting(
        3, "Tries", "After the last, the experimenter chooses to go on or stop.", ge=1, le=20
    )
    neutral: bool = setting(True, "Include neutral trials")
    feedback: bool = setting(True, "Feedback after each trial")

    def request(self) -> Request:
        return self._request(self.kind, neutral=self.neutral)


class CardList(TrialStep):
    """A run of trials that are all congruent or all incongruent, as in Stroop's lists."""

    is_part: ClassVar[bool] = True
    kind: Literal["list"]
    congruency: Literal["congruent", "incongruent"] = setting(..., "Congruency")
    trials: int = setting(24, "Trials", ge=1, le=MAX_TRIALS)

    def request(self) -> Request:
        return self._request(self.kind, congruency=self.congruency)


class Block(TrialStep):
    """Test trials, after a page that is also the break."""

    is_part: ClassVar[bool] = True
    kind: Literal["block"]
    repeat: int = setting(1, "Repeat", "How many such blocks run, one after another.")
    neutral: bool = setting(True, "Include neutral trials")
    congruent_share: float | None = setting(
        None,
        "Share of congruent trials",
        "Such as 0.75. The Stroop task needs the pairing all for it.",
        rare=True,
        ge=0,
        le=1,
    )
    equal_frequency: bool = setting(
        False,
        "Every pairing equally often",
        "With four colours, a quarter of the trials are then congruent.",
        rare=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _defaults_that_depend(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        mixed = given.get("task") == "mixed"
        shared_out = (
            given.get("congruent_share") is not None or given.get("equal_frequency") is True
        )
        if given.get("items"):
            if shared_out:
                raise ValueError("the table's counts set the shares. Remove congruent_share.")
            return given
        trials = {} if "duration_s" in given else {"trials": 64 if mixed else 72}
        return trials | {"neutral": not (mixed or shared_out or "congruent_share" in given)} | given

    def request(self) -> Request:
        shares = {"congruent_share": self.congruent_share, "equal_frequency": self.equal_frequency}
        if self.duration_s and any(shares.values()):
            raise ValueError("a timed block cannot keep to a share. Give it a table of items.")
        return self._request(self.kind, neutral=self.neutral, **shares)


class Rest(Step):
    """A fixation cross or a text, for a fixed time. A block after it begins with no page."""

    kind: Literal["rest"]
    duration_s: float = setting(..., "Length (s)", ge=0, le=3600)
    text: str = setting("", "Text", "Shown in place of the cross.", max_length=300)

    def own_text(self) -> str:
        return self.text


class Scanner(Step):
    """The blocks that follow wait for the scanner's key, and count their onsets from it."""

    kind: Literal["scanner"]
    key: str = setting("5", "The scanner's key")
    skip: int = setting(0, "Dummy pulses to skip", ge=0, le=100)

    def keys(self) -> tuple[str, ...]:
        return (self.key, f"num_{self.key}") if self.key.isdigit() else (self.key,)

    def check(self, protocol: "Protocol") -> None:
        if self.key not in RESPONSE_KEYS:
            raise ValueError(f'key cannot be "{self.key}". {suggest(self.key, RESPONSE_KEYS)}')
        if any(key in task.keys for task in protocol.all_tasks() for key in self.keys()):
            raise ValueError(f'the scanner\'s key "{self.key}" is a response key too. Change keys.')
        later = list(dropwhile(lambda step: step is not self, protocol.step))[1:]
        if not isinstance(next((s for s in later if s.kind != "rest"), None), Block | CardList):
            raise ValueError("a scanner step starts the block after it. Put it just before one.")
