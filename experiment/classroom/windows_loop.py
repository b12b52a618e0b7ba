"""An event loop for Windows whose server outlives a phone that drops its connection.

asyncio's own closes the listening socket after any failed accept (CPython issue 93821), and its
other loop there can watch only 512 sockets.
"""

import asyncio
import socket
import sys
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

_Accepted = TypeVar("_Accepted")
# How a reset is reported before the connection is set up: ERROR_UNEXP_NET_ERR,
# ERROR_NETNAME_DELETED, WSAEINVAL and WSAENOTCONN.
_PEER_LEFT = (59, 64, 10022, 10057)


def peer_left(error: object) -> bool:
    return isinstance(error, ConnectionError) or getattr(error, "winerror", None) in _PEER_LEFT


async def next_connection(
    accept: Callable[[socket.socket], Awaitable[_Accepted]], listener: socket.socket
) -> _Accepted:
    """Accept until that works, or `listener` is closed."""
    while True:
        try:
            return await accept(listener)
        except OSError as error:
            if listener.fileno() == -1:
                raise
            # Any other cause, such as a lack of buffers, needs time to pass.
            await asyncio.sleep(0 if peer_left(error) else 0.1)


def _report(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if not peer_left(context.get("exception")):
        loop.default_exception_handler(context)


if sys.platform == "win32":

    class _Proactor(asyncio.IocpProactor):
        def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
            return asyncio.ensure_future(next_connection(super().accept, listener))

    def new_loop() -> asyncio.AbstractEventLoop:
        loop = asyncio.ProactorEventLoop(_Proactor())
        loop.set_exception_handler(_report)
        return loop
