"""The built-in lesson on both pages, in real headless Chromium."""

import asyncio
import csv
import re

import numpy as np
import pytest

from strooplab.stimuli.language import load_language
from support.browser import (
    CHROMEBOOK,
    PHONE,
    SIDEWAYS,
    SMALL_PHONE,
    expect,
    in_browser,
    new_page,
)
from support.class_pages import Student, open_projector
from support.classroom import Server

pytestmark = pytest.mark.usefixtures("browser_path")
XGA = {"width": 1024, "height": 768}


def numbers(text):
    return [int(number) for number in re.findall(r"-?\d+", text.replace("−", "-"))]


async def download(projector, file):
    async with projector.expect_download() as coming:
        await projector.click(f'[data-file="{file}"]')
    return (await (await coming.value).path()).read_text(encoding="utf-8")


def test_a_lesson_on_phones_and_a_laptop_agrees_with_analyze(server, analyzed):
    in_browser(lesson, server, analyzed)


async def lesson(browser, server, analyzed):
    projector = await open_projector(browser, server)
    assert projector.url == f"{server.url}/projector"
    students = [await Student.arrive(browser, server, d) for d in (PHONE, CHROMEBOOK, SIDEWAYS)]
    first = await asyncio.gather(*(each.play(until=each.after(0)) for each in students))
    await expect(projector.locator("#predicted")).to_have_text("3 of 3 have predicted")

    async def play(number, student):
        clashes = lambda facts: facts["factors"]["congruency"] == "incongruent"  # noqa: E731
        student.rt_s = lambda facts: 0.2 + 0.06 * number * clashes(facts)
        await student.answer(first[number - 1])
        asked = len(student.page.requests)
        last = await student.play(until=student.after(103))
        # The page needs no network during a round. Between parts it may ask about the class.
        assert all(url.endswith("/api/status") for url in student.page.requests[asked:])
        await student.answer(last)
        await student.sees("#result")

    await asyncio.gather(*(play(*each) for each in enumerate(students, 1)))
    server.join().finish(effect_ms=2000)
    await expect(projector.locator("#finished")).to_have_text("4")
    assert " ms" not in await projector.inner_text("#room")
    await projector.click("#reveal")
    await expect(projector.locator("#plot .student")).to_have_count(4)
    await expect(projector.locator("#legend")).to_contain_text("Dashed line")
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

    await asyncio.gather(*(each.play(until=each.after(104)) for each in students))
    students[0].rt_s = lambda facts: 0.2
    await students[0].page.reload()
    await asyncio.gather(
        students[0].play("#result"), students[1].skip(2, "mixed"), students[2].skip(3, "mixed")
    )
    await expect(projector.locator("#finished")).to_have_text("3")
    await projector.click("#reveal")
    await expect(projector.locator("#plot .student")).to_have_count(3)

    effects = analyzed(server.folder)
    for name, on_screen in (("stroop", first_round), ("switch_cost", await shown())):
        expected = [effects[name]["mean_ms"], *effects[name]["ci95_ms"]]
        assert (effects[name]["n"], on_screen) == (3, pytest.approx(expected, abs=0.501))
    assert 60 < effects["stroop"]["mean_ms"] < 180  # 120 ms was added, on average

    for number, student in enumerate(students, 1):
        logged = student.rows(number)
        assert [row["correct"] for row in logged] == ["1"] * 104
        keys = {"touch"} if student.touch else {*"dfjk"}
        assert {row["response_key"] for row in logged} == keys
        await student.sees("#bars", "Rule changed")
        own = server.view("mixed")["players"][number - 1]["times_ms"]
        assert numbers(await student.page.inner_text("#bars")) == pytest.approx(own, abs=1.001)
        read = "\n".join(student.pages[2:])
        assert load_language().text("round.mixed") in student.pages[-1] + student.pages[-2]
        assert "Part 1 of 1" not in read
        assert "background" in read
        assert bool(re.search(r"\bkeys?\b|Space", read)) != student.touch

    await projector.click("[data-opens=downloads]")
    table = list(csv.DictReader((await download(projector, "class.csv")).splitlines()))
    assert sum(row["phase"] == "test" for row in table) == 3 * (96 + 64)
    assert "switch_ms" in await download(projector, "players.csv")
    assert "Switch cost" in await download(projector, "report.html")
    assert server.secret not in await projector.content()
    for page in (projector, *(student.page for student in students)):
        assert page.problems == []
        assert all(url.removeprefix("blob:").startswith(server.url) for url in page.requests)


def test_a_run_survives_hiding_reloads_a_lost_network_and_a_killed_server(tmp_path):
    with Server(tmp_path / "classes") as server:
        in_browser(mishaps, server)


