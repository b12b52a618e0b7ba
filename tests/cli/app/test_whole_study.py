"""From nothing to the report by clicking, as the tutorial for labs has it."""

import json
import re
from statistics import fmean

from support.app import paste, press, press_in_window
from support.paths import FROZEN
from support.rig import read_table
from support.sessions import SHORT, step, write_protocol

CELLS = "word\tcategory\nbeer\talcohol\nwine\talcohol\nboat\tneutral\nlamp\tneutral\n"


def report_of(tab):
    tab.get_by_role("link", name="Analyse", exact=True).click()
    tab.get_by_role("button", name="Analyse and write the report").click()
    with tab.expect_download() as started:
        tab.get_by_role("link", name="Report", exact=True).click()
    return started.value.path().read_text(encoding="utf-8")


def test_a_pasted_list_is_run_in_the_real_window_and_reported(tab, app, screen, monkeypatch):
    from playwright.sync_api import expect

    monkeypatch.setenv("DISPLAY", screen.display)
    tab.get_by_role("link", name="New study").first.click()
    tab.get_by_label("Name of the study").fill("Drinks")
    tab.get_by_role("button", name="Create the study").click()
    for _ in range(2):  # A robot would not pass them.
        press(tab, "2. Practice")
        press(tab, "Remove")
    press(tab, "2. Block")
    paste(tab, "Your own items", CELLS)
    tab.get_by_label("Trials", exact=True).fill("16")
    tab.get_by_label("Repeat", exact=True).fill("1")
    expect(tab.locator("#figures")).to_contain_text("16 trials")
    press(tab, "Study")
    press(tab, "alcohol − neutral")
    tab.get_by_role("button", name="Save", exact=True).click()
    expect(tab.locator(".message.ok")).to_contain_text("Saved")

    tab.get_by_role("link", name="Run", exact=True).click()
    tab.get_by_role("button", name="Start the session").click()
    expect(tab.locator("h1", has_text="Before 001").or_(tab.locator(".job"))).to_be_visible()
    if not app.state.window:  # A busy test machine can have a slow disk.
        tab.get_by_role("button", name="Start all the same").click()
    expect(tab.locator(".job")).to_be_visible()
    # Of the 1.2 s from one D to the next, the blank and the cross take 0.75.
    press_in_window(app, screen, "space", *["z"] * 8, "d")
    expect(tab.get_by_role("row", name="001")).to_contain_text("complete")

    folder = app.state.workspace / "Drinks"
    rows = read_table(folder / "data" / "sub-001_ses-1_trials.csv")
    rows = [row for row in rows if row["phase"] == "test"]
    assert {f"{row['word']}\t{row['category']}" for row in rows} == set(CELLS.splitlines()[1:])
    report = report_of(tab)
    valid = [r for r in rows if r["correct"] == "1" and 200 <= float(r["rt_ms"]) <= 3000]
    for category in ("alcohol", "neutral"):
        mean = fmean(float(row["rt_ms"]) for row in valid if row["category"] == category)
        assert f"{mean:.1f}" in report


def test_a_study_goes_online_and_its_results_come_back(tab, app, tmp_path):
    from playwright.sync_api import expect

    (folder := tmp_path / "online").mkdir()
    waiting = step("text", text="Wait.", wait_for_experimenter=True)
    file = write_protocol(folder, waiting + SHORT, "mine")
    tab.goto(app.open(file) + "share")
    tab.get_by_label("Where it runs").select_option("file")
    tab.get_by_role("button", name="Make the online study").click()
    expect(tab.locator("#online .error")).to_contain_text("wait_for_experimenter")
    file.write_text(SHORT)
    tab.get_by_role("button", name="Make the online study").click()
    with tab.expect_download() as started:
        tab.locator("#online").get_by_role("link", name="Download").click()
    assert b'id="bundle"' in started.value.path().read_bytes()

    tab.get_by_role("link", name="Run", exact=True).click()
    tab.get_by_role("link", name="Bring sessions in").click()
    tab.get_by_label("The results").set_input_files(file)
    tab.get_by_role("button", name="Add the results").click()
    expect(tab.locator(".message.error")).to_contain_text(re.compile("^mine.toml: holds no result"))
    tab.get_by_label("The results").set_input_files(FROZEN / "online-v1" / "result-robot.txt")
    tab.get_by_role("button", name="Add the results").click()
    expect(tab.locator(".message.ok")).to_contain_text("Sessions added: 1.")
    assert "101 ms slower on alcohol trials" in report_of(tab)
    assert json.loads((folder / "results" / "results.json").read_bytes())["source"] == "online"
