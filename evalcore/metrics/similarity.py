"""How close in meaning an answer is to its golden answer."""

from collections.abc import Sequence

from evalcore.domain.ratings import Case
from evalcore.metrics.metric import comparable_text
from evalcore.models import local


def semantic_similarity(cases: Sequence[Case]) -> list[float | None]:
    """The cosine between embeddings, for the nearest golden answer. Saying nothing scores 0."""
    said = [comparable_text(case) for case in cases]
    texts = {
        text: None
        for case, answer in zip(cases, said, strict=True)
        if answer
        for text in (answer, *case.golden.golden_answers)
    }
    vectors = dict(zip(texts, local.embed(list(texts)), strict=True)) if texts else {}

    def nearest(answer: str, goldens: tuple[str, ...]) -> float:
        return min(max(float(vectors[answer] @ vectors[golden]) for golden in goldens), 1.0)

    return [
        None if answer is None else nearest(answer, case.golden.golden_answers) if answer else 0.0
        for case, answer in zip(cases, said, strict=True)
    ]
