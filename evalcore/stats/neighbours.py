"""Which unit vectors lie close together, without ever holding all their cosines."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Pairs = tuple[NDArray[np.intp], NDArray[np.intp], Vectors]

_BLOCK_CELLS = 16_000_000
_NEAREST = 10


def similar_pairs(vectors: Vectors, least: float, others: Vectors | None = None) -> Pairs:
    """Rows, columns and cosines of the pairs whose cosine is at least `least`, by row.

    A column is a row of `others`, or without them an earlier row of `vectors`. A row keeps its
    10 nearest, since 20,000 copies of one text would otherwise make 200 million pairs.
    """
    found: list[Pairs] = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0, np.float32))]
    width = len(vectors if others is None else others)
    step = max(1, _BLOCK_CELLS // max(width, 1))
    for start in range(0, len(vectors) if width else 0, step):
        block = vectors[start : start + step]
        cosines = block @ (vectors[: start + len(block)] if others is None else others).T
        if others is None:
            cosines[:, start:][~np.tri(len(block), k=-1, dtype=bool)] = -np.inf
        for row in np.flatnonzero(cosines.max(axis=1) >= least):
            near = np.flatnonzero(cosines[row] >= least)
            near = near[np.argsort(-cosines[row, near], kind="stable")[:_NEAREST]]
            found.append((np.full(len(near), start + row), near, cosines[row, near]))
    rows, columns, values = zip(*found, strict=True)
    return np.concatenate(rows), np.concatenate(columns), np.concatenate(values)
