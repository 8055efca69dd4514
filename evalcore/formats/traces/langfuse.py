"""Langfuse's traces, observations and scores: from its tables, its API or its blob storage."""

import functools
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from datetime import MAXYEAR, timedelta
from urllib.parse import quote

from evalcore.domain.errors import InputError
from evalcore.formats import values
from evalcore.formats.tables.table import Row, fold
from evalcore.formats.traces import payloads, user_ratings
from evalcore.formats.traces.spans import Kind, Span, Traces
from evalcore.formats.traces.traffic import (
    Export,
    Place,
    Score,
    ScoreSource,
    Tool,
    TracedTurn,
    Traffic,
)

_SOURCES: dict[str, ScoreSource] = {"API": "app", "ANNOTATION": "staff", "EVAL": "evaluator"}
_KINDS: dict[str, Kind] = {"GENERATION": "llm", "RETRIEVER": "retriever"}
_KINDS |= dict.fromkeys(("EMBEDDING", "EVALUATOR", "GUARDRAIL", "TOOL"), "aside")
# Before there was a type for them, only its name told a retriever from any other span.
_RETRIEVER = re.compile(r"retriev|search|检索|召回", re.I)
_RERANKER = re.compile(r"re-?rank|重排", re.I)
_ABOUT_QUERIES = re.compile(r"rewrit|expan|quer(y|ies)\b|改写", re.I)
_FILED = {
    "userid": "user_id",
    "tags": "tags",
    "tracetags": "tags",
    "tracename": "trace_name",
    **{name: name for name in ("environment", "release", "version")},
}
# The SDK puts its own details, such as its public key, in every span's metadata.
_OF_THE_SDK = ("resourceAttributes", "scope", "attributes")
_READ = {
    *("id", "traceid", "projectid", "htmlpath", "parentobservationid", "isrootobservation", "name"),
    *("type", "timestamp", "starttime", "endtime", "completionstarttime", "latency", "level"),
    *("statusmessage", "input", "output", "metadata", "sessionid", "model", "providedmodelname"),
    *("value", "stringvalue", "datatype", "source", "comment", "subject", "updatedat"),
    *("observations", "scores", "trace", *_FILED),
}
_PAYLOADS = ("input", "output")
_OTHER_LISTS = {"comments", "toolcalls", "toolcallnames"}


@functools.lru_cache(maxsize=100)
def _sorted_out(headers: tuple[str, ...]) -> tuple[list[tuple[str, str]], list[str]]:
    """The headers that are read, each with its key, and those that may be the names of scores."""
    # The tables and the API write `traceId`, and blob storage writes `trace_id`.
    keys = {header: fold(header) for header in headers}
    others = [h for h, key in keys.items() if key not in _READ and key not in _OTHER_LISTS]
    return [(header, key) for header, key in keys.items() if key in _READ], others


def _recognises(headers: Iterable[str]) -> bool:
    given = set(headers)
    keys = set(map(fold, given))
    own = keys & {"htmlpath", "bookmarked", "projectid"} or given & {"sessionId", "userId"}
    is_trace = keys >= {"id", "timestamp", "input"} and (own or keys >= {"name", "sessionid"})
    return bool(
        is_trace
        or keys >= {"id", "traceid", "type", "starttime"}
        or keys >= {"trace", "observations"}
        or _is_score(keys)
    )


def _is_score(keys: Container[str]) -> bool:
    has_value = "value" in keys or "stringvalue" in keys
    return has_value and "name" in keys and ("traceid" in keys or "datatype" in keys)


def _read(exports: Iterable[Export], mapping: Mapping[str, str]) -> Traffic:
    traces = Traces(mapping)
    for place, row, flat in traces.rows_of(exports):
        _add(traces, place, row, flat)
    return traces.finish()


def _add(traces: Traces, place: Place, given: Row, flat: bool = False) -> None:
    read, others = _sorted_out(tuple(given))
    row = {key: given[header] for header, key in read}
    trace = None
    try:
        if flat:
            # Its CSV writes each cell as JSON, and null as an empty text.
            row = {
                k: v if k in _PAYLOADS else payloads.decoded(v) for k, v in row.items() if v != '""'
            }
        if _is_score(row):
            traces.traffic.scores += _score(row)
        elif "id" in row or "trace" not in row:
            trace = values.name(row.get("traceid") or row.get("id"))
            if trace is None:
                raise InputError("It has no trace id.")
            if str(row.get("environment")).startswith("langfuse-"):
                raise InputError("It is a call by one of Langfuse's own evaluators or experiments.")
            is_span = "traceid" in row
            traces.add(_observation(row, trace) if is_span else _trace(row, trace), place)
            traces.traffic.scores += _score_columns(given, others, trace, flat)
    except InputError as error:
        traces.lose(place, error.message, trace)
    # One trace, as the API or the download button gives it, has the rest inside it.
    for part in filter(row.get, ("trace", "observations", "scores")):
        for each in values.many(row[part]):
            if isinstance(each, dict) and "name" in each:
                _add(traces, place, each)


