"""Where among an answer's contexts the passages that answer its question were ranked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from evalcore.domain.answers import Context
from evalcore.domain.limits import NAME_CHARACTERS
from evalcore.domain.markup import NOTHING
from evalcore.domain.questions import Evidence
from evalcore.domain.quote_parts import Quote, quote_of
from evalcore.domain.quotes import Source
from evalcore.domain.ratings import Case
from evalcore.metrics.metric import shared
from evalcore.metrics.names import is_file_name, same_document
from evalcore.metrics.words import words

Basis = Literal["evidence", "source_doc", "keywords"]

# A longer golden answer is in its author's words, which no passage need have.
_MOST_KEYWORDS = 12
_KEYWORD_SHARE = 0.8
_FILLER = re.compile("of|to|in|on|at|by|for|and|or|is|are|was|were|be|it|with|[的了是和与在为]")
_STANCE = re.compile(
    r"\W*(?:yes|no|true|false|[不没]?(?:是|对|会|能|可以|有|行|需要)的?|否)\W*", re.I
)
# A system gives the same chunks for many questions.
_chunk = lru_cache(maxsize=4096)(Source)


@dataclass(frozen=True, slots=True)
class Relevance:
    """The ranks, from 1, of the contexts that hold each wanted quote and each wanted document."""

    basis: Basis
    passages: tuple[tuple[int, ...], ...]
    documents: tuple[tuple[int, ...], ...]

    @property
    def first(self) -> int | None:
        return min((ranks[0] for ranks in self.passages if ranks), default=None)


@shared
def relevance(case: Case) -> Relevance | None:
    """None when there is nothing to find, or the system did not say what it retrieved."""
    golden, answer = case.golden, case.answer
    if not golden.answerable or (answer.contexts is None and answer.error is None):
        return None
    contexts, evidence = answer.contexts or (), golden.evidence
    named = golden.source_docs or [e.source_doc for e in evidence if e.source_doc]
    wanted = list(dict.fromkeys(named))
    if _only_names(contexts, wanted):
        return _by_name([c.source_doc or c.text for c in contexts], wanted)
    if quotes := [e for e in evidence if quote_of(e.quote).words]:
        return _by_evidence(contexts, quotes)
    names = [c.source_doc for c in contexts]
    if wanted and (any(names) or not contexts or not golden.golden_answers):
        return _by_name(names, wanted)
    return _by_keywords(contexts, golden.golden_answers)


def _only_names(contexts: tuple[Context, ...], wanted: list[str]) -> bool:
    """Whether this is a ranked list of documents, with no text to match."""
    texts = [c.text for c in contexts if c.text.strip()]
    if contexts and all(is_file_name(text) for text in texts):
        return True
    bare = (c.text for c in contexts if c.source_doc is None and len(c.text) <= NAME_CHARACTERS)
    return any(same_document(text, document) for text in bare for document in wanted)


def _by_name(names: list[str | None], wanted: list[str]) -> Relevance | None:
    found = tuple(
        _ranks(name is not None and same_document(name, document) for name in names)
        for document in wanted
    )
    return Relevance("source_doc", found, found) if wanted else None


def _by_evidence(contexts: tuple[Context, ...], evidence: list[Evidence]) -> Relevance:
    chunks = [_chunk(c.text) for c in contexts]
    passages: list[tuple[int, ...]] = []
    documents: dict[str | None, set[int]] = {}
    for each in evidence:
        for part in quote_of(each.quote).parts:
            found = _holding(part, chunks)
            passages += found
            documents.setdefault(each.source_doc, set()).update(*found)
    ranked = tuple(tuple(sorted(ranks)) for ranks in documents.values())
    return Relevance("evidence", tuple(passages), ranked)


def _holding(quote: Quote, chunks: list[Source]) -> list[tuple[int, ...]]:
    """The ranks of the quote, or of each of its sentences if they were all found apart."""
    ranks = _ranks(chunk.overlap(quote) is not None for chunk in chunks)
    apart = [] if ranks else quote.sentences
    each = [_ranks(chunk.overlap(sentence) is not None for chunk in chunks) for sentence in apart]
    return each if each and all(each) else [ranks]


def _by_keywords(contexts: tuple[Context, ...], answers: tuple[str, ...]) -> Relevance | None:
    """A guess: a context counts when it has most of the keywords of a short golden answer."""
    every = (_keywords(answer) for answer in answers if not _STANCE.fullmatch(answer))
    choices = [keywords for keywords in every if 0 < len(keywords) <= _MOST_KEYWORDS]
    if not choices:
        return None
    found = _ranks(
        any(len(keywords & present) >= _KEYWORD_SHARE * len(keywords) for keywords in choices)
        for present in (set(words(_chunk(c.text).plain.replace(NOTHING, ""))) for c in contexts)
    )
    return Relevance("keywords", (found,), (found,))


def _keywords(answer: str) -> set[str]:
    every = set(words(answer))
    return {word for word in every if not _FILLER.fullmatch(word)} or every


def _ranks(hits: Iterable[bool]) -> tuple[int, ...]:
    return tuple(rank for rank, hit in enumerate(hits, 1) if hit)
