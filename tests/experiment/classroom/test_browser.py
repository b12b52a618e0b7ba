"""The two pages in real headless Chromium."""

import asyncio
import csv
import re
from math import dist

import numpy as np
import pytest
from PIL import ImageColor

from strooplab.experiment.classroom.lesson import Lesson
from strooplab.stimuli.language import load_language
from support.browser import (
    CHROMEBOOK,
    PHONE,
    SIDEWAYS,
    SMALL_PHONE,
    Player,
    chromium,
    expect,
    new_page,
    open_projector,
)
from support.classroom import Server, answers_to, dealt, rows_of

pytestmark = pytest.mark.usefixtures("browser_path")


def in_browser(scenario, *arguments):
    async def run():
        async with chromium() as browser:
            await scenario(browser, *arguments)

    asyncio.run(run())


def numbers(text):
    return [int(number) for number in re.findall(r"-?\d+", text.replace("−", "-"))]


def rows(player, session=1):
    folder = player.server.folder
    return rows_of(folder, f"{folder.name[-4:]}-{player.number:02}", session)


async def download(projector, file):
    async with projector.expect_download() as coming:
        await projector.click(f'[data-file="{file}"]')
    return (await (await coming.value).path()).read_text(encoding="utf-8")


def test_a_lesson_on_phones_and_a_laptop_agrees_with_analyze(server, analyzed):
    in_browser(lesson, server, analyzed)


async def lesson(browser, server, analyzed):
    projector = await open_projector(browser, server)
    assert projector.url == f"{server.url}/projector"
    players = [await Player.arrive(browser, server, d) for d in (PHONE, CHROMEBOOK, SIDEWAYS)]
    await asyncio.gather(*(player.predict() for player in players))
    await expect(projector.locator("#predicted")).to_have_text("3 of 3 have predicted")

    async def play(player):
        await player.play(stop=1)
        asked = len(player.page.requests)
        await player.play(start=1, stop=-1, effect_ms=60 * player.number)
        assert player.page.requests[asked:] == []
        await player.play(start=-1)
        await expect(player.page.locator("#result")).to_be_visible()

    await asyncio.gather(*map(play, players))
    server.join().finish(effect_ms=2000)
    await expect(projector.locator("#finished")).to_have_text("4")
    assert " ms" not in await projector.inner_text("#room")
    await projector.click("#reveal")
    await expect(projector.locator("#plot .student")).to_have_count(4)
    await projector.locator("#plot .student").last.click(force=True)
    await projector.keyboard.press("Enter")
    await expect(projector.locator("#plot .student")).to_have_count(3)
    await projector.keyboard.press("Escape")

    async def shown():
        low, high = numbers(await projector.inner_text("#notes"))[1:3]
        headline = await projector.inner_text("#headline")
        sign = -1 if re.search("less|saved", headline) else 1
        return [sign * sum(numbers(headline)), low, high]

    first_round = await shown()
    await projector.click("#rounds [value=mixed]")
    await projector.click("#check-yes")
    for player in players:
        await player.choose("#next-round")
    await asyncio.gather(*(player.play("mixed", effect_ms=0) for player in players))
    await expect(projector.locator("#finished")).to_have_text("3")
    await projector.click("#reveal")
    await expect(projector.locator("#plot .student")).to_have_count(3)

    effects = analyzed(server.folder)
    for name, on_screen in (("stroop", first_round), ("switch_cost", await shown())):
        expected = [effects[name]["mean_ms"], *effects[name]["ci95_ms"]]
        assert (effects[name]["n"], on_screen) == (3, pytest.approx(expected, abs=0.501))
    assert 60 < effects["stroop"]["mean_ms"] < 180  # 120 ms was added, on average

    palette = {str(c): ImageColor.getrgb(code) for c, code in load_language().palette.items()}
    for player in players:
        logged = rows(player) + rows(player, 3)
        inks = [min(palette, key=lambda c: dist(palette[c], pixel)) for pixel in player.seen]
        assert inks == [row["ink_colour"] for row in logged]
        assert all(row["correct"] == "1" for row in logged)
        assert {row["response_key"] for row in logged} == ({"touch"} if player.touch else {*"dfjk"})
        await expect(player.page.locator("#bars")).to_contain_text("Rule changed")
        own = server.view("mixed")["players"][player.number - 1]["times_ms"]
        assert numbers(await player.page.inner_text("#bars")) == pytest.approx(own, abs=0.501)

    await projector.click("[data-opens=downloads]")
    table = list(csv.DictReader((await download(projector, "class.csv")).splitlines()))
    assert len(table) == 3 * (104 + 73)
    assert "switch_ms" in await download(projector, "players.csv")
    assert "Switch cost" in await download(projector, "report.html")
    assert server.secret not in await projector.content()
    for page in (projector, *(player.page for player in players)):
        assert page.problems == []
        assert all(url.removeprefix("blob:").startswith(server.url) for url in page.requests)


