"""Each recipe of the docs, and each built-in protocol, simulated and analysed."""

import re
import shutil

import pytest

from strooplab.analysis import Options, analyze
from strooplab.cli.actions.protocol import copy_protocol
from strooplab.experiment import load_protocol, simulate
from strooplab.experiment.design.protocol import built_in_protocols
from support.paths import ROOT
from support.sessions import sit, trials_of

PAGE = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"(?s)```toml\n(.*?)```\n(?:\n```csv\n(.*?)```)?", PAGE)


@pytest.mark.slow
@pytest.mark.parametrize(("text", "table"), RECIPES, ids=range(len(RECIPES)))
def test_a_recipe_gives_back_its_planted_effect(tmp_path, text, table):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    for name in re.findall(r'items = "(.*)"', text):
        (tmp_path / name).write_text(table, encoding="utf-8")
    planted = {name: float(ms) for name, ms in re.findall(r"--effect (\S+)=(\S+)", text)}
    assert planted
    simulate(load_protocol(tmp_path / "study.toml"), 24, tmp_path / "data", 1, planted)
    for name, ms in planted.items():
        arm, _, effect = name.rpartition(".")
        if arm:
            people = analyze(tmp_path / "data", Options(by=("arm",))).participants
            found = people[people["arm"] == arm][f"{effect}_ms"].mean()
        else:
            found = analyze(tmp_path / "data").results["effects"][effect]["mean_ms"]
        assert found == pytest.approx(ms, abs=35), name


@pytest.mark.slow
@pytest.mark.parametrize("name", built_in_protocols())
def test_a_copy_of_a_built_in_protocol_stands_alone(tmp_path, name):
    copy_protocol(name, tmp_path / "mine.toml")
    moved = shutil.copytree(tmp_path, tmp_path / "elsewhere") / "mine.toml"
    assert load_protocol(moved).settings() == load_protocol(name).settings() | {"name": "mine"}


def test_the_diagnostic_items_are_half_congruent_in_both_lists_and_in_any_language(tmp_path):
    sit(load_protocol("proportion", "de"), tmp_path)
    rows = [row for row in trials_of(tmp_path) if row["phase"] == "test"]

    def share(**cells):
        own = [row for row in rows if cells.items() <= row.items()]
        return sum(row["word"] == row["ink_colour"] for row in own) / len(own)

    assert (share(list="mostly_congruent"), share(list="mostly_incongruent")) == (0.75, 0.25)
    assert {share(list=row["list"], item_set="diagnostic") for row in (rows[0], rows[-1])} == {0.5}
