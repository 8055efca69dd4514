"""A question's evidence in its documents, and what a stale question would become if mended."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from evalcore.domain.changes import differences, successor
from evalcore.domain.documents import Anchor, Document, DocumentIndex
from evalcore.domain.folding import fold
from evalcore.domain.following import follow
from evalcore.domain.questions import Evidence, Golden, Question
from evalcore.domain.quoted_rows import QuotedRows, quoted_rows
from evalcore.domain.quotes import Source, source_of
from evalcore.domain.text import Span
from evalcore.judges.lexical.terms import terms_of
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import anchors, documents, questions
from evalcore.store.sql import Sql
from evalcore.workflows.documents.anchoring import latest, stands
from evalcore.workflows.questions.approvals import today

_NEXT_REVIEW = timedelta(days=365)
_State = Literal["stands", "unfound", "changed", "deleted", "removed"]
# The text of each version, by its id.
_Sources = Callable[[int], Source]


@dataclass(frozen=True, slots=True)
class Passage:
    """One quote. If its text changed, `anchor` is its old place and `now` is the new text's.

    `left` are the words that only the old version has, and `came` those only in the new. A quote
    from a table has its `rows`, and `rows_now` if they changed.
    """

    evidence: Evidence
    state: _State
    document: Document | None = None
    anchor: Anchor | None = None
    now: Anchor | None = None
    left: tuple[Span, ...] = ()
    came: tuple[Span, ...] = ()
    rows: QuotedRows | None = None
    rows_now: QuotedRows | None = None


@dataclass(frozen=True, slots=True)
class Sourced:
    """A question with its passages, and `mended`: the question as it would be if updated.

    `mended` quotes the documents' present wording, at `places`, and has a new review date if one is
    due. `source` is the first document named, and `removed` are those that are gone. `outdated` are
    golden answers that the old passages held and the new ones do not, and `outdated_points` are
    such key points.
    """

    question: Question
    passages: tuple[Passage, ...]
    source: Document | None
    removed: tuple[str, ...]
    mended: Golden
    places: dict[Evidence, Anchor]
    outdated: tuple[str, ...]
    outdated_points: tuple[str, ...]

    @property
    def needs_mending(self) -> bool:
        """A row under a new header keeps its words, and only takes a new place."""
        return bool(self.places) or self.mended != self.question.golden


@workflow("expert", for_vetting=True)
def with_sources(caller: Caller, question_id: int) -> Sourced:
    with caller.db.read() as sql:
        question = questions.get(sql, question_id)
        index, known = documents.index(sql), anchors.of(sql, [question.revision_id])
        source = functools.cache(lambda id_: _source(sql, id_, index.versions[id_].page_starts))
        passages = tuple(
            passage
            for n, evidence in enumerate(question.golden.evidence)
            for passage in _passages(
                evidence, known.get((question.revision_id, n), []), index, source
            )
        )
        return _mended(question, passages, index, source)


@workflow("expert", for_vetting=True)
def rows_at(caller: Caller, place: Anchor) -> QuotedRows | None:
    """The table rows at this place, if it is in a table."""
    with caller.db.read() as sql:
        return quoted_rows(_source(sql, place.version_id), place.span)


@workflow("expert", for_vetting=True)
def quote_at(caller: Caller, selected: Anchor) -> tuple[str, Anchor]:
    """A selection as a quote. Half a word, a number or a cell would match no retrieved passage."""
    with caller.db.read() as sql:
        source = _source(sql, selected.version_id)
    start, stop = source.completed(selected.span)
    return source.text[start:stop], replace(selected, start=start, stop=stop)


def rows_quoted_by(sql: Sql, revision_id: int, golden: Golden) -> dict[str, QuotedRows]:
    """By quote, for those that span cells, as they stood in the version that was quoted."""
    in_tables = {n: each.quote for n, each in enumerate(golden.evidence) if "|" in each.quote}
    known = anchors.of(sql, [revision_id]) if in_tables else {}
    places = {quote: latest(known.get((revision_id, n), [])) for n, quote in in_tables.items()}
    return {
        quote: rows
        for quote, found in places.items()
        if len(found) == 1
        and (rows := quoted_rows(_source(sql, found[0].version_id), found[0].span))
    }


@workflow("expert", for_vetting=True)
def quoted_in(caller: Caller, version_id: int, set_name: str) -> list[Span]:
    """What a set's questions already cover of a document."""
    with caller.db.read() as sql:
        return anchors.in_version(sql, version_id, set_name)


@workflow("expert", for_vetting=True)
def place_of(caller: Caller, evidence: Evidence) -> Anchor | None:
    """Where a quote that is not saved yet stands in the document that it names."""
    with caller.db.read() as sql:
        document = documents.index(sql).find(evidence.source_doc or "")
        if document is None or document.removed:
            return None
        source = _source(sql, document.current.id)
    span = source.find(evidence.quote)
    is_exact = span and source.text[slice(*span)] == evidence.quote
    return Anchor(document.current.id, *span) if span and is_exact else None