async def mishaps(browser, server):
    projector = await open_projector(browser, server)
    student = await Student.arrive(browser, server, PHONE)
    page, student.rt_s = student.page, lambda facts: 0
    await student.play(until=student.after(10))
    await page.reload()
    await student.sees("h1", "Paused")
    await student.play(until=student.after(20))
    # Playwright keeps its pages visible, so this stands in for the event of a locked phone.
    await page.evaluate("dispatchEvent(new Event('blur'))")
    await student.sees("h1", "Paused")

    await page.context.set_offline(True)
    await student.play("#trouble")
    await student.sees("#trouble", "This device keeps it")
    server.kill()
    await expect(projector.locator("#trouble")).to_contain_text("No connection")
    await page.close()
    await page.context.set_offline(False)
    await asyncio.to_thread(server.start)

    async def lose_the_reply(route):
        await route.fetch()
        await route.abort()

    page = await page.context.new_page()
    await page.route("**/api/events/ink", lose_the_reply, times=1)
    await page.goto(server.url)
    await expect(page.locator("#result")).to_be_visible()
    result = await page.inner_text("#result")
    await page.reload()
    await expect(page.locator("#result")).to_have_text(result, use_inner_text=True)
    await expect(projector.locator(".counts")).to_have_text(re.compile(r"1joined\s*1finished"))
    await expect(projector.locator("#notice")).to_contain_text(re.compile(r"\d\d:\d\d"))
    logged = student.rows(1)
    assert sum(row["phase"] != "warmup" for row in logged) == 104
    # A card that was left is not shown again, and a warm-up follows each gap.
    hidden = [(row["trial"], row["outcome"]) for row in logged if row["lost_focus"] == "1"]
    assert hidden == [("11", "timeout"), ("22", "timeout")]
    after = [(row["trial"], row["phase"]) for row in logged if row["after_gap"] == "1"]
    assert after == [("12", "warmup"), ("23", "warmup")]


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


def test_players_keeps_its_times_and_focus_and_an_earlier_class_can_be_reopened(server):
    in_browser(teaching, server)


async def teaching(browser, server):
    server.join().finish(base_ms=600, effect_ms=100, noise_ms=0)
    code = server.view()["class"]
    projector = await open_projector(browser, server)
    await projector.click("[data-opens=players]")
    row = projector.locator("#runs tr")
    await row.get_by_role("button").dblclick(delay=300)
    await expect(row).to_have_class("dropped")
    await expect(row.get_by_role("button")).to_be_focused()
    assert numbers(await row.inner_text()) == [1, 600, 700, 100, 100]
    assert server.view()["players"][0]["dropped"]
    await projector.keyboard.press("Escape")
    server.teacher("POST", "classes")
    await expect(projector.locator("#joined")).to_have_text("0")
    await projector.click("#earlier")
    await projector.locator("#class-list button").first.click()
    await expect(projector.locator("#finished")).to_have_text("1")
    assert server.view()["class"] == code


# Whatever sticks out sideways, and any text that something else lies over once it is in view.
_UNREADABLE = """() => [...document.querySelectorAll("h1, p, button, #address, text")]
  .filter((each) => each.checkVisibility() && each.textContent.trim())
  .filter((each) => {
    each.scrollIntoView({ block: "nearest" });
    const { left, right, top, bottom } = each.getBoundingClientRect();
    if (left < 0 || right > innerWidth + 0.5 || top > innerHeight) return true;
    const over = document.elementFromPoint((left + right) / 2, Math.min(bottom, innerHeight) - 3);
    return each.matches(".sl p") && !each.contains(over);
  })
  .map((each) => each.textContent)"""


@pytest.mark.parametrize(("code", "device"), [("de", SMALL_PHONE), ("de", SIDEWAYS), ("fr", PHONE)])
def test_both_pages_are_translated_and_fit_the_smallest_screens(tmp_path, code, device):
    with Server(tmp_path / "classes", "--language", code) as server:
        in_browser(translated, server, load_language(code), device)


async def translated(browser, server, language, device):
    projector = await open_projector(browser, server, {"viewport": XGA})
    student = await Student.arrive(browser, server, device)
    seen = []

    async def look(page):
        assert await page.evaluate(_UNREADABLE) == []
        seen.append(await page.text_content("body"))

    for _ in ("welcome", "prediction", "opening"):
        await student.play(until=bool)
        await look(student.page)
        await student.page.locator(".sl button").first.click()
    await look(projector)
    await student.skip(1)
    server.join().finish()
    await look(student.page)
    await projector.click("#reveal")
    await expect(projector.locator("#plot .student")).to_have_count(2)
    await look(projector)
    english = [text for _, text in load_language().entries() if len(text) > 12]
    assert [text for text in english if text in "".join(seen)] == []
    assert language.text("result.ink") in "".join(seen)
