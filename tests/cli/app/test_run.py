"""The Run page. What a user sees is checked in Chromium, and what is stored on the disk."""

import json
from threading import Event
from types import SimpleNamespace

import pytest

from strooplab.cli.app import station
from strooplab.cli.app.jobs import Job
from strooplab.experiment import load_protocol, simulate
from strooplab.experiment.records.disk import is_running
from strooplab.experiment.records.study import Study
from strooplab.stimuli.tasks.folders import FOLDER
from support.app import press_in_window
from support.rig import read_table

PROTOCOL = """
name = "short"
[timing]
blank_ms = 20
fixation_ms = 20
[[step]]
kind = "block"
neutral = false
trials = 16
"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "my study").mkdir()
    (folder / "short.toml").write_text(PROTOCOL, encoding="utf-8")
    return folder


@pytest.fixture
def launched(monkeypatch):
    """The commands that would have been started."""
    commands = []

    def command(arguments, folder):
        commands.append([str(word) for word in arguments])
        return SimpleNamespace(wait=lambda: (0, "", ""))

    monkeypatch.setattr(station, "Command", command)
    return commands


def change(path, **values):
    record = json.loads(path.read_text(encoding="utf-8"))
    path.write_text(json.dumps(record | values), encoding="utf-8")


def tab_to(tab, name):
    """Reach a control with the Tab key alone."""
    named = "(e) => (e.labels?.[0] ?? e).textContent.trim()"
    for _ in range(60):
        tab.keyboard.press("Tab")
        if tab.evaluate(f"({named})(document.activeElement)") == name:
            return
    raise AssertionError(f"Tab never reaches {name}")


def enter(tab, name, text=None):
    tab_to(tab, name)
    tab.keyboard.type(text or "")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def test_a_participant_is_run_in_the_real_window_by_keyboard(tab, app, folder, screen, monkeypatch):
    from playwright.sync_api import expect

    monkeypatch.setenv("DISPLAY", screen.display)
    (folder / "random.py").write_text("raise SystemExit('imported from the study')")
    tab_to(tab, "Open by typing a path")
    tab.keyboard.press("Enter")
    enter(tab, "Folder or protocol file", f'"{folder}"')
    expect(tab.get_by_label("Participant id")).to_have_value("001")
    enter(tab, "Participant id", "no good")
    expect(tab.get_by_label("Participant id")).to_be_focused()
    expect(tab.get_by_label("Participant id")).to_have_value("no good")
    expect(tab.locator(".field .error")).to_contain_text("cannot be a participant id")
    tab.keyboard.press("Control+A")
    tab.keyboard.type("007\n")
    if (
        tab.locator("h1", has_text="Before 007").or_(tab.locator(".job")).evaluate("e => e.tagName")
        == "H1"
    ):
        enter(tab, "Start all the same")  # A busy test machine can have a slow disk.
    expect(tab.locator(".job")).to_contain_text("Participant 007, session 1")
    page = tab.url
    tab.goto("about:blank")

    log = folder / "data" / "sub-007_ses-1_trials.csv"
    press_in_window(app, screen, "space", "d")
    tab.goto(page)
    rows = [row for row in read_table(log) if row["phase"] == "test"]
    share = sum(int(row["correct"]) for row in rows) / 16
    expect(tab.locator("tbody td")).to_contain_text(["complete", "16", f"{share:.0%}"])
    expect(tab.get_by_label("Participant id")).to_have_value("008")
    assert not is_running(folder / "data", "007", 1)
    enter(tab, "A note on this session", "<b>Tired</b>")
    expect(tab.locator(".remarks")).to_contain_text("Note: <b>Tired</b>")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 1280


def test_sessions_are_looked_after(tab, app, folder, tmp_path, monkeypatch):
    from playwright.sync_api import expect

    protocol, data = load_protocol(folder / "short.toml"), folder / "data"
    simulate(protocol, 3, data, seed=1)
    simulate(protocol, 4, tmp_path / "usb" / "data", seed=2)
    for path in (tmp_path / "usb" / "data").glob("sub-sim00[123]*"):
        path.unlink()
    (data / "sub-sim003_ses-1_trials.csv").unlink()
    tab.goto(app.open(folder) + "run")
    expect(tab.get_by_role("row", name="sim003")).to_contain_text("damaged")

    tab.get_by_role("link", name="sim001").click()
    tab.get_by_label("The right id").fill("sim002")
    tab.get_by_role("button", name="Rename").click()
    expect(tab.get_by_role("alert")).to_contain_text("sim002")
    tab.get_by_label("The right id").fill("P1")
    tab.get_by_role("button", name="Rename").click()
    tab.get_by_role("link", name="sim002").click()
    tab.get_by_label("Type the id").fill("sim003")
    tab.get_by_role("button", name="Delete for good").click()
    expect(tab.get_by_role("alert")).to_contain_text("Nothing was deleted")
    assert Study(data).files_of("sim002")
    tab.get_by_label("Type the id").fill("sim002")
    tab.get_by_role("button", name="Delete for good").click()

    tab.get_by_role("link", name="Bring sessions in").click()
    tab.get_by_role("link", name="Browse").click()
    tab.goto(tab.url + f"?at={tmp_path}")
    tab.get_by_role("link", name="usb").click()
    tab.get_by_role("link", name="Choose this folder").click()
    tab.get_by_role("button", name="Merge").click()
    expect(tab.locator(".message.ok")).to_contain_text("Sessions added: 1.")
    assert sorted(Study(data).participants()) == ["P1", "sim003", "sim004"]

    # A form's address, opened again from the history, leads to its page.
    tab.goto(app.open(folder) + "run/start")
    # The process's own error reaches the page.
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr(station, "open_session", _without_warnings(station.open_session))
    tab.get_by_role("button", name="Start the session").click()
    expect(tab.get_by_role("alert")).to_contain_text("There is no screen")


def _without_warnings(open_session):
    return lambda *given, **named: (*open_session(*given, **named)[:2], [])


def test_nothing_starts_before_the_terminals_questions_are_answered(app, folder, launched):
    data, url = folder / "data", app.open(folder) + "run/start"
    simulate(load_protocol(folder / "short.toml"), 1, data, seed=1)
    change(data / "sub-sim001_ses-1_session.json", source="lab", completed=False, markers=["lsl"])

    def start(**fields):
        launched.clear()
        app.client.post(url, data=fields)
        assert not app.state.window or app.state.window.ended.wait(10)
        return launched[0][2:] if launched else None

    out = f"--out={data}"
    assert start(participant="sim001", warned="yes") is None
    assert start(participant="sim001", visit="resume1") is None  # It would lose its markers.
    resumed = start(participant="sim001", visit="resume1", warned="yes", screen="2", lsl="on")
    assert resumed == [
        "--participant=sim001",
        "--session=1",
        out,
        "--screen=2",
        "--lsl",
        "--resume",
    ]
    assert start(participant="sim001", visit="2", warned="yes")[1:4] == [
        "--session=2",
        out,
        "--screen=2",
    ]
    assert start(participant="sim1") is None  # It looks like sim001.
    assert start(participant="sim001", offered="sim001", visit="2", warned="yes") is None
    assert start(participant="9", arm="none", warned="yes") is None
    assert "--pilot" in start(participant="9", pilot="on", warned="yes")
    assert Study(data).participants() == ["sim001"]


def test_a_studys_own_task_runs_only_once_it_is_trusted(tab, app, folder):
    from shutil import copytree

    from playwright.sync_api import expect

    code = copytree(FOLDER / "simon", folder / "mine") / "task.py"
    ran = folder / "ran"
    source = code.read_text(encoding="utf-8") + f"\nopen({str(ran)!r}, 'w').close()\n"
    code.write_text(source, encoding="utf-8")
    (folder / "short.toml").write_text('[[step]]\nkind = "block"\ntask = "mine"\ntrials = 8\n')
    url = app.open(folder)
    app.client.post(url + "run/start", data={"participant": "1", "warned": "yes"})
    tab.goto(url + "run")
    expect(tab.locator("h1")).to_have_text("Run this task's code?")
    assert not ran.exists()
    tab.get_by_role("button", name="Trust it").click()
    assert ran.exists()
    ran.unlink()
    code.write_text(source + "# changed\n", encoding="utf-8")
    tab.get_by_label("Participant id").fill("not one")
    tab.get_by_role("button", name="Start the session").click()
    expect(tab.locator("h1")).to_have_text("Run this task's code?")
    assert not ran.exists()


def test_the_station_is_checked_and_a_stopped_session_resumed(
    tab, app, folder, screen, monkeypatch
):
    from playwright.sync_api import expect

    monkeypatch.setenv("DISPLAY", screen.display)
    monkeypatch.setattr(station, "open_session", _without_warnings(station.open_session))
    log = folder / "data" / "sub-001_ses-1_trials.csv"
    tab.goto(app.open(folder) + "run")
    tab.get_by_role("button", name="Check the station").click()
    press_in_window(app, screen, "d", "f", "j", "k", "space")
    expect(tab.get_by_role("row", name="Key j")).to_contain_text("ok")
    expect(tab.get_by_role("row", name="Fonts")).to_contain_text("DejaVu Sans Book has every")
    # A virtual screen has no steady refresh, and what is amiss comes first.
    expect(tab.get_by_role("heading", name="Station check")).to_contain_text("with warnings")
    expect(tab.get_by_role("row").first).to_contain_text("warning")

    tab.get_by_role("button", name="Start the session").click()
    press_in_window(app, screen, "space", "d", until=lambda: log.exists() and read_table(log)[2:])
    press_in_window(app, screen, "escape")
    before = read_table(log)
    tab.get_by_role("button", name="Resume 001").click()
    press_in_window(app, screen, "space", "d")
    expect(tab.get_by_role("row", name="001")).to_contain_text("Resumed once")
    after = read_table(log)
    assert after[: len(before)] == before
    assert sum(row["phase"] == "test" for row in after) == 16


def test_a_session_waits_for_a_word_while_other_work_goes_on(app, folder, launched):
    done = Event()
    app.state.jobs["report"] = Job("The report", lambda _: done.wait(60))
    asked = app.client.post(app.open(folder) + "run/start", data={"participant": "1"})
    done.set()
    assert "The report: this is still going on" in asked.text
    assert launched == []
