"""Students and a teacher at the classroom's pages."""

import json

from strooplab.experiment.classroom.lesson import Lesson

from .browser import PROJECTOR, expect, new_page
from .classroom import answers_to, dealt, rows_of
from .player import Robot


async def open_projector(browser, server, device=PROJECTOR):
    page = await new_page(browser, device)
    if server.secret:  # The link has been used, so this is the teacher's browser opened again.
        await page.add_init_script(f"localStorage['strooplab.teacher'] = '\"{server.secret}\"'")
    await page.goto(server.link)
    await expect(page.locator("#room")).to_be_visible()
    server.secret = await page.evaluate("JSON.parse(localStorage['strooplab.teacher'])")
    return page


def _hurry(nodes):
    """Shorten the waits between cards. The deadline and the timing of responses are untouched."""
    for node in nodes:
        if isinstance(node, list):
            _hurry(node)
        elif node.get("type") == "trials":
            node["trials"] = [[look, 20, 20, *rest] for look, _, _, *rest in node["trials"]]
            node["feedback_ms"] = min(node["feedback_ms"], 20)
        else:
            _hurry(node.get("tries", []))


class Student(Robot):
    """Taps on a phone and types on a laptop. Its right answers come from the class's folder."""

    @classmethod
    async def arrive(cls, browser, server, device):
        self = cls(await new_page(browser, device), touch="has_touch" in device)
        self.server = server
        await self.page.context.route("**/api/plans/*", self._take_plan)
        await self.page.goto(server.url)
        await self.sees("#welcome")
        return self

    async def _take_plan(self, route):
        reply = await route.fetch()
        if not reply.ok:
            return await route.fulfill(response=reply)
        plan = await reply.json()
        key = next(self.server.out.glob(f"*/.dealt/*-{plan['id']}.json"))
        self.key = json.loads(key.read_bytes())
        _hurry(plan["script"]["steps"])
        await route.fulfill(json=plan)

    async def sees(self, selector, text=""):
        await expect(self.page.locator(selector)).to_be_visible()
        await expect(self.page.locator(selector)).to_contain_text(text)

    async def choose(self, label):
        await self.page.get_by_role("button", name=label).click()

    async def skip(self, number, played="ink"):
        """Have the round of the player who has the device finished, without playing it."""
        key = await self.page.evaluate("JSON.parse(localStorage['strooplab.playing'])")
        answers = answers_to(dealt(Lesson(self.server.folder), number, played), number)
        self.server.ask("PUT", f"runs/{played}", key, {"answers": answers}).raise_for_status()
        await self.page.reload()
        await self.sees("#result")

    def rows(self, number, session=1):
        folder = self.server.folder
        return rows_of(folder, f"{folder.name[-4:]}-{number:02}", session)
