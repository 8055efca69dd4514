"""A user's own metric: a function of one row."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, SupportsFloat

from evalcore.domain.errors import InputError
from evalcore.domain.ratings import Case


def measure_with(function: Callable[[dict[str, Any]], object], case: Case) -> float | None:
    """The function's number. A system that failed scores 0 without the function being asked."""
    if case.answer.error is not None:
        return 0.0
    try:
        value = function(_row(case))
    except Exception as error:
        raise InputError(
            "The metric failed on “{question}”: {cause}",
            question=case.golden.question,
            cause=f"{type(error).__name__}: {error}",
        ) from error
    if value is None:
        return None
    if not isinstance(value, SupportsFloat) or not math.isfinite(value):
        raise InputError(
            "A metric must return a number, True, False or None. On “{question}” it gave {value}.",
            question=case.golden.question,
            value=repr(value),
        )
    return float(value)


def _row(case: Case) -> dict[str, Any]:
    golden, answer = case.golden, case.answer
    return {
        "question": golden.question,
        "golden_answer": next(iter(golden.golden_answers), None),
        "golden_answers": list(golden.golden_answers),
        "source_docs": list(golden.source_docs),
        "evidence": [asdict(evidence) for evidence in golden.evidence],
        "categories": list(golden.categories),
        "answerable": golden.answerable,
        "answer": answer.text,
        "contexts": None if answer.contexts is None else [asdict(c) for c in answer.contexts],
        "latency_ms": answer.latency_ms,
        "metadata": golden.metadata | answer.metadata,
    }
