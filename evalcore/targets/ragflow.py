"""A RAGFlow chat assistant."""

from functools import partial
from typing import Any, ClassVar, Literal

import httpx2
from pydantic import Field

from evalcore.domain.answers import Answer
from evalcore.domain.errors import WorkError
from evalcore.domain.questions import Golden
from evalcore.targets.remote import Client, Remote, StatusError, refused_key
from evalcore.targets.shapes import contexts_of
from evalcore.targets.streams import json_of
from evalcore.targets.target import AnswerError, Ask, Conversation

_NOT_ALLOWED = 109


class Ragflow(Remote):
    key_variable: ClassVar[str | None] = "RAGFLOW_API_KEY"

    kind: Literal["ragflow"] = "ragflow"
    chat_id: str = Field(pattern=r"^[\w-]+$")

    def asker(self, client: Client) -> Ask:
        return partial(self._converse, client)

    def _converse(self, client: Client, _: Golden) -> Conversation:
        base = self.url.rstrip("/").removesuffix("/api/v1") + "/api/v1"
        chat = f"{base}/chats/{self.chat_id}"
        # Asked without a session, several releases fail, or greet and ignore the question.
        session = _data(client, f"{chat}/sessions", {"name": "evalcore"}, "id")["id"]

        def say(text: str) -> Answer:
            body = {"question": text, "session_id": session, "stream": False}
            try:
                named = body | {"chat_id": self.chat_id}
                data = _data(client, f"{base}/chat/completions", named, "answer")
            except StatusError as error:
                if error.status != httpx2.codes.NOT_FOUND:
                    raise
                data = _data(client, f"{chat}/completions", body, "answer")
            if data["answer"].lstrip().startswith("**ERROR**"):
                raise AnswerError("The reply has no answer: {reply}", reply=data["answer"])
            chunks = (data.get("reference") or {}).get("chunks")
            contexts = None if chunks is None else contexts_of(chunks)
            return Answer(data["answer"], contexts)

        return say


def _data(client: Client, url: str, body: dict[str, Any], needed: str) -> dict[str, Any]:
    """The reply's data, which has a text under `needed`."""
    text = client.send(url, body).text
    reply = json_of(text)
    code, cause = reply.get("code"), str(reply.get("message"))
    if code == httpx2.codes.UNAUTHORIZED or (code == _NOT_ALLOWED and "API key" in cause):
        raise refused_key()
    if code == _NOT_ALLOWED:
        raise WorkError(
            "RAGFlow refused. Check the chat assistant's ID, and that the key is its owner's."
        )
    if code and "404" in cause and "Not Found" in cause:  # Older servers send this with a 200.
        raise StatusError(httpx2.codes.NOT_FOUND, cause)
    if code:
        raise AnswerError("Error {code}: {cause}", code=code, cause=cause)
    data = reply.get("data")
    if not isinstance(data, dict) or not isinstance(data.get(needed), str):
        raise AnswerError("The reply has no answer: {reply}", reply=text)
    return data
