"""Use the installed strooplab as a lab and a class would, on Windows or under .ci/wine.

It types into whichever window is in front, so leave the computer alone. Arguments choose checks.
"""

import _winapi
import csv
import ctypes
import json
import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import Request, urlopen

import psutil

STROOPLAB = (sys.executable, "-m", "strooplab.cli")
PIPED = {
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
    "encoding": "utf-8",
    "errors": "replace",
}
FOLDER = "Müller's (lab) & Ω"
PROTOCOL = """
[timing]
blank_ms = 100
fixation_ms = 100
[[step]]
kind = "block"
trials = 16
neutral = false
"""
SPACE, D = 0x39, 0x20  # scan codes
KEY_UP, FILE_SHARE_READ, PER_MONITOR_DPI_AWARE = 2, 1, 2


def strooplab(*words, ok=True):
    done = subprocess.run([*STROOPLAB, *words], timeout=300, **PIPED)
    assert (done.returncode == 0) == ok and "Traceback" not in done.stdout, done.stdout
    return done.stdout


@contextmanager
def started(*words):
    """Kills the command at the end, and shows what it printed if a check failed."""
    with subprocess.Popen([*STROOPLAB, *words], **PIPED) as process:
        try:
            yield process
        except BaseException:
            process.kill()
            print(process.stdout.read())
            raise
        process.kill()


def simulate_analyze_export():
    printed = strooplab("simulate", "classic", "--participants", "6", "--out", "a & b")
    pasted = re.search(r"Next: strooplab (.*)", printed)[1]
    command = f"{subprocess.list2cmdline(STROOPLAB)} {pasted} --no-report"
    done = subprocess.run(command, shell=True, **PIPED)
    assert done.returncode == 0, done.stdout
    Path("a & b").rename(FOLDER)
    results = json.loads(strooplab("analyze", FOLDER, "--json"))
    assert results["effects"]["stroop"]["n"] == 6
    assert "<html" in Path("results/report.html").read_text("utf-8")
    for kind, made in {"bids": "*_events.tsv", "psychds": "*_data.csv", "xlsx": "*.xlsx"}.items():
        strooplab("export", FOLDER, "--format", kind, "--out", kind)
        assert any(Path(kind).rglob(made)), kind


def classroom_with_resets():
    words = ("--host", "127.0.0.1", "--port", "0", "--no-browser", "--out", FOLDER)
    with started("classroom", *words) as server, ExitStack() as idle:
        printed = ""
        while "Ctrl+C" not in printed:
            printed += (line := server.stdout.readline())
            assert line, printed
        address = "127.0.0.1", int(re.search(r"127\.0\.0\.1:(\d+)", printed)[1])
        for number in range(200):
            with socket.create_connection(address, timeout=60) as phone:
                phone.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("HH", 1, 0))
                phone.sendall(b"GET / HTTP/1.1\r\nHost: class\r\n\r\n"[: number % 2 * number])
        for _ in range(600):  # more than the selector loop could watch
            idle.enter_context(socket.create_connection(address, timeout=60))
        student = HTTPConnection(*address, timeout=60)
        student.request("POST", "/api/join", json.dumps({"token": "0123456789abcdef" * 2}))
        assert "pass" in json.load(student.getresponse())
        server.kill()
        assert (complaints := server.stdout.read()) == "", complaints


def rows_of(log):
    return list(csv.DictReader(log.read_text("utf-8").splitlines())) if log.exists() else []


def play(run, until):
    user, limit = ctypes.windll.user32, time.monotonic() + 600
    while run.poll() is None and not until():
        assert time.monotonic() < limit
        for scan in (SPACE, D):
            for flags in (0, KEY_UP):
                user.keybd_event(user.MapVirtualKeyW(scan, 1), scan, flags, 0)
                time.sleep(0.06)


