"""The Design page. What a user sees is checked in Chromium, and what is stored on the disk."""

import csv
import re
import time
from contextlib import closing

import pytest

from strooplab.cli.actions.drafting.draft import Draft
from strooplab.cli.actions.drafting.gallery import gallery
from strooplab.experiment import load_protocol
from strooplab.experiment.design.protocol import built_in_protocols
from strooplab.experiment.window.virtual import VirtualKeyboard
from support.app import paste, press
from support.drafts import write_example
from support.sessions import sit
from support.tasks import write_cueing

SHORT = """# Mine
[timing]
blank_ms = 20
fixation_ms = 20

[[step]]
kind = "block"
neutral = false
trials = 16  # few
"""
# As Excel on Windows copies cells.
CELLS = "word\tcategory\r\nBIER\talcohol\r\nWEIN\talcohol\r\nTÜR\tneutral\r\nBOOT\tneutral\r\n"
WORDS = "BIER|WEIN|TÜR|BOOT"


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def short(tmp_path):
    (folder := tmp_path / "short").mkdir()
    return write_example(SHORT, folder)


def test_a_study_is_designed_from_a_pasted_list(tab, app, strooplab, expect):
    tab.get_by_role("link", name="New study").first.press("Enter")
    tab.get_by_label("Name of the study").press_sequentially("Drinks\n")
    path = app.state.workspace / "Drinks" / "Drinks.toml"
    expect(tab.locator("#figures")).to_contain_text("756 trials")
    comments = [line for line in path.read_text("utf-8").split("\n") if line.startswith("#")]

    press(tab, "4. Block")
    paste(tab, "Your own items", CELLS)
    trials = tab.get_by_label("Trials", exact=True)
    trials.fill("many")
    expect(trials).to_have_accessible_description(re.compile("Type a whole number"))
    trials.fill("32")
    expect(tab.locator("#figures")).to_contain_text("196 trials")
    expect(tab.locator("#screens img:visible")).to_have_attribute("alt", re.compile(WORDS))
    press(tab, "Add a step")
    press(tab, "Your own words")
    tab.get_by_label("Text", exact=True).fill("Thank you.")
    press(tab, "Move up")
    expect(tab.locator("#form-title")).to_have_text("4. Text")
    press(tab, "Undo")
    press(tab, "Study")
    press(tab, "alcohol − neutral")
    expect(tab.locator("#figures")).to_contain_text("alcohol vs neutral")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 1280
    tab.keyboard.press("Control+s")
    expect(tab.locator(".message.ok")).to_have_text("Saved items.csv and Drinks.toml.")

    assert all(line in path.read_text("utf-8") for line in comments) and comments
    assert [step.kind for step in load_protocol(path).step[-2:]] == ["block", "text"]
    out = path.parent / "simulated"
    assert strooplab("simulate", path, "--participants", 1, "--out", out).returncode == 0
    with next(out.glob("*_trials.csv")).open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["phase"] == "test"]
    assert len(rows) == 160
    shown = {f"{row['word']}\t{row['category']}" for row in rows}
    assert shown == set(CELLS.splitlines()[1:])


def test_data_and_an_edit_elsewhere_are_asked_about(tab, app, short, expect):
    sit(load_protocol(short), short.parent / "data", source="lab")
    tab.goto(app.open(short) + "design")
    press(tab, "1. Block")
    trials = tab.get_by_label("Trials", exact=True)
    trials.fill("32")
    expect(tab.locator("#figures")).to_contain_text("32 trials")
    short.write_text(theirs := SHORT.replace("16", "48"))
    with tab.expect_navigation():
        press(tab, "Save")
    expect(tab.locator("#notes")).to_contain_text("Trials of step 1")
    expect(trials).to_have_value("32")
    assert short.read_text() == theirs

    press(tab, "Load the files as they are now")
    expect(trials).to_have_value("48")
    trials.fill("64")
    press(tab, "Save")
    expect(tab.locator("#notes")).to_contain_text("step 1 trials was 16, now 64")
    assert short.read_text() == theirs
    press(tab, "Save all the same")
    expect(tab.locator(".message.ok")).to_contain_text("Saved")
    assert short.read_text() == SHORT.replace("16", "64")


def test_a_draft_is_tried_and_simulated_unsaved(tab, app, short, screen, monkeypatch, expect):
    monkeypatch.setenv("DISPLAY", screen.display)
    tab.goto(app.open(short) + "design")
    press(tab, "1. Block")
    tab.get_by_label("Trials", exact=True).fill("32")
    press(tab, "Try it")
    expect(tab.locator(".job")).to_be_visible()
    end = time.monotonic() + 120
    with closing(VirtualKeyboard(screen.display)) as keys:
        while app.state.window.running and time.monotonic() < end:
            for key in ("space", "d"):
                keys.tap(key)
                time.sleep(0.06)
    expect(tab.locator(".passing")).to_contain_text("ran to its end")
    expect(tab.get_by_label("Trials", exact=True)).to_have_value("32")

    press(tab, "Simulate")
    expect(tab.frame_locator("iframe").locator("body")).to_contain_text("imulated")
    tab.get_by_role("link", name="Back to the design").click()
    expect(tab.get_by_label("Trials", exact=True)).to_have_value("32")
    assert [(file.name, file.read_text()) for file in short.parent.iterdir()] == [
        ("study.toml", SHORT)
    ]


def test_a_labs_task_is_asked_about_and_then_has_its_form(tab, app, tmp_path, expect):
    (folder := tmp_path / "lab").mkdir()
    path, code, ran = write_cueing(folder), folder / "cueing" / "task.py", tmp_path / "ran"
    code.write_text(f"{code.read_text()}\nopen({str(ran)!r}, 'w').close()\n")
    address, draft = app.open(path) + "design", Draft.of(path).model_dump_json()
    for action in ("edit", "outlook", "save", "try", "simulate"):
        app.client.post(f"{address}/{action}", data={"draft": draft})
    tab.goto(address)
    expect(tab.locator("h1")).to_have_text("Run this task's code?")
    assert not ran.exists()
    press(tab, "Trust it")
    press(tab, "Spatial cueing task")
    tab.get_by_label("Distance").fill("0.25")
    press(tab, "Save")
    expect(tab.locator(".message.ok")).to_contain_text("Saved")
    assert ran.exists() and load_protocol(path).task("cueing").distance == 0.25


@pytest.mark.slow
def test_every_built_in_protocol_opens_and_saves_unchanged(app):
    assert gallery().keys() == built_in_protocols().keys() and all(gallery().values())
    for name in gallery():
        cover = app.client.get(f"{app.url}design/screen", params={"name": name})
        assert cover.content.startswith(b"\x89PNG")
        page = app.client.post(f"{app.url}design/new", data={"start": name, "name": name})
        assert "data-sound" in page.text
        path = app.state.workspace / name / f"{name}.toml"
        before, draft = path.read_bytes(), Draft.of(path).model_dump_json()
        saved = app.client.post(app.open(path) + "design/save", data={"draft": draft})
        assert "There was nothing to save." in saved.text and path.read_bytes() == before
        assert load_protocol(path).settings() == load_protocol(name).settings()
