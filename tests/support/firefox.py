"""The system's Firefox, with as much of Playwright's page as the robot needs.

Playwright drives only its own build, so this speaks WebDriver BiDi.
"""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager, suppress
from itertools import count

import psutil

FIREFOX = shutil.which("firefox-esr")
_KEYS = {"Space": " ", "Enter": "\ue007", "ArrowLeft": "\ue012", "ArrowUp": "\ue013"}
_KEYS |= {"ArrowRight": "\ue014", "ArrowDown": "\ue015"}


@asynccontextmanager
async def firefox(folder):
    """Gives a page. What it downloads goes to `folder`/downloads."""
    from websockets.asyncio.client import connect

    (profile := folder / "profile").mkdir()
    settings = {
        "network.dns.disabled": True,  # so nothing but loopback can be reached
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder / "downloads"),
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(to)});\n" for name, to in settings.items())
    (profile / "user.js").write_text("".join(lines))
    options = ("--headless", "--remote-debugging-port", "0", "--profile", profile)
    quiet = asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(FIREFOX, *options, stdout=quiet, stderr=quiet)
    try:
        async with asyncio.timeout(90):
            while not (address := _address(profile)):
                await asyncio.sleep(0.1)
        async with connect(address, proxy=None) as line:
            page = Page(line)
            await page.send("session.new", capabilities={})
            page.context = (await page.send("browsingContext.getTree"))["contexts"][0]["context"]
            yield page
    finally:
        for each in [*psutil.Process(process.pid).children(True), process]:
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                each.kill()
        await process.wait()


def _address(profile):
    with suppress(OSError, ValueError):
        listening = json.loads((profile / "WebDriverBiDiServer.json").read_bytes())
        return f"ws://127.0.0.1:{listening['ws_port']}/session"
    return None


class Page:
    def __init__(self, line):
        self._line, self._numbers = line, count(1)
        self.keyboard = self.mouse = self

    async def send(self, method, **params):
        number = next(self._numbers)
        await self._line.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(await self._line.recv())).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    async def goto(self, url):
        await self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    async def reload(self):
        await self.send("browsingContext.reload", context=self.context, wait="complete")

    async def evaluate(self, function, argument=None):
        code = f"Promise.resolve(({function})({json.dumps(argument)})).then(JSON.stringify)"
        target = {"context": self.context}
        done = await self.send("script.evaluate", expression=code, target=target, awaitPromise=True)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    async def _act(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        await self.send("input.performActions", context=self.context, actions=[source])

    async def press(self, key):
        value = _KEYS.get(key, key)
        await self._act("key", *({"type": kind, "value": value} for kind in ("keyDown", "keyUp")))

    async def click(self, x, y):
        move = {"type": "pointerMove", "x": round(x), "y": round(y)}
        presses = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        await self._act("pointer", move, *presses)
