"""300 scripted students finish, spread out and then at once. Exits with 1 if a target is missed.

The server is on the loopback, and Chromium shows its projector page.
"""

import asyncio
import json
import secrets
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import fmean, median

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from strooplab.analysis import analyze
from support.browser import chromium
from support.class_pages import open_projector
from support.classroom import Server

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
    """Join, and load the plan and every card. Returns the pass, the plan's id and the bytes."""
    with closing(HTTPConnection("127.0.0.1", port)) as line:
        token = json.dumps({"token": secrets.token_hex(16)})
        key = json.loads(fetch(line, "POST", "/api/join", body=token))["pass"]
        plan = json.loads(fetch(line, "GET", "/api/plans/ink", key))
        urls = (f"/pictures/{name}.webp" for name in plan["script"]["pictures"])
        return key, plan["id"], sum(len(fetch(line, "GET", url)) for url in urls)


def run_of(folder, plan):
    """What a page would send after right answers, 120 ms slower on clashing cards."""
    key, rng = json.loads(next(folder.glob(f".dealt/*-{plan}.json")).read_bytes()), Random(plan)
    events = [{"type": "start", "time": datetime.now(UTC).isoformat()}]
    for step in range(1, key["record"]["steps"] + 1):
        for at, entry in enumerate(key["entries"]):
            trials = entry.get("trials", []) if entry["step"] == step else []
            for position, (place, _) in enumerate(trials, 1):
                facts = key["facts"][place]
                clashes = facts["factors"]["congruency"] == "incongruent"
                rt_ms = rng.gauss(600 + 120 * clashes, 40)
                pressed = {"response": facts["answer"], "by": "touch", "rt_ms": round(rt_ms, 1)}
                times = {"onset_ms": 1500 * len(events), "blank_ms": 250, "fixation_ms": 500}
                events.append({"type": "trial", "at": at, "position": position} | pressed | times)
        events.append({"type": "done", "step": step})
    events = [event | {"ms": 1500 * number} for number, event in enumerate(events)]
    return json.dumps({"plan": plan, "events": events})


def finish(port, key, body, due):
    """Send a run at `due`, and poll as the page does. Gives when it was sent, saved and shown."""
    time.sleep(max(0, due - time.time()))
    with closing(HTTPConnection("127.0.0.1", port)) as line:
        sent = time.time()
        fetch(line, "PUT", "/api/events/ink", key, body)
        saved = time.time()
        fetch(line, "GET", "/api/status", key)
        assert json.loads(fetch(line, "GET", "/api/runs/ink", key))["bars"]
        confirmed = time.time()
        for _ in range(3):
            fetch(line, "GET", "/api/status", key)
            time.sleep(2)
    return sent, saved, confirmed


def everyone(work, cases):
    with ThreadPoolExecutor(STUDENTS) as pool:
        return list(pool.map(lambda case: work(*case), cases))


async def rush(server, spread_s):
    async with chromium() as browser:
        projector = await open_projector(browser, server)
        await projector.click("#reveal")
        start = time.time()
        students = await asyncio.to_thread(everyone, arrive, [(server.port,)] * STUDENTS)
        loading_s = time.time() - start
        bodies = [run_of(server.folder, plan) for _, plan, _ in students]
        await projector.evaluate(WATCH_PLOT)
        start = time.time() + 1
        cases = [
            (server.port, key, body, start + spread_s * place / STUDENTS)
            for place, ((key, _, _), body) in enumerate(zip(students, bodies, strict=True))
        ]
        times = await asyncio.to_thread(everyone, finish, cases)
        sent, saved, confirmed = map(sorted, zip(*times, strict=True))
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
        f"  all are on the disk       {saved[-1] - start:.2f} s after the first was sent\n"
        f"  all have their result     {confirmed[-1] - start:.1f} s after the first was sent\n"
        f"  runs lost                 {STUDENTS - effect['n']}\n"
        f"  on the plot, from sending {median(after_sending):.2f} s median, "
        f"{max(after_sending):.2f} s at worst\n"
        f"  from the student's result {after_saving:.2f} s at worst\n"
        f"  server memory             {memory} MB"
    )
    is_live = not spread_s or max(after_sending) < 1
    return effect["n"] == STUDENTS and saved[-1] - start <= spread_s + 2 and is_live


def load():
    met = []
    for spread_s in (9, 0):
        with tempfile.TemporaryDirectory() as out, Server(out) as server:
            met.append(asyncio.run(rush(server, spread_s)))
    return all(met)


if __name__ == "__main__":
    sys.exit(not load())
