"""A RAGFlow chat assistant."""

from typing import Any, ClassVar, Literal

import httpx2
from pydantic import Field

from evalcore.domain.answers import Answer
from evalcore.domain.questions import Golden
from evalcore.targets.remote import Client, Remote, StatusError, json_of, refused_key
from evalcore.targets.shapes import contexts_of
from evalcore.targets.target import AnswerError

_BAD_KEY_CODES = (109, 401)


class Ragflow(Remote):
    key_variable: ClassVar[str | None] = "RAGFLOW_API_KEY"

    kind: Literal["ragflow"] = "ragflow"
    chat_id: str = Field(pattern=r"^[\w-]+$")

    def ask(self, client: Client, golden: Golden) -> Answer:
        base = self.url.rstrip("/").removesuffix("/api/v1")
        url = f"{base}/api/v1/chat/completions"
        body = {"chat_id": self.chat_id, "question": golden.question, "stream": False}
        try:
            data = _data(client, url, body)
        except StatusError as error:
            if error.status != httpx2.codes.NOT_FOUND:
                raise
            url = f"{base}/api/v1/chats/{self.chat_id}/completions"
            del body["chat_id"]
            data = _data(client, url, body)
        if data.get("session_id") and data.get("id", "") is None:
            # Older servers meet a first request with the assistant's greeting and a session.
            data = _data(client, url, body | {"session_id": data["session_id"]})
        if data["answer"].lstrip().startswith("**ERROR**"):
            raise AnswerError("The reply has no answer: {reply}", reply=data["answer"])
        chunks = (data.get("reference") or {}).get("chunks")
        return Answer(data["answer"], None if chunks is None else contexts_of(chunks))


def _data(client: Client, url: str, body: dict[str, Any]) -> dict[str, Any]:
    text = client.send(url, body).text
    reply = json_of(text)
    code, cause = reply.get("code"), str(reply.get("message"))
    if code in _BAD_KEY_CODES:
        raise refused_key()
    if code and "404" in cause and "Not Found" in cause:  # Older servers send this with a 200.
        raise StatusError(httpx2.codes.NOT_FOUND, cause)
    if code:
        raise AnswerError("Error {code}: {cause}", code=code, cause=cause)
    data = reply.get("data")
    if not isinstance(data, dict) or not isinstance(data.get("answer"), str):
        raise AnswerError("The reply has no answer: {reply}", reply=text)
    return data
