"""Searching the documents in Chinese and English, and counting the questions that use each."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from evalcore.domain.folding import fold
from evalcore.domain.quotes import Source
from evalcore.domain.text import HAN, Span
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import documents, question_lists

_NEAR = 120
_MOST_TERMS = 24
_MOST_PLACES = 5000
_PIECE = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W{HAN}]{{2,}})")


@dataclass(frozen=True, slots=True)
class Hit:
    """`marks` are the words found, and `excerpt` is the text around them, from `start`."""

    document: str
    page: int | None
    start: int
    excerpt: str
    marks: tuple[Span, ...]
    terms: int


@workflow("expert", for_vetting=True)
def search(caller: Caller, query: str, name: str | None = None) -> list[Hit]:
    """Places with all the words, in one document or in all; failing that, with half of them."""
    with caller.db.read() as sql:
        chosen = [each for each in documents.index(sql).present if name in (None, each.name)]
        sources = [(each, Source(documents.text_of(sql, each.current.id))) for each in chosen]
    words = list(dict.fromkeys(query.split()))[:_MOST_TERMS]
    # Chinese is typed without spaces, so its pairs of characters stand in for words.
    pieces = list(dict.fromkeys(map("".join, _PIECE.findall(query))))[:_MOST_TERMS]
    for terms, needed in ((words, len(words)), (pieces, max(2, (len(pieces) + 1) // 2))):
        hits = [
            Hit(
                each.name, each.current.page_at(marks[0][0]), *_excerpt(source, marks), marks, count
            )
            for each, source in sources
            for marks, count in _clusters(source, terms, needed)
        ]
        if hits:
            phrase = fold(query)
            return sorted(hits, key=lambda hit: (phrase not in fold(hit.excerpt), -hit.terms))
    return []


@workflow("expert")
def question_counts(caller: Caller) -> Counter[int]:
    """By document id, over all sets, rejected questions aside."""
    with caller.db.read() as sql:
        index, citations = documents.index(sql), question_lists.citations(sql)
    counts: Counter[int] = Counter()
    for names, version_ids in citations:
        cited = (*map(index.find, names), *map(index.holding, version_ids))
        counts.update({each.id for each in cited if each})
    return counts


def _clusters(
    source: Source, terms: list[str], needed: int
) -> Iterator[tuple[tuple[Span, ...], int]]:
    """Runs of matches that lie close together, with how many different terms each has."""
    found = sorted(
        (span, term)
        for term in terms
        for span in islice(source.occurrences(term), _MOST_PLACES)
        # A word may go on, as "day" does in "days", but it starts where a word starts.
        if not (term.isascii() and source.starts_inside_a_word(span))
    )
    first = 0
    while first < len(found):
        last = first
        while last < len(found) and found[last][0][0] - found[first][0][0] <= _NEAR:
            last += 1
        count = len({term for _, term in found[first:last]})
        if count >= needed:
            yield tuple(span for span, _ in found[first:last]), count
        first = last if count >= needed else first + 1


def _excerpt(source: Source, marks: tuple[Span, ...]) -> tuple[int, str]:
    start = max(0, marks[0][0] - _NEAR // 4)
    return start, source.text[start : marks[-1][1] + _NEAR // 2]
