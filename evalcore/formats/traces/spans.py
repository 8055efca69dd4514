"""From the spans of traces, in any order and from several files, to one turn for each trace."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal

from evalcore.domain.answers import Answer, Context
from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.formats import chats, paths, values
from evalcore.formats.tables.table import Row, table_of
from evalcore.formats.traces import payloads
from evalcore.formats.traces.traffic import BrokenRow, Export, Loss, Place, TracedTurn, Traffic

# A "trace" is the tool's own summary of one. An "aside", such as an embedding, is never a turn.
Kind = Literal["trace", "step", "llm", "retriever", "reranker", "aside"]

MAPPABLE = ("question", "messages", "answer", "contexts", "user_rating", "conversation_id")
_PARTS = ("input", "output", "metadata")
_TRACE_ID = re.compile(r'trace_?id"\s*:\s*"([^"\\]{1,200})"', re.I)
_NEVER = datetime.min.replace(tzinfo=UTC)
_SAMPLED = 100
_NOTHING: Row = {}


@dataclass(slots=True)
class Span:
    """A reranker may give only the ids and scores of the passages that it `kept`."""

    trace: str
    id: str
    parent: str | None
    kind: Kind
    start: datetime | None
    end: datetime | None
    input: Any = None
    output: Any = None
    error: str | None = None
    session: str | None = None
    metadata: Row = field(default_factory=dict)
    project: str | None = None
    contexts: tuple[Context, ...] | None = None
    kept: list[tuple[str, float | None]] | None = None
    model: str | None = None
    first_token: datetime | None = None


@dataclass(slots=True)
class _Trace:
    """Only the spans that a turn is made from are kept. `top` is the outermost with an input."""

    place: Place
    ids: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    summary: Span | None = None
    root: Span | None = None
    top: Span | None = None
    retrieval: Span | None = None
    reranking: Span | None = None
    llm: Span | None = None
    session: str | None = None
    error: str | None = None


class Traces:
    """Gathers spans. `mapping` gives fields to paths into a trace's input, output and metadata."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        self.traffic = Traffic()
        self._traces: dict[str, _Trace] = {}
        self._broken: set[str] = set()
        self._texts: dict[str, str] = {}
        self._paths = {held: _compiled(path, held) for path, held in mapping.items()}

    def rows_of(self, exports: Iterable[Export]) -> Iterator[tuple[Place, Row, bool]]:
        """Each row that is whole, and whether its file is flat."""
        for export in exports:
            for place, row in export.rows:
                if isinstance(row, BrokenRow):
                    named = _TRACE_ID.search(row.text)
                    self.lose(place, row.reason, named and named[1])
                else:
                    yield place, row, export.flat

    def lose(self, place: Place, reason: Message, trace: str | None) -> None:
        """Without one of its spans, a trace might be given the wrong contexts or answer."""
        if trace is None or trace not in self._broken:
            self.traffic.losses.append(Loss(place, reason, trace))
        if trace:
            self._broken.add(trace)

    def add(self, span: Span, place: Place) -> None:
        if (trace := self._traces.get(span.trace)) is None:
            trace = self._traces[span.trace] = _Trace(place)
        trace.session = trace.session or span.session
        trace.error = trace.error or span.error
        if span.kind == "trace":
            trace.summary = span
        else:
            trace.ids.append(span.id)
            if span.parent:
                trace.parents.append(span.parent)
            else:
                trace.root = _outer(trace.root, span)
        if span.kind in ("trace", "step", "llm") and span.input not in (None, "", {}, []):
            trace.top = _outer(trace.top, span)
        root, summary = trace.root, trace.summary
        if span.parent is None and root and summary and trace.top is summary:
            # The root mostly repeats the summary, which would double a large export in memory.
            root.input = None
            root.output = summary.output if root.output == summary.output else root.output
            summary.metadata, root.metadata = root.metadata | summary.metadata, _NOTHING
        if span.contexts is not None:
            # The same passages are retrieved again and again, and are kept once.
            same = self._texts.setdefault
            found = (
                Context(same(c.text, c.text), c.source_doc, c.score, c.id) for c in span.contexts
            )
            trace.retrieval = _later(trace.retrieval, _bare(span, contexts=tuple(found)))
        elif span.kept is not None:
            trace.reranking = _later(trace.reranking, _bare(span, kept=span.kept))
        elif span.kind == "llm":
            said = _bare(span, output=span.output, model=span.model, first_token=span.first_token)
            trace.llm = _later(trace.llm, said)

    def finish(self) -> Traffic:
        sample: list[Row] = []
        for key in list(self._traces):
            trace = self._traces.pop(key)
            if key not in self._broken:
                with self.traffic.reading(trace.place, key):
                    if trace.top and len(sample) < _SAMPLED:
                        sample.append(_parts(trace.top))
                    self.traffic.turns.append(self._turn(key, trace))
        self.traffic.offer(table_of(sample, []), _PARTS)
        return self.traffic

    def _turn(self, key: str, trace: _Trace) -> TracedTurn:
        top, llm, outer = trace.top, trace.llm, trace.summary or trace.root
        if outer is None:
            raise InputError("The trace's first span is not in the export.")
        if not (trace.summary or set(trace.ids).issuperset(trace.parents)):
            raise InputError("Some of the trace's spans are not in the export.")
        if top is None:
            raise InputError("It records no question, as when documents are being indexed.")
        given = {held: find(_parts(top)) for held, find in self._paths.items()}
        asked = payloads.asked_in(given.get("question") or given.get("messages") or top.input)
        if asked is None:
            raise InputError("No question was found in its input. Choose the field that has it.")
        question, history = asked
        if given.get("question") and (chat := chats.chat_of(given.get("messages"))):
            history = tuple(turn for turn in chat.history if turn.role != "system")
        text, error = _reply(trace, top, given.get("answer"))
        contexts = payloads.passages_in(given.get("contexts"))
        root = trace.root or outer
        metadata = top.metadata | root.metadata | outer.metadata
        timed = outer if outer.end else root
        answer = Answer(
            text,
            _contexts(trace, top) if contexts is None else contexts,
            error,
            model=llm.model if llm else None,
            latency_ms=_between(timed.start, timed.end),
            user_rating=values.rating(given.get("user_rating")),
            metadata=metadata,
            conversation_id=values.name(given.get("conversation_id")) or trace.session,
            asked_at=outer.start,
            first_token_ms=_between(root.start, llm.first_token if llm else None),
        )
        return TracedTurn(key, question, answer, history, project=outer.project or root.project)


