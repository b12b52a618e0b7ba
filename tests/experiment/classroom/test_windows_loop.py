"""The part that needs no Windows. .ci/on_windows.py resets connections to the real server."""

import asyncio
import errno
import socket

import pytest

from strooplab.experiment.classroom.windows_loop import next_connection


def failing(*errors):
    waiting = list(errors)

    async def accept(listener):
        if waiting:
            raise waiting.pop()
        return "a student"

    return accept


def test_failed_accepts_are_followed_by_another():
    accept = failing(OSError(errno.ENOBUFS, "no buffers"), *[ConnectionResetError()] * 20)
    with socket.socket() as listener:
        assert asyncio.run(next_connection(accept, listener)) == "a student"


def test_a_closed_listener_ends_the_wait():
    (listener := socket.socket()).close()
    with pytest.raises(ConnectionAbortedError):
        asyncio.run(next_connection(failing(ConnectionAbortedError()), listener))
