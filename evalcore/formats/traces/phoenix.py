"""Phoenix's spans, with OpenInference's attributes, and its annotations."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

from evalcore.domain.answers import Context
from evalcore.domain.errors import InputError
from evalcore.formats import shapes, values
from evalcore.formats.tables.table import Row
from evalcore.formats.traces import payloads, user_ratings
from evalcore.formats.traces.spans import Kind, Span, Traces
from evalcore.formats.traces.traffic import Export, Score, Tool, TracedTurn, Traffic

_KINDS: dict[str, Kind] = {"LLM": "llm", "RETRIEVER": "retriever", "RERANKER": "reranker"}
_KINDS |= dict.fromkeys(("EMBEDDING", "EVALUATOR", "GUARDRAIL", "TOOL", "PROMPT"), "aside")
_DOCUMENTS = {"retriever": "retrieval.documents", "reranker": "reranker.output_documents"}
# LlamaIndex records what its rerankers and filters kept as the nodes' ids and scores.
_NODE = re.compile(r"<NodeWithScore\(node=\w+\(id_=(.{1,200}?)\), score=([^)]{1,40})\)>")
_FIRST_TOKEN = re.compile("first.token|new.token", re.I)


def _recognises(headers: Iterable[str]) -> bool:
    keys = set(headers)
    is_span = keys & {"context.trace_id", "context", "trace_id"} and (
        keys & {"span_kind", "attributes.openinference.span.kind"}
        or keys >= {"attributes", "start_time"}
    )
    return bool(is_span or "annotator_kind" in keys)


def _read(exports: Iterable[Export], mapping: Mapping[str, str]) -> Traffic:
    traces, trace_of, scores = Traces(mapping), dict[str, str](), list[Score]()
    for place, row, _ in traces.rows_of(exports):
        trace = None
        try:
            if "annotator_kind" in row:
                scores += _annotation(row)
                continue
            trace = values.name(_at(row, "context.trace_id") or row.get("trace_id"))
            if trace is None:
                raise InputError("It has no trace id.")
            traces.add(span := _span(row, trace), place)
            trace_of[span.id] = trace
        except InputError as error:
            traces.lose(place, error.message, trace)
    traces.traffic.scores = [
        Score(s.name, s.source, trace_of.get(s.target, s.target), s.value, s.comment, s.at)
        for s in scores
    ]
    return traces.finish()


def _span(row: Row, trace: str) -> Span:
    given = payloads.decoded(row.get("attributes"))
    attributes = given if isinstance(given, dict) else _below(row, "attributes")
    named = row.get("span_kind") or _at(attributes, "openinference.span.kind")
    span = Span(
        trace,
        values.name(_at(row, "context.span_id") or row.get("span_id")) or "",
        values.name(row.get("parent_id") or row.get("parent_span_id")),
        _KINDS.get(values.text(named).upper(), "step"),
        payloads.moment(row.get("start_time")),
        payloads.moment(row.get("end_time")),
        _at(attributes, "input.value"),
        _at(attributes, "output.value"),
        session=values.name(_at(attributes, "session.id")),
    )
    if (row.get("status_code") or _at(row, "status.status_code")) == "ERROR":
        span.error = values.text(row.get("status_message")) or "ERROR"
    if span.parent is None:
        # Annotations that are imported later name only their span.
        span.metadata = _object(attributes, "metadata") | values.without_nulls(
            user_id=_at(attributes, "user.id"),
            tags=payloads.decoded(_at(attributes, "tag.tags")),
            trace_name=row.get("name"),
            span_id=span.id,
        )
    if span.kind == "llm":
        span.model = values.name(_at(attributes, "llm.model_name"))
        span.first_token = _first_token(row.get("events"))
        span.output = _messages(attributes, "llm.output_messages") or span.output
        span.input = span.input or _messages(attributes, "llm.input_messages")
    elif span.kind in _DOCUMENTS and not span.error:
        span.contexts = _documents(attributes, span)
    if span.contexts is None and "postprocess_nodes" in values.text(row.get("name")):
        span.kept = _kept(payloads.decoded(span.output))
    return span


def _documents(attributes: Row, span: Span) -> tuple[Context, ...] | None:
    """No documents are recorded both when none was found and when recording them is off."""
    found = [
        {
            "text": _at(each, "document.content"),
            "id": _at(each, "document.id"),
            "score": _at(each, "document.score"),
            "metadata": _object(each, "document.metadata"),
        }
        for each in _list(attributes, _DOCUMENTS[span.kind])
    ]
    if found and all(each["text"] not in (None, "__REDACTED__") for each in found):
        return shapes.contexts_of(found)
    recorded = payloads.passages_in(span.output)
    return None if recorded and _NODE.match(recorded[0].text) else recorded


def _kept(output: Any) -> list[tuple[str, float | None]] | None:
    if not isinstance(output, list):
        return None
    nodes = [_NODE.fullmatch(str(each)) for each in output]
    return [(node[1], values.number(node[2])) for node in nodes if node] if all(nodes) else None


def _messages(attributes: Row, path: str) -> list[Row]:
    listed = _list(attributes, path)
    said = ({part: _at(each, f"message.{part}") for part in ("role", "content")} for each in listed)
    return [each for each in said if each["content"] is not None]


def _first_token(events: Any) -> datetime | None:
    for event in values.many(payloads.decoded(events)):
        if isinstance(event, dict) and _FIRST_TOKEN.search(str(event.get("name"))):
            with suppress(InputError):
                return payloads.moment(event.get("timestamp"))
    return None


def _annotation(row: Row) -> Iterator[Score]:
    """Its own screens save an annotation with the source APP, and a team's code with API."""
    name = values.name(row.get("annotation_name") or row.get("name"))
    target = values.name(row.get("span_id") or _at(row, "context.span_id") or row.get("trace_id"))
    if not target:
        raise InputError("The annotation names no span. Export it with reset_index().")
    label, score, comment = (
        _at(row, f"result.{part}") if part not in row else row[part]
        for part in ("label", "score", "explanation")
    )
    by_person = row["annotator_kind"] == "HUMAN"
    if name:
        yield Score(
            name,
            "evaluator" if not by_person else "staff" if row.get("source") == "APP" else "app",
            target,
            user_ratings.value_of(label if score is None else score),
            values.text(comment) or None,
            payloads.moment(row.get("updated_at")),
        )


