"""Gathering the rewordings in a log."""

from collections.abc import Iterator, Sequence

import numpy as np

from evalcore.sources import rewording
from evalcore.stats.neighbours import Vectors, similar_pairs

_BLOCK = 500


def leaders(queries: Sequence[str], embeddings: Vectors | None = None) -> Iterator[int]:
    """For each query in turn, the position of the one that leads its group.

    Give the most asked first. A query joins the nearest earlier leader that it rewords, or else
    leads a group of its own. It is never compared with a follower: a chain of small differences
    would lead from annual leave to sick pay.
    """
    vectors = rewording.word_vectors(queries) if embeddings is None else embeddings
    least = rewording.LEAST_OVERLAP if embeddings is None else rewording.LEAST_COSINE
    leading: list[int] = []
    for start in range(0, len(queries), _BLOCK):
        block = vectors[start : start + _BLOCK]
        near: list[list[tuple[float, int]]] = [[] for _ in block]
        for row, column, cosine in zip(*similar_pairs(block, least, vectors[leading]), strict=True):
            near[row].append((float(cosine), leading[column]))
        within = block @ block.T
        leads = np.zeros(len(block), bool)
        for row, candidates in enumerate(near):
            fresh = np.flatnonzero(leads & (within[row] >= least))
            candidates += [(float(within[row, other]), start + int(other)) for other in fresh]
            own = start + row
            alike = (
                other
                for cosine, other in sorted(candidates, key=lambda each: (-each[0], each[1]))
                if rewording.is_rewording(
                    queries[own], queries[other], None if embeddings is None else cosine
                )
            )
            leader = next(alike, own)
            if leader == own:
                leads[row] = True
                leading.append(own)
            yield leader
