"""Pauses and crashes, at every sort of moment in the three Skip-Bo steps."""

import shutil
from random import Random

import pytest

from strooplab.experiment.planning.puzzle_screen import TableScreen
from strooplab.experiment.procedure import run_protocol
from strooplab.experiment.records.enrolment import enrol, resume
from strooplab.experiment.records.log import SessionLog
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press
from strooplab.experiment.running.screens import Page, TrialScreen
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from support.planning import Faultless, cells, logged, sit, write_protocol

STEPS = (
    'kind = "tutorial"',
    'kind = "puzzles"\ncount = 2',
    'kind = "episodes"\ncount = 2\npractice = false',
)
MEMORY = (
    'kind = "episodes"\ncount = 3\npractice = false\nmemory = true\nmouse = true\nwait_ms = 2000'
)


def content(puzzles, moves, trials):
    """What must be the same with and without a gap."""
    cards = [trial for trial in trials if trial["phase"] != "warmup"]
    return (
        cells(puzzles, "step", "puzzle_trial", "puzzle", "episode", "load", "moves_made", "ended"),
        cells(moves, "puzzle_trial", "attempt", "position", "source_key", "pile_key", "grade"),
        cells(cards, "block", "position", "episode", "load", "word", "ink_colour"),
    )


def assert_no_card_without_its_board(screens):
    """Between any gap and the next card, the board has been up again."""
    studied = False
    for screen in screens:
        if isinstance(screen, TableScreen):
            studied = screen.mode in ("plan", "look") and screen.moves_left == screen.budget
        elif isinstance(screen, Page) and screen.title == "Paused":
            studied = False
        assert studied or not isinstance(screen, TrialScreen)


@pytest.fixture(autouse=True)
def quick_disk(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)


@pytest.mark.slow
@pytest.mark.parametrize(("steps", "fewest"), [(STEPS, 50), ([MEMORY], 20)])
def test_a_session_killed_at_any_moment_resumes_with_nothing_lost_or_doubled(
    tmp_path, monkeypatch, steps, fewest
):
    protocol, folder, crashes = write_protocol(tmp_path, *steps), tmp_path / "whole", []
    write, rng = SessionLog.write, Random(0)

    def crash(screen=None):
        """What a kill would leave: the files as they are now."""
        crashes.append((shutil.copytree(folder, tmp_path / str(len(crashes))), screen))

    def watched_write(log, table, row):
        write(log, table, row)
        if rng.random() < 0.4 or row.get("card_source") == "stock" or row.get("position") == 16:
            crash()

    class Watched(Faultless):
        def react(self, screen):
            if isinstance(screen, TableScreen | Page) and rng.random() < 0.3:
                crash(screen)
            return super().react(screen)

    with monkeypatch.context() as patch, enrol(protocol, Study(folder), "p", seed=1) as log:
        patch.setattr(SessionLog, "write", watched_write)
        run_protocol(protocol, log, SimulatedFrontEnd(Watched()), closing=False)
    whole = logged(folder)
    assert len(crashes) > fewest
    for left, screen in crashes:
        before, player = logged(left), Faultless()
        with resume(protocol, Study(left), "p") as log:
            run_protocol(protocol, log, SimulatedFrontEnd(player), closing=False)
        after = logged(left)
        assert content(*after) == content(*whole)
        assert [new[: len(old)] for old, new in zip(before, after, strict=True)] == before
        assert_no_card_without_its_board(player.seen)
        marked = [row["puzzle_trial"] for row in after[0] if row["interrupted"]]
        assert marked in ([], [len(before[0]) + 1])
        if getattr(screen, "mode", None) in ("play", "hurry", "plan"):
            assert marked
        assert all(row["study_ms"] for row in after[0] if row["load"])


@pytest.mark.slow
def test_a_pause_at_any_screen_loses_and_doubles_nothing(tmp_path):
    class Pausing(Faultless):
        def __init__(self, at):
            super().__init__()
            self.at = at

        def react(self, screen):
            presses = super().react(screen)
            return [Press("escape", 50)] if len(self.seen) == self.at else presses

    protocol, steady = write_protocol(tmp_path, *STEPS[1:]), Faultless()
    whole = sit(protocol, tmp_path / "whole", steady)
    for at, screen in enumerate(steady.seen, 1):
        if isinstance(screen, TableScreen | Page) or at % 5 == 0:
            player = Pausing(at)
            after = sit(protocol, tmp_path / str(at), player)
            assert content(*after) == content(*whole)
            assert_no_card_without_its_board(player.seen)
            if isinstance(screen, TrialScreen) or getattr(screen, "mode", "look") != "look":
                assert sum(cells(after[0], "interrupted")) == 1