def _at(given: Any, path: str) -> Any:
    """The value at a dotted path, any part of which may be one key or a level of nesting."""
    if not isinstance(given, dict):
        return None
    if path in given:
        return given[path]
    dot = path.find(".")
    while dot > 0:
        if path[:dot] in given:
            found = _at(payloads.decoded(given[path[:dot]]), path[dot + 1 :])
            if found is not None:
                return found
        dot = path.find(".", dot + 1)
    return None


def _below(given: Row, path: str) -> Row:
    start = f"{path}."
    return {k[len(start) :]: v for k, v in given.items() if v is not None and k.startswith(start)}


def _object(given: Row, path: str) -> Row:
    found = payloads.decoded(_at(given, path))
    return values.without_nulls(**found) if isinstance(found, dict) else _below(given, path)


def _list(given: Row, path: str) -> list[Row]:
    """Flattened, a list has each element's number in its keys."""
    if isinstance(found := payloads.decoded(_at(given, path)), list):
        return [each for each in found if isinstance(each, dict)]
    numbered: dict[int, Row] = {}
    for key, value in _below(given, path).items():
        number, _, rest = key.partition(".")
        if number.isdecimal() and len(number) < 7:
            numbered.setdefault(int(number), {})[rest] = value
    return [numbered[number] for number in sorted(numbered)]


def _link(address: str, turn: TracedTurn) -> str:
    site = re.split(r"/(?:projects|redirects)(?:/|$)", address)[0]
    return f"{site}/redirects/traces/{quote(turn.key, safe='')}"


TOOL = Tool("Phoenix", _recognises, _read, _link)
