"""Starting, stopping, crashing and starting again."""

import asyncio
import errno
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from types import SimpleNamespace

import httpx
import psutil
import pytest
from starlette.exceptions import HTTPException

from strooplab.cli.actions.classroom import open_classroom
from strooplab.cli.actions.live_analysis import ANALYST, report, reread
from strooplab.experiment.classroom import network
from strooplab.experiment.classroom.answers import Submission, answered
from strooplab.experiment.classroom.class_folders import ClassFolders
from strooplab.experiment.classroom.lesson import Lesson
from strooplab.experiment.classroom.limits import Allowance
from strooplab.experiment.classroom.room import Room
from strooplab.experiment.classroom.server import application
from strooplab.experiment.demo.rounds import INK, MIXED
from strooplab.stimuli.errors import StrooplabError
from support.classroom import Server, answers_to, dealt, rows_of, until
from support.paths import FROZEN

SAMPLE = FROZEN / "classroom-v1"


@pytest.mark.slow
def test_a_kill_during_a_rush_loses_no_confirmed_run_and_doubles_none(tmp_path, analyzed):
    with Server(tmp_path / "classes") as server:
        pupils = [server.join() for _ in range(30)]
        server.teacher("PUT", "rounds/mixed")
        runs = {pupil: pupil.answers() for pupil in pupils}
        with ThreadPoolExecutor(8) as pool:
            sending = {pool.submit(pupil.finish, "ink", runs[pupil]): pupil for pupil in pupils}
            next(as_completed(sending))
            server.kill()
        confirmed = {pupil.id for reply, pupil in sending.items() if not reply.exception()}
        assert 0 < len(confirmed) < 30
        server.start()
        assert "Carrying on" in server.printed
        view = server.view()
        assert confirmed <= {player["participant"] for player in view["players"]}
        assert (view["joined"], view["rounds"]) == (30, ["ink", "mixed"])
        with ThreadPoolExecutor(8) as pool:
            list(
                pool.map(lambda pupil: pupil.finish("ink", runs[pupil]).raise_for_status(), pupils)
            )
        assert server.view()["finished"] == 30
    assert f"strooplab analyze {server.folder}" in server.printed
    assert {len(rows_of(server.folder, pupil.id)) for pupil in pupils} == {104}
    assert analyzed(server.out)["stroop"]["n"] == 30


def finish(lesson, token):
    student = lesson.join(token)
    sent = json.dumps({"answers": answers_to(dealt(lesson, student.number, "ink"), 1)})
    scored = answered(
        lesson.deal(student.number, INK), Submission.model_validate_json(sent).answers
    )
    lesson.finish([lesson.new_run(student, INK, scored)])
    return f"sub-{student.participant}_ses-1"


@pytest.mark.parametrize("inner", ["", "{}"], ids=["now", "version 1"])
def test_what_a_crash_left_half_done_is_finished_or_cleared(tmp_path, inner):
    lesson = Lesson.create(tmp_path, "en")
    half_moved, half_written = finish(lesson, "a"), finish(lesson, "b")
    for stem, pattern in ((half_moved, "*.json"), (half_written, "*")):
        (staging := lesson.folder / ".incoming" / inner.format(stem)).mkdir(exist_ok=True)
        for path in lesson.folder.glob(stem + pattern):
            path.rename(staging / path.name)
    (staging / f"{half_written}_session.json").write_bytes(b"\0" * 100)
    with (lesson.folder / ".class").open("a") as journal:
        journal.write('{"event": "jo')
    again = Lesson(lesson.folder)
    assert [len(run.rows) for run in again.kept(INK)] == [104]
    finish(again, "b")
    finish(again, "c")
    assert len(Lesson(lesson.folder).kept(INK)) == 3