def test_a_run_survives_hiding_reloads_a_lost_network_and_a_killed_server(tmp_path):
    with Server(tmp_path / "classes") as server:
        in_browser(mishaps, server)


async def mishaps(browser, server):
    projector = await open_projector(browser, server)
    player = await Player.arrive(browser, server, PHONE)
    page = player.page
    await player.predict()
    await player.play(stop=10)
    await player.next_card()
    await page.reload()
    await expect(page.locator("#opening-title")).to_have_text("Paused")
    await player.play(start=11, stop=20)
    await player.next_card()
    # Playwright keeps its pages visible, so this stands in for the event of a locked phone.
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))")
    await expect(page.locator("#opening-title")).to_have_text("Paused")

    await page.context.set_offline(True)
    await player.play(start=21, effect_ms=0)
    await expect(page.locator("#trouble")).to_contain_text("nothing is lost")
    server.kill()
    await expect(projector.locator("#trouble")).to_contain_text("No connection")
    await page.close()
    await page.context.set_offline(False)
    await asyncio.to_thread(server.start)

    async def lose_the_reply(route):
        await route.fetch()
        await route.abort()

    page = await page.context.new_page()
    await page.route("**/api/runs/ink", lose_the_reply, times=1)
    await page.goto(server.url)
    await expect(page.locator("#result")).to_be_visible()
    result = await page.inner_text("#result")
    await page.reload()
    await expect(page.locator("#result")).to_have_text(result, use_inner_text=True)
    await expect(projector.locator(".counts")).to_have_text(re.compile(r"1joined\s*1finished"))
    logged = rows(player)
    assert len(logged) == 104
    hidden = [(row["trial"], row["outcome"]) for row in logged if row["lost_focus"] == "1"]
    assert hidden == [("11", "timeout"), ("21", "timeout")]
    assert [row["trial"] for row in logged if row["after_gap"] == "1"] == ["12", "22"]

    page.on("dialog", lambda dialog: dialog.accept())
    await page.tap("#hand-over")
    await expect(page.locator("#number")).to_have_text("You are player 2")


def test_times_come_from_the_events_own_stamp_and_practice_gives_feedback(server):
    in_browser(stamps, server)


async def stamps(browser, server):
    player = await Player.arrive(browser, server, CHROMEBOOK)
    page = player.page
    await player.predict()
    cards = dealt(Lesson(server.folder), player.number, "ink")
    await player.next_card()
    await player.press(next(c for c in ("red", "blue") if c != cards[0].ink))
    await expect(page.locator("#advice")).to_have_text(f"The ink was {cards[0].ink.upper()}.")
    await player.next_card()
    # The page is kept from handling a key for a second after it goes down.
    await page.evaluate(
        """() => addEventListener("keydown", (event) => {
          window.stamp = event.timeStamp;
          while (performance.now() < stamp + 1000);
        }, { capture: true, once: true })"""
    )
    await player.press(cards[1].ink)
    run, pressed = await page.evaluate(
        "[JSON.parse(localStorage['strooplab.student']).run, performance.timeOrigin + stamp]"
    )
    answer = run["answers"][1]
    logged = run["started"] + answer["onset_ms"] + answer["response"]["rt_ms"]
    assert logged == pytest.approx(pressed, abs=200)
    await expect(page.locator("#opening-title")).to_have_text("Paused")  # after three missed cards


