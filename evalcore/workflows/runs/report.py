"""A run's figures. Working them out loads pandas, so that is imported only when it is needed."""

from dataclasses import dataclass

from evalcore.metrics.failures import Failure
from evalcore.metrics.relevance import Basis
from evalcore.stats.estimate import Estimate
from evalcore.store.scores import Dimension
from evalcore.workflows.caller import Caller, workflow
from evalcore.workflows.runs.scope import remembered, scope_of

Figures = dict[str, Estimate]


@dataclass(frozen=True, slots=True)
class Breakdown:
    """Each group's figures, and how many answers it has."""

    metrics: dict[str, Figures]
    answers: dict[str, int]


@dataclass(frozen=True, slots=True)
class Report:
    """`unasked` questions of the run's version have no answer yet.

    `due` is how many answers should have a score on each judged metric. `matched_on` counts
    answers by what their retrieval was checked against, and `unreported` those that came with
    no contexts. `unmatched_names` is a wanted and a retrieved document, when no names match at
    all. `rating_correlation` is of each metric with users' ratings. `failures` is None when the
    metrics were named, as sorting needs them all.
    """

    run: str
    set: str
    version: int | None
    answers: int
    unasked: int
    metrics: Figures
    due: dict[str, int]
    judges: dict[str, str]
    matched_on: dict[Basis, int]
    unreported: int
    unmatched_names: tuple[str, str] | None
    failures: dict[Failure, int] | None
    latency_ms: dict[str, float]
    rating_correlation: Figures
    breakdowns: dict[Dimension, Breakdown]

    def total(self, metric: str) -> int:
        """What the metric's `n` is out of."""
        return self.due.get(metric, self.answers)


@workflow("reviewer", route="runs/report")
def report_run(
    caller: Caller,
    run_name: str,
    k: list[int] | None = None,
    metrics: list[str] | None = None,
    judge: str | None = None,
    by: list[Dimension] | None = None,
) -> Report:
    """A run's metrics with their intervals, overall and by category, difficulty or document."""
    scope = scope_of(caller, run_name, k, metrics, judge)

    def work() -> Report:
        from evalcore.workflows.runs.summary import summarise

        return summarise(caller, scope, by or [])

    return remembered(caller, Report, [scope], by or [], work)
