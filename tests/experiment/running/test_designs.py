"""Jitter, parts of a trial, schedules, the scanner, arms, points and timed blocks."""

import json
import re
from collections import Counter
from contextlib import suppress

import pytest

from strooplab.experiment import load_protocol
from strooplab.experiment.procedure import run_protocol
from strooplab.experiment.records.enrolment import enrol
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.experiment.running.screens import Blank, Feedback, Page, TrialScreen
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.stimuli import StrooplabError
from support.sessions import SHORT, protocol_of, sit, step, trials_of


class Steady:
    """Answers in 480 ms, wrongly on every `errs_every`th trial, and leaves at trial `leaves_at`."""

    def __init__(self, errs_every=10**6, leaves_at=None):
        self.errs_every, self.leaves_at, self.trials, self.seen = errs_every, leaves_at, 0, []

    def react(self, screen):
        self.seen.append(screen)
        is_onset = isinstance(screen, TrialScreen) and screen.at_ms == 0
        self.trials += is_onset
        if self.trials == self.leaves_at:
            return [Press("escape", 10)]
        if is_onset:
            right = screen.key_map.responses.index(screen.trial.answer)
            return [Press(screen.key_map.keys[right - (self.trials % self.errs_every == 0)], 480)]
        return [Press(key, 700) for key in screen.keys[:1]] if isinstance(screen, Page) else []


def numbers(rows, column):
    return [float(row[column]) for row in rows]


