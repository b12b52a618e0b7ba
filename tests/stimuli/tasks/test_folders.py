"""A lab's own task folder: the docs' example, and what becomes of mistakes in it."""

import json
import re
import shutil

import pandas as pd
import pytest

from strooplab.analysis import analyze
from strooplab.experiment import load_protocol, simulate
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.experiment.running.screens import Page, TrialScreen
from strooplab.stimuli import StrooplabError
from support.sessions import sit, trials_of
from support.tasks import PAGE, write_cueing


def edit(path, old, new):
    """Change a file, and return the number of the changed line."""
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
    return text[: text.index(old)].count("\n") + 1


@pytest.mark.slow
def test_the_docs_commands_run_and_the_analysis_needs_no_task_code(strooplab, tmp_path):
    write_cueing(tmp_path)
    *before, last = re.findall(r"(?m)^strooplab (.*)", PAGE)
    for command in before:
        strooplab(*command.split())
    shutil.rmtree(tmp_path / "cueing")
    results = json.loads(strooplab(*last.split(), "--json", "--no-report").stdout)
    assert list(results["effects"]) == ["cueing"]
    assert results["effects"]["cueing"]["mean_ms"] == pytest.approx(40, abs=15)
    assert "One of two boxes lit up" in results["text"]["methods"]


@pytest.mark.parametrize(
    ("file", "old", "new", "at", "message"),
    [
        ("task.py", "rng):", "rng)", None, "expected ':'"),
        ("task.py", 'condition["cue"]', 'condition["cues"]', None, "KeyError: 'cues'"),
        ("task.py", "import Panel", "import Pannel", None, "Pannel"),
        ("task.py", "rng.choice([150, 250])", "exit()", None, "SystemExit"),
        ("task.py", '"right": "j"', '"right": "f"', None, "two different keys"),
        ("task.py", '"side": [', '"block": [', None, '"block" is a column of every log'),
        ("task.py", '{"cueing": (', '{"cuing": (', None, 'Did you mean "cueing"?'),
        ("task.py", 'answer=condition["side"]', 'answer="rigth"', "def trial", '"right"?'),
        ("task.py", '{"lead_ms": lead_ms}', '{"soa": 1}', "def trial", '"soa" is unknown'),
        ("task.py", '0.05, "white"', '0.05, "whiet"', "def trial", "whiet"),
        ("task.py", "[*boxes, dot]", "dot", "return Trial(", "a list of sprites"),
        ("task.py", "marker=111", "marker=100", "def trial", "marker 100 is taken"),
        ("task.py", "return Trial(", "Trial(", "def trial", "must return a Trial"),
        ("task.py", "rotates_keys =", "rotate_keys =", None, 'Did you mean "rotates_keys"?'),
        ("task.py", "rng.choice", "__import__('random').choice", "def trial", "chance from rng"),
        ("task.py", "Panel(0.05, 0.05", "Panel(40, 40", "def trial", "in screen heights"),
        ("task.py", '0.05, "white"', "0.05, [1, 1, 1]", "def trial", "Write a colour as"),
        ("texts.toml", "rule =", "rules =", "[en]", "rule = "),
        ("texts.toml", "{key}", "{button}", None, "{response} and {key}"),
        ("texts.toml", '"left"', '"左"', None, "左"),
        ("contrasts.toml", '"invalid",', '"invlid",', "[cueing]", 'Did you mean "invalid"?'),
        ("contrasts.toml", "{ cue =", "{ cues =", "[cueing]", 'no column "cues"'),
        ("contrasts.toml", "compare", "compar", "[cueing]", 'Did you mean "compare"?'),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, file, old, new, at, message):
    protocol, path = write_cueing(tmp_path), tmp_path / "cueing" / file
    line = edit(path, old, new)
    line = edit(path, at, at) if at else line
    with pytest.raises(StrooplabError, match=re.escape(message)) as refusal:
        load_protocol(protocol)
    assert str(refusal.value).startswith(f"{path}, line {line}: ")


def test_a_mistake_that_only_this_participant_would_meet_is_found_at_enrolment(tmp_path):
    path = write_cueing(tmp_path)
    edit(tmp_path / "cueing" / "task.py", "lead_ms = rng", "1 / rng.randrange(300); lead_ms = rng")
    protocol, outcomes = load_protocol(path), set()
    for seed in range(8):
        try:
            outcomes.add(sit(protocol, tmp_path / str(seed), seed=seed)["completed"])
        except StrooplabError as refusal:
            outcomes.add("ZeroDivisionError" in str(refusal) and "refused")
            assert not list(tmp_path.glob(f"{seed}/sub-*"))
    assert outcomes == {True, "refused"}


def test_a_session_does_not_resume_with_a_changed_task(tmp_path):
    class Leaves:
        def react(self, screen):
            return [Press("escape", 1)]

    path = write_cueing(tmp_path)
    with pytest.raises(Stopped):
        sit(load_protocol(path), tmp_path, player=Leaves())
    edit(tmp_path / "cueing" / "task.py", "150, 250", "150, 350")
    with pytest.raises(StrooplabError, match="the files in the folder cueing were others"):
        sit(load_protocol(path), tmp_path, again=True)


def test_frames_come_on_time_and_a_trial_may_ask_for_no_response(tmp_path):
    class Watches:
        seen = ()

        def react(self, screen):
            if isinstance(screen, TrialScreen):
                self.seen += (screen.at_ms,)
                return [Press("f", 400)] * (screen.at_ms == 0 and screen.trial.answer == "left")
            return [Press("space", 1)] * isinstance(screen, Page)

    path, task = write_cueing(tmp_path), tmp_path / "cueing" / "task.py"
    edit(task, 'answer=condition["side"]', 'answer="left" if x < 0 else None')
    edit(task, "frames={", "frames={120: [], ")
    sit(load_protocol(path), tmp_path, player=(player := Watches()))
    rows = [row for row in trials_of(tmp_path) if row["block"] == "2"]
    assert {(r["target"], r["rt_ms"], r["outcome"]) for r in rows} == {
        ("left", "400.000", "correct"),
        ("", "", "correct"),
    }
    assert player.seen[:4] in ((-150, -50, 0, 120), (-250, -150, 0, 120))
    first, second = rows[:2]
    ended = float(first["onset_ms"]) + (420 if first["target"] else 3000)
    assert float(second["onset_ms"]) == pytest.approx(ended + 750 + int(second["lead_ms"]))


@pytest.mark.slow
def test_a_go_no_go_task_has_false_alarms_and_misses_as_its_errors(tmp_path):
    path, task = write_cueing(tmp_path), tmp_path / "cueing" / "task.py"
    edit(task, 'answer=condition["side"]', 'answer="left" if x < 0 else None')
    edit(task, '{"left": "f", "right": "j"}', '{"left": "space"}')
    simulate(load_protocol(path), 3, tmp_path / "data", seed=1)
    rows = pd.concat(map(pd.read_csv, (tmp_path / "data").glob("*_trials.csv")))
    rows = rows[rows["phase"] == "test"]
    assert set(rows[rows["target"].isna()]["outcome"]) == {"correct", "other"}
    means = 100 - 100 * rows.groupby(["cue", "participant"])["correct"].mean().groupby("cue").mean()
    analysis = analyze(tmp_path / "data")
    found = analysis.results["effects"]["cueing"]["errors"]["mean_points"]
    assert found == pytest.approx(means["invalid"] - means["valid"])
    assert "it was right to give no response" in analysis.results["text"]["methods"]
