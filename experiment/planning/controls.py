"""The keys and buttons of the puzzle table."""

from dataclasses import dataclass

from ...stimuli.skipbo.board import SPOTS, Spot
from ..design.puzzle_steps import SkipBoKeys
from ..running.frontend import Device
from .wording import Wording


@dataclass(frozen=True)
class Key:
    name: str
    label: str


@dataclass(frozen=True)
class Controls:
    """Each place has a key, which a click on it stands for. The last four are buttons' labels.

    Where the `device` is the mouse, the keys are neither shown nor taken.
    """

    spots: tuple[tuple[Spot, Key], ...]
    piles: tuple[Key, ...]
    device: Device
    cancel: str
    give_up: str
    play_on: str
    confirm: str

    @classmethod
    def of(cls, words: Wording) -> "Controls":
        keys, label = words.seat.protocol.skipbo_keys, words.seat.key_label
        names = ("cancel", "give_up", "play_on", "confirm")
        buttons = [words.text(f"mouse.{name}") for name in names]
        if not words.mouse:
            cancel, _, give_up = words.text("puzzle.reminder").partition("\n")
            buttons[:2] = cancel, give_up or buttons[1]
        return cls(
            tuple((spot, Key(key, label(key))) for key, spot in spots_by_key(keys).items()),
            tuple(Key(key, label(key)) for key in keys.piles),
            "mouse" if words.mouse else "key",
            *buttons,
        )

    def key(self, spot: Spot) -> Key:
        return dict(self.spots)[spot]


def spots_by_key(keys: SkipBoKeys) -> dict[str, Spot]:
    return dict(zip((*keys.hand, *keys.discards, keys.stock), SPOTS, strict=True))
