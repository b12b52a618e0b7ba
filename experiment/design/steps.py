"""The kinds of step that a protocol can list, apart from the Skip-Bo ones."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import ValidationInfo, model_validator

from ...stimuli.settings import Settings, setting
from ...stimuli.tasks.stroopd.settings import DEFAULT_KEYS
from ...stimuli.tasks.trial import Request
from ...stimuli.textfile import read_text

if TYPE_CHECKING:
    from .protocol import Protocol

MAX_TRIALS = 2000


class Step(Settings):
    """One `[[step]]`. Each kind has a function that runs it, listed in `procedure`."""

    # Whether the participant's progress bar counts this step.
    is_part: ClassVar[bool] = False
    # What a key `file` would hold, if this kind takes one. Its content is read into another key.
    file_holds: ClassVar[str] = ""
    repeat: int = setting(1, "Repeat", "How many times this step runs.", rare=True)
    section: str = setting(
        "", "Section", "Steps with the same section move together when the order varies.", rare=True
    )
    arm: str = setting("", "Only in this arm", "Leave it empty for everyone.", rare=True)

    @model_validator(mode="after")
    def _repeat_in_range(self) -> "Step":
        if not 1 <= self.repeat <= 100:
            raise ValueError(f"repeat must be from 1 to 100. Use {1 if self.repeat < 1 else 100}.")
        return self

    @property
    def rule(self) -> str:
        """The name of the task that it shows or teaches, if any."""
        return getattr(self, "task", "")

    def request(self) -> Request | None:
        """The trials that it needs from its task."""
        return None

    def check(self, protocol: "Protocol") -> None:
        """Raise ValueError if this step does not suit the protocol's other settings."""
        if request := self.request():
            unit, factors = protocol.task(request.rule).unit(request)
            if request.kind == "block" and request.trials % unit:
                below = request.trials // unit * unit
                nearest = " or ".join(str(n) for n in (below, below + unit) if 0 < n <= MAX_TRIALS)
                raise ValueError(
                    f"{request.trials} trials cannot be balanced over {factors}. "
                    + (
                        f"Use {nearest}."
                        if nearest
                        else "Use a rounder congruent_share, or fewer items."
                    )
                )

    def cards(self) -> int:
        """How many trials it shows, without warm-ups or repeated practice."""
        return request.trials if (request := self.request()) else 0

    def own_text(self) -> str:
        """The lab's own words that it shows."""
        return ""

    def own_keys(self, protocol: "Protocol") -> tuple[str, ...]:
        """The keys it is answered with, besides its task's."""
        return ()


def beside_protocol(name: str, info: ValidationInfo) -> Path:
    """The file that a protocol refers to by `name`, or what stands in for it until it is saved."""
    context = info.context or {}
    return Path(context.get("unsaved", {}).get(name) or Path(context.get("folder", ".")) / name)


class Instructions(Step):
    """Illustrated pages on the trial and the keys."""

    kind: Literal["instructions"]
    task: str = setting("", "Task", "If none is chosen, that of the next step.", form="task")


class _Prose(Step):
    file_holds: ClassVar[str] = "A plain text file in the study's folder, in place of the text."
    title: str = setting("", "Title", max_length=60)
    text: str = setting(
        ..., "Text", "It takes as many pages as it needs.", form="prose", max_length=50_000
    )

    @model_validator(mode="before")
    @classmethod
    def _text_from_file(cls, given: Any, info: ValidationInfo) -> Any:
        """Take the file's text in, so that the session file and the hash hold what was shown."""
        if not isinstance(given, dict) or "file" not in given:
            return given
        if "text" in given:
            raise ValueError("it has both text and file. Remove one.")
        rest = {key: value for key, value in given.items() if key != "file"}
        return rest | {"text": read_text(beside_protocol(str(given["file"]), info))}

    def own_text(self) -> str:
        return f"{self.title}\n{self.text}"


class TextStep(_Prose):
    """Your own words, such as a welcome or a debriefing."""

    kind: Literal["text"]
    wait_for_experimenter: bool = setting(
        False, "Wait for the experimenter", "The last page stays until they type go and Enter."
    )


class Consent(_Prose):
    """Your consent text, then a question. Declining ends the session."""

    kind: Literal["consent"]


def check_column_name(name: str) -> None:
    if not (name.isascii() and name.isidentifier()):
        raise ValueError('name becomes a column name. Use one plain word, such as "age".')


class Asking(Step):
    """A step whose answers become columns about the participant."""

    def answer_names(self) -> list[str]:
        raise NotImplementedError

    def check(self, protocol: "Protocol") -> None:
        arm = getattr(self, "arm", "")
        met = [s for s in protocol.step if not arm or getattr(s, "arm", "") in ("", arm)]
        names = Counter(
            n.casefold() for s in met if isinstance(s, Asking) for n in s.answer_names()
        )
        for name in self.answer_names():
            if names[name.casefold()] > 1 or self.repeat > 1:
                raise ValueError(
                    f'"{name}" is asked twice. Give each question, item and subscale its own name.'
                )


class Question(Asking):
    """One question, answered with a choice or a whole number."""

    kind: Literal["question"]
    name: str = setting(..., "Column name", "One plain word for the data, such as age.")
    text: str = setting(..., "Question", max_length=300)
    choices: list[str] = setting(
        [], "Choices", "Two to nine. With none, the answer is a whole number."
    )
    min: int = setting(0, "Lowest number", ge=0, le=999_999)
    max: int = setting(999, "Highest number", ge=0, le=999_999)

    @model_validator(mode="after")
    def _answerable(self) -> "Question":
        check_column_name(self.name)
        if len(self.choices) == 1 or len(self.choices) > 9:
            raise ValueError("choices are picked with the keys 1 to 9. List from 2 to 9.")
        if self.min > self.max:
            raise ValueError(f"min = {self.min} is above max = {self.max}. Raise max.")
        return self

    def answer_names(self) -> list[str]:
        return [self.name]

    def own_text(self) -> str:
        return "\n".join([self.text, *self.choices])


class ColourCheck(Step):
    """A short test of whether the person can tell the colours apart on this screen."""

    kind: Literal["colour_check"]

    def own_keys(self, protocol: "Protocol") -> tuple[str, ...]:
        """One for each of its four plates, however many colours the protocol has."""
        return tuple(protocol.keys if len(protocol.keys) == 4 else DEFAULT_KEYS[4])
