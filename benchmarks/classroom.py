"""The classroom on loopback, with real Chromium. Exits with 1 if a target is missed.

python benchmarks/classroom.py load      300 students finish, spread out and then all at once
python benchmarks/classroom.py timing    the page's RT against a watcher outside the browser
"""

import asyncio
import csv
import json
import mmap
import os
import secrets
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import fmean, median, stdev

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from strooplab.analysis import analyze
from strooplab.experiment.classroom.lesson import Lesson
from strooplab.experiment.demo.rounds import INK
from strooplab.experiment.window.virtual import VirtualScreen
from support.browser import chromium, expect, hurry, new_page, open_projector
from support.classroom import Server, answers_to, dealt

STUDENTS = 300

# Notes the frame on which the plot first has each number of lines.
WATCH_PLOT = """() => {
  window.drawn = [];
  const look = () => {
    const lines = document.querySelectorAll("#plot .student").length;
    while (drawn.length < lines) drawn.push(Date.now() / 1000);
  };
  new MutationObserver(() => requestAnimationFrame(look)).observe(plot, { childList: true });
}"""


def fetch(connection, method, path, key="none", body=None):
    connection.request(method, path, body, {"Authorization": f"Bearer {key}"})
    reply = connection.getresponse()
    content = reply.read()
    assert reply.status == 200, (path, reply.status, content)
    return content


def arrive(port):
    """Join, and load the plan and every card. Returns the pass, the number and the bytes."""
    with closing(HTTPConnection("127.0.0.1", port)) as line:
        token = json.dumps({"token": secrets.token_hex(16)})
        key = json.loads(fetch(line, "POST", "/api/join", body=token))["pass"]
        number = json.loads(fetch(line, "GET", "/api/status", key))["number"]
        plan = json.loads(fetch(line, "GET", "/api/rounds/ink", key))
        shown = [card for part in plan["parts"] for card in part["cards"] + part["examples"]]
        urls = {card["image"] for card in shown + plan["hand"]}
        return key, number, sum(len(fetch(line, "GET", url)) for url in urls)


def finish(port, key, body, due):
    """Send a run at `due`, then poll as the page does. Returns when it was sent and confirmed."""
    time.sleep(max(0, due - time.time()))
    with closing(HTTPConnection("127.0.0.1", port)) as line:
        sent = time.time()
        assert json.loads(fetch(line, "PUT", "/api/runs/ink", key, body))["bars"]
        confirmed = time.time()
        for _ in range(3):
            fetch(line, "GET", "/api/status", key)
            time.sleep(2)
    return sent, confirmed


def everyone(work, cases):
    with ThreadPoolExecutor(STUDENTS) as pool:
        return list(pool.map(lambda case: work(*case), cases))


async def rush(server, spread_s):
    async with chromium() as browser:
        projector = await open_projector(browser, server)
        await projector.click("#reveal")
        start = time.time()
        students = await asyncio.to_thread(everyone, arrive, [(server.port,)] * STUDENTS)
        loading_s, lesson = time.time() - start, Lesson(server.folder)
        bodies = [
            json.dumps({"answers": answers_to(dealt(lesson, number, "ink"), number)})
            for _, number, _ in students
        ]
        await projector.evaluate(WATCH_PLOT)
        start = time.time() + 1
        cases = [
            (server.port, key, body, start + spread_s * place / STUDENTS)
            for place, ((key, _, _), body) in enumerate(zip(students, bodies, strict=True))
        ]
        times = await asyncio.to_thread(everyone, finish, cases)
        sent, confirmed = map(sorted, zip(*times, strict=True))
        drawn = await projector.evaluate("drawn")
    effect = analyze([server.folder]).results["effects"]["stroop"]
    assert abs(effect["mean_ms"] - server.view()["group"]["effect_ms"]) < 0.001
    memory = psutil.Process(server.process.pid).memory_info().rss >> 20
    after_sending = [b - a for a, b in zip(sent, drawn, strict=True)]
    after_saving = max(b - a for a, b in zip(confirmed, drawn, strict=True))
    print(
        f"{STUDENTS} students, sending over {spread_s} s\n"
        f"  join and load the cards   {loading_s:.1f} s for all; "
        f"{fmean(size for *_, size in students) / 1e6:.1f} MB each\n"
        f"  all have their result     {confirmed[-1] - start:.1f} s after the first was sent\n"
        f"  runs lost                 {STUDENTS - effect['n']}\n"
        f"  on the plot, from sending {median(after_sending):.2f} s median, "
        f"{max(after_sending):.2f} s at worst\n"
        f"  from the student's result {after_saving:.2f} s at worst\n"
        f"  server memory             {memory} MB"
    )
    lag = max(after_sending) if spread_s else after_saving
    return effect["n"] == STUDENTS and confirmed[-1] - start < 10 and lag < 1


