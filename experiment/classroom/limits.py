"""How much, and how often, a device may send."""

import asyncio
import time
from collections.abc import Callable, Hashable
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

MAX_BODY_BYTES = 64_000
MAX_RUN_BYTES = 4_000_000  # a trial takes about 170
_BODY_SECONDS = 30
_MAX_SENDERS = 20_000


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)


M = TypeVar("M", bound=Message)


class Allowance:
    """A token bucket for each sender, held in memory only."""

    def __init__(
        self, burst: int, per_second: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._burst = burst
        self._per_second = per_second
        self._clock = clock
        self._left: dict[Hashable, tuple[float, float]] = {}

    def spend(self, sender: Hashable) -> None:
        now = self._clock()
        left, then = self._left.pop(sender, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._per_second)
        self._left[sender] = (left - 1 if left >= 1 else left, now)
        if len(self._left) > _MAX_SENDERS:
            del self._left[next(iter(self._left))]
        if left < 1:
            raise HTTPException(429, "Too many requests. Wait a moment.", {"Retry-After": "1"})


def address(request: Request) -> str:
    return request.client.host if request.client else ""


def bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


async def read_message(request: Request, kind: type[M], most: int = MAX_BODY_BYTES) -> M:
    body = b""
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    raise HTTPException(413, f"The limit is {most} bytes.")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The message did not arrive whole.") from None
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:80]
        raise HTTPException(422, f"{place}: {first['msg']}") from None