def test_a_range_is_drawn_from_uniformly_and_a_list_equally_in_each_congruency(tmp_path):
    text = (
        "[timing]\nblank_ms = [400, 900]\n"
        + step(trials=288)
        + "timing.fixation_ms = [100, 200, 300]\n"
    )
    sit(protocol_of(tmp_path, text + SHORT), tmp_path)
    rows = trials_of(tmp_path)
    blanks = Counter((ms - 400) // 125.1 for ms in numbers(rows, "blank_ms"))
    assert set(blanks) == {0, 1, 2, 3}
    assert min(blanks.values()) > 55
    assert (
        list(Counter((r["congruency"], r["fixation_ms"]) for r in rows[1:289]).values()) == [32] * 9
    )
    assert set(numbers(rows[289:], "fixation_ms")) == {500}


@pytest.mark.parametrize(
    ("timing", "shown"),
    [
        ("cue_ms = 300", [(-300, "", "ink"), (0, "word", "ink")]),
        ("soa_ms = -200", [(-200, "word", "#ffffff"), (0, "word", "ink")]),
        ("soa_ms = 200\nexposure_ms = 400", [(0, "XXXX", "ink"), (200, "word", "ink"), (400,)]),
    ],
)
def test_the_parts_of_a_card_come_in_turn_and_times_run_from_the_target(tmp_path, timing, shown):
    protocol = protocol_of(tmp_path, f"[timing]\n{timing}\n" + SHORT)
    sit(protocol, tmp_path, player=(player := Steady()))
    row, language = trials_of(tmp_path)[0], protocol.load_language()
    names = {language.colour_words[row["word"]]: "word", language.palette[row["ink_colour"]]: "ink"}
    screens = [screen for screen in player.seen if isinstance(screen, TrialScreen)][: len(shown)]
    parts = [[(c.art.word, c.art.ink) for c in s.trial.picture(s.at_ms)] for s in screens]
    seen = [
        (s.at_ms, *(names.get(x, x) for c in p for x in c))
        for s, p in zip(screens, parts, strict=True)
    ]
    assert seen == shown
    assert float(row["rt_ms"]) == 480
    assert float(row["onset_ms"]) == 700 + 750 - shown[0][0]


SCANNED = "[timing]\ndeadline_ms = 1000\ntrial_ms = 2000\n" + step("scanner", skip=2)
SCANNED += SHORT + step("rest", duration_s=10) + SHORT


def test_fixed_trials_keep_to_the_scanners_schedule_although_every_flip_is_late(tmp_path):
    class Late(SimulatedFrontEnd):
        def show(self, screen, at_ms=None):
            return super().show(screen, max(self.now(), at_ms or 0) + 7)

    protocol, player = protocol_of(tmp_path, SCANNED), Steady()
    with enrol(protocol, Study(tmp_path), "007", durable=False) as log:
        run_protocol(protocol, log, Late(player))
    pages = [screen.keys for screen in player.seen if isinstance(screen, Page)]
    assert pages[:4] == [("5", "num_5")] * 3 + [("space",)]
    planned = [757 + 2000 * n + 10_000 * (n >= 17) for n in range(34)]
    assert numbers(trials_of(tmp_path), "scan_onset_ms") == planned


def test_a_scan_can_begin_and_end_with_a_rest_on_the_cross(tmp_path):
    rest = step("rest", duration_s=16)
    protocol = protocol_of(tmp_path, step("scanner") + rest + SHORT + rest)
    frontend = SimulatedFrontEnd(player := Steady())
    with enrol(protocol, Study(tmp_path), "007", durable=False) as log:
        run_protocol(protocol, log, frontend, closing=False)
    assert player.seen[1] == player.seen[-1] == Blank(fixation=True)
    rows = trials_of(tmp_path)
    assert float(rows[0]["scan_onset_ms"]) == 16_750
    assert frontend.now() == float(rows[-1]["onset_ms"]) + 500 + 16_000


def test_a_resumed_scan_waits_for_the_scanner_again(tmp_path):
    protocol = protocol_of(tmp_path, SCANNED)
    with pytest.raises(Stopped):
        sit(protocol, tmp_path, player=Steady(leaves_at=21))
    sit(protocol, tmp_path, player=Steady(), again=True)
    rows = trials_of(tmp_path)
    assert [(r["scan"], r["scan_onset_ms"]) for r in rows[19:21]] == [
        ("1", "48750.000"),
        ("2", "750.000"),
    ]


ARMS = 'arms = ["control", "primed"]\n' + step("text", arm="primed", text="A party") + SHORT


def test_arms_fill_in_random_blocks_crossed_with_the_key_maps(tmp_path):
    protocol = protocol_of(tmp_path, ARMS)
    records = [sit(protocol, tmp_path, str(n), seed=n) for n in range(16)]
    arms = [record["arm"] for record in records]
    assert {frozenset(arms[n : n + 2]) for n in range(0, 16, 2)} == {frozenset(protocol.arms)}
    assert len(set(arms[::2])) == 2
    assert len({(record["arm"], json.dumps(record["key_map"])) for record in records[:8]}) == 8
    assert {(record["arm"], record["steps"]) for record in records} == {
        ("control", 1),
        ("primed", 2),
    }
    assert {row["arm"] for row in trials_of(tmp_path, "3")} == {arms[3]}


def test_a_given_arm_is_kept_and_the_status_stays_blind(strooplab, tmp_path):
    protocol = protocol_of(tmp_path, ARMS)
    assert [sit(protocol, tmp_path, name, arm="primed")["arm"] for name in "12"] == ["primed"] * 2
    assert sit(protocol, tmp_path, "1", session=2)["arm"] == "primed"
    for arm, message in (("control", "is in another arm"), ("prime", 'Did you mean "primed"')):
        with pytest.raises(StrooplabError, match=message):
            sit(protocol, tmp_path, "2", session=2, arm=arm)
    assert (
        "primed" not in strooplab("status", ".").stdout + strooplab("status", ".", "--json").stdout
    )
    assert "2 in primed" in strooplab("status", ".", "--arms").stdout


def test_sections_come_in_an_order_drawn_from_the_seed(tmp_path):
    blocks = "".join(
        step(trials=16, neutral=False, section=n) + f'labels.part = "{n}"\n' for n in "abc"
    )
    protocol, orders = protocol_of(tmp_path, 'counterbalance_order = "random"\n' + blocks), set()
    for seed in range(12):
        order = sit(protocol, tmp_path, str(seed), seed=seed)["section_order"]
        assert [row["part"] for row in trials_of(tmp_path, str(seed))[::17]] == order
        orders.add("".join(order))
    assert len(orders) > 3


def test_feedback_points_and_the_summary_agree_with_the_log(tmp_path):
    text = step(trials=16, neutral=False, feedback=True, summary=True, points=5, penalty=2)
    sit(protocol_of(tmp_path, text), tmp_path, player=(player := Steady(errs_every=4)))
    assert Counter(row["earned"] for row in trials_of(tmp_path)) == {"": 1, "5": 12, "-2": 4}
    assert player.seen[0].text.endswith("Right answer: +5. Wrong answer: −2.")
    verdicts = [screen.verdict for screen in player.seen if isinstance(screen, Feedback)]
    assert verdicts[:4] == ["Correct", "Correct  +5", "Correct  +5", "Not quite  −2"]
    assert player.seen[-2].text == "Points: 52\nRight answers: 75%\nMean time: 480 ms"


@pytest.mark.parametrize("leaves_at", [None, 10, 50])
def test_a_timed_block_ends_on_time_whether_or_not_it_was_resumed(tmp_path, leaves_at):
    protocol, player = load_protocol("squared"), Steady(leaves_at=leaves_at)
    with suppress(Stopped):
        sit(protocol, tmp_path, player=player)
    if leaves_at:
        sit(protocol, tmp_path, player=(player := Steady()), again=True)
    # A trial takes 480 ms, 20 more for a second key, and 500 of feedback.
    assert Counter(row["phase"] for row in trials_of(tmp_path)) == {"practice": 30, "test": 90}
    last = [screen for screen in player.seen if isinstance(screen, TrialScreen)][-1]
    assert last.status.split() == ["Points:", "89", "Time:", "1", "s"]
    assert player.seen[-2].text.startswith("Points: 90\n")


def test_a_squared_trial_is_answered_by_the_word_that_names_the_targets_ink(tmp_path):
    protocol = load_protocol("squared")
    sit(protocol, tmp_path, player=(player := Steady()))
    language = protocol.load_language()
    inks = {language.palette[colour]: word for colour, word in language.colour_words.items()}
    for screen in (screen for screen in player.seen if isinstance(screen, TrialScreen)):
        target, left, right = (sprite.art for sprite in screen.trial.shows[1::2])
        factors = screen.trial.factors
        assert {"left": left, "right": right}[screen.trial.answer].text == inks[target.colour]
        assert (target.text == inks[target.colour]) == (factors["congruency"] == "congruent")
        assert (left.text == inks[left.colour]) == (factors["option_congruency"] == "congruent")


def test_everything_new_is_dealt_again_after_a_resume(tmp_path):
    (tmp_path / "words.csv").write_text("word,count\nbeer,3\nboat,3\nsky,3\n")
    top = 'arms = ["a", "b"]\ncounterbalance_order = "random"\n[timing]\nblank_ms = [400, 900]\n'
    block = step(items="words.csv") + "max_run.word = 1\ntiming.soa_ms = [-100, 0, 100]\n"
    protocol = protocol_of(tmp_path, top + block + step(task="simon", trials=8))
    sit(protocol, tmp_path / "whole", player=Steady())
    with pytest.raises(Stopped):
        sit(protocol, tmp_path / "cut", player=Steady(leaves_at=20))
    sit(protocol, tmp_path / "cut", player=Steady(), again=True)
    columns = ("arm", "task", "word", "target", "soa_ms", "blank_ms")
    whole, cut = (
        [[row[c] for c in columns] for row in trials_of(tmp_path / name) if row["phase"] == "test"]
        for name in ("whole", "cut")
    )
    assert cut == whole


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[timing]\nblank_ms = [900, 400]\n" + SHORT, "Put the smaller number first"),
        ('[timing]\nblank_ms = "400-900"\n' + SHORT, "a range such as [400, 900]"),
        (SHORT + "timing.blank = 100\n", 'step 1: timing: there is no key "blank"'),
        ("[timing]\ntrial_ms = 2000\n" + SHORT, "can take 3750 ms"),
        ('display = "plain"\n[timing]\ncue_ms = 100\n' + SHORT, "Remove cue_ms"),
        (step(task="simon") + "timing.soa_ms = 100\n", "Remove soa_ms"),
        (SHORT + "timing.soa_ms = [-200, 0]\n", "soa_ms = { one_of = [-200, 0] }"),
        (step("scanner", key="f") + SHORT, "is a response key too"),
        (SHORT + step("scanner"), "Put it just before one"),
        (ARMS.replace('arm = "primed"', 'arm = "prime"'), 'Did you mean "primed"?'),
        ('arms = ["one"]\n' + SHORT, "two or more"),
        ('contrasts = ["arm=primed,control"]\n' + ARMS, "--by arm"),
    ],
)
def test_a_mistake_in_a_design_is_named(tmp_path, text, message):
    with pytest.raises(StrooplabError, match=re.escape(message)):
        protocol_of(tmp_path, text)
