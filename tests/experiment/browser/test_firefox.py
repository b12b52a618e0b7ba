"""Both protocols through all three routes in Firefox, with a reload and a lost connection."""

import asyncio
import json

import pytest

from support.browser import eventually
from support.classroom import Server
from support.firefox import FIREFOX, firefox
from support.jatos import Jatos
from support.needs import need
from support.online import ITEMS, PLANNING, check_whole, published, says, written
from support.player import Robot


async def through_a_reload(page, key):
    robot = Robot(page, key)
    await robot.play(until=robot.after(2))
    await page.reload()
    await robot.answer(await robot.play(until=robot.after(3)))
    return robot


async def by_file(page, protocol, folder):
    path, keys = published(folder, protocol, "file")
    await page.goto(f"{path.as_uri()}?id=1")
    await (await through_a_reload(page, keys[0])).play(until=says("hand in"))
    downloads = folder / "downloads"
    await eventually(lambda: any(path.stat().st_size for path in downloads.glob("*.txt")))
    check_whole(downloads, protocol, "1")


async def by_jatos(page, protocol, folder):
    path, keys = published(folder, protocol, "jatos")
    with Jatos() as jatos:
        jatos.install(path)
        await page.goto(f"{jatos.link}?PROLIFIC_PID=5f3a")
        robot = await through_a_reload(page, keys[0])
        jatos.fault = "down"
        await robot.play(until=says("Not saved yet"))
        jatos.fault = None
        await eventually(lambda: jatos.runs[0].successful)
    check_whole(jatos.export_zip(folder / "results.zip"), protocol, "5f3a")


async def in_class(page, protocol, folder):
    with Server(folder / "classes", "--protocol", written(folder, protocol)) as server:
        await page.goto(server.url)
        await eventually(lambda: list(server.folder.glob(".dealt/*.json")))
        key = json.loads(next(server.folder.glob(".dealt/*.json")).read_bytes())
        robot = await through_a_reload(page, key)
        server.kill()
        await robot.play("#sending")
        server.start()
        await robot.play("#result")
    check_whole(server.folder, protocol, f"{server.folder.name[-4:]}-01", "classroom")


@pytest.mark.usefixtures("browser_path")
@pytest.mark.parametrize("protocol", [ITEMS, PLANNING], ids=["items", "planning"])
def test_all_three_routes(tmp_path, protocol):
    need(FIREFOX, "this test needs firefox-esr")

    async def play():
        async with firefox(tmp_path) as page:
            for route in (by_file, by_jatos, in_class):
                await route(page, protocol, tmp_path)

    asyncio.run(play())
