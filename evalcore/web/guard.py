"""Checks on every request and websocket, before Streamlit or a route sees it."""

from contextlib import suppress
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event
from starlette.websockets import WebSocketClose

from evalcore.domain.hosts import is_loopback
from evalcore.domain.messages import Message
from evalcore.web import host
from evalcore.workflows.accounts import identity

NEEDS_ACCOUNTS = Message(
    "Evalcore serves other machines only once it has accounts. Make the first on the server "
    "with: evalcore account add NAME --role admin"
)

# Whatever a user's text holds, the browser loads nothing from another host.
_HEADERS = {
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "form-action 'self'; frame-ancestors 'self'; base-uri 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(event: Event) -> None:
            if event["type"] == "http.response.start":
                MutableHeaders(scope=event).update(_HEADERS)
            await send(event)

        app = self._app
        if refusal := await _refusal(scope):
            app = (
                PlainTextResponse(refusal, 403) if scope["type"] == "http" else WebSocketClose(1008)
            )
        # A client that leaves amid its request is owed no answer, and is no fault of ours.
        with suppress(ClientDisconnect):
            await app(scope, receive, send_with_headers)


async def _refusal(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    asked_for, origin = headers.get("host", ""), headers.get("origin")
    # This also keeps Streamlit from looking up its external address to judge an unknown origin.
    if origin is not None and origin.partition("://")[2] != asked_for:
        return "Requests from another site are refused. A proxy must pass the Host header on."
    if _is_local(scope, headers):
        return None
    return (
        None if await run_in_threadpool(identity.has_accounts, host.workspace()) else NEEDS_ACCOUNTS
    )


def _is_local(scope: Scope, headers: Headers) -> bool:
    """Whether the request came from this machine, by a loopback name, and through no proxy."""
    try:
        asked_for = urlsplit(f"//{headers.get('host', '')}").hostname or ""
    except ValueError:
        return False
    client, _ = scope.get("client") or ("", 0)
    return (
        is_loopback(client)
        and is_loopback(asked_for)
        and not any(name in headers for name in _PROXY_HEADERS)
    )
