"""A round's results as the analysis gives them, and the plain words for them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ...stimuli.language import Language
from ..logformat.table import Row
from .rounds import MIXED, Round

Pair = tuple[float, float]


@dataclass(frozen=True)
class Result:
    """Mean times in a round's two cells, and the 95% interval of their difference.

    `doubtful` marks a run with too few right answers to say anything about its player.
    """

    times_ms: Pair
    effect_ms: float
    ci95_ms: Pair | None
    doubtful: bool = False

    @property
    def shown_ms(self) -> tuple[int, int]:
        """Whole numbers for the two times that differ by the rounded effect, each within 0.75."""
        gap = round(self.effect_ms)
        first = round((sum(self.times_ms) - gap) / 2)
        return first, first + gap


@dataclass(frozen=True)
class Summary:
    """`people` has those with a time in both cells. `group` is None if there is nobody."""

    people: Mapping[str, Result] = field(default_factory=dict)
    group: Result | None = None


@dataclass(frozen=True)
class Analyst:
    """What `cli` hands over from the analysis. It comes in two halves so that a live plot need
    only go through the rows of those who have just finished."""

    people: Callable[[Sequence[Row], Round], dict[str, Result]]
    group: Callable[[Collection[Result]], Result]

    def pool(self, people: Mapping[str, Result]) -> Summary:
        return Summary(people, self.group(people.values()) if people else None)


def headline(language: Language, section: str, played: Round, effect_ms: float) -> str:
    """The effect in a sentence: a person's from section `result`, a class's from `projector`."""
    if played.contrast:
        gap = language.text("round.ms", ms=signed(effect_ms))
        return f"{played.contrast.definition.replace('_', ' ')}: {gap}"
    ms = round(effect_ms)
    if ms == 0:
        return language.text(f"{section}.same")
    contrast = "switch" if played is MIXED else "clash"
    return language.text(f"{section}.{contrast}_{'slower' if ms > 0 else 'faster'}", ms=abs(ms))


def for_player(result: Result | None) -> Result | None:
    """What a player may be shown of their own run, in words or as bars."""
    return None if result and result.doubtful else result


def in_words(language: Language, played: Round, result: Result | None) -> tuple[str, str]:
    """A headline and an explanation. An effect is named only if the person's own cards show it."""
    if (result := for_player(result)) is None:
        return language.text("result.none_title"), language.text("result.none")
    if played.contrast:
        explanation = "own"
    elif round(result.effect_ms) < 0:
        explanation = "reversed"
    elif result.ci95_ms and result.ci95_ms[0] > 0:
        explanation = played.name
    else:
        explanation = "noisy"
    title = headline(language, "result", played, result.effect_ms)
    return title, language.text(f"result.{explanation}")


def signed(ms: float) -> str:
    """A whole number, with a true minus sign."""
    return str(round(ms)).replace("-", "−")