def load():
    met = []
    for spread_s in (9, 0):
        with tempfile.TemporaryDirectory() as out, Server(out) as server:
            met.append(asyncio.run(rush(server, spread_s)))
    return all(met)


def inject(screen, lesson, spot, buttons):
    """Watch a pixel of the card in the X server's memory, and answer by XTEST.

    Keys and the mouse take turns. Returns the true time from each onset to each press.
    """
    from Xlib import XK, X
    from Xlib.display import Display

    display, rng, truth = Display(screen.display), Random(1), []
    with screen.framebuffer.open("rb") as file:
        pixels = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    offset = screen.first_pixel() + 4 * (spot[1] * screen.size[0] + spot[0])

    def until(lit):
        limit = time.perf_counter() + 10
        while (pixels[offset] > 80) != lit:
            assert time.perf_counter() < limit, "the page stopped showing cards"
            time.sleep(0.0001)
        return time.perf_counter()

    def tap(key):
        code = display.keysym_to_keycode(XK.string_to_keysym(key)) if key else 1
        down = X.KeyPress if key else X.ButtonPress
        display.xtest_fake_input(down, code)
        pressed = time.perf_counter()
        display.flush()
        time.sleep(0.02)
        display.xtest_fake_input(down + 1, code)
        display.flush()
        return pressed

    for part in lesson.deal(1, INK).parts:
        time.sleep(0.8)
        tap("space")
        for trial, _ in part.cards():
            key, x, y = buttons[trial.answer]
            display.xtest_fake_input(X.MotionNotify, x=round(x), y=round(y))
            display.flush()
            until(lit=False)
            onset = until(lit=True)
            time.sleep(rng.uniform(0.22, 0.32))
            truth.append(1000 * (tap(None if len(truth) % 2 else key.lower()) - onset))
    return truth


async def timed_run(server, screen):
    size = "--window-size={},{}".format(*screen.size)
    environment = os.environ | {"DISPLAY": screen.display}
    async with chromium(
        [size, "--window-position=0,0"], headless=False, env=environment
    ) as browser:
        page = await new_page(browser, {"no_viewport": True})
        await page.route("**/api/rounds/*", lambda route: hurry(route, 120))
        await page.goto(server.url)
        await page.click("#welcome button")
        await page.click("#predict .quiet")
        await expect(page.locator("#opening")).to_be_visible()
        await page.unroute_all()
        spot, buttons = await page.evaluate(
            """() => {
              const at = (x, y) => [screenX + (outerWidth - innerWidth) / 2 + x,
                                    screenY + outerHeight - innerHeight + y].map(Math.round);
              const buttons = [...hand.children].map((button) => {
                const { x, y, width, height } = button.getBoundingClientRect();
                return [button.value, [button.textContent, ...at(x + width / 2, y + height / 2)]];
              });
              const { width, height } = document.querySelector("main").getBoundingClientRect();
              return [at(width / 2 + 0.2 * height, 0.8 * height), Object.fromEntries(buttons)];
            }"""
        )
        truth = await asyncio.to_thread(inject, screen, Lesson(server.folder), spot, buttons)
        await expect(page.locator("#result")).to_be_visible()
        print(f"Chromium {browser.version} in a window on Xvfb")
    return truth


def timing():
    with tempfile.TemporaryDirectory() as out, Server(out) as server, VirtualScreen() as screen:
        truth = asyncio.run(timed_run(server, screen))
        with next(server.folder.glob("*_trials.csv")).open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
    wrong = sum(row["correct"] != "1" for row in rows)
    print(f"{len(rows)} cards, {wrong} presses lost or misread. Logged RT minus true RT, in ms:")
    pairs = [(r, float(r["rt_ms"]) - ms) for r, ms in zip(rows, truth, strict=True) if r["rt_ms"]]
    for name, chosen in (
        ("keys", lambda row: row["response_key"] != "mouse"),
        ("mouse", lambda row: row["response_key"] == "mouse"),
        ("congruent", lambda row: row["congruency"] == "congruent"),
        ("incongruent", lambda row: row["congruency"] == "incongruent"),
    ):
        errors = [error for row, error in pairs if chosen(row)]
        print(
            f"  {name:12} n {len(errors)}  mean {fmean(errors):+.1f}  SD {stdev(errors):.1f}  "
            f"range {min(errors):+.1f} to {max(errors):+.1f}"
        )
    return not wrong


if __name__ == "__main__":
    parts = {"load": load, "timing": timing}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    results = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(results))