def test_on_a_full_disk_the_page_is_told_to_try_again_and_the_teacher_why(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    async def lesson(room):
        in_process = httpx.ASGITransport(application(room))
        async with httpx.AsyncClient(transport=in_process, base_url="http://127.0.0.1") as client:
            key = (await client.post("/api/join", json={"token": "a" * 32})).json()["pass"]
            client.headers["Authorization"] = f"Bearer {key}"
            run = {"answers": answers_to(dealt(classes.current, 1, "ink"), 1)}
            with monkeypatch.context() as patch:
                patch.setattr(os, "fsync", full)
                assert (await client.put("/api/runs/ink", json=run)).status_code == 503
                assert (await client.post("/api/join", json={"token": "b" * 32})).status_code == 503
            # A smaller write goes through, but the run is still unsaved.
            assert (await client.post("/api/join", json={"token": "b" * 32})).status_code == 200
            assert "No space left" in room.trouble
            assert not list(classes.current.folder.glob("sub-*"))
            assert (await client.put("/api/runs/ink", json=run)).status_code == 200
            assert room.trouble is None

    with ClassFolders(tmp_path) as classes:
        asyncio.run(lesson(Room(classes, ANALYST, reread, report, lambda: ["127.0.0.1:1"])))
    again = Lesson(classes.current.folder)
    assert (len(again.students), len(again.kept(INK))) == (2, 1)


def test_a_recent_class_carries_on_and_an_old_one_only_when_named(tmp_path):
    def opened(*arguments, **options):
        with ClassFolders(*arguments, **options) as classes:
            return classes.current.folder

    first = opened(tmp_path)
    assert opened(tmp_path) == first
    os.utime(first / ".class", (time.time() - 4 * 3600,) * 2)
    second = opened(tmp_path)
    assert len({first, second, opened(tmp_path, new=True), opened(tmp_path, "de")}) == 4
    assert opened(first) == first


def test_a_class_reopens_with_a_log_that_a_spreadsheet_saved_and_names_a_ruined_one(tmp_path):
    def view():
        with ClassFolders(tmp_path) as classes:
            room = Room(classes, ANALYST, reread, report, list)
            return asyncio.run(room.board.view(classes.current, INK))

    with ClassFolders(tmp_path) as classes:
        saved, ruined = (
            classes.current.folder / f"{finish(classes.current, who)}_trials.csv" for who in "ab"
        )
    before = view()
    saved.write_text(saved.read_text().replace(",", ";").replace(".", ","), "utf-8-sig")
    ruined.write_bytes(b"\0" * 100)
    after = view()
    assert after["players"][0] == before["players"][0]
    assert (after["unread"], after["group"]["n"]) == ([ruined.name], 1)


def test_a_class_of_version_1_still_opens(tmp_path):
    lesson = Lesson(shutil.copytree(SAMPLE, tmp_path / "class"))
    assert (lesson.rounds, lesson.shown, lesson.locked) == ([INK, MIXED], {"ink"}, True)
    assert lesson.student("a" * 32).prediction == "incongruent"
    assert [len(run.rows) for run in lesson.kept(INK)] == [104]


@pytest.mark.parametrize("mishap", [None, "crash", "misfit"])
def test_a_class_of_version_2_opens_and_takes_the_run_that_a_device_kept(tmp_path, mishap):
    """Both players were robots. The crash comes between acknowledging a run and scoring it."""
    device = json.loads((FROZEN / "device-v2.json").read_bytes())
    [unsent] = [json.loads(text) for name, text in device.items() if ".unsent." in name]

    async def send(room):
        in_process = httpx.ASGITransport(application(room))
        async with httpx.AsyncClient(transport=in_process, base_url="http://127.0.0.1") as client:
            client.headers["Authorization"] = f"Bearer {unsent['pass']}"
            path, body = f"/api/{unsent['path']}", unsent["body"]
            assert (await client.put(path, json=body | {"plan": "0" * 12})).status_code == 422
            if mishap == "misfit":
                await client.put(path, json=body | {"events": body["events"][:-1]})
                assert (await client.get("/api/status")).json()["next"] == "ink"
            if mishap == "crash":
                room.score_received = lambda *_: None
            (await client.put(path, json=body)).raise_for_status()

    with ClassFolders(shutil.copytree(FROZEN / "classroom-v2", tmp_path / "class")) as classes:
        asyncio.run(send(Room(classes, ANALYST, reread, report, list)))
    assert len(Lesson(tmp_path / "class").kept(INK)) == (1 if mishap == "crash" else 2)
    with ClassFolders(tmp_path / "class") as classes:
        runs = classes.current.kept(INK)
    assert [(len(run.rows), run.percent_right) for run in runs] == [(104, 100)] * 2


@pytest.mark.slow
def test_a_busy_port_is_named_and_leaves_no_folder(strooplab, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = strooplab("classroom", "--host", "127.0.0.1", "--port", port, ok=False)
    assert f"Port {port} is busy" in done.stderr and f"--port {port + 1}" in done.stderr
    assert not (tmp_path / "data").exists()


def test_two_servers_cannot_share_a_folder(tmp_path):
    with ClassFolders(tmp_path), pytest.raises(StrooplabError, match="another strooplab classroom"):
        ClassFolders(tmp_path)


@pytest.mark.slow
def test_the_projector_page_is_opened_and_enter_gives_a_new_link(tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >> "{opened}"\n')
    browser.chmod(0o700)
    keyboard, terminal = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "strooplab.cli", "classroom", "--host", "127.0.0.1", "--port", "0"],
        cwd=tmp_path,
        env=os.environ | {"BROWSER": str(browser), "WAYLAND_DISPLAY": "none"},
        stdin=terminal,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            until(opened.exists)
            os.write(keyboard, b"\n")
            found = (re.match(r"Projector: +(\S+)", line) for line in process.stdout)
            links = (match[1] for match in found if match)
            both = [next(links), next(links)]
            url, _, ticket = both[1].partition("/projector#")
            headers = {"Authorization": f"Bearer {ticket}"}
            reply = httpx.post(f"{url}/api/ticket", headers=headers, trust_env=False, timeout=60)
            assert reply.status_code == 200
            until(lambda: opened.read_text().split() == both)
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()
    assert process.returncode == 0


def test_the_address_comes_from_the_interface_list_with_no_socket(monkeypatch):
    cards = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "eth1": "169.254.3.3",
        "eth0": "10.0.0.5",
        "wlan0": "192.168.1.23",
        "wlan1": "192.168.0.9",
    }
    entries = {n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in cards.items()}
    states = {name: SimpleNamespace(isup=name != "wlan1") for name in cards}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(socket, "socket", None)
    expected = ["192.168.1.23", "10.0.0.5", "172.17.0.1", "169.254.3.3"]
    assert network.addresses("0.0.0.0", 8000) == [f"{each}:8000" for each in expected]
    states.clear()
    assert network.addresses("0.0.0.0", 80) == ["127.0.0.1"]


def test_an_allowance_runs_out_for_one_sender_and_refills():
    now = [0.0]
    allowance = Allowance(3, per_second=1, clock=lambda: now[0])
    for sender in "aaab":
        allowance.spend(sender)
    with pytest.raises(HTTPException, match="429"):
        allowance.spend("a")
    now[0] = 1
    allowance.spend("a")


@pytest.mark.slow
@pytest.mark.parametrize("sent", [b"", b"GET / HT", b"GET /none HTTP/1.1\r\nHost: a\r\n\r\nGET"])
def test_a_connection_that_falls_silent_is_closed(tmp_path, monkeypatch, sent):
    monkeypatch.setattr("strooplab.experiment.classroom.server.SILENT_SECONDS", 0.2)
    monkeypatch.setattr("gc.freeze", lambda: None)
    with open_classroom(tmp_path, "127.0.0.1", 0) as room, ThreadPoolExecutor(1) as pool:
        pool.submit(room.serve)
        port = int(room.address.rpartition(":")[2])
        try:
            with socket.create_connection(("127.0.0.1", port), timeout=4) as line:
                line.sendall(sent)
                with line.makefile("rb") as reply:
                    assert (b"404" in reply.read()) == (b"none" in sent)
        finally:
            room.stop()
