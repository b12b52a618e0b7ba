"""One puzzle, key by key, against what its rows must say."""

import pytest

from strooplab.experiment.logformat.puzzle_rows import distances_from
from strooplab.experiment.planning.puzzle_screen import TableScreen
from strooplab.experiment.running.markers import Markers
from strooplab.stimuli.language import load_language
from strooplab.stimuli.scene import Text
from strooplab.stimuli.skipbo import solver
from strooplab.stimuli.skipbo.art import CardFace
from support.planning import DIG, SOLUTION, Scripted, cells, logged, sit, write_protocol

OWN = 'kind = "puzzles"\nfile = "mine.json"'


@pytest.fixture
def played(tmp_path):
    def run(*scripts, position=DIG, top="", markers=None):
        protocol = write_protocol(tmp_path, OWN, positions=[position], top=top)
        player = Scripted(*scripts)
        [puzzle], moves, _ = sit(protocol, tmp_path / "data", player, markers)
        return puzzle, moves, [s for s in player.seen if isinstance(s, TableScreen)]

    return run


def test_both_keys_of_each_move_are_timed(played):
    puzzle, moves, _ = played("2000 u 250 left u left 30 s left")
    assert cells(moves, "source_rt_ms", "pile_rt_ms") == [(2100, 350), (100, 100), (130, 100)]
    assert [move["onset_ms"] - puzzle["onset_ms"] for move in moves] == [0, 2450, 2650]
    assert (puzzle["first_move_ms"], puzzle["execution_ms"]) == (2100, 780)
    assert cells([puzzle], "solved", "solved_in_minimum", "ended", "first_wrong_move") == [
        (True, True, "solved", None)
    ]
    assert (puzzle["min_moves"], puzzle["budget"], puzzle["interrupted"]) == (3, 5, False)


def test_every_attempt_is_judged_and_graded(played):
    puzzle, moves, screens = played("s left u left c right u left s left")
    assert cells(moves, "card_source", "slot", "card", "pile", "legal", "grade", "greedy") == [
        ("stock", None, 7, 1, False, "illegal", False),
        ("discard", 1, 5, 1, True, "optimal", True),
        ("hand", 2, 10, 4, True, "wasteful", False),
        ("discard", 1, 6, 1, True, "optimal", True),
        ("stock", None, 7, 1, True, "optimal", True),
    ]
    assert cells(moves, "distance_before", "distance_after") == [
        (3, 3),
        (3, 2),
        (2, 2),
        (2, 1),
        (1, 0),
    ]
    assert (
        moves[3]["position"] == "build 5 9 9 10; hand 5 10 10 11; discards 6 / - / - / -; stock 7"
    )
    assert cells([puzzle], "moves_made", "illegal_attempts", "first_wrong_move") == [(4, 1, 2)]
    assert (puzzle["solved"], puzzle["solved_in_minimum"]) == (True, False)
    refused = screens[2]
    assert refused.message == "A building pile takes only the next number or a wild."
    assert (refused.board, refused.moves_left) == (screens[0].board, 5)


def test_hand_cards_keep_their_keys_and_the_budget_ends_the_puzzle(played):
    puzzle, moves, _ = played("x left c up v down b right n up")
    assert cells(moves, "card") == DIG["hand"]
    assert cells(moves[:2], "grade", "distance_after") == [("fatal", None)] * 2
    assert (puzzle["ended"], puzzle["solved"], puzzle["first_wrong_move"]) == ("budget", False, 1)


def test_a_puzzle_ends_when_no_move_is_left(played):
    assert played("x left", position=DIG | {"hand": [5]})[0]["ended"] == "stuck"


def test_a_card_can_be_put_back_or_changed(played):
    puzzle, moves, screens = played("x backspace left c u u left u left s left")
    assert cells(moves[:1], "source_key", "source_rt_ms", "pile_rt_ms", "cancels") == [
        ("u", 500, 200, 2)
    ]
    assert [screen.chosen for screen in screens[1:3]] == [("hand", 0), None]
    assert screens[3].message == "Choose a card first, then a building pile."
    assert (puzzle["cancels"], puzzle["solved_in_minimum"]) == (2, True)


