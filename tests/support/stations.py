"""Small studies in several folders, and killing a command partway."""

import os
import shutil
import signal
import sys
from itertools import count
from random import Random

import pytest

from strooplab.cli.actions.stations import rename_participant
from strooplab.cli.actions.status import withdraw_participant
from strooplab.experiment.running.frontend import Stopped

from .sessions import SHORT, person, sit

ARMS = 'arms = ["control", "primed"]\n' + SHORT
TRIALS = "sub-007_ses-1_trials.csv"
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="kills a forked process")


def contents(folder):
    """Every file but the locks."""
    return {path.name: path.read_bytes() for path in folder.glob("*") if path.is_file()}


def logs(folder):
    return {name: raw for name, raw in contents(folder).items() if "sub-" in name}


def rename(folder, old, new):
    return rename_participant(folder, old, new, lambda *_: None)


def withdraw(folder, who):
    return withdraw_participant(folder, who, lambda *_: None)


class Leaving:
    """Reacts to so many screens, and then stops the session."""

    def __init__(self, screens):
        self.left, self.person = screens, person()

    def react(self, screen):
        self.left -= 1
        if self.left < 0:
            raise Stopped("left")
        return self.person.react(screen)


def sit_halfway(protocol, folder, who="007"):
    with pytest.raises(Stopped):
        sit(protocol, folder, who, Leaving(10))


def in_child(work):
    """Start `work` in a forked process, which exits with 0 if it raises nothing."""
    if pid := os.fork():
        return pid
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)


def exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _changes_a_file(event, arguments):
    is_written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    changes = is_written or event in ("os.rename", "os.remove")
    return changes and ".locks" not in str(arguments[0])


def _killed(work, moment, by_calls):
    """Whether a SIGKILL came before `work` was done: at that file operation, or that call."""
    seen = count(1)

    def tick(counts):
        if counts and next(seen) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    def watched():
        if by_calls:
            sys.setprofile(lambda *_: tick(True))
        else:
            sys.addaudithook(lambda *event: tick(_changes_a_file(*event)))
        work()

    code = exit_code(in_child(watched))
    assert code in (0, -signal.SIGKILL)
    return bool(code)


def after_each_kill(folder, work, patch, at_random=8):
    """Yield with `folder` as a kill left it: at every file operation, then at random moments."""
    pristine = shutil.copytree(folder, folder.with_name("pristine"))
    # A kill, unlike a power cut, loses nothing for want of this slow call.
    patch.setattr(os, "fsync", lambda _: None)

    def attempt(moment, by_calls):
        shutil.rmtree(folder)
        shutil.copytree(pristine, folder)
        return _killed(work, moment, by_calls)

    for operations in count(1):
        if not attempt(operations, False):
            break
        yield
    assert operations > 4
    calls, rng = [], Random(1)
    attempt(1, True)
    sys.setprofile(lambda *_: calls.append(None))
    try:
        work()
    finally:
        sys.setprofile(None)
    for _ in range(at_random):
        attempt(rng.randrange(1, len(calls)), True)
        yield
