"""Any HTTP endpoint: a template for the request, and JMESPath paths into the reply."""

import json
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, Literal, Self
from urllib.parse import quote

import jmespath
from jinja2 import StrictUndefined, TemplateError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jmespath.exceptions import JMESPathError
from pydantic import Field, JsonValue, model_validator

from evalcore.domain.answers import Answer
from evalcore.domain.errors import InputError
from evalcore.domain.questions import Golden
from evalcore.targets.remote import Client, Remote, refuse_secret
from evalcore.targets.replies import Paths
from evalcore.targets.streams import Layout, json_of
from evalcore.targets.target import KEY_SEPARATOR, AnswerError, Ask, Resources, history_of

_CONVERSATION = {"history", "messages"}
_VARIABLES = {"question", "metadata", "key", "keys", *_CONVERSATION}
_ONE_EXPRESSION = re.compile(r"\s*\{\{-?((?:(?!\{\{).)*?)-?\}\}\s*", re.DOTALL)
_TEXT = ImmutableSandboxedEnvironment(undefined=StrictUndefined, keep_trailing_newline=True)
_TEXT.globals.clear()
_URL = _TEXT.overlay(finalize=lambda value: quote(str(value), safe=""))
_template = lru_cache(maxsize=256)(ImmutableSandboxedEnvironment.from_string)
_expression = lru_cache(maxsize=256)(_TEXT.compile_expression)


class _Turns(list[dict[str, str]]):
    """A list that is written as JSON where a template puts it into an address or a longer text."""

    def __str__(self) -> str:
        return json.dumps(self, ensure_ascii=False)


class Http(Remote):
    """Each string of `body` is filled in on its own, so a question cannot break the JSON."""

    kind: Literal["http"] = "http"
    method: Literal["POST", "GET"] = "POST"
    headers: dict[str, str] = Field(default={})
    body: dict[str, JsonValue] = Field(default={"question": "{{ question }}"})
    answer_path: str | None = None
    contexts_path: str | None = None
    text_path: str | None = None
    source_path: str | None = None
    stream: Layout | None = None
    end_event: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.answer_path and not self.contexts_path:
            raise InputError("Give the path to the answer, to the contexts, or to both.")
        for path in (self.answer_path, self.contexts_path, self.text_path, self.source_path):
            try:
                jmespath.compile(path or "@")
            except JMESPathError:
                raise InputError(
                    "“{path}” is not a path such as data.answer or choices[0].text.", path=path
                ) from None
        if self.end_event and not self.stream:
            raise InputError("“end_event” is for a stream. Set “stream” too.")
        if not self._variables() & {"question", "messages"}:
            raise InputError(
                "The request never sends the question. Put {placeholder} in it.",
                placeholder="{{ question }}",
            )
        return self

    @property
    def sends_history(self) -> bool:
        return bool(self._variables() & _CONVERSATION)

    def check(self, resources: Resources) -> None:
        used = re.findall(r"\{\{ *keys\[(\d+)\]", json.dumps([self.url, self.headers, self.body]))
        needed = max(map(int, used), default=0) + 1
        if len((resources.key or "").split(KEY_SEPARATOR)) < needed:
            raise InputError(
                "The request needs {count} keys. Give them as one, with “ | ” between them.",
                count=needed,
            )

    def asker(self, client: Client) -> Ask:
        return partial(self._ask, client)

    @property
    def paths(self) -> Paths:
        return Paths(
            self.answer_path, self.contexts_path, self.text_path, self.source_path, self.end_event
        )

    def _ask(self, client: Client, golden: Golden) -> Answer:
        request, started = self.request(golden, client.key), time.perf_counter()
        if self.stream:
            with client.stream(*request) as stream:
                if stream.layout is None:
                    return self.paths.read_whole(stream.whole)
                answer = self.paths.read_events(stream, started)
            # One line of JSON, where events were expected, is a reply that was not streamed.
            is_as_set = stream.layout == self.stream
            return answer if is_as_set else replace(answer, first_token_ms=None)
        reply = client.send(*request)
        if reply.text.startswith(("data:", "event:")):
            raise AnswerError("The reply is a stream of events. Set “stream” to “sse”.")
        return self.paths.read_whole(json_of(reply.text))

    def request(self, golden: Golden, key: str | None) -> tuple[str, Any, str, dict[str, str]]:
        """The address, the body, the method and the headers."""
        history = history_of(golden)
        values = {
            "question": golden.question,
            "history": _Turns(history),
            "messages": _Turns([*history, {"role": "user", "content": golden.question}]),
            "metadata": golden.metadata,
            "key": key or "",
            "keys": (key or "").split(KEY_SEPARATOR),
        }

        def fill(_: str, text: str) -> str:
            return _template(_TEXT, text).render(values)

        def fill_json(name: str, text: str) -> Any:
            alone = _variables_of(text) & _CONVERSATION and _ONE_EXPRESSION.fullmatch(text)
            value = _expression(alone[1])(values) if alone else fill(name, text)
            return list(value) if isinstance(value, Iterator) else value

        headers = _strings(self.headers, fill)
        if key and not self._variables() & {"key", "keys"}:
            headers["Authorization"] = f"Bearer {key}"
        if self.stream == "sse" and "accept" not in map(str.casefold, headers):
            headers["Accept"] = "text/event-stream, */*;q=0.1"
        url = _template(_URL, self.url).render(values)
        body = _strings(self.body, fill_json) if self.method == "POST" else None
        return url, body, self.method, headers

    def _variables(self) -> set[str]:
        used: set[str] = set()

        def check(name: str, text: str) -> str:
            refuse_secret(name, text)
            used.update(_variables_of(text))
            return text

        _strings([self.url, self.headers, self.body if self.method == "POST" else {}], check)
        return used


def _strings(value: Any, change: Callable[[str, str], Any], name: str = "") -> Any:
    """The same JSON value, with each string changed. `change` is also told the field's name."""
    if isinstance(value, dict):
        return {field: _strings(item, change, field) for field, item in value.items()}
    if isinstance(value, list):
        return [_strings(item, change, name) for item in value]
    return change(name, value) if isinstance(value, str) else value


@lru_cache(maxsize=256)
def _variables_of(text: str) -> frozenset[str]:
    try:
        used = meta.find_undeclared_variables(_TEXT.parse(text))
    except TemplateError as error:
        raise InputError(
            "The template “{text}” cannot be read: {cause}", text=text, cause=error.message
        ) from None
    if unknown := used - _VARIABLES:
        raise InputError(
            "A template can use question, history, messages, metadata and key, but not “{name}”.",
            name=min(unknown),
        )
    return frozenset(used)
