"""Reading an answer from whatever a system returns, without importing its framework."""

import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any
from uuid import UUID

from evalcore.domain.answers import Answer, Context
from evalcore.targets.target import AnswerError

ANSWER_FIELDS = ("answer", "result", "response", "output", "output_text", "text", "content")
CONTEXT_FIELDS = ("contexts", "context", "source_documents", "source_nodes", "documents", "sources")
TEXT_FIELDS = ("page_content", "text", "content")
NAME_FIELDS = (
    "source_doc",
    "document_name",
    "file_name",
    "filename",
    "source",
    "file_path",
    "title",
)
_SCORE_FIELDS = ("score", "similarity", "relevance_score", "_score")
_ID_FIELDS = ("segment_id", "chunk_id", "node_id", "id", "_id")


def answer_of(result: object) -> Answer:
    """From text, `(text, contexts)`, a ranked list, or a mapping or object that has either."""
    match result:
        case str():
            return Answer(result)
        case (str() as text, list() | tuple() as contexts):
            return Answer(text, contexts_of(contexts))
        case list() | tuple():
            return Answer(contexts=contexts_of(result))
    if hasattr(result, "get_response"):  # LlamaIndex's streaming response
        result = result.get_response()
    said, found = _first(result, ANSWER_FIELDS), _first(result, CONTEXT_FIELDS)
    if said is None and found is None:
        raise AnswerError(
            "Found neither an answer nor contexts in what was returned: {result}",
            result=repr(result),
        )
    return Answer(
        None if said is None else text_of(said), None if found is None else contexts_of(found)
    )


def parts_of(item: object) -> tuple[str | None, tuple[Context, ...] | None]:
    """The piece of text and the contexts, if any, in one thing that a generator yields."""
    match item:
        case None | str():
            return item, None
        case list() | tuple():
            answer = answer_of(item)
            return answer.text, answer.contexts
        case Mapping() if item.get("error"):
            raise AnswerError("The stream reported an error: {event}", event=item["error"])
    if hasattr(item, "page_content") or hasattr(item, "get_content"):
        return None, contexts_of(item)
    if choices := _first(item, ("choices",)):  # A chunk from OpenAI's client
        return _first(_first(choices[0], ("delta",)), ("content",)), None
    # LlamaIndex's chunks have the new piece as `delta`, and all so far as `text`.
    said, found = _first(item, ("delta", *ANSWER_FIELDS)), _first(item, CONTEXT_FIELDS)
    if said is None and found is None and isinstance(item, bytes | Real):
        raise AnswerError("The answer is not text: {value}", value=repr(item))
    return None if said is None else text_of(said), None if found is None else contexts_of(found)


def text_of(value: object) -> str:
    """Text, a number, or a chat message that holds text."""
    text = value if isinstance(value, str | int | float) else _first(value, TEXT_FIELDS)
    if not isinstance(text, str | int | float):
        raise AnswerError("The answer is not text: {value}", value=repr(value))
    return str(text)


def contexts_of(found: object) -> tuple[Context, ...]:
    return tuple(map(_context, found if isinstance(found, list | tuple) else [found]))


def _context(item: object) -> Context:
    match item:
        case str() | int():
            return Context(str(item))
        case (document, Real() as score):
            return replace(_context(document), score=_score(score))
    metadata = _first(item, ("metadata",))
    text = item.get_content() if hasattr(item, "get_content") else _first(item, TEXT_FIELDS)
    name = _first(item, NAME_FIELDS) or _first(metadata, NAME_FIELDS)
    if text is None and name is None:
        raise AnswerError(
            "Found neither text nor a document's name in the context {value}", value=repr(item)
        )
    score, id_ = (
        _first(metadata, fields) if (own := _first(item, fields)) is None else own
        for fields in (_SCORE_FIELDS, _ID_FIELDS)
    )
    return Context(
        "" if text is None else text_of(text),
        None if name is None else str(name),
        _score(score),
        str(id_) if isinstance(id_, str | int | UUID) else None,
    )


def _score(value: object) -> float | None:
    """A score only informs, so one that is no finite number is dropped and the answer kept."""
    return float(value) if isinstance(value, Real) and math.isfinite(value) else None


def _first(holder: object, fields: tuple[str, ...]) -> Any:
    for field in fields:
        value = holder.get(field) if isinstance(holder, Mapping) else getattr(holder, field, None)
        if value is not None and (isinstance(value, str) or not callable(value)):
            return value
    return None
