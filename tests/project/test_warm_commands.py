"""A command forked from a warm Python behaves as one that was started anew."""

import subprocess

import pytest

from support.commands import CAN_FORK


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "ok"),
    [(["--help"], True), (["rnu"], False), (["protocol", "check", "被.toml"], False)],
)
def test_status_and_both_streams_are_the_same(strooplab, words, ok):
    forked, started = (strooplab(*words, ok=ok, fresh=fresh) for fresh in (False, True))
    assert started.stdout or started.stderr
    assert vars(forked) | {"args": None} == vars(started) | {"args": None}


@pytest.mark.skipif(not CAN_FORK, reason="commands are not forked on this system")
def test_a_command_that_runs_too_long_is_stopped(strooplab):
    with pytest.raises(subprocess.TimeoutExpired):
        strooplab("simulate", "stroopd", "--participants", 900, timeout=1)
    assert strooplab("--version").stdout.startswith("strooplab")
