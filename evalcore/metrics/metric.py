"""What a metric is, and the few ways to make one from a formula."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from itertools import repeat
from typing import Literal, TypeVar

from evalcore.domain.messages import Message
from evalcore.domain.ratings import Case

T = TypeVar("T")
Layer = Literal["retrieval", "ranking", "generation"]
Measure = Callable[[Sequence[Case]], list[float | None]]

# This many cases go through each metric in turn, and fit in the caches that the metrics share.
TOGETHER = 500


@dataclass(frozen=True, slots=True)
class Metric:
    """`measure` takes a batch, so that a model can be called once for many answers.

    One that `counts_shared_words` compares wording with the golden answer's, and so suits only
    short answers.
    """

    title: Message
    measure: Measure
    layer: Layer = "generation"
    lower_is_better: bool = False
    needs_model: bool = False
    counts_shared_words: bool = False


def each(formula: Callable[[Case], float | None]) -> Measure:
    return lambda cases: [formula(case) for case in cases]


def shared(work: Callable[[Case], T]) -> Callable[[Case], T]:
    """For what several metrics ask of a case. Cases go by identity, as hashing one is slow."""
    kept: dict[int, tuple[Case, T]] = {}

    @wraps(work)
    def once(case: Case) -> T:
        if not (held := kept.get(id(case))):
            if len(kept) >= 2 * TOGETHER:
                kept.clear()
            held = kept[id(case)] = case, work(case)  # Holding the case keeps its id taken.
        return held[1]

    return once


def against_all(formula: Callable[[str, tuple[str, ...]], float]) -> Measure:
    """A formula of the answer's text and its golden answers."""

    def measure(case: Case) -> float | None:
        text = comparable_text(case)
        return None if text is None else formula(text, case.golden.golden_answers)

    return each(measure)


def against_best(formula: Callable[[str, str], float]) -> Measure:
    """A formula of the answer's text and one golden answer, taking the best of them."""
    return against_all(lambda text, goldens: max(map(formula, repeat(text), goldens)))


def text_of(case: Case) -> str | None:
    """The answer's text. It is empty if the system failed, and None if it only retrieves."""
    answer = case.answer
    if answer.error is not None:
        return ""
    return None if answer.text is None else answer.text.strip()


def comparable_text(case: Case) -> str | None:
    """The answer's text, where there is a golden answer to compare it with."""
    return text_of(case) if case.golden.answerable and case.golden.golden_answers else None