def _source(sql: Sql, version_id: int, page_starts: tuple[int, ...] = ()) -> Source:
    return source_of(documents.text_of(sql, version_id), page_starts)


def _passages(
    evidence: Evidence, known: list[Anchor], index: DocumentIndex, source: _Sources
) -> list[Passage]:
    """One for the quote, or one for each of the quotes that it holds."""
    if not known:
        document = index.find(evidence.source_doc or "")
        state: _State = "removed" if document and document.removed else "unfound"
        return [Passage(evidence, state, document)]
    places = latest([each for each in known if stands(each, index)] or known)
    return [_passage(evidence, each, index, source) for each in places]


def _passage(evidence: Evidence, anchor: Anchor, index: DocumentIndex, source: _Sources) -> Passage:
    document, old, was = index.holding(anchor.version_id), source(anchor.version_id), anchor.span
    passage = Passage(evidence, "stands", document, anchor, rows=quoted_rows(old, was))
    if document.removed or stands(anchor, index):
        return replace(passage, state="removed" if document.removed else "stands")
    new = source(document.current.id)
    if span := follow(old, was, new, chosen=anchor.chosen):
        return replace(passage, now=Anchor(document.current.id, *span, chosen=True))
    if not (span := successor(old, was, new)):
        return replace(passage, state="deleted")
    left, came = differences(old, was, new, span)
    return replace(
        passage,
        state="changed",
        now=Anchor(document.current.id, *span, chosen=True),
        left=tuple(left),
        came=tuple(came),
        rows=quoted_rows(old, was, left),
        rows_now=quoted_rows(new, span, came),
    )


def _mended(
    question: Question,
    passages: tuple[Passage, ...],
    index: DocumentIndex,
    source: _Sources,
) -> Sourced:
    golden = question.golden
    evidence, places = [], {}
    for each in passages:
        if each.now and each.document:
            quote = source(each.now.version_id).text[slice(*each.now.span)]
            evidence.append(Evidence(quote, each.document.name))
            places[evidence[-1]] = each.now
        elif each.state in ("stands", "unfound"):
            evidence.append(each.evidence)
    named = {name: index.find(name) for name in golden.documents}
    removed = [name for name, document in named.items() if document and document.removed]
    changed = {each.document.id for each in passages if each.now and each.document}
    renamed = {name: doc.name for name, doc in named.items() if doc and doc.id in changed}
    is_touched = any(each.state not in ("stands", "unfound") for each in passages)
    due = golden.review_by is not None and golden.review_by < today()
    mended = replace(
        golden,
        evidence=tuple(dict.fromkeys(evidence)) if is_touched else golden.evidence,
        source_docs=tuple(renamed.get(n, n) for n in golden.source_docs if n not in removed),
        review_by=today() + _NEXT_REVIEW if due else golden.review_by,
    )
    answers = tuple(
        answer
        for answer in golden.golden_answers
        if any(_outdates(p, answer, source) or _went_with(p, answer, mended) for p in passages)
    )
    points = tuple(
        point
        for point in golden.key_points
        if any(_outdates(p, point, source) or _drops_words(p, point, mended) for p in passages)
    )
    first = next(filter(None, named.values()), None)
    return Sourced(question, passages, first, tuple(removed), mended, places, answers, points)


def _outdates(passage: Passage, answer: str, source: _Sources) -> bool:
    """Whether the answer has words that the change took out, or was quoted and is no longer."""
    if not (passage.state == "changed" and passage.anchor and passage.now):
        return False
    old, new = source(passage.anchor.version_id), source(passage.now.version_id)
    before = Source(old.text[slice(*old.sentences.around(passage.anchor.span))])
    after = Source(new.text[slice(*passage.now.span)])
    if was := before.find(answer):
        negated = bool(before.negation_before(was))
        return all(bool(after.negation_before(at)) != negated for at in after.places(answer))
    taken = (old.text[start:stop] for start, stop in passage.left)
    return any(fold(each) in fold(answer) for each in taken if any(map(str.isnumeric, each)))


def _went_with(passage: Passage, answer: str, mended: Golden) -> bool:
    """Whether the answer was in a passage that is deleted, and is in none that is left."""
    return (
        passage.state == "deleted"
        and bool(Source(passage.evidence.quote).find(answer))
        and not any(Source(each.quote).find(answer) for each in mended.evidence)
    )


def _drops_words(passage: Passage, point: str, mended: Golden) -> bool:
    """Whether the point has a word of the old passage that none of the evidence has any more."""
    if passage.state not in ("changed", "deleted"):
        return False
    left = terms_of("\n".join((mended.question, *(each.quote for each in mended.evidence))))
    return bool(terms_of(point).words & terms_of(passage.evidence.quote).words - left.words)
