"""A Dify chat, chatflow or agent app."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, ClassVar, Literal

import httpx2
from pydantic import Field, JsonValue

from evalcore.domain.answers import Answer, Context
from evalcore.domain.errors import WorkError
from evalcore.domain.questions import Golden
from evalcore.targets.pieces import Pieces
from evalcore.targets.remote import Client, Remote
from evalcore.targets.shapes import contexts_of
from evalcore.targets.streams import Bare, Event, Stream, json_of, unfinished
from evalcore.targets.target import AnswerError, Ask, Conversation

_USER = "evalcore"


class Dify(Remote):
    """Asks for a stream, because agent apps offer nothing else and proxies cut long waits."""

    key_variable: ClassVar[str | None] = "DIFY_API_KEY"

    kind: Literal["dify"] = "dify"
    inputs: dict[str, JsonValue] = Field(default={})

    def asker(self, client: Client) -> Ask:
        # Dify shows its address with /v1, and people copy it either way.
        base = self.url.rstrip("/").removesuffix("/chat-messages").removesuffix("/v1") + "/v1"
        hides_sources = cache(partial(_hides_sources, client, base))

        def converse(_: Golden) -> Conversation:
            body = {
                "inputs": self.inputs,
                "user": _USER,
                "response_mode": "streaming",
                "auto_generate_name": False,  # A title would cost one more LLM call a question.
            }

            def say(text: str) -> Answer:
                if not body.get("conversation_id", True):
                    raise AnswerError("The system named no conversation in which to go on.")
                started = time.perf_counter()
                with client.stream(f"{base}/chat-messages", body | {"query": text}) as stream:
                    answer, conversation = _read(stream, started)
                body.setdefault("conversation_id", conversation)
                hidden = answer.contexts == () and hides_sources()
                return replace(answer, contexts=None) if hidden else answer

            return say

        return converse


def _hides_sources(client: Client, base: str) -> bool:
    """An app with citations turned off lists no resources, whatever it has retrieved."""
    with suppress(AnswerError, WorkError, httpx2.HTTPError):
        match json_of(client.send(f"{base}/parameters?user={_USER}", None, "GET").text):
            case {"retriever_resource": {"enabled": False}}:
                return True
    return False


def _read(stream: Stream, started: float) -> tuple[Answer, str]:
    """The answer, and the id of its conversation."""
    said, by_agent = Pieces(started), Pieces(started)
    end, conversation = None, ""
    for event in stream:
        conversation = conversation or event.get("conversation_id") or ""
        if stream.layout != "sse":
            return _all_at_once(event), conversation
        if isinstance(event, Bare) and event["raw"] and event.get("event") != "ping":
            raise AnswerError("An event is not JSON: {event}", event=event["raw"])
        match event.get("event"):
            case "message":
                said.add(event["answer"])
            case "agent_message":
                by_agent.add(event["answer"])
            case "message_replace":
                said, by_agent = Pieces(started), Pieces(started)
                said.add(event["answer"])
            case "message_end":
                end = event
            case "error":
                raise AnswerError(
                    "Error {code}: {cause}", code=event.get("code"), cause=event.get("message")
                )
    # Newer agent apps stream `agent_message`, then close with the whole answer in one `message`.
    if end is None and not (by_agent and said):
        raise unfinished()
    text, first = (said or by_agent).text(), (by_agent or said).first_token_ms()
    return Answer(text, _resources(end or {}), first_token_ms=first), conversation


def _all_at_once(reply: Event) -> Answer:
    if "answer" not in reply:
        raise AnswerError("The reply has no answer: {reply}", reply=reply)
    return Answer(reply["answer"], _resources(reply))


def _resources(reply: dict[str, Any]) -> tuple[Context, ...] | None:
    found = (reply.get("metadata") or {}).get("retriever_resources")
    ranked = sorted(found or (), key=lambda resource: resource.get("position") or 0)
    return None if found is None else contexts_of(ranked)
