"""Choosing the passages that an LLM drafts from."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from evalcore.domain.text import tokens
from evalcore.sources.passages import TO_DRAFT_FROM, language_of_document, passages_of
from evalcore.sources.prompts import Kind, Subject
from evalcore.targets.retrieval import Chunk, Index

# Anything shorter is a heading or a page number.
_LEAST_TOKENS = 8
_PARTNERS = 5


def subjects_of(documents: Mapping[str, str], kinds: Collection[Kind]) -> list[Subject]:
    """In an order that spreads any first few over the documents, their pages and the kinds."""
    languages = {name: language_of_document(text) for name, text in documents.items()}
    passages = [
        each
        for each in passages_of(documents, TO_DRAFT_FROM)
        if len(tokens(each.text)) >= _LEAST_TOKENS
    ]
    found = [
        Subject(kind, (each,), languages[each.document])
        for kind in kinds
        if kind != "across"
        for each in passages
    ]
    if "across" in kinds:
        for language in sorted(set(languages.values())):
            alike = [each for each in passages if languages[each.document] == language]
            found += [Subject("across", pair, language) for pair in _pairs(alike)]
    # The order of the hashes is as good as random, and the same each time.
    shuffled = sorted({each.hash: each for each in found}.items())
    turns: Counter[tuple[str, Kind]] = Counter()

    def turn(subject: Subject) -> int:
        lane = subject.passages[0].document, subject.kind
        turns[lane] += 1
        return turns[lane]

    return sorted((subject for _, subject in shuffled), key=turn)


def _pairs(passages: Sequence[Chunk]) -> Iterator[tuple[Chunk, Chunk]]:
    """Each passage at most once, with the free one that shares the most words with it."""
    index = Index(passages)
    taken: set[Chunk] = set()
    for passage in passages:
        if passage in taken:
            continue
        related = index.search(passage.text, _PARTNERS + 1)
        free = (each for each in related if each.text != passage.text and each not in taken)
        if partner := next(free, None):
            taken |= {passage, partner}
            yield passage, partner
