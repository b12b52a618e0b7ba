"""A device that is shared, left open, refused or short of something."""

import json
import signal

import pytest

from strooplab.experiment.classroom.lesson import Lesson
from support.browser import PHONE, eventually, expect, in_browser, new_page
from support.class_pages import Student
from support.classroom import rows_of

pytestmark = pytest.mark.usefixtures("browser_path")
HAND_OVER = "Pass this device"


def finished(server, played):
    return [player["number"] for player in server.view(played)["players"]]


async def hurried(browser, server, device=PHONE):
    student = await Student.arrive(browser, server, device)
    student.rt_s = lambda facts: 0
    return student


def test_two_who_share_a_phone_each_play_round_two_as_themselves(server):
    async def share(browser):
        phone = await hurried(browser, server)
        await phone.skip(1)
        stale = await phone.page.context.new_page()
        await stale.goto(server.url)
        await phone.page.bring_to_front()
        await phone.choose(HAND_OVER)
        await phone.choose("A new player")
        await phone.sees("#number", "player 2")
        await phone.skip(2)
        server.teacher("PUT", "locked", {"on": True})
        server.teacher("PUT", "rounds/word")
        for number, button in ((2, "Next round"), (1, HAND_OVER)):
            await phone.choose(button)
            await phone.choose(f"Player {number}")
            await phone.play(until=phone.after(0))
            await phone.page.reload()
            await phone.play("#result")
            await phone.sees("#number", f"player {number}")

    in_browser(share)
    assert (server.view()["joined"], finished(server, "ink")) == (2, [1, 2])
    assert finished(server, "word") == [1, 2]


def test_a_page_left_open_offers_the_new_class_and_saves_nothing_in_the_old(server):
    async def next_lesson(browser):
        phone = await hurried(browser, server)
        await phone.skip(1)
        server.teacher("PUT", "rounds/word")
        await phone.sees("#result button", "Next round")
        # The page has not heard of the new class when it is tapped.
        await phone.page.route("**/api/status", lambda route: route.abort())
        server.teacher("POST", "classes")
        await phone.choose("Next round")
        await phone.page.unroute("**/api/status")
        await phone.choose("Join this class")
        await phone.sees("#welcome")

    in_browser(next_lesson)
    assert (server.view()["joined"], list(server.folder.glob("*ses-2*"))) == (1, [])


def test_a_refused_run_is_kept_when_the_device_is_passed_on(server):
    async def refusal(browser):
        phone = await hurried(browser, server)
        await phone.page.route("**/api/events/*", lambda route: route.fulfill(status=401))
        await phone.play("#sending")
        await phone.choose(HAND_OVER)
        await phone.choose("A new player")
        await phone.sees("#number", "player 2")
        await phone.page.reload()
        await phone.sees("#trouble", "has not been sent yet")
        await phone.page.unroute("**/api/events/*")
        await expect(phone.page.locator("#trouble")).to_be_hidden()

    in_browser(refusal)
    assert finished(server, "ink") == [1]


def test_one_touch_never_presses_the_next_screens_button(server):
    server.teacher("PUT", "rounds/word")

    async def tap(browser):
        device = PHONE | {"viewport": {"width": 360, "height": 560}}
        phone = await hurried(browser, server, device)
        await phone.page.get_by_role("button", name="Go on").dblclick(delay=40)
        await phone.sees("#predict")
        last = await phone.play(until=phone.after(103))
        # The finger stays down until the result is up, and comes off over its button.
        await phone.page.mouse.move(*last["hand"][phone.response(last)])
        await phone.page.mouse.down()
        await phone.page.get_by_role("button", name="Next round").hover()
        await phone.page.mouse.up()
        await phone.page.wait_for_timeout(300)
        assert await phone.page.is_visible("#result")

    in_browser(tap)


def test_a_run_that_the_first_releases_page_could_not_send_arrives(server):
    pupil = server.join()
    run = {"round": "ink", "finished": True, "answers": pupil.answers()}

    async def upgrade(browser):
        page = await new_page(browser, PHONE)
        await page.goto(f"{server.url}/static/common.css")
        stored = json.dumps({"pass": pupil.key, "run": run})
        await page.evaluate("(text) => localStorage.setItem('strooplab.student', text)", stored)
        await page.goto(server.url)
        await expect(page.locator("#result")).to_be_visible()

    in_browser(upgrade)
    assert len(rows_of(server.folder, pupil.id)) == 104


def test_a_missing_script_blocked_storage_and_a_frozen_server_each_give_a_hint(server):
    async def troubles(browser):
        broken, private, waiting = [await new_page(browser, PHONE) for _ in range(3)]
        await broken.route("**/player.js", lambda route: route.abort())
        await private.add_init_script("Storage.prototype.setItem = () => { throw Error('no') }")
        for page in (broken, private, waiting):
            await page.goto(server.url)
        await eventually(lambda: len(Lesson(server.folder).students) == 2)
        await waiting.get_by_role("button", name="Go on").click()
        server.process.send_signal(signal.SIGSTOP)
        try:
            await waiting.locator("#predict button").first.click()
            await expect(waiting.locator("#trouble")).to_contain_text("No connection")
        finally:
            server.process.send_signal(signal.SIGCONT)
        await expect(broken.get_by_text("did not load fully")).to_be_visible()
        await expect(private.locator("#trouble")).to_contain_text("keeps nothing")

    in_browser(troubles)
