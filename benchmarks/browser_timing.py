"""The browser player's RT error against jsPsych's. Exits with 1 if ours has the larger SD.

python benchmarks/browser_timing.py [TRIALS] [--busy]

One robot plays both pages in one Chromium window on a virtual screen, in alternating blocks. It
watches a pixel of the card in the X server's memory and presses a key by XTEST. The error is the
page's RT less the robot's. jsPsych is fetched with npm, and set up as its own tutorial has it.
"""

import asyncio
import json
import mmap
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from statistics import fmean, median, stdev

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from strooplab.experiment.design.counterbalance import groups_of
from strooplab.experiment.logformat.browser import played
from strooplab.experiment.running.seat import Seat
from strooplab.experiment.window.virtual import VirtualKeyboard, VirtualScreen
from support.browser import chromium, new_page
from support.player import bare_host
from support.sessions import protocol_of, step

BLOCK = 80
WAIT_MS = 100  # for the blank, and again for the cross
PROTOCOL = f"[timing]\nblank_ms = {WAIT_MS}\nfixation_ms = {WAIT_MS}\n" + step(
    trials=BLOCK, neutral=False
)
PLUGINS = ("html-keyboard-response", "image-keyboard-response", "preload")
JSPSYCH = """<!doctype html><meta charset="utf-8">
<link rel="stylesheet" href="node_modules/jspsych/css/jspsych.css">
<style>body { background: #22262e; color: white } #jspsych-content { translate: 0 -10vh }</style>
%s<body><script>
const jsPsych = initJsPsych({ on_finish: () => { window.finished = true; } });
const cards = %s;
jsPsych.run([
  { type: jsPsychPreload, images: cards },
  { type: jsPsychHtmlKeyboardResponse, stimulus: "<button>Start</button>", choices: [" "] },
  ...cards.flatMap((stimulus) => [
    { type: jsPsychHtmlKeyboardResponse, stimulus: "+", choices: "NO_KEYS", trial_duration: %d },
    { type: jsPsychImageKeyboardResponse, stimulus, stimulus_height: %f * innerHeight,
      choices: ["d", "f", "j", "k"], trial_duration: 3000, post_trial_gap: %d },
  ]),
]);
</script>"""


def jspsych_page(protocol, folder):
    """The same cards at the same size and place. Returns its address and jsPsych's version."""
    names = ["jspsych", *(f"@jspsych/plugin-{name}" for name in PLUGINS)]
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, *names], check=True)
    seat = Seat(protocol, groups_of(protocol)[0], 1)
    seat.enter(1, seat.steps[0])
    run, cards = seat.deal(seat.steps[0]), []
    for number, trial in enumerate([run.warmup, *run.trials]):
        image = trial.picture()[0].art.draw(1200)
        image.save(folder / f"{number}.png")
        cards.append(f"{number}.png")
    tags = "".join(
        f'<script src="node_modules/{name}/dist/index.browser.min.js"></script>' for name in names
    )
    page = folder / "jspsych.html"
    page.write_text(JSPSYCH % (tags, json.dumps(cards), WAIT_MS, image.height / 1200, WAIT_MS))
    package = json.loads((folder / "node_modules/jspsych/package.json").read_bytes())
    return page.as_uri(), package["version"]


def inject(screen, spot, rng):
    """Answer a warm-up and a block. Returns the true time from each onset to each press."""
    with screen.framebuffer.open("rb") as file:
        pixels = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    offset = screen.first_pixel() + 4 * (spot[1] * screen.size[0] + spot[0])

    def until(lit):
        limit = time.perf_counter() + 10
        while (max(pixels[offset : offset + 3]) > 80) != lit:
            assert time.perf_counter() < limit, "the page stopped showing cards"
            time.sleep(0.0001)
        return time.perf_counter()

    truth = []
    with closing(VirtualKeyboard(screen.display)) as keys:
        time.sleep(0.8)
        keys.tap("space")
        time.sleep(WAIT_MS / 1000)
        for _ in range(BLOCK + 1):
            until(lit=False)
            onset = until(lit=True)
            time.sleep(rng.uniform(0.1, 0.15))
            truth.append(1000 * (keys.down("d") - onset))
            time.sleep(0.005)
            keys.up("d")
    return truth


async def errors_of(page, screen, address, logged, rng):
    await page.goto(address)
    await page.wait_for_selector("button")
    # Above the word, where every card has its background or its shape.
    spot = await page.evaluate(
        "[screenX + outerWidth / 2, screenY + outerHeight - 0.72 * innerHeight].map(Math.round)"
    )
    truth = await asyncio.to_thread(inject, screen, spot, rng)
    times = await logged(page)
    pairs = list(zip(times, truth, strict=True))[1:]  # The first is the warm-up.
    if lost := sum(ms is None for ms, _ in pairs):
        print(f"  {address.rpartition('/')[2]} lost {lost} presses")
    return [ms - true for ms, true in pairs if ms is not None]


async def compare(folder, screen, blocks):
    protocol = protocol_of(folder, PROTOCOL)
    (ours, key), (theirs, version) = bare_host(protocol, folder), jspsych_page(protocol, folder)

    async def our_times(page):
        await page.wait_for_selector("#end")
        events = await page.evaluate("(sessionStorage.clear(), events)")
        (rows,) = played(key, events).rows.values()
        return [row["rt_ms"] for row in rows]

    async def their_times(page):
        await page.wait_for_function("window.finished")
        return await page.evaluate(
            "jsPsych.data.get().filter({trial_type: 'image-keyboard-response'}).select('rt').values"
        )

    pages = {"strooplab": (ours, our_times), f"jsPsych {version}": (theirs, their_times)}
    errors, rng = {name: [] for name in pages}, Random(1)
    window = ["--window-size={},{}".format(*screen.size), "--window-position=0,0"]
    environment = os.environ | {"DISPLAY": screen.display}
    async with chromium(window, headless=False, env=environment) as browser:
        print(f"Chromium {browser.version} in a window on Xvfb. Page's RT less the true RT, in ms:")
        page = await new_page(browser, {"no_viewport": True})
        for _ in range(blocks):
            for name, (address, logged) in pages.items():
                errors[name] += await errors_of(page, screen, address, logged, rng)
    return errors


def main(arguments):
    trials = next((int(word) for word in arguments if word.isdigit()), 320)
    with tempfile.TemporaryDirectory() as folder, VirtualScreen() as screen, ExitStack() as stack:
        if "--busy" in arguments:
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        errors = asyncio.run(compare(Path(folder), screen, -(-trials // BLOCK)))
    for name, own in errors.items():
        print(
            f"  {name:14} n {len(own)}  mean {fmean(own):+.1f}  median {median(own):+.1f}  "
            f"SD {stdev(own):.2f}  range {min(own):+.1f} to {max(own):+.1f}"
        )
    ours, theirs = map(stdev, errors.values())
    print(f"  our SD is {ours / theirs:.2f} of jsPsych's")
    return ours <= theirs


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
