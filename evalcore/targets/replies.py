"""Finding the answer and its contexts in an HTTP reply, whole or streamed, by JMESPath paths."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import httpx2
import jmespath

from evalcore.domain.answers import Answer, Context
from evalcore.targets.pieces import Pieces
from evalcore.targets.shapes import contexts_of, text_of
from evalcore.targets.streams import DONE, Bare, Event, name_of, unfinished
from evalcore.targets.target import AnswerError

_KEEP_ALIVE = {"", "ping", "pong", "keepalive", "keep-alive", "keep_alive", "heartbeat"}
_ERROR_NAMES = {"error", "failed", "response.failed", "response.incomplete"}
_CUT_SHORT = ("length", "error", "insufficient_system_resource")
_FINISHED_FIELDS = ("done", "is_end", "finished", "is_finished")
_CLOSING_NAMES = {
    *(DONE, "done", "end", "close", "finish", "finished", "complete", "completed"),
    *("message_end", "message_stop", "stream_end", "response.completed"),
}


@dataclass(frozen=True, slots=True)
class Paths:
    """`text` and `source` apply to each context. A stream is whole only with its `end_event`."""

    answer: str | None
    contexts: str | None = None
    text: str | None = None
    source: str | None = None
    end_event: str | None = None

    def read_whole(self, reply: Any) -> Answer:
        text = text_of(_at(self.answer, reply)) if self.answer else None
        # Some systems leave contexts out of some replies, and their answers still count.
        find = jmespath.search if self.answer else _at
        return Answer(text, self._contexts(find(self.contexts, reply) if self.contexts else None))

    def read_events(self, events: Iterable[Event], started: float) -> Answer:
        """Raises `AnswerError` for a stream that shows any sign of not being whole."""
        pieces, found = Pieces(started), None
        last: Event = {}
        ended = goes_on = False
        try:
            for event in events:
                check_event(event)
                name = name_of(event)
                has_data = self._add_piece(event, pieces)
                if (listed := _in_event(self.contexts, event)) is not None:
                    found = listed
                elif not has_data and not ended:
                    _check_ignorable(event)
                last = last if isinstance(event, Bare) and last else event
                finished = True if closes(name) else _says_finished(event)
                goes_on = goes_on if finished is None else not finished
                ended = name == (self.end_event or DONE) or (ended and not has_data)
                # Some servers hold the connection open, and others send the contexts last of all.
                if name == DONE and ended and (found is not None or not self.contexts):
                    break
        except (httpx2.RemoteProtocolError, httpx2.ReadError):
            if not ended:
                raise
        if not ended and (goes_on or self.end_event):
            raise unfinished()
        if not (pieces if self.answer else found is not None):
            raise _nothing_at(self.answer or self.contexts, last)
        return pieces.answer(self._contexts(found))

    def _add_piece(self, event: Event, pieces: Pieces) -> bool:
        piece = None if name_of(event) == DONE else _in_event(self.answer, event)
        if piece is not None:
            pieces.add(text_of(piece))
        return piece is not None

    def _contexts(self, found: Any) -> tuple[Context, ...] | None:
        if isinstance(found, list):
            found = [self._with_usual_fields(item) for item in found]
        return None if found is None else contexts_of(found)

    def _with_usual_fields(self, item: Any) -> Any:
        if not isinstance(item, dict):
            return item
        text = {"page_content": _at(self.text, item)} if self.text else {}
        name = {"source_doc": jmespath.search(self.source, item)} if self.source else {}
        return item | text | name


def closes(name: str) -> bool:
    """Whether an event of this name usually ends a stream."""
    return name == DONE or name.casefold() in _CLOSING_NAMES


def check_event(event: Event) -> None:
    """A stream's status is sent before its work is done, so its failures arrive as events."""
    code = event.get("code")
    has_status = isinstance(code, int) and httpx2.codes.is_error(code)
    if name_of(event).casefold() in _ERROR_NAMES or event.get("error") or has_status:
        raise AnswerError("The stream reported an error: {event}", event=_written(event))
    if (reason := _choice(event).get("finish_reason")) in _CUT_SHORT:
        raise AnswerError("The system cut its answer short: {reason}", reason=reason)


def _check_ignorable(event: Event) -> None:
    """Text that no path reads may be a broken piece or a bare error, unless its name says not."""
    if not isinstance(event, Bare) or "data" in event:
        return
    text = event["raw"].strip()
    is_named = name_of(event) == DONE or (name_of(event) and not text.startswith(("{", "[", '"')))
    if not is_named and text.casefold().strip("[]") not in _KEEP_ALIVE:
        raise AnswerError("An event is not JSON: {event}", event=text)


def _says_finished(event: Event) -> bool | None:
    """OpenAI's and Ollama's events, and those modelled on them, each say whether more follow."""
    if "finish_reason" in (choice := _choice(event)):
        return bool(choice["finish_reason"])
    flags = (event.get(field) for field in _FINISHED_FIELDS)
    return next((flag for flag in flags if isinstance(flag, bool)), None)


def _choice(event: Event) -> dict[str, Any]:
    match event:
        case {"choices": [dict() as choice, *_]}:
            return choice
    return {}


def _in_event(path: str | None, event: Event) -> Any:
    """A path such as `type == 'token' && text` is false for the events that it passes over."""
    found = jmespath.search(path, dict(event)) if path else None
    return None if found is False else found


def _at(path: str, reply: Any) -> Any:
    found = jmespath.search(path, reply)
    if found is None:
        raise _nothing_at(path, reply)
    return found


def _nothing_at(path: str | None, reply: Any) -> AnswerError:
    return AnswerError("The reply has nothing at “{path}”: {reply}", path=path, reply=reply)


def _written(event: Event) -> str:
    return event["raw"] if isinstance(event, Bare) else json.dumps(event, ensure_ascii=False)