def run_killed_and_resumed():
    Path("study.toml").write_text(PROTOCOL)
    words = ("run", "study.toml", "--participant", "007", "--out", FOLDER)
    log = Path(FOLDER, "sub-007_ses-1_trials.csv")
    with started(*words) as run:
        play(run, lambda: len(rows_of(log)) >= 6)
        assert run.poll() is None
        assert psutil.Process(run.pid).nice() == psutil.HIGH_PRIORITY_CLASS
    before = log.read_bytes()

    # As Excel holds a file: others may read it, but not write.
    held = ctypes.windll.kernel32.CreateFileW(
        str(log), _winapi.GENERIC_READ, FILE_SHARE_READ, None, _winapi.OPEN_EXISTING, 0, None
    )
    assert "Close it in Excel" in strooplab(*words, "--resume", ok=False)
    _winapi.CloseHandle(held)

    with started(*words, "--resume") as run:
        play(run, lambda: False)
        assert run.returncode == 0
    assert log.read_bytes().startswith(before)
    rows = rows_of(log)
    assert [int(row["trial"]) for row in rows] == list(range(1, len(rows) + 1))
    assert [row["response_key"] for row in rows if row["phase"] == "test"] == ["d"] * 16
    record = json.loads(Path(FOLDER, "sub-007_ses-1_session.json").read_bytes())
    assert (record["completed"], record["keyboard_backend"]) == (True, "ptb")


def visit(address, **form):
    """The address and the bytes of the page that a link, or a form, leads to."""
    origin = {"Origin": f"http://{urlsplit(address).netloc}"}
    with urlopen(Request(address, urlencode(form).encode() or None, origin), timeout=300) as page:
        return page.url, page.read()


def wait_for(study, job):
    while json.loads(visit(f"{study}job?name={job}")[1])["running"]:
        pass


def a_study_in_the_app():
    (home := Path(FOLDER).resolve()).mkdir()
    (home / "study.toml").write_text(PROTOCOL)
    own = {"APPDATA": str(home / "settings"), "USERPROFILE": str(home)}
    with patch.dict(os.environ, own), started("app", "--no-browser") as app:
        root = app.stdout.readline().split()[-1]
        visit(f"{root}design/new", start="flanker", name="Zoë")
        assert (home / "strooplab-studies" / "Zoë" / "Zoë.toml").exists()
        study = urljoin(visit(f"{root}open", path=f'"{home}"')[0], ".")
        assert b"blank_ms" in visit(f"{study}design")[1]

        visit(f"{study}run/start", participant="007", warned="1")
        record = home / "data" / "sub-007_ses-1_session.json"
        play(app, lambda: b'class="job"' not in visit(f"{study}run")[1])
        assert json.loads(record.read_bytes())["completed"]

        visit(f"{study}analyse/choose", run="1")
        wait_for(study, "analysis")
        assert b"<html" in visit(f"{study}analyse/file?name=results&file=report.html")[1]
        for kind, suffix in {"jatos": "jzip", "file": "html"}.items():
            visit(f"{study}share/online", format=kind)
            wait_for(study, "online")
            assert any((home / "online").glob(f"*.{suffix}")), kind
        visit(f"{root}quit", sure="1")
        assert app.wait(60) == 0
        assert "Traceback" not in (printed := app.stdout.read()), printed


def missing_marker_ports():
    words = ("run", "classic", "--participant", "1")
    assert "has no driver" in strooplab(*words, "--parallel", "0x0378", ok=False)
    assert "This computer's ports" in strooplab(*words, "--serial", "COM200", ok=False)


def real_pixels_and_a_waking_display():
    from wakepy import global_modes

    from strooplab.experiment.window.opening import open_window
    from strooplab.stimuli.language import load_language

    awareness = ctypes.c_int()
    with open_window(load_language()):
        ctypes.windll.shcore.GetProcessDpiAwareness(None, ctypes.byref(awareness))
        assert awareness.value == PER_MONITOR_DPI_AWARE
        assert [mode.active for mode in global_modes()] == [True]


CHECKS = (
    simulate_analyze_export,
    classroom_with_resets,
    run_killed_and_resumed,
    a_study_in_the_app,
    missing_marker_ports,
    real_pixels_and_a_waking_display,
)

if __name__ == "__main__":
    chosen = [check for check in CHECKS if check.__name__ in sys.argv] or CHECKS
    for check in chosen:
        began = time.monotonic()
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
            check()
        print(f"ok  {check.__name__}  {time.monotonic() - began:.0f} s")