def _trace(row: Row, trace: str) -> Span:
    start, end = payloads.moment(row.get("timestamp")), None
    if (
        start
        and start.year < MAXYEAR
        and 0 < (seconds := values.number(row.get("latency")) or 0) < 1e6
    ):
        end = start + timedelta(seconds=seconds)
    span = Span(trace, f"t-{trace}", None, "trace", start, end)
    return _filled(span, row | {"tracename": row.get("name")})


def _observation(row: Row, trace: str) -> Span:
    parent, name = values.name(row.get("parentobservationid")), values.text(row.get("name"))
    if parent == f"t-{trace}" or values.flag(row.get("isrootobservation")):
        parent = None
    kind = _KINDS.get(values.text(row.get("type")).upper(), "step")
    start, end = payloads.moment(row.get("starttime")), payloads.moment(row.get("endtime"))
    span = _filled(Span(trace, values.text(row.get("id")), parent, kind, start, end), row)
    reranks = _RERANKER.search(name)
    if kind == "llm" and not reranks:
        span.model = values.name(row.get("model") or row.get("providedmodelname"))
        span.first_token = payloads.moment(row.get("completionstarttime"))
    elif (
        kind == "retriever"
        or reranks
        or (_RETRIEVER.search(name) and not _ABOUT_QUERIES.search(name))
    ):
        span.contexts = None if span.error else payloads.passages_in(span.output)
        if reranks or span.contexts is not None:
            span.kind = "reranker" if reranks else "retriever"
    return span


def _filled(span: Span, row: Row) -> Span:
    span.input, span.output = row.get("input"), row.get("output")
    span.session = values.name(row.get("sessionid"))
    if row.get("level") == "ERROR" and span.kind != "trace":
        span.error = values.text(row.get("statusmessage")) or "ERROR"
    if span.parent is None:
        page = re.match(r"/project/([^/]+)/", values.text(row.get("htmlpath")))
        span.project = values.name(row.get("projectid") or (page and page[1]))
        own = payloads.decoded(row.get("metadata"))
        own = own if isinstance(own, dict) else {"metadata": own} if own else {}
        span.metadata = {k: v for k, v in own.items() if k.partition(".")[0] not in _OF_THE_SDK}
        span.metadata |= {name: row[key] for key, name in _FILED.items() if row.get(key)}
    return span


def _score(row: Row) -> Iterator[Score]:
    """A score of a session or of an experiment is of no one answer."""
    subject = row["subject"] if isinstance(row.get("subject"), dict) else {}
    trace = subject.get("id") if subject.get("kind") == "trace" else subject.get("traceId")
    name, target = values.name(row["name"]), values.name(row.get("traceid") or trace)
    # A category's number is only its place in a list, and is 0 if it has no list.
    label = row.get("stringvalue") if row.get("datatype") != "NUMERIC" else None
    if name:
        yield Score(
            name,
            _SOURCES.get(values.text(row.get("source")), "unknown"),
            target or "",
            user_ratings.value_of(label or row.get("value")),
            values.text(row.get("comment")) or None,
            payloads.moment(row.get("updatedat") or row.get("timestamp")),
        )


def _score_columns(row: Row, names: list[str], trace: str, flat: bool) -> Iterator[Score]:
    """An exported table has a column for each score, which does not say who gave it."""
    for name in names:
        cell = payloads.decoded(row[name]) if flat else row[name]
        if isinstance(cell, list) and cell and isinstance(cell[-1], str | int | float):
            yield Score(name, "unknown", trace, user_ratings.value_of(cell[-1]))


def _link(address: str, turn: TracedTurn) -> str:
    site, _, page = address.partition("/project/")
    project, trace = turn.project or page.partition("/")[0], quote(turn.key, safe="")
    if project:
        return f"{site}/project/{quote(project, safe='')}/traces/{trace}"
    return f"{site}/trace/{trace}"


TOOL = Tool("Langfuse", _recognises, _read, _link)
