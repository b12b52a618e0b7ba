"""One example of every kind of screen that a protocol shows, from a simulated session."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from ...stimuli.scene import Scene, Text
from ..design.protocol import Protocol
from ..design.study_contrasts import own_contrasts
from ..records.log import SessionLog
from ..running.frontend import Player, Press, Screen
from ..running.question_screens import ExperimenterPage, ItemPage
from ..running.screens import Blank, Feedback, Page, TrialScreen
from .dry_run import dry_run

# A trial with a longer deadline is not left to run out, since that could use up a timed run.
_PATIENCE_MS = 10_000


@dataclass(frozen=True)
class Shot:
    step: str
    caption: str
    scene: Scene


def tour(protocol: Protocol, arm: str, only: int | None = None) -> list[Shot]:
    """In order. The participant pauses once and fails the first practice, to meet those screens.

    With `only`, they are the screens of the step that runs in that place, counted from 0.
    """
    guide = _Guide(protocol, only)
    with dry_run(protocol, arm, guide.seat) as run:
        names = [
            f"Step {number}: {', '.join(filter(None, (step.kind, getattr(step, 'task', ''))))}"
            for number, step in enumerate(run.steps, 1)
        ]
    names += ["The end", "After Esc, at any time"]
    pause = guide.seen.pop("pause", None)
    shots = [*guide.seen.values(), *([(-1, *pause[1:])] if pause else [])]
    return [Shot(names[step], caption, scene) for step, caption, scene in shots]


class _Guide:
    """Stands in front of the simulated participant, and keeps each screen of a new kind."""

    def __init__(self, protocol: Protocol, only: int | None) -> None:
        self._only = only
        self.seen: dict[Hashable, tuple[int, str, Scene]] = {}
        self._language = protocol.load_language()
        self._contrasts = list(own_contrasts(protocol.contrasts).values())
        self._practice: tuple[int, int] | None = None  # the first one's step, and its trials so far
        self._own_words = {word for step in protocol.step for word in step.own_text().split()}
        self._has_paused = False
        self._words: dict[str, set[str]] = defaultdict(set)

    def seat(self, person: Player, log: SessionLog) -> Player:
        self._person, self._log = person, log
        return self

    def react(self, screen: Screen) -> Sequence[Press]:
        step = self._log.record["steps_done"]
        if self._only not in (None, step):
            return self._person.react(screen)
        kind, caption = self._kind(screen)
        if kind not in self.seen:
            self.seen[kind] = step, caption, screen.scene(self._language)
        if type(screen) is Page and screen.keys and not self._has_paused:
            self._has_paused = True
            return [Press("escape", 1)]
        is_first = self._practice is None or self._practice[0] == step
        if isinstance(screen, TrialScreen) and screen.at_ms == 0 and is_first:
            is_practice = screen.facts.get("phase") == "practice"
            return self._blunder(screen, step) if is_practice else self._person.react(screen)
        return self._person.react(screen)

    def _blunder(self, screen: TrialScreen, step: int) -> Sequence[Press]:
        """The first trial is answered, the second missed and the rest got wrong."""
        count, trial = self._practice[1] if self._practice else 0, screen.trial
        self._practice = step, count + 1
        wrong = [response for response in trial.responses if response != trial.answer]
        if count == 1 and (trial.deadline_ms or 0) <= _PATIENCE_MS:
            return []
        response = wrong[0] if count and wrong else trial.answer
        return [Press(screen.key_map.key(response), 600)] if response else []

    def _kind(self, screen: Screen) -> tuple[Hashable, str]:
        """What screens of one kind have in common, and a caption for them."""
        match screen:
            case TrialScreen():
                return self._trial_kind(screen)
            case ItemPage():
                return screen.item.name, f"Item {screen.item.name}"
            case Blank():
                return replace(screen, status=""), "Fixation" if screen.fixation else "Blank"
            case Feedback():
                verdict = _letters(screen.verdict)
                return (Feedback, verdict, bool(screen.advice)), f"Feedback: {screen.verdict}"
            case ExperimenterPage():
                return (screen.title, screen.text), "Waits until the experimenter types go, Enter"
            case Page(title=title) if title == self._language.text("pause.title"):
                return "pause", title
            case Page():
                # Our own pages come again with other numbers. Each of the lab's is shown.
                words = f"{screen.title} {screen.text}"
                is_own = self._own_words.issuperset(words.split())
                return (words if is_own else _letters(words), screen.prompt), screen.title or "Page"
        return self._other_kind(screen)

    def _other_kind(self, screen: Screen) -> tuple[Hashable, str]:
        """Any other screen is of a new kind if it has words that no earlier one had."""
        name = re.sub(r"(?<=.)([A-Z])", r" \1", type(screen).__name__.removesuffix("Screen"))
        caption = ": ".join(filter(None, (name.capitalize(), getattr(screen, "mode", ""))))
        arts = (sprite.art for sprite in screen.scene(self._language).sprites)
        # Shorter words are mostly the names of keys and cards.
        words = {w for a in arts if isinstance(a, Text) for w in re.findall(r"[^\W\d]{3,}", a.text)}
        self._words[caption] |= words
        return (caption, len(self._words[caption])), caption

    def _trial_kind(self, screen: TrialScreen) -> tuple[Hashable, str]:
        trial, factors = screen.trial, screen.trial.factors
        cells = [cell.name for c in self._contrasts if (cell := c.cell(factors))]
        levels = [factors["task"], factors.get("congruency"), *cells]
        words = tuple(dict.fromkeys(str(level).replace("_", " ") for level in levels if level))
        # A timed run redraws the same picture for its clock.
        at_ms = max(at for at in trial.times_ms if at <= screen.at_ms)
        frame = trial.times_ms.index(at_ms), len(trial.times_ms), trial.times_ms.index(0)
        caption = f"Trial: {', '.join(words)}" + f", at {at_ms:g} ms" * (frame[1] > 1)
        return (words, frame, screen.key_map, "picture" in factors), caption


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))
