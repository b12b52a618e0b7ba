"""A robot that plays any plan in the browser player, by what is on the page, whoever hosts it."""

import asyncio
import json

from strooplab.experiment.browser.pictures import Gallery
from strooplab.experiment.browser.plan import make_plan
from strooplab.experiment.browser.player import player_script, player_style
from strooplab.experiment.design.counterbalance import groups_of
from strooplab.experiment.running.seat import Seat
from strooplab.stimuli.skipbo import solve
from strooplab.stimuli.skipbo.board import SPOTS
from strooplab.stimuli.skipbo.position import Position
from strooplab.stimuli.skipbo.rules import Source

# Waits for something to answer that has not been answered yet, and describes it.
_NEXT = """(ending) => new Promise((resolve) => {
  const middle = (element) => {
    if (!element.closest(".sl-stage, .sl-table")) element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isNew = (element, state = "") => element.robot !== state && (element.robot = state, true);
  const look = () => {
    const screen = document.querySelector(".sl");
    const end = ending && document.querySelector(ending);
    if (end?.getClientRects().length) return resolve({ kind: "end" });
    if (screen?.dataset.shows === "card" && isNew(screen, screen.dataset.trial)) {
      const hand = all("[data-response]").map((each) => [each.dataset.response, middle(each)]);
      const trial = screen.dataset.trial.split(",").map(Number);
      // It counts as shown from the frame after this one.
      return requestAnimationFrame(() => requestAnimationFrame(() =>
        resolve({ kind: "trial", trial, hand: Object.fromEntries(hand) })));
    }
    if (screen?.matches(".sl-table") && all(".sl-control").length && isNew(screen.firstChild)) {
      const place = (each) => ({
        key: each.dataset.press, at: middle(each), marked: each.matches(".sl-marked"),
        cards: [...each.querySelectorAll("img")].map((image) => image.alt),
      });
      const mats = ["hand", "discards", "stock", "building"];
      const places = mats.flatMap((name) => all(`.sl-${name} .sl-place`).map(place));
      const controls = all(".sl-control").map(place);
      const isLifted = all(".sl-chosen").length > 0;
      if (!isLifted) return requestAnimationFrame(() => requestAnimationFrame(() =>
        resolve({ kind: "table", places, controls })));
    }
    const isReady = !screen?.matches(".sl-settling") && !all(".sl [inert]").length;
    const isAsking = all(".sl button").length || screen?.textContent.match(/keyboard/);
    if (screen?.matches(".sl-page") && isReady && isAsking && isNew(screen)) {
      const buttons = all(".sl button").map(middle);
      const labels = all(".sl button").map((each) => each.querySelector("kbd")?.textContent);
      const field = document.querySelector(".sl form [name=answer]");
      const form = field && { type: field.type, min: field.min, at: middle(field) };
      return resolve({ kind: "page", text: screen.innerText, buttons, labels, form });
    }
    requestAnimationFrame(look);
  };
  look();
})"""
_CODES = {name: f"Arrow{name.title()}" for name in ("left", "up", "down", "right")}


class Robot:
    """Takes the first option on a page, and plays puzzles by a shortest line.

    With the plan's `key` it answers trials rightly, after `rt_s(facts)` seconds. Without one it
    taps or clicks the first response. `pages` has the text of each page that it has left.
    """

    def __init__(self, page, key=None, touch=False, rt_s=lambda facts: 0.22):
        self.page, self.key, self.touch, self.rt_s = page, key, touch, rt_s
        self.pages, self.trials, self.moves = [], 0, 0

    async def play(self, ending=None, until=lambda seen: False):
        """Play until the selector `ending` is visible, or `until` is true of what comes up next.

        That is returned unanswered, and `answer` takes it.
        """
        while True:
            seen = await asyncio.wait_for(self.page.evaluate(_NEXT, ending), 90)
            if seen["kind"] == "end" or until(seen):
                return seen
            await self.answer(seen)

    def after(self, trials):
        """For `until`: the trial that comes once this many have been answered."""
        return lambda seen: seen["kind"] == "trial" and self.trials >= trials

    async def answer(self, seen):
        await getattr(self, f"on_{seen['kind']}")(seen)

    async def point(self, at):
        await (self.page.touchscreen.tap if self.touch else self.page.mouse.click)(*at)

    async def press(self, key, at=None):
        if at and (self.touch or not key):
            await self.point(at)
        else:
            await self.page.keyboard.press(_CODES.get(key, key.title() if len(key) > 1 else key))

    async def on_page(self, seen):
        self.pages.append(seen["text"])
        if form := seen["form"]:
            await self.point(form["at"])
            if form["type"] != "radio":
                await self.page.keyboard.type(form["min"] or "<b>é</b>")
            await self.page.locator(".sl [type=submit]").click()
        elif len(seen["buttons"]) > 1:
            await self.press((seen["labels"][0] or "").lower(), seen["buttons"][0])
        else:
            await self.press("space", next(iter(seen["buttons"]), None))

    def facts(self, seen):
        at, done, position = seen["trial"]
        entry = self.key["entries"][at]
        return self.key["facts"][entry["trials"][done + entry["warmup"] - (not position)][0]]

    def response(self, seen):
        return self.facts(seen)["answer"] if self.key else next(iter(seen["hand"]))

    async def on_trial(self, seen):
        self.trials += 1
        if (response := self.response(seen)) is not None:
            await asyncio.sleep(self.rt_s(self.key and self.facts(seen)))
            key = self.key and self.key["entries"][seen["trial"][0]]["keys"][response]
            await self.press(key, seen["hand"].get(response))

    async def on_table(self, seen):
        if len(seen["controls"]) == 1:  # The board is to be studied.
            await asyncio.sleep(0.55)
            await self.press("space", seen["controls"][0]["at"])
            return
        self.moves += 1
        for place in self.move(seen["places"]):
            await self.press(place["key"], place["at"])

    def move(self, places):
        if marked := [place for place in places if place["marked"]]:
            return marked
        cards = [tuple(0 if c == "★" else int(c) for c in place["cards"]) for place in places]
        slots = [slot for slot in range(5) if cards[slot]]
        build, hand = tuple(sum(c) for c in cards[10:]), tuple(cards[slot][0] for slot in slots)
        move = solve(Position(build, hand, tuple(cards[5:9]), cards[9][0]))[0]
        slot = slots[move.place] if move.source == Source.HAND else move.place
        return places[SPOTS.index((move.source, slot))], places[10 + move.pile]


_HOST = """<!doctype html><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>%s</style><div id="root"></div><script type="module">%s
window.events = JSON.parse(sessionStorage.events ?? "[]");
const outcome = await play({
  root, script: %s, source: (name) => `${name}.webp`, events,
  keep: () => (sessionStorage.events = JSON.stringify(events)),
});
root.append(Object.assign(document.createElement("p"), { id: "end", textContent: outcome }));
</script>"""


def bare_host(protocol, folder, seed=1, group=None):
    """The player with no more around it than a reload needs. Returns its address and the key.

    The page has `events`, and shows `#end` at the end.
    """
    gallery = Gallery()
    plan = make_plan(Seat(protocol, group or groups_of(protocol)[0], seed), gallery)
    folder.mkdir(exist_ok=True)
    for name in plan.script["pictures"]:
        (folder / f"{name}.webp").write_bytes(gallery.webp(name))
    script = json.dumps(plan.script).replace("<", "\\u003c")
    page = folder / "index.html"
    page.write_text(_HOST % (player_style(), player_script(), script), encoding="utf-8")
    return page.as_uri(), plan.key
