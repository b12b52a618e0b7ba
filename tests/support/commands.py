"""Running `strooplab` in a process of its own, as a user would."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

import psutil

from .paths import TESTS

CAN_FORK = sys.platform == "linux"
# Forks of one Python share its hash seed. Two take turns, so that a test which runs a command
# twice still notices a result that depends on the order of a set.
_warm = deque(maxlen=2)


def run_strooplab(*arguments, cwd, ok=True, display=None, timeout=600, env=None, fresh=False):
    """Run the command with no terminal and, unless given, no screen.

    It is forked from a warm Python, unless it has a `display` or an `env`, or is `fresh`.
    """
    words = list(map(str, arguments))
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k} | (env or {})
    if display:
        environment["DISPLAY"] = display
    run = _forked if CAN_FORK and not (display or env or fresh) else _started
    done = run(words, cwd, environment, timeout)
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def _started(words, cwd, env, timeout):
    return subprocess.run(
        [sys.executable, "-m", "strooplab.cli", *words],
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )


def _forked(words, cwd, env, timeout):
    python = _warm.popleft() if len(_warm) == _warm.maxlen else _start_warm(env)
    with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
        outputs = [out.name, err.name]
        request = {"arguments": words, "cwd": str(cwd), "env": env, "outputs": outputs}
        try:
            print(json.dumps(request | {"timeout": timeout}), file=python.stdin, flush=True)
            status = int(python.stdout.readline())
        except BaseException:
            _stop(python)
            raise
        _warm.append(python)
        printed = [Path(name).read_text(encoding="utf-8") for name in outputs]
    if status == -signal.SIGALRM:
        raise subprocess.TimeoutExpired(words, timeout, *printed)
    return subprocess.CompletedProcess(words, status, *printed)


def _start_warm(env):
    return subprocess.Popen(
        [sys.executable, "-m", "support.warm"],
        cwd=TESTS,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _stop(python):
    for child in psutil.Process(python.pid).children():
        child.kill()
    python.kill()
    python.communicate()


def stop_warm_pythons():
    while _warm:
        _stop(_warm.pop())
