"""A reply's events as they arrive, whether it is server-sent events, JSON lines or one JSON."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any, Literal

import httpx2

from evalcore.targets.target import AnswerError

Event = dict[str, Any]
Layout = Literal["sse", "lines"]

DONE = "[DONE]"
_SSE_STARTS = (b"data:", b"event:", b"id:", b"retry:", b":")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Bare(Event):
    """An event that was no JSON object. Its text is `raw`, and any JSON value is `data`."""


class Stream:
    """Each event is an object, with its name as `event` if it has no such field of its own.

    A reply that is one JSON text has no `layout`, and is kept as `whole`.
    """

    def __init__(self, chunks: Iterator[bytes], request: httpx2.Request) -> None:
        # Servers often stream under the wrong content type, so the first line decides.
        start = bytearray()
        for chunk in chunks:
            start += chunk
            if (b"\n" in chunk or b"\r" in chunk) and b"\n" in start.lstrip().replace(b"\r", b"\n"):
                break
        head = bytes(start).removeprefix(_BYTE_ORDER_MARK).lstrip()
        self._chunks, self._request = chain([head], chunks), request
        self.layout: Layout | None = None
        self.whole: Any = None
        if head.startswith(_SSE_STARTS):
            self.layout = "sse"
        elif not isinstance(_event(head.partition(b"\n")[0].decode(errors="replace")), Bare):
            self.layout = "lines"
        else:
            self.whole = json_of(b"".join(self._chunks).decode(errors="replace"))

    def __iter__(self) -> Iterator[Event]:
        if self.layout is None:
            return iter([_event(json.dumps(self.whole))])
        return self._server_sent() if self.layout == "sse" else self._lines()

    def _server_sent(self) -> Iterator[Event]:
        tail, is_open = b"", False

        def closed() -> Iterator[bytes]:
            # The library drops a last event that no blank line follows, which would hide a cut.
            nonlocal tail, is_open
            for chunk in self._chunks:
                tail = (tail + chunk[-4:])[-4:]
                yield chunk
            if is_open := not tail.endswith((b"\n\n", b"\r\r", b"\n\r\n")):
                yield b"\n\n"

        headers = {"content-type": "text/event-stream"}
        reply = httpx2.Response(200, headers=headers, content=closed(), request=self._request)
        for sent in httpx2.EventSource(reply, max_event_size=None):
            event = _event(sent.data, sent.event)
            if is_open:
                event, tail = _last(event), b"\n"
            yield event
        if not tail.endswith((b"\n", b"\r")):
            raise _half_event()

    def _lines(self) -> Iterator[Event]:
        # The library's `iter_lines` also splits at U+2028, which JSON allows inside a string.
        pending = bytearray()
        for chunk in self._chunks:
            pending += chunk
            if b"\n" in chunk:
                *lines, pending = pending.split(b"\n")
                yield from (_event(x.decode(errors="replace").strip()) for x in lines if x.strip())
        if last := pending.decode(errors="replace").strip():
            yield _last(_event(last))


def name_of(event: Event) -> str:
    """What the server calls this kind of event. `[DONE]` is its own name."""
    if isinstance(event, Bare) and event["raw"].strip() == DONE:
        return DONE
    name = event.get("event") or event.get("type")
    return name if isinstance(name, str) else ""


def json_of(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise AnswerError("The reply is not JSON: {reply}", reply=text) from None


def unfinished() -> AnswerError:
    return AnswerError("The reply ended before the answer was complete.")


def _last(event: Event) -> Event:
    """An event that lacks its closing line break counts only if it is plainly whole."""
    is_text = isinstance(event, Bare) and not isinstance(event.get("data"), list)
    if is_text and name_of(event) != DONE:
        raise _half_event()
    return event


def _half_event() -> AnswerError:
    return AnswerError("The stream was cut in the middle of an event.")


def _event(text: str, name: str = "message") -> Event:
    named = {} if name == "message" else {"event": name}
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return Bare(named, raw=text)
    return named | value if isinstance(value, dict) else Bare(named, raw=text, data=value)
