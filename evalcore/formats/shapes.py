"""How a value of each shape of field is read from a file, and written to one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date
from typing import Any

from evalcore.domain import limits
from evalcore.domain.answers import Context
from evalcore.domain.errors import InputError
from evalcore.domain.fields import Field, Shape
from evalcore.domain.questions import Evidence
from evalcore.formats import chats, values
from evalcore.formats.tables import json_rows
from evalcore.formats.tables.table import fold, too_long
from evalcore.formats.values import many, name, text, texts, without_nulls

Convert = Callable[[Any], Any]

# What LangChain, LlamaIndex, Dify and RAGFlow call a passage's text and its document.
_TEXT_KEYS = ("text", "quote", "content", "page_content")
_DOCUMENT_KEYS = ("source_doc", "document_name", "source", "file_name")
_PLAIN_KEYS = {"text", "source_doc"}
_SCORE_KEYS = ("score", "similarity", "relevance_score")
_ID_KEYS = ("segment_id", "chunk_id", "id", "id_", "node_id")


def reader_of(field: Field) -> Convert:
    """A function that gives None for a value that says nothing."""
    known = values.spellings({each: f"{each} {others}" for each, others in field.choices.items()})
    if field.shape == "choice":
        return lambda value: values.keyword(value, known)
    if known:
        return lambda value: known.get(fold(name(value) or ""), name(value))
    read = _READERS[field.shape]

    def within_limit(value: Any) -> Any:
        if any(isinstance(each, str) and len(each) > field.limit for each in many(value)):
            raise too_long(field.limit)
        return read(value)

    # The general limit has been checked already, when the text was parsed.
    return within_limit if field.limit < limits.FIELD_CHARACTERS else read


def answer_text(value: Any) -> str:
    """A system that names several things sometimes gives them as a list."""
    return "\n".join(texts(value)) if isinstance(value, list) else text(value)


def _error(value: Any) -> str | None:
    if isinstance(value, dict):
        value = value and (value.get("message") or json_rows.dump(value))
    written = "\n".join(texts(value or None))
    return None if values.is_negative(written) else written


def _passage(value: Any) -> tuple[str, str | None]:
    if not isinstance(value, dict):
        return text(value), None
    if "text" in value and "source_doc" in value:
        return text(value["text"]), name(value["source_doc"])
    if isinstance(value.get("metadata"), dict):
        value = value["metadata"] | value
    passage = next((value[key] for key in _TEXT_KEYS if key in value), None)
    document = next((value[key] for key in _DOCUMENT_KEYS if key in value), None)
    if passage is None and document is None:
        raise InputError("A passage needs “text” or “quote”.")
    return text(passage), name(document)


def _evidence(value: Any) -> tuple[Evidence, ...]:
    return tuple(Evidence(*passage) for passage in map(_passage, many(value)) if passage[0].strip())


def contexts_of(value: Any) -> tuple[Context, ...] | None:
    if isinstance(value, str) and not value.strip():
        return None
    return tuple(map(_context, many(value)))


def _context(value: Any) -> Context:
    if not isinstance(value, dict) or value.keys() <= _PLAIN_KEYS:
        return Context(*_passage(value))
    # LlamaIndex and Dify's retrieval put the passage one level below its score.
    inner = value.get("node", value.get("segment"))
    if isinstance(inner, dict) and value.keys().isdisjoint((*_TEXT_KEYS, *_DOCUMENT_KEYS)):
        value = value | inner
        if isinstance(document := value.get("document"), dict):
            value.setdefault("source_doc", document.get("name"))
    known = value["metadata"] | value if isinstance(value.get("metadata"), dict) else value
    score, id_ = _first(known, _SCORE_KEYS, values.number), _first(known, _ID_KEYS, name)
    return Context(*_passage(value), score, id_)


def _first(passage: dict[str, Any], keys: Sequence[str], read: Convert) -> Any:
    """A score or an id that cannot be read is no reason to refuse its passage."""
    for key in keys:
        if passage.get(key) is not None:
            with suppress(InputError):
                return read(passage[key])
    return None


def _of_context(context: Context) -> dict[str, Any]:
    if context.source_doc and context.score is None and context.id is None:
        return {"text": context.text, "source_doc": context.source_doc}
    return without_nulls(
        text=context.text, source_doc=context.source_doc, score=context.score, id=context.id
    )


def _one_or_list(parts: tuple[str, ...]) -> str | list[str]:
    return parts[0] if len(parts) == 1 else list(parts)


_READERS: dict[Shape, Convert] = {
    "text": text,
    "texts": texts,
    "name": name,
    "names": values.names,
    # `optional_fields` has read these two already, to see whether they are metadata.
    "lines": tuple,
    "turns": tuple,
    "flag": values.flag,
    "number": values.number,
    "day": values.day,
    "moment": values.moment,
    "metadata": lambda value: values.object_of(json_rows.without_infinity(value)),
    "evidence": _evidence,
    "contexts": contexts_of,
    "answer": answer_text,
    "error": _error,
    "rating": values.rating,
}
# A value of any other shape is written as it is.
WRITERS: dict[Shape, Convert] = {
    "texts": _one_or_list,
    "names": _one_or_list,
    "lines": list,
    "turns": chats.as_objects,
    "day": date.isoformat,
    "moment": lambda at: at.astimezone(UTC).isoformat().replace("+00:00", "Z"),
    "evidence": lambda each: [without_nulls(source_doc=e.source_doc, quote=e.quote) for e in each],
    "contexts": lambda each: list(map(_of_context, each)),
}
