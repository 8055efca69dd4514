"""Finding each quote in its document, and marking a question stale while a quote is missing.

A quote is missing when it is gone, or when anything in its sentence or table row has changed.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from evalcore.domain.documents import Anchor, Document, DocumentIndex
from evalcore.domain.following import follow
from evalcore.domain.messages import Message
from evalcore.domain.questions import Evidence
from evalcore.domain.quote_homes import likely_homes
from evalcore.domain.quotes import Source
from evalcore.models import ocr
from evalcore.store import anchors, documents, questions
from evalcore.store.anchors import Citing, QuoteId
from evalcore.store.questions import Decision
from evalcore.store.sql import Sql

_MANY_QUOTES = 20


@dataclass(frozen=True, slots=True)
class AnchorChanges:
    """How many questions went stale or were restored, and how many quotes were never found."""

    stale: int = 0
    restored: int = 0
    unfound: int = 0

    def messages(self) -> Iterator[Message]:
        if self.stale:
            yield Message("Questions now stale, and back in the queue: {count}.", count=self.stale)
        if self.restored:
            yield Message("Stale questions whose evidence is back: {count}.", count=self.restored)


def update(sql: Sql, author: str, revision_ids: Sequence[int] | None = None) -> AnchorChanges:
    """Anchor the quotes of these revisions, or of all, and mark or unmark them as stale.

    Call it last in any transaction that adds revisions or decisions, or changes a document.
    """
    index = documents.index(sql)
    if not index.documents or not (citing := anchors.citing(sql, revision_ids)):
        return AnchorChanges()
    ids = [each.revision_id for each in citing]
    finder = _Finder(sql, index, anchors.of(sql, ids))
    finder.prepare(citing)
    standing = questions.standing_decisions(sql, ids)
    decisions: list[Decision] = []
    stale = restored = 0
    being_read = {
        each.id for each in index.present if each.current.awaiting_ocr and ocr.available()
    }
    for each in citing:
        lost, before = finder.lost_by(each), standing[each.revision_id]
        if lost & being_read:
            continue  # The quote may be on a scanned page, so this waits until OCR has read those.
        changes = list(_decisions(each.revision_id, lost, before, index, author))
        decisions += changes
        last = next((decision.status for decision in reversed(before.values())), "draft")
        stale += bool(changes and lost) and last not in ("stale", "rejected")
        restored += bool(changes) and not lost and last == "stale"
    anchors.add(sql, finder.added)
    questions.add_decisions(sql, decisions)
    return AnchorChanges(stale, restored, finder.unfound)


def stands(anchor: Anchor, index: DocumentIndex) -> bool:
    """Whether the anchor is in the current version of a document that has not been removed."""
    return index.is_current(anchor.version_id)


def latest(known: Sequence[Anchor]) -> list[Anchor]:
    """A quote's place in the last version that has it, or its places if it holds several quotes."""
    last = [each for each in known if each.version_id == known[-1].version_id]
    return [each for each in last if each.chosen][-1:] or list(dict.fromkeys(last))


def _decisions(
    revision_id: int,
    lost: set[int],
    standing: dict[int, Decision],
    index: DocumentIndex,
    author: str,
) -> Iterator[Decision]:
    """Add a "stale" decision for each lost document, and undo it when the quote is back."""
    last = next((each.status for each in reversed(standing.values())), "draft")
    noted = {each.lost_in for each in standing.values()} if last == "stale" else set()
    if last != "rejected":
        for document_id in sorted(lost - noted):
            yield Decision(revision_id, "stale", author, lost_in=document_id)
    for id_, each in standing.items():
        # Purging a document deletes its anchors, which does not mean that the quote is back.
        if each.lost_in in index.documents and each.lost_in not in lost:
            yield Decision(revision_id, "stale", author, lost_in=each.lost_in, undoes=id_)


class _Finder:
    def __init__(self, sql: Sql, index: DocumentIndex, known: dict[QuoteId, list[Anchor]]) -> None:
        self._index = index
        self._known = known
        self._source = functools.cache(lambda id_: Source(documents.text_of(sql, id_)))
        self._paged = functools.cache(
            lambda id_: Source(self._source(id_).text, index.versions[id_].page_starts)
        )
        self.added: list[tuple[QuoteId, Anchor]] = []
        self.unfound = 0
        self._present = index.present
        self._likely: dict[str, list[int]] = {}

    def prepare(self, revisions: Sequence[Citing]) -> None:
        """Many new quotes that name no document would each be looked for in all of them."""
        unnamed = [
            evidence.quote
            for each in revisions
            for position, evidence in enumerate(each.evidence)
            if not (each.source_docs or evidence.source_doc)
            and not self._known.get((each.revision_id, position))
        ]
        if len(unnamed) >= _MANY_QUOTES:
            sources = {each.id: self._source(each.current.id) for each in self._present}
            self._likely = likely_homes(unnamed, sources)

    def lost_by(self, revision: Citing) -> set[int]:
        """The documents that were removed, or no longer hold a quote."""
        named = (*revision.source_docs, *(e.source_doc for e in revision.evidence if e.source_doc))
        lost = {each.id for each in self._named(named) if each.removed}
        for position, evidence in enumerate(revision.evidence):
            places = self._anchored((revision.revision_id, position), evidence, revision)
            if places and not any(stands(each, self._index) for each in places):
                lost.add(self._index.holding(places[-1].version_id).id)
        return lost

    def _anchored(self, quote_id: QuoteId, evidence: Evidence, revision: Citing) -> list[Anchor]:
        known = self._known.get(quote_id, [])
        if any(stands(each, self._index) for each in known):
            return known
        names = [evidence.source_doc] if evidence.source_doc else revision.source_docs
        candidates = self._named(names) if names else self._present
        likely = [] if names else self._likely.get(evidence.quote, [])
        # Look where it was found before too, because an inexact name may now fit two documents.
        homes = [self._index.holding(each.version_id) for each in known]
        new: list[Anchor] = []
        tried = set()
        for document in chain(homes, map(self._index.documents.__getitem__, likely), candidates):
            if document.id in tried:
                continue
            tried.add(document.id)
            found = self._in(document, evidence.quote, known)
            if found and stands(found[-1], self._index):
                new = found
                break
            new = new or found
        self.added += [(quote_id, each) for each in new]
        self.unfound += bool(names and candidates) and not known and not new
        return known + new

    def _in(self, document: Document, quote: str, known: list[Anchor]) -> list[Anchor]:
        """New anchors for the quote: in the version that it came from, and in the current one."""
        current = document.current.id
        old = [each for each in known if self._index.holding(each.version_id) is document]
        new = [] if old else self._first(document, quote)
        last = latest(old + new)
        if last and last[0].version_id != current:
            before, after = self._paged(last[0].version_id), self._paged(current)
            spans = [follow(before, each.span, after, chosen=each.chosen) for each in last]
            if all(spans):
                new += (Anchor(current, *span, last[0].chosen) for span in spans if span)
        return new

    def _first(self, document: Document, quote: str) -> list[Anchor]:
        """In the latest version that has it as whole sentences, or else that has it at all."""
        partial: list[Anchor] = []
        for version in reversed(document.versions):
            source = self._source(version.id)
            found = [Anchor(version.id, *span) for span in source.find_parts(quote)]
            is_only = len(document.versions) == 1
            if found and (is_only or all(source.is_whole(each.span) for each in found)):
                return found
            partial = partial or found
        return partial

    def _named(self, names: Sequence[str]) -> list[Document]:
        return [document for name in names if (document := self._index.find(name))]
