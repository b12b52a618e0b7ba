"""Who may use the app: only a page that knows the launch secret, at the app's own address.

The secret is the first part of every path. It is no cookie, because a browser sends the cookies
of 127.0.0.1 to every port there, and so to any other local server.
"""

from hmac import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; "
    "style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, browsers would also hide the origin of the app's own forms.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_REFUSAL = "This address does not open strooplab. Open it from its icon, or with: strooplab app"


def guarded(app: ASGIApp, port: int, secret: str) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        allowed = _is_allowed(scope, f"{HOST}:{port}", secret)
        await (app if allowed else PlainTextResponse(_REFUSAL, 403))(scope, receive, sending)

    return answer


def _is_allowed(scope: Scope, host: str, secret: str) -> bool:
    headers, given = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0]
    origins = [f"http://{host}"] + [None] * (scope["method"] in ("GET", "HEAD"))
    return (
        compare_digest(given.encode(), secret.encode())
        and headers.get("host") == host
        and headers.get("origin") in origins
    )
