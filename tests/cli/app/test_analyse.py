"""The Analyse page, in real Chromium."""

import json
import zipfile
from statistics import mean

import pytest

from strooplab.cli.actions.protocol import copy_protocol
from strooplab.experiment import load_protocol, simulate

RUN = "Analyse and write the report"


def coded_trials():
    """Nothing says what the codes 1 and 2 mean. Code 1 is the slower."""
    return [
        (f"p{who}", trial, code, 1, 500 + 13 * (trial * who % 7) + (40 + 9 * who) * (code == 1))
        for who in range(1, 5)
        for trial, code in enumerate([1, 2, 2, 1] * 6, start=1)
    ]


def download(tab, name):
    with tab.expect_download() as started:
        tab.get_by_role("link", name=name, exact=True).click()
    return started.value.path()


def test_an_ambiguous_file_is_settled_and_its_plan_runs_in_the_terminal(
    tab, app, tmp_path, strooplab
):
    from playwright.sync_api import expect

    rows = coded_trials()
    lines = ["subject,trial,condition,correct,rt", *(",".join(map(str, row)) for row in rows)]
    (file := tmp_path / "coded.csv").write_text("\n".join(lines) + "\n")
    tab.get_by_role("link", name="Analyse", exact=True).click()
    tab.get_by_label("Choose files").set_input_files(file)
    expect(tab.locator(".question")).to_contain_text("nothing says which is congruent")
    expect(tab.get_by_role("button", name=RUN)).to_be_disabled()
    tab.get_by_role("button", name="Congruent: 2; Incongruent: 1").click()
    expect(tab.locator("#reading")).to_contain_text("4 participants and 96 trials")
    expect(tab.locator(".roles summary", has_text="Participant")).to_contain_text("Column subject")

    tab.get_by_text("Exclusions").click()
    tab.locator("#set-exclude").get_by_label("p4").check()
    tab.get_by_text("Trimming", exact=True).click()
    tab.get_by_label("Slowest time kept").fill("six hundred")
    tab.get_by_role("button", name=RUN).click()
    expect(tab.locator("#set-max_rt .error")).to_contain_text("six hundred")
    expect(tab.get_by_label("Slowest time kept")).to_be_focused()
    expect(tab.locator("#set-exclude").get_by_label("p4")).to_be_checked()
    expect(tab.locator("#set-max_rt .error").get_by_role("link")).to_be_in_viewport(ratio=1)
    tab.get_by_label("Slowest time kept").fill("620")
    tab.get_by_label("Slowest time kept").blur()
    tab.reload()
    expect(tab.get_by_label("Slowest time kept")).to_have_value("620")
    tab.get_by_role("button", name=RUN).click()

    def average(who, code):
        return mean(rt for w, _, c, _, rt in rows if (w, c) == (who, code) and rt <= 620)

    effect = mean(average(who, 1) - average(who, 2) for who in ("p1", "p2", "p3"))
    expect(tab.frame_locator("iframe").locator("body")).to_contain_text(f"{effect:.1f} ms")
    expect(tab.locator("aside")).to_contain_text("Exclude participants: p4")
    assert f"{effect:.1f} ms" in download(tab, "Report").read_text("utf-8")
    with zipfile.ZipFile(download(tab, "Word file")) as word:
        assert f"{effect:.1f}" in word.read("word/document.xml").decode()

    plan = download(tab, "Plan").rename(tmp_path / "mine.toml")
    again = tmp_path / "again"
    strooplab("analyze", file, "--plan", plan, "--out", again)
    results = json.loads((again / "results.json").read_text())
    assert results["effects"]["stroop"]["mean_ms"] == pytest.approx(effect)
    with zipfile.ZipFile(download(tab, "Tables")) as tables:
        assert len(tables.namelist()) > 5
        assert [n for n in tables.namelist() if tables.read(n) != (again / n).read_bytes()] == []


def test_a_studys_own_data_get_a_contrast_and_groups_and_say_when_they_are_stale(
    tab, app, tmp_path
):
    from playwright.sync_api import expect

    (folder := tmp_path / "mine").mkdir()
    copy_protocol("demo", file := folder / "mine.toml")
    ids = simulate(load_protocol(file), 6, folder / "data", seed=1)
    lines = [
        "participant,group",
        *(f"{who},{'<b>old' if n % 2 else 'young'}" for n, who in enumerate(ids)),
    ]
    (table := tmp_path / "people.csv").write_text("\n".join(lines) + "\n")
    tab.goto(app.open(file) + "analyse")
    expect(tab.locator("#reading")).to_contain_text("Simulated data")
    tab.get_by_label("Contrast: first level").select_option("congruency=congruent")
    tab.get_by_label("Contrast: second level").select_option("congruency=incongruent")
    tab.get_by_text("Groups and covariates from a table").click()
    (twice := tmp_path / "twice.csv").write_text("\n".join([*lines, f"{ids[0]},other"]) + "\n")
    tab.get_by_label("Add a table").set_input_files(twice)
    expect(tab.locator("#set-participants .error")).to_contain_text(ids[0])
    tab.get_by_label("Add a table").set_input_files(table)
    tab.locator("#set-by").get_by_label("<b>old").check()
    tab.get_by_text("More choices").click()
    tab.get_by_label("Skip the Word file").check()
    tab.get_by_role("button", name=RUN).press("Enter")
    expect(tab.locator("h1")).to_have_text("Results")
    results = json.loads((folder / "results" / "results.json").read_text())
    assert list(results["by"]) == ["group"]
    expect(tab.locator("aside")).to_contain_text("congruency = congruent minus incongruent")
    expect(tab.locator("main > .message")).to_have_count(0)

    simulate(load_protocol(file), 1, folder / "data", seed=2)
    tab.reload()
    expect(tab.locator("main > .message")).to_contain_text("out of date")
    tab.get_by_role("link", name="Analyse again with these choices").click()
    expect(tab.locator("#reading")).to_contain_text("7 participants")
    expect(tab.get_by_label("Participants table")).to_have_value("people.csv")
    expect(tab.get_by_label("Skip the Word file")).to_be_checked()
