"""Cutting documents into passages, and pointing at the sentence that bears on a question."""

from collections.abc import Mapping

from evalcore.domain.quotes import Span
from evalcore.domain.text import Language, language_of
from evalcore.judges.lexical.sentences import sentences
from evalcore.targets.retrieval import Chunk, chunks_of, terms

Sizes = Mapping[Language, tuple[int, int]]

# Characters in a passage, and shared with the next. Chinese says as much in far fewer.
TO_SUGGEST: Sizes = {"en": (800, 200), "zh": (300, 100)}
TO_DRAFT_FROM: Sizes = {"en": (1500, 0), "zh": (600, 0)}

_SAMPLE = 4_000
_SENTENCE_TOKENS = 120


def language_of_document(text: str) -> Language:
    """From samples all through it, as a Chinese report may open with an English abstract."""
    step = max(_SAMPLE, len(text) // 5)
    return language_of(" ".join(text[at : at + _SAMPLE] for at in range(0, len(text), step)))


def passages_of(documents: Mapping[str, str], sizes: Sizes) -> list[Chunk]:
    return [
        chunk
        for name, text in documents.items()
        for chunk in chunks_of({name: text}, *sizes[language_of_document(text)])
    ]


def key_sentence(question: str, passage: str) -> Span | None:
    """The sentence that shares the most with the question, if any shares a word."""
    asked = set(terms(question))
    pieces = [
        (sentence, asked.intersection(terms(sentence)))
        for sentence in sentences(passage, _SENTENCE_TOKENS)
        if not sentence.startswith("#")
    ]
    # A word that is in every sentence tells none from another.
    weights = {
        term: len(term) ** 0.5 / sum(term in held for _, held in pieces)
        for _, held in pieces
        for term in held
    }
    if not weights:
        return None
    best, _ = max(pieces, key=lambda piece: sum(weights[term] for term in sorted(piece[1])))
    start = passage.find(best)
    return start, start + len(best)
