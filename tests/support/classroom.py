"""A real classroom server on loopback, and students who talk to it without a browser."""

import csv
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import httpx

from strooplab.experiment.classroom.lesson import Lesson
from strooplab.experiment.demo.rounds import ROUNDS


class Server:
    """`strooplab classroom`, which can be killed and started again on the same port."""

    def __init__(self, out, *options):
        self.out, self.options, self.port = Path(out), options, 0
        self.secret = self.http = None

    def start(self, *options):
        command = ["classroom", "--host", "127.0.0.1", "--port", self.port, "--out", self.out]
        command += ["--no-browser", *self.options, *options]
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-m", "strooplab.cli", *map(str, command)],
            env=os.environ | {"PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            encoding="utf-8",
        )
        self.printed = ""
        while "Ctrl+C" not in self.printed:
            line = self.process.stdout.readline()
            assert line, self.stop()
            self.printed += line
        self.link = re.search(r"Projector: +(\S+)", self.printed)[1]
        self.url = self.link.partition("/projector")[0]
        self.port = int(self.url.rpartition(":")[2])
        self.folder = Path(re.search(r"Data: +(.+)", self.printed)[1])
        if self.http:
            self.http.close()
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=120)
        return self

    def stop(self, how=signal.SIGINT):
        """Returns what it wrote to standard error."""
        if self.process.poll() is None:
            self.process.send_signal(how)
        if not self.process.stdout.closed:
            self.printed += self.process.communicate(timeout=60)[0]
            self._errors.seek(0)
            with self._errors:
                self._complaints = self._errors.read()
        return self._complaints

    def kill(self):
        assert self.stop(signal.SIGKILL) == ""

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.http.close()
        assert self.stop() == ""

    def ask(self, method, path, who, body=None):
        headers = {"Authorization": f"Bearer {who}"} if who else {}
        return self.http.request(method, f"/api/{path}", headers=headers, json=body)

    def teacher(self, method, path, body=None):
        if not self.secret:
            self.secret = self.ask("POST", "ticket", self.link.partition("#")[2]).json()["secret"]
        return self.ask(method, f"teacher/{path}", self.secret, body).raise_for_status()

    def view(self, played="ink"):
        return self.teacher("GET", f"rounds/{played}").json()

    def join(self, token=None):
        return Pupil(self, token or secrets.token_hex(16))


class Pupil:
    def __init__(self, server, token):
        self.server, self.folder = server, server.folder
        self.key = server.ask("POST", "join", "", {"token": token}).json()["pass"]
        self.number = self.ask("GET", "status").json()["number"]
        self.id = f"{self.key[:4]}-{self.number:02}"

    def ask(self, method, path, body=None):
        return self.server.ask(method, path, self.key, body)

    def answers(self, played="ink", **traits):
        return answers_to(dealt(Lesson(self.folder), self.number, played), self.number, **traits)

    def finish(self, played="ink", answers=None, **traits):
        body = {"answers": answers or self.answers(played, **traits)}
        return self.ask("PUT", f"runs/{played}", body)


def dealt(lesson, number, played):
    """The cards that this student will see, in order."""
    parts = lesson.deal(number, ROUNDS[played]).parts
    return [card_of(trial) for part in parts for trial, _ in part.cards()]


def card_of(trial):
    """The Stroop'd card that a trial shows."""
    return trial.shows[0].art.card


def right_colour(card):
    return str(card.ink if card.kind == "splatter" else card.word)


def answers_to(cards, seed, effect_ms=120, base_ms=600, noise_ms=40):
    """Right answers, `effect_ms` slower on clashing cards and again after a change of rule."""
    rng, answers = Random(seed), []
    for place, card in enumerate(cards):
        costs = (card.word not in (None, card.ink)) + (card.kind != cards[max(0, place - 1)].kind)
        rt_ms = round(rng.gauss(base_ms + effect_ms * costs, noise_ms), 1)
        response = {"colour": right_colour(card), "rt_ms": rt_ms, "by": "touch"}
        answers.append({"response": response, "onset_ms": 1500.0 * place, "fixation_ms": 500.0})
    return answers


def rows_of(folder, participant, session=1):
    with (folder / f"sub-{participant}_ses-{session}_trials.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def until(seen, seconds=90):
    limit = time.monotonic() + seconds
    while not (found := seen()):
        assert time.monotonic() < limit
        time.sleep(0.01)
    return found
