"""How much of its wording an answer shares with one golden answer."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache, reduce
from operator import or_

from rapidfuzz.distance import LCSseq

from evalcore.domain.text import negatives, normalise
from evalcore.metrics.words import all_words, words


class _Counts:
    """What a golden answer has, and how often it has each thing that it repeats."""

    def __init__(self, times: Counter[Hashable]) -> None:
        self.distinct = set(times)
        self.repeated = {each: count for each, count in times.items() if count > 1}


def exact_match(answer: str, golden: str) -> float:
    """1 when they differ only in case, width, spaces, punctuation or articles."""
    if not words(golden):
        return float(normalise(answer) == normalise(golden))
    return float(words(answer) == words(golden) and negatives(answer) == negatives(golden))


def token_f1(answer: str, golden: str) -> float:
    """2 x shared tokens / all tokens of both."""
    said, wanted = words(answer), words(golden)
    shared = _shared(_wanted_words(golden), said)
    return 2 * shared / (len(said) + len(wanted)) if wanted else exact_match(answer, golden)


def rouge_l(answer: str, golden: str) -> float:
    """2 x longest common subsequence / all tokens of both."""
    said, wanted = all_words(answer), all_words(golden)
    shared = LCSseq.similarity(said, wanted)
    return 2 * shared / (len(said) + len(wanted)) if wanted else exact_match(answer, golden)


def bleu4(answer: str, goldens: tuple[str, ...]) -> float:
    """The geometric mean of 1- to 4-gram precision, with a penalty for being too short.

    It is sacrebleu's sentence BLEU, at a fraction of the cost: the nth order with no match counts
    as 1 / 2^n of a match, and orders longer than the answer are left out.
    """
    said = all_words(answer)
    logs, matches, misses = [], 1, 0
    orders = zip(range(1, len(said) + 1), _wanted_ngrams(goldens), _ngrams(said), strict=False)
    for order, wanted, ngrams in orders:
        if matches:  # No longer n-gram matches where no shorter one does.
            matches = _shared(wanted, ngrams)
        misses += not matches
        logs.append(math.log((matches or 0.5**misses) / (len(said) - order + 1)))
    if misses == len(logs):
        return 0.0
    _, closest = min([(abs(n - len(said)), n) for n in map(len, map(all_words, goldens))])
    return math.exp(sum(logs) / len(logs) + min(0, 1 - closest / len(said)))


def _shared(wanted: _Counts, said: Iterable[Hashable]) -> int:
    """How many are wanted, counting each at most as often as it is wanted."""
    if not wanted.repeated:
        return len(wanted.distinct.intersection(said))
    times = Counter(filter(wanted.distinct.__contains__, said))
    again = (min(times[each], most) - 1 for each, most in wanted.repeated.items() if each in times)
    return len(times) + sum(again)


@lru_cache(maxsize=1024)
def _wanted_words(golden: str) -> _Counts:
    return _Counts(Counter(words(golden)))


@lru_cache(maxsize=1024)
def _wanted_ngrams(goldens: tuple[str, ...]) -> list[_Counts]:
    """For each order, the most times that each n-gram stands in any one golden answer."""
    orders = zip(*[_ngrams(all_words(golden)) for golden in goldens], strict=True)
    return [_Counts(reduce(or_, map(Counter, ngrams))) for ngrams in orders]


def _ngrams(one: tuple[str, ...]) -> tuple[Iterable[Hashable], ...]:
    """Those of 1, 2, 3 and 4 words."""
    two, three, four = one[1:], one[2:], one[3:]
    return (
        one,
        zip(one, two, strict=False),
        zip(one, two, three, strict=False),
        zip(one, two, three, four, strict=False),
    )
