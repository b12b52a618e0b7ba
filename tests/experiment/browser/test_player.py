"""The player in Chromium, against the session that the window runs."""

import re

import pytest

from strooplab.experiment.design.counterbalance import groups_of
from strooplab.experiment.logformat.browser import played
from strooplab.experiment.planning.puzzle_screen import TableScreen
from strooplab.experiment.running.frontend import Press
from strooplab.experiment.running.screens import TrialScreen
from support.browser import CHROMEBOOK, PHONE, expect, visit
from support.online import says
from support.player import Robot, bare_host
from support.rig import read_table
from support.sessions import QUICK, SHORT, person, protocol_of, sit, step

pytestmark = pytest.mark.usefixtures("browser_path")

TASKS = (
    QUICK
    + step("instructions")
    + step("practice", trials=4, criterion=0)
    + step(task="mixed", trials=64, neutral=False, points=2, penalty=1)
    + step("rest", duration_s=0.1)
    + step(task="flanker", trials=8, neutral=False)
    + step(task="simon", trials=8, neutral=False)
    + step()
    + 'items = [{ word = "sky", ink = "red", count = 3, category = "a" }]\n'
)
PLANNING = (
    QUICK
    + step("puzzles", count=2)
    + step("episodes", count=3, memory=True, practice=False, move_ms=20_000, first_control_ms=1000)
)
# What the two clocks and the two keyboards decide.
MEASURED = re.compile(r"(?<!^rt)_ms$|^source$|dropped_frames|_presses$|lost_focus")


class Fallible(Robot):
    """Gets every fifth trial wrong, and tries to play the stock card too early."""

    def response(self, seen):
        facts = self.facts(seen)
        wrong = [each for each in facts["responses"] if each != facts["answer"]]
        return facts["answer"] if self.trials % 5 else wrong[self.trials % len(wrong)]

    def move(self, places):
        return (places[9], places[10]) if self.moves == 1 else super().move(places)


class Replay:
    """Presses in a session of the window's what was pressed in the browser."""

    def __init__(self, folder):
        moves = rows_in(folder, "moves")
        self.responses = (
            Press(row["response_key"], float(row["rt_ms"])) for row in rows_in(folder, "trials")
        )
        self.moves = (Press(row[key], 300) for row in moves for key in ("source_key", "pile_key"))
        self.reader = person()

    def react(self, screen):
        if isinstance(screen, TrialScreen) and screen.at_ms == 0:
            return [next(self.responses)]
        if isinstance(screen, TableScreen) and screen.mode in ("play", "hurry"):
            return [next(self.moves)]
        return self.reader.react(screen)


def rows_in(folder, table):
    return [row for path in folder.glob(f"*_{table}.csv") for row in read_table(path)]


def play(tmp_path, text, steps, device=CHROMEBOOK, robot=Robot, **options):
    """Take these steps with a robot, and give what the page recorded, scored."""
    address, key = bare_host(protocol_of(tmp_path, text), tmp_path / "page", **options)
    events = []

    async def visiting(page):
        await page.goto(address)
        await steps(page, robot(page, key, "has_touch" in device, lambda facts: 0.05))
        events.extend(await page.evaluate("events"))

    visit(device, visiting)
    return played(key, events) if events else None


async def to_the_end(page, robot):
    await robot.play("#end")


def trials(session):
    return next(iter(session.rows.values()))


@pytest.mark.parametrize("text", [TASKS, PLANNING], ids=["tasks", "planning"])
def test_the_same_seed_and_presses_give_the_windows_cards_and_scores(tmp_path, text):
    protocol = protocol_of(tmp_path, text)
    number = sit(protocol, tmp_path / "first", seed=7)["group"]
    [group] = [group for group in groups_of(protocol) if group.number == number]
    session = play(tmp_path, text, to_the_end, robot=Fallible, seed=7, group=group)
    (browser := tmp_path / "browser").mkdir()
    for name, content in session.files("007", 1, "online").items():
        (browser / name).write_bytes(content)
    record = sit(protocol, window := tmp_path / "window", player=Replay(browser), seed=7)

    def scores(folder, table):
        return [
            {name: cell for name, cell in row.items() if not MEASURED.search(name)}
            for row in rows_in(folder, table)
        ]

    for table in ("trials", "puzzles", "moves"):
        assert scores(browser, table) == scores(window, table)
    assert {row["correct"] for row in rows_in(browser, "trials")} == {"0", "1"}
    assert {row["legal"] for row in rows_in(browser, "moves")} == {*"01" * (text is PLANNING)}
    for name in ("key_map", "practice", "steps_done", "completed", "protocol_hash"):
        assert session.record.get(name) == record.get(name)