def test_a_stamp_of_zero_or_from_a_shifted_clock_gives_way_to_the_time_of_handling(server):
    in_browser(false_stamps, server)


async def false_stamps(browser, server):
    player = await Player.arrive(browser, server, CHROMEBOOK)
    await player.predict()
    cards = dealt(Lesson(server.folder), player.number, "ink")
    for place, stamp in enumerate(("0", "handled - 900", "handled + 60000")):
        await player.page.evaluate(
            f"""() => Object.defineProperty(KeyboardEvent.prototype, "timeStamp", {{
              configurable: true,
              get() {{ window.handled = performance.now(); return {stamp}; }},
            }})"""
        )
        await player.next_card()
        await player.press(cards[place].ink)
        run, handled = await player.page.evaluate(
            "[JSON.parse(localStorage['strooplab.student']).run, performance.timeOrigin + handled]"
        )
        answer = run["answers"][place]
        logged = run["started"] + answer["onset_ms"] + answer["response"]["rt_ms"]
        assert logged == pytest.approx(handled, abs=200)


def test_the_projector_is_the_teachers_and_says_what_to_do_when_nobody_joins(server):
    in_browser(lonely, server)


async def lonely(browser, server):
    intruder = await new_page(browser, PHONE)
    await intruder.goto(server.link)
    await expect(intruder.locator("#denied")).to_be_visible()
    await expect(intruder.locator("#room")).to_be_hidden()
    projector = await open_projector(browser, server, {"viewport": XGA})
    await expect(projector.locator("#address")).to_have_text(f"127.0.0.1:{server.port}")
    await expect(projector.locator("#notice")).to_be_hidden()
    await projector.evaluate("() => { const now = Date.now; Date.now = () => now() + 61000 }")
    await expect(projector.locator("#notice")).to_contain_text("keep devices apart")
    server.join()
    await expect(projector.locator("#notice")).to_be_hidden()
    await projector.click("#new-class")
    await projector.click("#check-yes")
    await expect(projector.locator("#joined")).to_have_text("0")

    cv2 = pytest.importorskip("cv2")  # comes with PsychoPy
    picture = cv2.imdecode(np.frombuffer(await projector.screenshot(), np.uint8), 0)
    assert cv2.QRCodeDetector().detectAndDecode(picture)[0] == f"{server.url}/"


XGA = {"width": 1024, "height": 768}
_CUT_OFF = """() => [...document.querySelectorAll(".primary, #hand *, nav *, #address, text")]
  .map((each) => [each.textContent, each.getBoundingClientRect()])
  .filter(([, box]) => box.left < 0 || box.right > innerWidth || box.bottom > innerHeight)
  .map(([name]) => name)"""


def test_both_pages_are_in_german_and_fit_the_smallest_screens(tmp_path):
    with Server(tmp_path / "classes", "--language", "de") as server:
        in_browser(german, server)


async def german(browser, server):
    projector = await open_projector(browser, server, {"viewport": XGA})
    player = await Player.arrive(browser, server, SMALL_PHONE)
    seen = []

    async def look(page, selector):
        await expect(page.locator(selector).first).to_be_visible()
        assert await page.evaluate(_CUT_OFF) == []
        seen.append(await page.text_content("body"))

    await look(player.page, "#welcome")
    await player.predict()
    await look(player.page, "#opening")
    await look(projector, "#curtain")
    key = await player.page.evaluate("JSON.parse(localStorage['strooplab.student']).pass")
    answers = answers_to(dealt(Lesson(server.folder), 1, "ink"), 1)
    server.ask("PUT", "runs/ink", key, {"answers": answers})
    server.join().finish()
    await player.page.reload()
    await look(player.page, "#result")
    await projector.click("#reveal")
    await look(projector, "#plot .mean")
    english = [text for _, text in load_language().entries() if len(text) > 12]
    assert [text for text in english if text in "".join(seen)] == []
    assert load_language("de").text("result.ink") in "".join(seen)
