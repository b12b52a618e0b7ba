"""What every task must do: the built-in ones, and the one that the docs build."""

import json
import re
from collections import Counter
from itertools import groupby

import pytest

from strooplab.analysis import analyze
from strooplab.analysis.export import export_logs
from strooplab.experiment import load_protocol, simulate
from strooplab.experiment.design.counterbalance import groups_of
from strooplab.experiment.design.dealing import deal, trial_stream
from strooplab.experiment.design.task_checks import check_trials
from strooplab.experiment.procedure import run_protocol
from strooplab.experiment.records.enrolment import enrol
from strooplab.experiment.records.study import Study
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.experiment.running.markers import Markers
from strooplab.experiment.running.screens import Page, TrialScreen
from strooplab.experiment.simulation.frontend import SimulatedFrontEnd
from strooplab.stimuli.language import built_in_languages
from strooplab.stimuli.tasks.folders import built_in_tasks
from support.paths import ROOT
from support.sessions import person, sit, trials_of
from support.tasks import write_cueing


@pytest.fixture(params=[*built_in_tasks(), "cueing"])
def source(request, tmp_path):
    return write_cueing(tmp_path) if request.param == "cueing" else request.param


@pytest.fixture
def protocol(source):
    """The task's example, up to its first block."""
    whole = load_protocol(source)
    end = [step.kind for step in whole.step].index("block") + 1
    steps = [step.model_copy(update={"repeat": 1}) for step in whole.step[:end]]
    # A timed step would give each simulated person another number of trials.
    counted = {"duration_s": None, "trials": 48}
    steps = [s.model_copy(update=counted) if getattr(s, "duration_s", 0) else s for s in steps]
    return whole.model_copy(update={"step": steps})


class Witness:
    """A simulated person who notes each screen, and stops the session at trial `leaves_at`."""

    name = "witness"

    def __init__(self, leaves_at=None):
        self.person, self.leaves_at = person(), leaves_at
        self.screens, self.trials, self.codes = [], [], []

    def react(self, screen):
        self.screens.append(screen)
        if isinstance(screen, TrialScreen) and screen.at_ms == 0:
            self.trials.append(screen.trial)
        if len(self.trials) == self.leaves_at:
            return [Press("escape", 100)]
        return self.person.react(screen)

    def send(self, code, age_ms):
        self.codes.append(code)


def test_it_is_practised_tested_scored_and_marked(protocol, tmp_path):
    witness = Witness()
    with enrol(protocol, Study(tmp_path), "007", seed=1, durable=False) as log:
        run_protocol(protocol, log, SimulatedFrontEnd(witness), Markers([witness]))
    rows = trials_of(tmp_path)
    assert [phase for phase, _ in groupby(r["phase"] for r in rows)] == [
        "practice",
        "warmup",
        "test",
    ]
    assert [row["target"] for row in rows] == [trial.answer for trial in witness.trials]
    for row in rows:
        assert row["response"] == log.record["key_map"].get(row["response_key"], "")
        assert row["correct"] == str(int(row["response"] == row["target"]))
    assert witness.codes[1:-1:2] == [trial.marker for trial in witness.trials]
    assert [code == 1 for code in witness.codes[2::2]] == [row["correct"] == "1" for row in rows]
    assert len(set(Counter(row["target"] for row in rows if row["phase"] == "test").values())) == 1


def test_it_resumes_with_the_same_trials(protocol, tmp_path):
    sit(protocol, tmp_path / "whole", player=(whole := Witness()))
    first, second = Witness(leaves_at=len(whole.trials) - 10), Witness()
    with pytest.raises(Stopped):
        sit(protocol, tmp_path / "cut", player=first)
    assert sit(protocol, tmp_path / "cut", player=second, again=True)["completed"]
    assert first.trials[:-1] + second.trials[1:] == whole.trials


def test_each_key_map_is_given_out_equally_and_deals_sound_trials(protocol, tmp_path):
    groups, study, maps = groups_of(protocol), Study(tmp_path), Counter()
    for group in groups:
        with enrol(protocol, study, f"p{group.number}", durable=False) as log:
            log.begin()
            maps[json.dumps(log.record["key_map"])] += 1
    run = deal(protocol, protocol.step[-1], groups[-1], trial_stream(1, 1))
    assert len(maps) == run.task.key_maps()
    assert len(set(maps.values())) == 1
    if run.task.name in run.task.rules:
        check_trials(run.task, run.trials)


@pytest.mark.slow
def test_its_planted_effect_comes_back_in_the_report_and_it_can_be_exported(protocol, tmp_path):
    name, contrast = next(iter(protocol.all_tasks()[0].contrasts.items()))
    simulate(protocol, 16, tmp_path / "data", seed=1, effects={name: 200})
    analysis = analyze(tmp_path / "data")
    assert analysis.results["effects"][name]["mean_ms"] == pytest.approx(200, abs=30)
    assert contrast.slower in analysis.finding
    report = analysis.write(tmp_path / "results").read_text(encoding="utf-8")
    assert contrast.title in report
    assert ("Stroop effect" in report) == (name == "stroop")
    export_logs([tmp_path / "data"], "bids", tmp_path / "bids")
    assert len(list((tmp_path / "bids").rglob("*_events.tsv"))) == 16


@pytest.mark.slow
@pytest.mark.parametrize("code", built_in_languages())
@pytest.mark.parametrize("name", built_in_tasks())
def test_a_built_in_task_has_its_texts_in_each_language_and_they_fit(name, code, tmp_path):
    protocol, witness = load_protocol(name, code), Witness()
    texts = protocol.all_tasks()[0].texts
    assert texts[code].keys() == texts["en"].keys()
    sit(protocol.model_copy(update={"step": protocol.step[:2]}), tmp_path, player=witness)
    for page in {screen for screen in witness.screens if isinstance(screen, Page)}:
        for sprite in page.scene(protocol.load_language()).sprites:
            width, height = size = sprite.art.draw(180).size
            left, top = sprite.corner(size, 180, (240, 180))
            assert 0 <= left <= 240 - width
            assert 0 <= top <= 180 - height


@pytest.mark.parametrize("name", sorted(set(built_in_tasks()) - {"stroopd"}))
def test_no_source_outside_its_folder_knows_its_name(name):
    allowed = (ROOT / "stimuli" / "tasks" / name, ROOT / "analysis" / "read")
    # Statistics has its own use for the word squared.
    knowing = [
        path
        for top in ("stimuli", "experiment", "analysis", "cli")
        for path in (ROOT / top).rglob("*.*")
        if path.suffix in (".py", ".toml", ".js", ".html")
        and not any(folder in path.parents for folder in allowed)
        and re.search(
            rf"[\"']{name}\b" if name == "squared" else rf"\b{name}",
            path.read_text(encoding="utf-8"),
            re.I,
        )
    ]
    assert knowing == []
