"""The question, the answer and the passages in a span's input and output.

A tracing tool records whatever a function took and gave, so these know the usual shapes: plain
text, LangChain's and LlamaIndex's objects, OpenAI's requests, and a function's arguments.
"""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from evalcore.domain.answers import Context
from evalcore.domain.errors import InputError
from evalcore.domain.questions import Turn
from evalcore.formats import chats, shapes, values
from evalcore.formats.tables import json_rows

# Each has the likeliest first.
_QUESTION = (
    *("question", "query", "sys.query", "user_query", "user_question", "user_input"),
    *("user_message", "user_msg", "query_str", "str_or_query_bundle", "问题", "messages"),
    *("message", "input", "inputs", "text", "prompt", "content", "kwargs", "args", "request"),
)
_HISTORY = ("chat_history", "history", "conversation_history", "messages")
_ANSWER = (
    *("answer", "final_answer", "response", "output", "output_text", "result", "reply", "回答"),
    *("generation", "completion", "choices", "messages", "message", "content", "text", "blocks"),
    *("outputs", "data"),
)
_SOURCES = ("contexts", "context", "source_documents", "source_nodes", "retriever_resources")
_PASSAGES = (*_SOURCES, "documents", "docs", "nodes", "chunks", "results", "result", "records")


def decoded(value: Any) -> Any:
    """Exports keep JSON as text, and some encode that text once more."""
    if isinstance(value, str) and len(value) > 1 and value[0] == value[-1] == '"':
        with suppress(ValueError):
            value = json_rows.parse(value)
    return values.literal(value) if isinstance(value, str) else value


def moment(value: Any) -> datetime | None:
    if not isinstance(value, str):
        return None if value is None else values.moment(value)
    try:
        # A large export has millions of times, nearly all of them in this form.
        at = datetime.fromisoformat(value)
    except ValueError:
        return values.moment(value.strip('"'))
    return values.in_utc(at) if at.tzinfo else at.replace(tzinfo=UTC)


def asked_in(value: Any) -> tuple[str, tuple[Turn, ...]] | None:
    """The question and the dialogue before it. A system's prompt is no part of either."""
    value = decoded(value)
    if isinstance(value, str):
        return (value, ()) if value.strip() else None
    if isinstance(value, list) or (isinstance(value, dict) and "role" in value):
        listed = values.many(value)
        if chat := any(not isinstance(each, str) for each in listed) and chats.chat_of(listed):
            return (chat.question, _dialogue(chat.history)) if chat.question.strip() else None
        # Of a function's arguments, only a lone text is sure to be the question.
        texts = [each for each in listed if isinstance(each, str)]
        lone = texts if len(listed) > 1 else listed
        return asked_in(lone[0]) if len(lone) == 1 and isinstance(value, list) else None
    if not isinstance(value, dict):
        return None
    for key in _keys(value, _QUESTION):
        if found := asked_in(value[key]):
            return found[0], found[1] or _history_in(value, found[0], key)
    return None


def answer_in(value: Any) -> str | None:
    if isinstance(value, str) and value[:1] not in '"[{':
        return value
    given, value = value, decoded(value)
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        if all(isinstance(each, str) for each in value):
            # A generator's output is recorded as its pieces.
            return "".join(value) if value else None
        if all(isinstance(each, dict) and "text" in each and "role" not in each for each in value):
            return "\n".join(values.text(each["text"]) for each in value)
        found = answer_in(value[-1])
        return given if found is None and isinstance(given, str) and "{" not in given else found
    if not isinstance(value, dict) or value.get("role", value.get("type")) in ("user", "human"):
        return None
    said = (answer_in(value[key]) for key in _keys(value, _ANSWER))
    return next((each for each in said if each is not None), None)


def passages_in(value: Any) -> tuple[Context, ...] | None:
    """What a retriever gave. None if that is no list of passages."""
    value = decoded(value)
    if isinstance(value, dict):
        return _under(value, _PASSAGES)
    if not isinstance(value, list):
        return None
    try:
        found = shapes.contexts_of([_passage(each) for each in value])
    except InputError:
        return None
    return found if found is not None and all(each.text for each in found) else None


def sources_in(value: Any) -> tuple[Context, ...] | None:
    """The passages that a system returned beside its answer."""
    return _under(value, _SOURCES) if isinstance(value := decoded(value), dict) else None


def _under(value: dict[str, Any], keys: tuple[str, ...]) -> tuple[Context, ...] | None:
    found = (passages_in(value[key]) for key in keys if key in value)
    return next((each for each in found if each is not None), None)


def _passage(value: Any) -> Any:
    # LangChain pairs a document with its score, and serialises its fields under `kwargs`.
    if isinstance(value, list) and len(value) == 2 and isinstance(value[0], dict):
        return _passage(value[0]) | {"score": value[1]}
    if not isinstance(value, dict):
        return value if isinstance(value, str) else []
    value = value["kwargs"] if isinstance(value.get("kwargs"), dict) else value
    return value | {"text": value["pageContent"]} if "pageContent" in value else value


def _keys(value: dict[str, Any], known: tuple[str, ...]) -> list[str]:
    """The known keys that it has, or else its only one."""
    return [key for key in known if key in value] or (list(value) if len(value) == 1 else [])


def _history_in(value: dict[str, Any], question: str, read: str) -> tuple[Turn, ...]:
    for key in _HISTORY:
        if key != read and value.get(key) and (turns := chats.history_of(value[key])):
            return _dialogue(turns[:-1] if turns[-1] == Turn("user", question) else turns)
    return ()


def _dialogue(turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    return tuple(turn for turn in turns if turn.role != "system")