def _reply(trace: _Trace, top: Span, chosen: Any) -> tuple[str | None, str | None]:
    """The answer's text or the system's error. An error that it recovered from is neither."""
    outputs = [chosen, top.output, trace.root and trace.root.output]
    recorded = [each for each in outputs if each not in (None, "", {}, [])]
    text = next((said for said in map(payloads.answer_in, recorded) if said is not None), None)
    if error := top.error or (trace.root and trace.root.error) or (text is None and trace.error):
        return None, error.partition("Traceback (most recent call last)")[0].strip() or error
    if text is None and recorded:
        raise InputError("No answer was found in its output. Choose the field that has it.")
    # A system that streams often returns before it has an answer, so only its model's is recorded.
    llm, retrieval = trace.llm, trace.retrieval
    if text is None and llm and not (retrieval and _later(llm, retrieval) is retrieval):
        text = payloads.answer_in(llm.output)
    if text is None and top.output != "":
        raise InputError("It has neither an answer nor an error. It may not have finished.")
    return text or "", None


def _contexts(trace: _Trace, top: Span) -> tuple[Context, ...] | None:
    retrieval, reranking = trace.retrieval, trace.reranking
    if retrieval is None:
        return payloads.sources_in(top.output)
    if reranking is None or _later(retrieval, reranking) is retrieval:
        return retrieval.contexts
    known, kept = {each.id: each for each in retrieval.contexts or ()}, reranking.kept or ()
    if not all(id_ in known for id_, _ in kept):
        return None
    return tuple(replace(known[id_], score=score) for id_, score in kept)


def _bare(span: Span, **kept: Any) -> Span:
    return Span(
        span.trace, span.id, span.parent, span.kind, span.start, span.end, metadata=_NOTHING, **kept
    )


def _outer(old: Span | None, new: Span) -> Span:
    if old is None or new.id == old.parent:
        return new

    def depth(span: Span) -> tuple[bool, bool, datetime]:
        return span.kind != "trace", span.parent is not None, span.start or _NEVER

    return old if old.id == new.parent or depth(old) < depth(new) else new


def _later(old: Span | None, new: Span) -> Span:
    """The one that ended last. Times may be too coarse, but a span ends before its parent."""
    if old is None or new.id == old.parent:
        return new

    def order(span: Span) -> tuple[datetime, bool, datetime]:
        return span.end or span.start or _NEVER, span.kind != "retriever", span.start or _NEVER

    return old if old.id == new.parent or order(old) > order(new) else new


def _between(start: datetime | None, end: datetime | None) -> float | None:
    if start is None or end is None or end < start:
        return None
    return round((end - start).total_seconds() * 1000, 3)


def _parts(span: Span) -> Row:
    given = payloads.decoded(span.input), payloads.decoded(span.output), span.metadata
    return dict(zip(_PARTS, given, strict=True))


def _compiled(path: str, held: str) -> Callable[[Row], Any]:
    if held not in MAPPABLE:
        choices = ", ".join(MAPPABLE)
        raise InputError("“{value}” is not one of: {choices}.", value=held, choices=choices)
    if (search := paths.compiled(path, _PARTS)) is None:
        raise InputError(
            "“{path}” is no path into a trace. Start it with input, output or metadata.", path=path
        )
    return search
