"""The built-in scores of a batch of answers, worked out here or in a `ChildProcess`."""

from collections.abc import Mapping, Sequence
from typing import get_args

from evalcore.domain.ratings import Case
from evalcore.metrics import registry
from evalcore.metrics.metric import TOGETHER, Measure, each
from evalcore.metrics.names import renamed
from evalcore.metrics.relevance import Basis, relevance
from evalcore.runtime import garbage_collection
from evalcore.store.scores import Batch
from evalcore.workflows.reports.citation_support import citation_support

BASES: tuple[Basis, ...] = get_args(Basis)
# Saved beside the metrics: the first wanted context's rank or 0, and an index into `BASES`.
RANK, BASIS = "#rank", "#basis"
# The basis of an answer whose question gives nothing to look for in its contexts.
NO_BASIS = -1.0
CITATION_SUPPORT = "citation_support"


def measure_of(name: str) -> Measure | None:
    if metric := registry.built_in(name):
        return metric.measure
    formula = {RANK: _rank, BASIS: _basis, CITATION_SUPPORT: citation_support}.get(name)
    return each(formula) if formula else None


@garbage_collection.paused()
def reply(
    batch: Batch, names: Sequence[str], new_names: Mapping[str, str]
) -> dict[str, list[float | None]]:
    """Each metric's value for each case. `new_names` has the documents that were renamed."""
    cases = [renamed(case, new_names) for case in batch.load()]
    measures = {name: measure for name in names if (measure := measure_of(name))}
    values: dict[str, list[float | None]] = {name: [] for name in measures}
    for start in range(0, len(cases), TOGETHER):
        for name, measure_all in measures.items():
            values[name] += measure_all(cases[start : start + TOGETHER])
    return values


def _rank(case: Case) -> float | None:
    found = relevance(case)
    return None if found is None else float(found.first or 0)


def _basis(case: Case) -> float | None:
    found = relevance(case)
    if case.answer.error:
        return None
    if found is None:
        return NO_BASIS if case.answer.contexts and case.golden.answerable else None
    return float(BASES.index(found.basis))
