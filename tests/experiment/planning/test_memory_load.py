"""Episodes with the third load, in which a solution is shown and must be held."""

from collections import Counter
from random import Random

import pytest

from strooplab.experiment.design.protocol import load_protocol
from strooplab.experiment.planning.order import loads_mixed
from strooplab.experiment.planning.puzzle_screen import TableScreen
from strooplab.experiment.running.frontend import Press
from strooplab.experiment.running.markers import Markers
from strooplab.experiment.running.screens import Page
from strooplab.experiment.simulation.effects import planted_effects
from strooplab.stimuli.errors import StrooplabError
from strooplab.stimuli.language import load_language
from strooplab.stimuli.scene import Montage
from strooplab.stimuli.skipbo.art import CardFace
from support.planning import DIG, Faultless, cells, sit, write_protocol

MEMORY = 'kind = "episodes"\nmemory = true\npractice = false\n'
THREE = [DIG | {"id": name} for name in "abc"]


def test_each_load_gets_the_same_lengths_and_each_order_comes_once():
    step = load_protocol("planning-memory").step[-1]
    for seed in range(20):
        order = loads_mixed(step.pairs(), step.loads, Random(seed))
        assert len({puzzle.id for _, puzzle in order}) == 18
        assert list(Counter((load, p.min_moves) for load, p in order).values()) == [2] * 9
        assert len({tuple(load for load, _ in order[n : n + 3]) for n in range(0, 18, 3)}) == 6


def test_only_a_memory_board_shows_its_solution_and_only_before_the_cards(tmp_path):
    player, sent = Faultless(), []
    device = type("Device", (), {"name": "", "send": lambda _, code, age: sent.append(code)})()
    protocol = write_protocol(tmp_path, MEMORY)
    puzzles, _, trials = sit(protocol, tmp_path / "data", player, Markers([device]))
    loads = cells(puzzles, "load")
    codes = {"plan": 31, "control": 32, "memory": 34}
    assert [code for code in sent if code in codes.values()] == [codes[load] for load in loads]
    assert Counter(t["load"] for t in trials if t["phase"] == "test") == dict.fromkeys(codes, 96)
    tables = [screen for screen in player.seen if isinstance(screen, TableScreen)]
    shown = [screen for screen in tables if screen.solution]
    memorised = [puzzle for puzzle in puzzles if puzzle["load"] == "memory"]
    for screen, puzzle in zip(shown, memorised, strict=True):
        board = screen.board
        assert (str(board.position), screen.mode) == (puzzle["position"], "plan")
        for play in screen.solution:
            board = board.after(play)
        assert (board.position.stock_top, len(screen.solution)) == (None, puzzle["min_moves"])
        assert not any(table.pointer for table in tables if table.caption == screen.caption)


def test_the_letters_lie_on_the_cards_that_they_mean_and_beside_their_pile(tmp_path):
    player = Faultless()
    protocol = write_protocol(tmp_path, MEMORY + 'file = "mine.json"', positions=THREE)
    sit(protocol, tmp_path / "data", player)
    [screen] = [screen for screen in player.seen if getattr(screen, "solution", None)]
    sprites = screen.scene(load_language()).sprites
    cards = [sprite for sprite in sprites if isinstance(sprite.art, CardFace)]

    def nearest_corner(letter):
        return min(cards, key=lambda c: abs(c.x + 0.04 - letter.x) + abs(c.y + 0.055 - letter.y))

    letters = [sprite for sprite in sprites if isinstance(sprite.art, Montage)]
    assert [letter.art.sprites[1].art.text for letter in letters] == list("AABBCC")
    assert [nearest_corner(letter).art.card for letter in letters[::2]] == [5, 6, 7]
    assert {nearest_corner(letter).art.card for letter in letters[1::2]} == {4}


def test_a_fixed_wait_can_be_neither_cut_short_nor_drawn_out(tmp_path):
    times = []

    class Impatient(Faultless):
        def react(self, screen):
            is_wait = isinstance(screen, Page) and screen.title.startswith("Fingers")
            return [Press("space", 100)] if is_wait else super().react(screen)

    for wait_ms in (1000, 2500):
        step = MEMORY + f'file = "mine.json"\nwait_ms = {wait_ms}'
        protocol = write_protocol(tmp_path, step, positions=THREE)
        times.append(sit(protocol, tmp_path / str(wait_ms), Impatient())[2][0]["onset_ms"])
    assert times[1] - times[0] == 1500


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("count = 4", "would split three boards that belong together. Use 6"),
        ("count = 24", "enough for 18"),
        ('file = "mine.json"', "needs a memory and a control board"),
        ("wait_ms = 3", "wait_ms"),
    ],
)
def test_a_step_that_cannot_be_run_is_refused(tmp_path, keys, message):
    with pytest.raises(StrooplabError, match=message):
        write_protocol(tmp_path, MEMORY + keys, positions=THREE[:2])


def test_the_planted_load_interaction_is_the_sum_of_its_parts():
    protocol = load_protocol("planning-memory")
    effects = planted_effects(protocol, {"load_interaction": 50, "memory_interaction": 20})
    assert effects["planning_interaction"] == 30
    with pytest.raises(StrooplabError, match="Give two of the three"):
        planted_effects(protocol, effects | {"load_interaction": 51})
