"""Calling a server within limits of time and size, through the user's proxy if it is elsewhere."""

import ssl
import time
from collections.abc import Iterator
from contextlib import closing

import httpx2

from evalcore.domain import limits
from evalcore.domain.errors import WorkError
from evalcore.domain.hosts import is_loopback

_REPLY_BYTES = 20 * limits.MEGABYTE
_CONNECT_SECONDS = 10


class ReplyTooLargeError(Exception):
    """The server sent more than any reply needs."""


def client_for(host: str, timeout: float, tls: ssl.SSLContext | None = None) -> httpx2.Client:
    """A proxy cannot reach this machine's own servers, so calls to them go directly."""
    try:
        return httpx2.Client(
            timeout=httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            verify=tls or httpx2.create_ssl_context(),
            trust_env=not is_loopback(host),
        )
    except (ValueError, httpx2.InvalidURL):
        # The library's message has the proxy's address, which may hold a password.
        raise WorkError(
            "The proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used. "
            "Its address must start with http://, https:// or socks5://."
        ) from None


def chunks_of(reply: httpx2.Response, deadline: float) -> Iterator[bytes]:
    """Read a streamed reply by a monotonic deadline, as keep-alive lines renew a timeout."""
    size = 0
    for chunk in reply.iter_bytes():
        size += len(chunk)
        if size > _REPLY_BYTES:
            raise ReplyTooLargeError
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("The reply did not end in time.")
        yield chunk


def whole_reply(reply: httpx2.Response, deadline: float) -> httpx2.Response:
    with closing(reply):
        content = b"".join(chunks_of(reply, deadline))
    kept = {name: reply.headers.get(name, "") for name in ("content-type", "retry-after")}
    return httpx2.Response(reply.status_code, headers=kept, content=content, request=reply.request)
