"""The settings of the Skip-Bo steps, the order of their puzzles, the tutorial and the episodes."""

import json
from collections import Counter
from itertools import groupby
from random import Random

import pytest

from strooplab.experiment.design.protocol import Protocol
from strooplab.experiment.design.puzzle_steps import Episodes, Puzzles
from strooplab.experiment.planning.order import loads_mixed, twins_apart
from strooplab.experiment.planning.puzzle_screen import TableScreen
from strooplab.experiment.planning.tutorial import LESSONS
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.experiment.running.markers import Markers
from strooplab.experiment.running.screens import Page, TrialScreen
from strooplab.stimuli.errors import StrooplabError
from strooplab.stimuli.language import load_language
from strooplab.stimuli.skipbo import Distances, Position
from support.planning import DIG, SOLUTION, Faultless, Scripted, cells, sit, write_protocol

OWN = 'kind = "puzzles"\nfile = "mine.json"'
OWN_EPISODES = 'kind = "episodes"\nfile = "mine.json"\npractice = false'
TWO = [DIG, DIG | {"id": "again"}]


def session_file(folder):
    return json.loads((folder / "sub-p_ses-1_session.json").read_text(encoding="utf-8"))


def test_own_puzzles_are_in_the_session_file_and_the_hash(tmp_path):
    protocol = write_protocol(tmp_path, OWN)
    sit(protocol, tmp_path / "data", Faultless())
    record = session_file(tmp_path / "data")
    assert record["protocol"]["step"][0]["positions"] == [DIG | {"min_moves": 3, "kind": "other"}]
    changed = write_protocol(tmp_path, OWN, positions=[DIG | {"hand": [5, 10, 10, 10, 12]}])
    annotated = write_protocol(tmp_path, OWN, positions=[DIG | {"comment": "easy"}])
    assert changed.fingerprint() != record["protocol_hash"] == annotated.fingerprint()
    (tmp_path / "mine.json").unlink()
    assert Protocol.model_validate(record["protocol"]).fingerprint() == record["protocol_hash"]


@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        ('kind = "puzzles"\ncount = 5', {}, "would split a pair. Use 6"),
        ('kind = "puzzles"\ncount = 50', {}, "has enough for 48"),
        ('kind = "puzzles"\nlimit_ms = 60', {}, "too small"),
        ('kind = "puzzles"\nset = "standart"', {}, 'Did you mean "standard"'),
        ('kind = "puzzles"\nset = "mine.json"', {}, 'Write file = "mine.json"'),
        (OWN + '\nset = "standard"', {}, "both set and file"),
        ('kind = "puzzles"\nfile = "lost.json"', {}, "lost.json"),
        (OWN, {"positions": []}, "holds no positions"),
        (OWN, {"positions": [DIG | {"stock_top": 9}]}, 'position 1 (id "dig"): the stock card'),
        (OWN, {"positions": [DIG | {"discards": [[6, 5], [2, 3] * 7, [], []]}]}, "at most 12"),
        (OWN, {"positions": [DIG | {"discards": [[0, 0, 0, 0]] * 4}]}, "too large"),
        (OWN_EPISODES, {}, "puzzle dig (3 moves, other) has none"),
        ('kind = "episodes"\ntrials = 20', {}, "Use 16 or 32"),
        (OWN, {"top": '[skipbo_keys]\nstock = "x"'}, '"x" has two jobs'),
        (OWN, {"top": '[skipbo_keys]\nstock = "tab"'}, 'cannot use "tab"'),
        (OWN, {"top": '[skipbo_keys]\nhand = ["x"]'}, "hand needs 5 keys"),
    ],
)
def test_a_step_that_cannot_run_is_refused_on_reading(tmp_path, step, options, message):
    with pytest.raises(StrooplabError, match=r"own\.toml") as caught:
        write_protocol(tmp_path, step, **options)
    assert message in str(caught.value)


