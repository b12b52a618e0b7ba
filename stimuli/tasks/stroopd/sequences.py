"""The order of the cards in a block, a practice or a list."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, islice, product
from math import lcm
from random import Random
from typing import NamedTuple

from ...stroopd.cards import NEUTRAL_WORDS, Card, Colour, Congruency, Kind
from ..order import MAX_RUN, MAX_SHARE, beyond_cap, shuffled_decks, spread
from ..trial import Request

KINDS = {
    "keys": (Kind.SPLATTER,),
    "ink": (Kind.SPLATTER,),
    "word": (Kind.SPEECH,),
    "mixed": tuple(Kind),
}
Pairs = tuple[tuple[Colour, Colour], tuple[Colour, Colour]]
# A card, the number of its artwork, and the English code of its word.
Face = tuple[Card, int, str]


def _shares(step: Request) -> dict[Congruency, Fraction]:
    """The share of the cards in each congruency that a block has."""
    neutral = Fraction(1, 3) if step.neutral else Fraction(0)
    if step.congruent_share is not None:
        congruent = Fraction(step.congruent_share).limit_denominator(100)
    else:
        congruent = (1 - neutral) / (4 if step.equal_frequency else 2)
    shares = zip(Congruency, (congruent, neutral, 1 - neutral - congruent), strict=True)
    return {c: share for c, share in shares if step.neutral or c is not Congruency.NEUTRAL}


def unit(step: Request, pairing: str, chain: bool, colours: int) -> tuple[int, str]:
    """The fewest cards that can be balanced, and over what."""
    if step.kind == "list" and chain:
        raise ValueError(
            'a list uses every pairing of word and ink, which background = "chain" cannot. '
            'Use background = "grey".'
        )
    if (step.kind, step.rule) in (("block", "keys"), ("list", "keys"), ("list", "mixed")):
        raise ValueError(f'a {step.kind} cannot have task = "{step.rule}". Use "ink" or "word".')
    if step.kind != "block":
        return 1, ""
    if step.rule == "mixed" and step.neutral:
        raise ValueError("neutral cards appear in pure blocks only. Remove neutral = true.")
    shares, tasks = _shares(step), len(KINDS[step.rule])
    _check_shares(step, shares, pairing, colours)
    over = f"{'2 tasks, ' * (tasks > 1)}{len(shares)} conditions and {colours} colours"
    if pairing == "pairs":
        return 4 * (tasks * len(shares)) ** 2, over
    items = {Congruency.INCONGRUENT: colours * (colours - 1)}
    return tasks * lcm(*((s / items.get(c, colours)).denominator for c, s in shares.items())), over


def _check_shares(
    step: Request, shares: Mapping[Congruency, Fraction], pairing: str, colours: int
) -> None:
    congruent, incongruent = shares[Congruency.CONGRUENT], shares[Congruency.INCONGRUENT]
    if pairing == "pairs" and (congruent != incongruent or step.equal_frequency):
        raise ValueError(
            "alternating pairs always have as many congruent as incongruent cards. For "
            'congruent_share or equal_frequency, put pairing = "all" at the top of the file.'
        )
    if step.equal_frequency and colours != 4:
        raise ValueError(
            f"equal_frequency is for four colours. Use congruent_share = {1 / colours:.2f}."
        )
    if step.equal_frequency and incongruent != 3 * congruent:
        raise ValueError(
            "4 of the 16 pairings of word and ink are congruent, so all cannot be equally "
            f"frequent with {float(congruent):.0%} congruent cards. Remove congruent_share "
            "or equal_frequency."
        )
    if min(shares.values()) <= 0 or max(shares.values()) > MAX_SHARE:
        span = "0.1 to 0.5" if step.neutral else "0.2 to 0.8"
        raise ValueError(
            f"congruent_share = {step.congruent_share} leaves too few cards of the other kind "
            f'to keep runs short. Use {span}, or a step with kind = "list".'
        )


class _Item(NamedTuple):
    kind: Kind
    congruency: Congruency
    target: Colour
    foil: Colour | None = None  # on an incongruent card; by default the target's partner


@dataclass(frozen=True)
class Dealer:
    """Deals runs of cards. With `pairs`, the two pairs of colours alternate from card to card."""

    pairs: Pairs | None
    chain: bool
    rng: Random
    colours: tuple[Colour, ...] = tuple(Colour)

    def block(self, step: Request) -> list[Face]:
        """A balanced block, after one warm-up card."""
        kinds, shares = KINDS[step.rule], _shares(step)
        if self.pairs:
            states = list(product(kinds, shares))
            items = _circuits(states, self.colours, self.pairs, step.trials, self.rng)
        else:
            counts = {c: int(share * step.trials / len(kinds)) for c, share in shares.items()}
            items = [
                item
                for kind, (congruency, count) in product(kinds, counts.items())
                for item in islice(self._rounds(kind, congruency), count)
            ]
            items.append(self.rng.choice(items))
            features = [_congruency, _kind] if len(kinds) > 1 else [_congruency]
            items.reverse()
            spread(items, features, MAX_RUN, self.rng, fixed=1)
        return self._dress(items)

    def practice(self, step: Request) -> list[Face]:
        """Shuffled decks with every sort of card, so that a short practice shows them all."""
        congruencies = [Congruency.CONGRUENT, Congruency.INCONGRUENT]
        if step.rule == "keys":
            congruencies = [Congruency.NEUTRAL]
        elif step.neutral and step.rule != "mixed":
            congruencies.append(Congruency.NEUTRAL)
        groups = self.rng.sample(self.pairs, 2) if self.pairs else [self.colours]
        decks = [
            shuffled_decks(list(product(KINDS[step.rule], congruencies, colours)), self.rng)
            for colours in groups
        ]
        items = [_Item(*next(decks[i % len(decks)])) for i in range(step.trials)]
        if not self.pairs:
            items = [i._replace(foil=self.rng.choice(self._others(i.target))) for i in items]
        return self._dress(items)

    def card_list(self, step: Request) -> list[Face]:
        """Cards of one congruency, from all pairings, with no answer twice running."""
        rounds = self._rounds(KINDS[step.rule][0], Congruency(str(step.congruency)))
        items = list(islice(rounds, step.trials))
        spread(items, [lambda item: item.target], 1 if len(self.colours) > 2 else 3, self.rng)
        return self._dress(items)

    def _rounds(self, kind: Kind, congruency: Congruency) -> Iterator[_Item]:
        """Round after round of each target once, until each has had each foil."""
        count = len(self.colours)
        colours = self.rng.sample(self.colours, count)
        for shift in shuffled_decks(range(1, count), self.rng):
            for index, target in enumerate(colours):
                yield _Item(kind, congruency, target, colours[(index + shift) % count])

    def _others(self, colour: Colour) -> list[Colour]:
        return [other for other in self.colours if other != colour]

    def _dress(self, items: Sequence[_Item]) -> list[Face]:
        """Give each item its background, its artwork and its word."""
        partner = {a: b for pair in self.pairs or () for a, b in (pair, pair[::-1])}
        # A neutral word goes with both colours of a pair, so that it never gives the answer away.
        neutral_words = {
            colour: shuffled_decks([colour, partner[colour]] if partner else self.colours, self.rng)
            for colour in self.colours
        }
        words = dict(zip(self.colours, cycle(NEUTRAL_WORDS.values()))) | NEUTRAL_WORDS
        background = None
        if self.chain:
            first = items[0].target
            background = self.rng.choice([c for c in self._others(first) if c != partner[first]])
        faces: list[Face] = []
        for item in items:
            card = _card(item, partner, background)
            if faces and faces[-1][0].kind is card.kind:
                artwork = 3 - faces[-1][1]
            else:
                artwork = self.rng.choice((1, 2))
            word = card.word or words[next(neutral_words[item.target])]
            faces.append((card, artwork, str(word)))
            background = item.target if self.chain else None
        return faces


def _card(item: _Item, partner: Mapping[Colour, Colour], background: Colour | None) -> Card:
    distractor = None
    if item.congruency is Congruency.CONGRUENT:
        distractor = item.target
    elif item.congruency is Congruency.INCONGRUENT:
        distractor = item.foil or partner[item.target]
    if item.kind is Kind.SPLATTER:
        return Card(item.kind, word=distractor, ink=item.target, background=background)
    return Card(item.kind, word=item.target, ink=distractor, background=background)


def _kind(item: _Item) -> Hashable:
    return item.kind


def _congruency(item: _Item) -> Hashable:
    return item.congruency


def _circuits(
    states: list[tuple[Kind, Congruency]],
    colours: Sequence[Colour],
    pairs: Pairs,
    count: int,
    rng: Random,
) -> list[_Item]:
    """A warm-up and `count` items, as Euler circuits that each keep to the cap on runs."""
    features = [_congruency, _kind] if len({kind for kind, _ in states}) > 1 else [_congruency]
    items = [_Item(*rng.choice(states), rng.choice(colours))]
    while len(items) <= count:
        circuit = _circuit(items[-1], states, pairs, rng)
        joined = items[-MAX_RUN:] + circuit
        if not any(beyond_cap(list(map(feature, joined)), MAX_RUN) for feature in features):
            items += circuit
    return items


def _circuit(
    start: _Item, states: list[tuple[Kind, Congruency]], pairs: Pairs, rng: Random
) -> list[_Item]:
    """Every state in every colour, once after every state (Hierholzer's algorithm)."""

    def node(item: _Item) -> tuple[Kind, Congruency, int]:
        return item.kind, item.congruency, int(item.target in pairs[1])

    unused = {}
    for (kind, congruency), side in product(states, (0, 1)):
        edges = [_Item(*state, colour) for state in states for colour in pairs[1 - side]]
        unused[kind, congruency, side] = rng.sample(edges, len(edges))
    path, circuit = [start], []
    while path:
        if edges := unused[node(path[-1])]:
            path.append(edges.pop())
        else:
            circuit.append(path.pop())
    return circuit[-2::-1]