@pytest.mark.parametrize("device", [PHONE, CHROMEBOOK], ids=["touch", "keys"])
def test_the_steps_without_trials_the_tutorial_and_a_timed_block(tmp_path, device):
    (tmp_path / "mood.csv").write_text("name,text\nm1,Calm\nm2,Tense\n")
    text = (
        QUICK
        + step("consent", text="Will you?")
        + step("question", name="age", text="Age?", min=18, max=99)
        + step("question", name="hand", text="Hand?", choices=["left", "right"])
        + step("questionnaire", name="mood", items="mood.csv", min=1, max=5)
        + step("colour_check")
        + step("tutorial")
        + step("block", task="squared", duration_s=2, points=1, mouse=True, feedback=True)
    )
    session = play(tmp_path, text, to_the_end, device)
    record, rows = session.record, trials(session)
    assert record["answers"] == {"age": 18, "hand": "left", "mood_m1": 1, "mood_m2": 1}
    assert (record["completed"], record["consent"][0]["agreed"]) == (True, True)
    assert "colour_check" in record
    assert [each["result"] for each in record["practice"]] == ["passed"]
    assert 0 < sum(row["earned"] for row in rows) == len(rows)
    assert rows[-1]["onset_ms"] - rows[0]["onset_ms"] < 2000


@pytest.mark.parametrize("stamp", [None, "0", "pressed - 900", "pressed + 60000"])
def test_a_time_is_the_events_own_stamp_unless_that_cannot_be_true(tmp_path, stamp):
    # The page is kept from handling a key for a second after it goes down, or is told a false time.
    slow = """() => addEventListener("keydown", (event) => {
      window.pressed = event.timeStamp;
      while (performance.now() < pressed + 1000);
    }, { capture: true, once: true })"""
    false = f"""() => Object.defineProperty(KeyboardEvent.prototype, "timeStamp", {{
      get() {{ window.pressed = performance.now(); return {stamp}; }} }})"""
    waited = []

    async def steps(page, robot):
        await page.evaluate(false if stamp else "0")
        seen = await robot.play(until=robot.after(0))
        shown = await page.evaluate("performance.now()")
        await page.evaluate("0" if stamp else slow)
        await robot.answer(seen)
        waited.append(await page.evaluate("pressed") - shown)
        await robot.play(until=robot.after(1))

    [row] = trials(play(tmp_path, QUICK + SHORT, steps))
    assert row["rt_ms"] == pytest.approx(waited[0], abs=400)


def test_a_wrong_answer_in_practice_gets_advice_and_nobody_there_a_pause(tmp_path):
    async def steps(page, robot):
        seen = await robot.play(until=robot.after(0))
        right = robot.response(seen)
        await robot.point(next(at for name, at in seen["hand"].items() if name != right))
        await expect(page.locator(".sl-feedback")).to_contain_text(right.upper())
        await expect(page.locator("h1")).to_have_text("Paused")

    rows = trials(play(tmp_path, "timing.feedback_ms = 200\n" + step("practice"), steps, PHONE))
    assert [row["outcome"] == "timeout" for row in rows] == [False, True, True, True]


def test_a_study_that_needs_a_keyboard_keeps_a_phone_out(tmp_path):
    async def steps(page, robot):
        await robot.play(until=says("keyboard"))
        await page.touchscreen.tap(180, 330)
        await page.wait_for_timeout(300)
        assert "keyboard" in await page.inner_text(".sl")

    assert play(tmp_path, "browser.keyboard = true\n" + SHORT, steps, PHONE) is None


def test_a_study_in_full_screen_pauses_outside_it(tmp_path):
    async def steps(page, robot):
        await robot.play(until=robot.after(1))
        await page.evaluate("document.exitFullscreen()")
        await expect(page.locator("h1")).to_have_text("Paused")
        await robot.play(until=robot.after(2))
        assert await page.evaluate("Boolean(document.fullscreenElement)")

    session = play(tmp_path, "browser.fullscreen = true\n" + QUICK + SHORT, steps)
    assert [gap["reason"] for gap in session.record["gaps"]] == ["pause"]


def test_stimuli_are_sized_against_a_bank_card(tmp_path):
    async def measure(page, robot, pixels_per_cm):
        await page.fill("[type=range]", str(pixels_per_cm))
        card = await page.locator(".sl-bank-card").bounding_box()
        assert card["width"] == pytest.approx(8.56 * pixels_per_cm, abs=1)
        await page.keyboard.press("Space")

    async def steps(page, robot):
        await measure(page, robot, 90)
        await robot.answer(await robot.play(until=lambda seen: "card" not in seen["text"]))
        assert "window" in robot.pages[-1]
        await measure(page, robot, 40)
        await robot.play(until=robot.after(0))
        unit = "document.querySelector('.sl-centre').style.getPropertyValue('--unit')"
        assert await page.evaluate(unit) == "600px"

    play(tmp_path, "browser.height_cm = 15\n" + SHORT, steps)
