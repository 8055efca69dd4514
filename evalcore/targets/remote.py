"""Talking to a system over HTTP, within limits of time and size."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import urlsplit

import httpx2
from pydantic import AfterValidator

from evalcore.domain.errors import InputError, WorkError
from evalcore.models.http import ReplyTooLargeError, chunks_of, client_for, whole_reply
from evalcore.targets.streams import Stream
from evalcore.targets.target import AnswerError, Ask, Resources, Target

FORM = "application/x-www-form-urlencoded"
_SECRET_NAME = re.compile(
    r"authorization|cookie|password|secret|(?:^|[-_]|api|access)(?:key|token)$", re.IGNORECASE
)


class StatusError(AnswerError):
    def __init__(self, status: int, body: str) -> None:
        super().__init__("HTTP {status}: {body}", status=status, body=" ".join(body.split()))
        self.status = status


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def refuse_secret(name: str, value: object) -> None:
    """Refuse a setting that looks like a key, because everyone can read a run's settings."""
    if isinstance(value, str) and value and "{{" not in value and names_a_secret(name):
        raise InputError(
            "“{name}” seems to hold a key, which would be saved with the run. "
            "Write {placeholder} in its place, and give the key separately.",
            name=name,
            placeholder="{{ key }}",
        )


def _checked(address: str) -> str:
    parts = re.fullmatch(r"https?://([^/?#\s]+)[^?#]*(?:\?([^#]*))?", address, re.IGNORECASE)
    if not parts or "{" in parts[1]:
        raise InputError("“{address}” is not an http:// or https:// address.", address=address)
    if "@" in parts[1]:
        raise InputError("Leave the password out of the address, and give the key separately.")
    for name, value in httpx2.QueryParams(parts[2] or "").multi_items():
        refuse_secret(name, value)
    return address


Address = Annotated[str, AfterValidator(_checked)]


class Remote(Target):
    """A target behind an address. A subclass says what to send and how to read the reply."""

    url: Address

    def asker(self, client: "Client") -> Ask:
        raise NotImplementedError

    @contextmanager
    def connect(self, resources: Resources) -> Iterator[Ask]:
        with self.client(resources.key) as client:
            yield self.asker(client)

    @contextmanager
    def client(self, key: str | None) -> Iterator["Client"]:
        # `attempt` reports the timeout. A second later, this frees the abandoned connection.
        with client_for(urlsplit(self.url).hostname or "", self.timeout + 1) as http:
            yield Client(http, key)


@dataclass(frozen=True, slots=True)
class Client:
    _http: httpx2.Client
    key: str | None = field(repr=False)

    def send(
        self, url: str, body: Any, method: str = "POST", headers: dict[str, str] | None = None
    ) -> httpx2.Response:
        """The whole of a successful reply. Without `headers`, the key goes as a bearer token."""
        with self._reply(url, body, method, headers) as (reply, deadline):
            return whole_reply(reply, deadline)

    @contextmanager
    def stream(
        self, url: str, body: Any, method: str = "POST", headers: dict[str, str] | None = None
    ) -> Iterator[Stream]:
        """As `send`, for a reply that is read while it arrives."""
        with self._reply(url, body, method, headers) as (reply, deadline):
            yield Stream(chunks_of(reply, deadline), reply.request)

    @contextmanager
    def _reply(
        self, url: str, body: Any, method: str, headers: dict[str, str] | None
    ) -> Iterator[tuple[httpx2.Response, float]]:
        if headers is None:
            headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        is_form = httpx2.Headers(headers).get("content-type", "").startswith(FORM)
        content = {"data" if is_form else "json": body}
        deadline = time.monotonic() + (self._http.timeout.read or 0)
        with self._http.stream(method, url, headers=headers, **content) as reply:
            if reply.status_code == httpx2.codes.UNAUTHORIZED:
                raise refused_key()
            try:
                if not reply.is_success:
                    raise StatusError(reply.status_code, whole_reply(reply, deadline).text)
                yield reply, deadline
            except ReplyTooLargeError:
                raise AnswerError("The reply was too long, and was cut off.") from None
            except (httpx2.RemoteProtocolError, httpx2.ReadError):
                raise AnswerError("The connection broke before the reply was complete.") from None


def refused_key() -> WorkError:
    return WorkError("The system refused the key. Check it, then try again.")