@pytest.mark.parametrize("count", [24, 48])
def test_twins_lie_half_the_list_apart_and_come_first_as_often_as_traps(count):
    groups = Puzzles(kind="puzzles", count=count).groups()
    orders = [twins_apart(groups, Random(seed)) for seed in range(20)]
    assert len(set(map(tuple, orders))) == 20
    for order in orders:
        place = {puzzle.id: n for n, puzzle in enumerate(order)}
        assert {abs(place[p.id] - place[p.twin]) for p in order} == {count // 2}
        early = Counter((p.kind, p.min_moves) for p in order[: count // 2])
        assert list(early.values()) == [count // 12] * 6


def test_puzzles_without_twins_are_mixed_in():
    groups = Puzzles(kind="puzzles", count=8).groups()
    singles = [(puzzle,) for puzzle in Episodes(kind="episodes").available[10:15]]
    order = twins_apart(groups + singles, Random(0))
    assert Counter(order) == Counter(puzzle for group in groups + singles for puzzle in group)


def test_both_loads_get_the_same_lengths_and_each_board_either_load():
    pairs = Episodes(kind="episodes").pairs()
    orders = [loads_mixed(pairs, ("plan", "control"), Random(seed)) for seed in range(20)]
    for order in orders:
        assert len({puzzle.id for _, puzzle in order}) == 24
        assert list(Counter((load, p.min_moves) for load, p in order).values()) == [4] * 6
        assert [load for load, _ in order[::2]].count("plan") == 6
        assert max(len(list(run)) for _, run in groupby(load for load, _ in order)) <= 2
    assert len({(load, puzzle.id) for order in orders for load, puzzle in order}) == 48


def test_each_lesson_has_the_one_solution_that_its_text_describes():
    cards = {}
    for name, text in LESSONS.items():
        position, cards[name] = Position.parse(text), []
        distances = Distances(position)
        while position.stock_top is not None:
            [move] = distances.optimal_moves(position)
            cards[name].append((move.source[0], position.card(move)))
            position = position.after(move)
    assert cards == {
        "stock": [("s", 7)],
        "hand": [("h", 4), ("h", 5), ("s", 6)],
        "discards": [("d", 10), ("d", 11), ("s", 12)],
        "wild": [("h", 0), ("d", 9), ("s", 10)],
        "twelve": [("h", 12), ("h", 1), ("s", 2)],
        "digging": [("d", 9), ("d", 6), ("s", 7)],
    }


def test_the_tutorial_repeats_a_failed_lesson_and_a_failed_round(tmp_path):
    quits = Counter({"Lesson 2 of 6": 1, "Puzzle 1 of 4": 2, "Puzzle 3 of 4": 1})

    class Quitter(Faultless):
        def at_table(self, screen):
            if quits[screen.caption] and not screen.message.startswith("Here is"):
                quits[screen.caption] -= screen.asking
                return [Press("tab", 100)]
            return super().at_table(screen)

    puzzles, *_ = sit(write_protocol(tmp_path, 'kind = "tutorial"'), tmp_path / "data", Quitter())
    names = cells(puzzles, "puzzle")
    assert names[:4] == ["lesson-stock", "lesson-hand", "lesson-hand", "lesson-discards"]
    assert [name.removeprefix("practice-") for name in names[7:]] == [
        *["1-1", "1-1-shown", "1-2", "1-3", "1-3-shown", "1-4"],
        *["2-1", "2-1-shown", "2-2", "2-3", "2-4"],
    ]
    assert set(cells(puzzles, "phase")) == {"practice"}
    [entry] = session_file(tmp_path / "data")["practice"]
    assert (entry["accuracies"], entry["result"]) == ([0.5, 0.75], "passed")


def test_after_the_last_failed_round_the_experimenter_decides(tmp_path):
    class Stopper(Faultless):
        def react(self, screen):
            asked = isinstance(screen, Page) and (not screen.prompt or screen.title == "Paused")
            return [Press("escape", 100)] if asked else super().react(screen)

        def at_table(self, screen):
            return super().at_table(screen) if screen.pointer else [Press("tab", 100)]

    with pytest.raises(Stopped):
        sit(write_protocol(tmp_path, 'kind = "tutorial"'), tmp_path / "data", Stopper())
    [entry] = session_file(tmp_path / "data")["practice"]
    assert (entry["accuracies"], entry["result"]) == ([0, 0, 0], "failed, stopped")


@pytest.fixture(scope="module")
def episodes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("episodes")
    player, sent = Faultless(plan_ms=(3000, 7000, 99_000, 5000)), []
    device = type("Device", (), {"name": "", "send": lambda _, code, age: sent.append(code)})()
    protocol = write_protocol(folder, 'kind = "episodes"')
    return *sit(protocol, folder / "data", player, Markers([device])), player.seen, sent


def test_24_episodes_give_96_cards_a_cell(episodes):
    puzzles, _, trials, *_ = episodes
    tests = [trial for trial in trials if trial["phase"] == "test"]
    assert Counter(cells(tests, "load", "congruency", "task")) == {
        (load, congruency, "ink"): 96
        for load in ("plan", "control")
        for congruency in ("congruent", "incongruent")
    }
    assert cells(puzzles, "episode") == list(range(1, 27))
    assert cells(puzzles, "phase") == ["practice"] * 2 + ["test"] * 24
    for puzzle in puzzles:
        cards = [trial for trial in trials if trial["episode"] == puzzle["episode"]]
        assert cells(cards, "phase") == ["warmup"] + [puzzle["phase"]] * 16
        assert set(cells(cards, "load", "puzzle")) == {(puzzle["load"], puzzle["puzzle"])}


def test_a_control_board_stays_as_long_as_the_latest_plan_board(episodes):
    latest, seen = 10_000, set()
    for puzzle in episodes[0][2:]:
        if puzzle["load"] == "plan":
            latest = puzzle["study_ms"]
        assert puzzle["study_ms"] == latest
        seen.add(latest)
    assert seen - {10_000} == {3000, 7000, 30_000, 5000}
    assert episodes[0][0]["study_ms"] == 10_000


def test_an_episode_is_notice_board_fingers_cards_board_and_only_control_is_pointed_out(episodes):
    puzzles, _, _, screens, sent = episodes

    def letter(screen):
        if isinstance(screen, TableScreen):
            return "marked" if screen.pointer else screen.mode
        return "cards" if isinstance(screen, TrialScreen) else screen.title.split(": ")[-1]

    shown = [s for s in screens if isinstance(s, TableScreen | TrialScreen | Page)]
    middle = ["Fingers on D F J K", "cards", "Get ready"]
    expected = {
        "plan": ["PLAN", "plan", *middle, "hurry", "look"],
        "control": ["FOLLOW", "look", *middle, "marked", "look"],
    }
    loads = cells(puzzles, "load")
    assert [name for name, _ in groupby(map(letter, shown))][1:] == [
        name for load in loads for name in expected[load]
    ]
    boards = [code for code in sent if code in (31, 32, 33)]
    assert boards == [code for load in loads for code in ({"plan": 31, "control": 32}[load], 33)]


def test_the_table_has_no_colour(episodes):
    screen = next(s for s in episodes[3] if isinstance(s, TableScreen) and s.pointer)
    picture = screen.scene(load_language()).render((640, 480))
    assert max(max(rgb) - min(rgb) for _, rgb in picture.getcolors(10**6)) < 30


def test_the_returning_board_allows_3_seconds_a_move_which_an_illegal_one_does_not_renew(tmp_path):
    player = Scripted("2700 u left 2700 u left 2700 s left", f"2000 s left 900 {SOLUTION}")
    protocol = write_protocol(tmp_path, OWN_EPISODES, positions=TWO)
    puzzles, *_ = sit(protocol, tmp_path / "data", player)
    assert cells(puzzles, "ended", "moves_made") == [("solved", 3), ("timeout", 0)]


def test_repeated_episodes_count_on(tmp_path):
    protocol = write_protocol(tmp_path, OWN_EPISODES + "\nrepeat = 2", positions=TWO)
    puzzles, *_ = sit(protocol, tmp_path / "data", Faultless())
    assert cells(puzzles, "step", "episode", "puzzle_trial") == [
        (1, 1, 1),
        (1, 2, 2),
        (2, 3, 3),
        (2, 4, 4),
    ]