def test_stray_keys_are_counted_and_make_no_move(played):
    puzzle, moves, screens = played(f"q i {SOLUTION}")
    assert screens[1].message == "There is no card there."
    assert (puzzle["unmapped_presses"], len(moves)) == (2, 3)


def test_tab_asks_and_a_second_tab_gives_up(played):
    puzzle, moves, screens = played("tab tab")
    assert screens[1].message == "Give up? Press Tab again, or Backspace to play on."
    assert (puzzle["ended"], puzzle["first_move_ms"], moves) == ("gave_up", None, [])


@pytest.mark.parametrize(
    "script",
    [
        f"tab backspace tab {SOLUTION}",
        "u tab backspace left tab u left s left",
        "u tab left u tab u tab left s left",
    ],
)
def test_a_stray_tab_costs_neither_the_puzzle_nor_the_chosen_card(played, script):
    puzzle, *_ = played(script)
    assert (puzzle["solved_in_minimum"], puzzle["cancels"]) == (True, 0)


def test_the_counter_starts_at_the_goal_and_counts_the_spare_moves_apart(played):
    *_, screens = played(f"c up v down {SOLUTION}")
    assert screens[0].message == "Play your stock card in 3 moves."
    counts = []
    for screen in screens[::2]:
        arts = (sprite.art for sprite in screen.scene(load_language()).sprites)
        texts = [art.text for art in arts if isinstance(art, Text)]
        counts.append([text for text in texts if text.isdigit() or text.startswith("Spare")])
    expected = [(3, 2), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0)]
    assert counts == [[str(left), f"Spare moves: {spare}"] for left, spare in expected]


@pytest.mark.parametrize(("wait_ms", "ended"), [(59_350, "solved"), (59_450, "timeout")])
def test_a_puzzle_lasts_60_seconds_and_warns_before(played, wait_ms, ended):
    puzzle, _, screens = played(f"u left {wait_ms} u left s left")
    assert puzzle["ended"] == ended
    assert [screen.message for screen in screens].count("10 seconds left.") == 1


def test_a_wild_on_a_pile_shows_its_number(played):
    *_, screens = played("x left tab tab", position=DIG | {"hand": [0, 2]})
    arts = [sprite.art for sprite in screens[2].scene(load_language()).sprites]
    assert [a.stands_for for a in arts if isinstance(a, CardFace) and a.card == 0] == [5]


def test_a_protocol_can_change_the_keys(played):
    top = '[skipbo_keys]\nstock = "a"\npiles = ["h", "j", "k", "l"]'
    assert played("u h u h a h", top=top)[0]["solved_in_minimum"]


def test_a_pause_keeps_the_moves_and_the_time_left_and_is_marked(played):
    puzzle, moves, _ = played("40000 u left x escape", "u left 19700 s left")
    assert cells(moves, "attempt", "after_gap") == [(1, False), (2, True)]
    assert (puzzle["ended"], puzzle["interrupted"]) == ("timeout", True)


class Recorder(list):
    name = "recorder"

    def send(self, code, age_ms):
        self.append(code)


@pytest.mark.parametrize(("ending", "codes"), [("tab tab", [45]), ("u", [41, 3])])
def test_markers_follow_the_play(played, ending, codes):
    sent = Recorder()
    played(f"x backspace s left u left {ending}", markers=Markers([sent]))
    assert sent == [100, 33, 41, 44, 41, 43, 41, 42, *codes, 101]


def test_each_attempt_is_in_the_file_before_the_next_and_nothing_is_solved_meanwhile(
    tmp_path, monkeypatch
):
    searches, seen = [], []
    stacks = solver._Stacks.__init__  # every search begins with it
    monkeypatch.setattr(solver._Stacks, "__init__", lambda *a: searches.append(1) or stacks(*a))

    class Watcher(Scripted):
        def at_table(self, screen):
            seen.append((len(logged(tmp_path / "data")[1]), len(searches)))
            return super().at_table(screen)

    protocol = write_protocol(tmp_path, OWN)
    distances_from.cache_clear()
    searches.clear()
    sit(protocol, tmp_path / "data", Watcher(SOLUTION))
    assert searches
    assert seen == [(rows, len(searches)) for rows in (0, 0, 1, 1, 2, 2)]
