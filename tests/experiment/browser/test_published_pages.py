"""Both published pages in Chromium, from `publish` to the analysis."""

import asyncio
import json
from collections import Counter

import pytest

from strooplab.analysis.read import read_logs
from strooplab.cli.actions.status import study_status
from support.browser import CHROMEBOOK, PHONE, eventually, visit
from support.jatos import Jatos
from support.online import ITEMS, PLANNING, check_whole, give_id, hand_in, published, says
from support.player import Robot

pytestmark = pytest.mark.usefixtures("browser_path")
BOTH = pytest.mark.parametrize(
    ("protocol", "device"), [(ITEMS, PHONE), (PLANNING, CHROMEBOOK)], ids=["items", "planning"]
)


def way_back(jatos):
    return (
        f'browser.return_url = "{jatos.url}/back?who={{id}}"\n'
        f'browser.declined_url = "{jatos.url}/declined"\n'
    )


@BOTH
def test_the_file_survives_a_reload_with_no_connection(tmp_path, protocol, device):
    path, keys = published(tmp_path, protocol, "file")

    async def steps(page):
        robot = Robot(page, keys[1], touch=device is PHONE)
        await page.goto(path.as_uri())
        await give_id(page, "002")
        await robot.play(until=robot.after(2))
        await page.context.set_offline(True)
        await page.reload()
        await hand_in(robot, tmp_path / "in")
        assert any("Are you 002?" in text for text in robot.pages)

    page = visit(device, steps)
    assert {url for url in page.requests if not url.startswith(("data:", "blob:"))} == {
        path.as_uri()
    }
    check_whole(tmp_path / "in", protocol, "002")


@BOTH
def test_jatos_gets_everything_despite_a_reload_and_a_lost_connection(tmp_path, protocol, device):
    with Jatos() as jatos:
        path, keys = published(tmp_path, way_back(jatos) + protocol, "jatos")
        jatos.install(path)
        jatos.rivals, jatos.fault = 2, "unanswered"

        async def steps(page):
            robot = Robot(page, keys[2 % len(keys)], touch=device is PHONE)  # Two came first.
            await page.goto(f"{jatos.link}?PROLIFIC_PID=5f3a&STUDY_ID=s")
            await robot.play(until=robot.after(2))
            await eventually(lambda: jatos.runs[0].data[0].count('"first":0,') == 2)
            [partial] = study_status(jatos.export_text(tmp_path / "early.txt")).sessions
            assert (partial["completed"], partial["steps_done"] > 0) == (False, True)
            await page.reload()
            await robot.answer(await robot.play(until=robot.after(3)))
            jatos.fault = "down"
            await robot.play(until=says("Not saved yet"))
            assert jatos.runs[0].successful is None
            async with page.expect_download() as saving:
                await page.click(".sl button")
            await (await saving.value).save_as(tmp_path / "mailed.txt")
            jatos.fault = None
            await page.wait_for_url(f"{jatos.url}/back?who=5f3a")
            await page.goto(f"{jatos.link}?PROLIFIC_PID=5f3a")
            await page.wait_for_url(f"{jatos.url}/back?who=5f3a")

        page = visit(device, steps)
    assert all(url.startswith((jatos.url, "data:", "blob:")) for url in page.requests)
    first, again = jatos.runs
    assert (first.successful, first.data_at_end, again.data) == (True, first.data, [""])
    assert list(jatos.batch["data"].values()) == [3]
    data = check_whole(jatos.export_zip(tmp_path / "results.zip"), protocol, "5f3a")
    assert "127.0.0.1" not in json.dumps(data.sessions)
    both = [jatos.export_text(tmp_path / "results.txt"), tmp_path / "mailed.txt"]
    assert check_whole(both, protocol, "5f3a").trials.equals(data.trials)


def test_people_who_arrive_together_fill_every_group_and_may_decline(tmp_path):
    with Jatos() as jatos:
        path, keys = published(tmp_path, way_back(jatos) + ITEMS, "jatos")
        jatos.install(path)

        async def decline(page, query):
            await page.goto(f"{jatos.link}?{query}")
            await (robot := Robot(page)).point((await robot.play(until=bool))["buttons"][1])
            await page.wait_for_url(f"{jatos.url}/declined")

        async def steps(page):
            queries = ["id=11", "survey_code=12", "PROLIFIC_PID={{%PROLIFIC_PID%}}", ""]
            pages = [page, *[await page.context.new_page() for _ in queries[1:]]]
            await asyncio.gather(*map(decline, pages, queries))

        visit(CHROMEBOOK, steps)
    assert [run.successful for run in jatos.runs] == [False] * 4
    sessions = study_status(jatos.export_zip(tmp_path / "results.zip"), arms=True).sessions
    assert [s["participant"][:6] for s in sessions] == ["11", "12", "jatos-", "jatos-"]
    assert {s["stopped"] for s in sessions} == {"consent declined"}
    assert len({(s["group"], s["arm"]) for s in sessions}) == len(keys) == 4
    assert Counter(s["arm"] for s in sessions) == {"control": 2, "primed": 2}


def test_two_people_share_a_computer(tmp_path):
    path, keys = published(tmp_path, ITEMS, "file")

    async def steps(page):
        first, second = Robot(page, keys[0]), Robot(page, keys[1])
        await page.goto(path.as_uri())
        await give_id(page, "1")
        await first.play(until=first.after(1))
        await page.reload()
        await first.point((await first.play(until=says("Are you 1?")))["buttons"][1])
        await give_id(page, "2")
        _, last = await hand_in(second, tmp_path / "in")
        await second.point(last["buttons"][1])
        await give_id(page, "1")
        await hand_in(first, tmp_path / "in")

    visit(CHROMEBOOK, steps)
    trials = read_logs(tmp_path / "in").trials
    tests = trials[trials["phase"] == "test"]
    assert tests.groupby("participant")["correct"].sum().to_dict() == {"1": 7, "2": 8}
