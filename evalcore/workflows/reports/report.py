"""A run's report, and the comparison of two. Pandas is imported only if no saved result holds."""

from evalcore.runtime.caller import Caller, workflow
from evalcore.store.scores import Dimension
from evalcore.workflows.reports.comparison import Comparison
from evalcore.workflows.reports.results import Report
from evalcore.workflows.reports.scope import Scope, cached_result, if_rated, scope_of


@workflow("reviewer", route="runs/report")
def report_run(
    caller: Caller,
    run_name: str,
    k: list[int] | None = None,
    metrics: list[str] | None = None,
    judge: str | None = None,
    by: list[Dimension] | None = None,
) -> Report:
    """A run's metrics with their intervals, overall and by category, week and so on."""
    return report_on(caller, scope_of(caller, run_name, k, metrics, judge), by)


@workflow("reviewer")
def report_on(caller: Caller, scope: Scope, by: list[Dimension] | None = None) -> Report:
    def work() -> Report:
        from evalcore.workflows.reports.summary import summarise

        return summarise(caller, scope, by or [])

    return cached_result(caller, Report, [scope], by or [], work)


@workflow("reviewer", route="runs/compare")
def compare_runs(
    caller: Caller,
    base: str,
    new: str,
    k: list[int] | None = None,
    metrics: list[str] | None = None,
    judge: str | None = None,
    by_category: bool = False,
    where_rated: bool = False,
) -> Comparison:
    """Paired differences between two runs, with intervals, and the answers that flipped.

    `judge` must have rated both runs. With `where_rated`, one that it has not rated keeps its own.
    """

    def scope(run: str) -> Scope:
        chosen = if_rated(caller, run, judge, metrics) if where_rated else judge
        return scope_of(caller, run, k, metrics, chosen)

    before, after = scope(base), scope(new)

    def work() -> Comparison:
        from evalcore.workflows.reports.pairing import compared

        return compared(caller, before, after, by_category=by_category)

    return cached_result(caller, Comparison, [after, before], by_category, work)
