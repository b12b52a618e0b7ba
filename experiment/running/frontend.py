"""What a session needs from a front end: show this, and give me the timed response.

All times are milliseconds on the front end's own steady clock.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from ...stimuli.language import Language
from ...stimuli.scene import Scene
from ..logformat.stopping import Stopped as Stopped

# Among the keys asked for, this stands for any character that is typed into our own window. The
# press's key is this followed by the character, as the participant's keyboard layout makes it.
TYPED = "typed:"


class Screen(Hashable, Protocol):
    """One still picture, as a frozen value. Only a window draws it; a player reads its fields."""

    def scene(self, language: Language) -> Scene: ...


Device = Literal["key", "mouse"]


class Press(NamedTuple):
    """A key going down, or a click in the scene's `Area` for that key."""

    key: str
    time_ms: float
    by: Device = "key"

    @property
    def logged(self) -> str:
        """For a log's column of keys. A click pressed none."""
        return self.key if self.by == "key" else self.by

    def after(self, start_ms: float) -> "Press":
        return self._replace(time_ms=start_ms + self.time_ms)


@dataclass
class Disturbances:
    """What happened besides the responses."""

    early_presses: int = 0
    unmapped_presses: int = 0
    dropped_frames: int | None = None
    lost_focus: bool = False
    clock_step_ms: float | None = None


class Paused(Exception):
    """Escape was pressed. `Session.pause` asks whether to carry on."""


class FrontEnd(Protocol):
    def now(self) -> float: ...

    def prepare(self, *screens: Screen) -> None:
        """Build these screens ahead of time, so that showing them takes no longer than a flip."""

    def show(self, screen: Screen, at_ms: float | None = None) -> float:
        """Show `screen` at `at_ms`, or at once, and return its onset.

        While it waits for `at_ms` it raises `Paused` and `Stopped` as `next_press` does.
        """

    def next_press(
        self, keys: Collection[str], since_ms: float, until_ms: float | None = None
    ) -> Press | None:
        """The next of `keys` to go down from `since_ms` on, or None once `until_ms` has passed.

        Each press is returned once. Earlier presses and other keys are counted as disturbances.
        Raises `Paused` on Escape, and `Stopped` if the window was closed.
        """

    def disturbances(self) -> Disturbances:
        """Everything counted since this was last called."""

    def describe(self) -> Mapping[str, Any]:
        """Facts about the display and the keyboard, for the session file."""


class Player(Protocol):
    """A simulated person, who can sit at the simulated front end or at the real window."""

    def react(self, screen: Screen) -> Sequence[Press]:
        """The keys pressed in answer to `screen`, timed from its onset.

        Presses still to come when the next screen is shown are abandoned if it brings its own.
        """
