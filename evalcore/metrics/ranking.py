"""Metrics of the top k contexts."""

import math

from evalcore.metrics.relevance import Relevance


def hit_rate(found: Relevance, k: int) -> float:
    """1 when anything wanted is there."""
    return float(mrr(found, k) > 0)


def recall(found: Relevance, k: int) -> float:
    """The share of the wanted quotes, or documents, that are there."""
    return sum(ranks[0] <= k for ranks in found.passages if ranks) / len(found.passages)


def mrr(found: Relevance, k: int) -> float:
    """1 / rank of the first context that is wanted."""
    first = found.first
    return 1 / first if first is not None and first <= k else 0.0


def ndcg(found: Relevance, k: int) -> float:
    """Sum of 1 / log2(1 + rank) over wanted documents, as a share of the best possible sum.

    A document earns its credit once, at its first chunk. Two that one chunk stands for take
    that rank and the next, which keeps the sum within the best possible.
    """
    gain, rank = 0.0, 0
    for first in sorted(ranks[0] for ranks in found.documents if ranks):
        rank = max(first, rank + 1)
        if rank <= k:
            gain += 1 / math.log2(1 + rank)
    best = sum(1 / math.log2(1 + rank) for rank in range(1, min(k, len(found.documents)) + 1))
    return gain / best
