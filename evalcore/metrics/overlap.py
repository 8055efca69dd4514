"""How much of its wording an answer shares with one golden answer."""

from collections import Counter
from functools import cache
from typing import TYPE_CHECKING

from rapidfuzz.distance import LCSseq

from evalcore.domain.text import normalise
from evalcore.metrics.words import all_words, words

if TYPE_CHECKING:
    from sacrebleu.metrics.bleu import BLEU


def exact_match(answer: str, golden: str) -> float:
    """1 when they differ only in case, width, spaces, punctuation or articles."""
    if not words(golden):
        return float(normalise(answer) == normalise(golden))
    return float(words(answer) == words(golden))


def token_f1(answer: str, golden: str) -> float:
    """2 x shared tokens / all tokens of both."""
    said, wanted = words(answer), words(golden)
    shared = (Counter(wanted) & Counter(said)).total()
    return 2 * shared / (len(said) + len(wanted)) if wanted else exact_match(answer, golden)


def rouge_l(answer: str, golden: str) -> float:
    """2 x longest common subsequence / all tokens of both."""
    said, wanted = all_words(answer), all_words(golden)
    shared = LCSseq.similarity(said, wanted)
    return 2 * shared / (len(said) + len(wanted)) if wanted else exact_match(answer, golden)


def bleu4(answer: str, goldens: tuple[str, ...]) -> float:
    """Sentence BLEU against all golden answers at once, smoothed as sacrebleu does by default."""
    references = [" ".join(all_words(golden)) for golden in goldens]
    score: float = _bleu().sentence_score(" ".join(all_words(answer)), references).score
    return min(score / 100, 1.0)


@cache
def _bleu() -> "BLEU":
    # Imported here so that a report from saved scores does not wait for it.
    from sacrebleu.metrics.bleu import BLEU

    return BLEU(tokenize="none", effective_order=True)
