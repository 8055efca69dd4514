"""From a run's table of values to its report."""

from collections.abc import Sequence

from evalcore.metrics.failures import DIAGNOSES, Failure
from evalcore.metrics.names import same_document
from evalcore.metrics.registry import is_of_retrieval
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.estimate import Estimate, undefined
from evalcore.stats.intervals import mean
from evalcore.store import run_progress, scores
from evalcore.store.scores import Dimension
from evalcore.workflows.agreement.correction import correct
from evalcore.workflows.reports.all_rubrics import all_rubrics, rubrics_in_play
from evalcore.workflows.reports.key_points import key_points_of
from evalcore.workflows.reports.measuring import ALL_CORRECTED, ALL_RUBRICS, POINT_COVERAGE
from evalcore.workflows.reports.results import Breakdown, Figures, Report
from evalcore.workflows.reports.scope import Scope
from evalcore.workflows.reports.scorers import BASES, BASIS, NO_BASIS, RANK
from evalcore.workflows.reports.user_ratings import rating_agreement, rating_correlation
from evalcore.workflows.reports.values import Values, coverage_of, values_of
from evalcore.workflows.review.labels import LabelTable


@workflow("reviewer")
def summarise(caller: Caller, scope: Scope, by: Sequence[Dimension]) -> Report:
    values = values_of(caller, scope)
    with caller.db.read() as sql:
        progress = run_progress.of_runs(sql, scope.run.id)[scope.run.id]
        groups = {dimension: scores.groups(sql, scope.run.id, dimension) for dimension in by}
    bases = values.answers[BASIS].value_counts()
    figures = _overall(caller, values)
    in_play = rubrics_in_play(list(values.label_tables.values())) if scope.overall else []
    found = all_rubrics(caller, in_play, values.answers, progress.unasked)
    overall = dict(zip((ALL_RUBRICS, ALL_CORRECTED), found, strict=True))
    overall = {name: overall[name] for name in scope.overall}
    # With one rubric they would only repeat its figures.
    figures |= {n: e for n, e in overall.items() if scope.named or (len(in_play) > 1 and e.n)}
    ticked = [t for t in values.label_tables.values() if t.rubric.traits.detail == "points"]
    is_built_in = POINT_COVERAGE in values.due and POINT_COVERAGE not in values.label_tables
    return Report(
        run=scope.run.name,
        set=progress.set_name,
        version=progress.version,
        answers=len(values.answers),
        unasked=progress.unasked,
        metrics=figures,
        due={name: int(values.due[name].sum()) for name in values.due.columns},
        judges=values.judges(),
        matched_on={basis: int(bases[n]) for n, basis in enumerate(BASES) if n in bases.index},
        unreported=int((~values.answers["reported"] & ~values.answers["failed"]).sum()),
        unmatched_names=_unmatched_names(caller, values),
        failures=None if scope.named else _failure_counts(values),
        latency_ms=_timing(values, "latency_ms"),
        first_token_ms=_timing(values, "first_token_ms"),
        rating_correlation=rating_correlation(values),
        all_rubrics=overall.get(ALL_RUBRICS),
        all_rubrics_corrected=overall.get(ALL_CORRECTED),
        all_rubrics_of=[table.rubric.name for table in in_play],
        rating_agreement=rating_agreement(values),
        breakdowns={dimension: _breakdown(values, found) for dimension, found in groups.items()},
        labels={
            name: _label_shares(table)
            for name in scope.labelled
            if (table := values.label_tables[name]).judge
        },
        coverage=coverage_of(caller, values),
        point_coverage=figures[POINT_COVERAGE] if is_built_in else None,
        key_points=key_points_of(ticked[0], values.answers) if ticked else None,
        set_aside=values.set_aside(),
        unchecked=int(bases.get(NO_BASIS, 0)),
    )


def _label_shares(table: LabelTable) -> Figures:
    rated = table.standing.dropna(subset="verdict")
    return {x: mean(rated["verdict"] == x, rated["conversation"]) for x in table.rubric.labels}


def _overall(caller: Caller, values: Values) -> Figures:
    figures = values.estimates()
    for rubric, table in values.label_tables.items():
        name = f"{rubric}_corrected"
        if name in values.scope.names and (correction := correct(caller, table)):
            figures[name] = correction.corrected
    names = [name for name in values.scope.names if name in figures or values.scope.named]
    return {name: figures.get(name) or _absent(name, values) for name in names}


def _absent(name: str, values: Values) -> Estimate:
    if name.endswith("_corrected"):
        return undefined("The run has no audit on this rubric.")
    table = values.label_tables.get(name) or values.label_tables.get(name.removesuffix("_mean"))
    if table and table.judge is None:
        return undefined("The run has not been judged on this rubric.")
    if is_of_retrieval(name) and (values.answers[BASIS] == NO_BASIS).any():
        return undefined("The questions have no evidence or source document to look for.")
    return undefined("No answer of the run has what this metric needs.")


def _breakdown(values: Values, groups: dict[str, list[int]]) -> Breakdown:
    return Breakdown(
        {name: values.estimates(answer_ids) for name, answer_ids in groups.items()},
        {name: len(answer_ids) for name, answer_ids in groups.items()},
    )


def _failure_counts(values: Values) -> dict[Failure, int]:
    counts = values.failures().value_counts()
    return {failure: int(counts[failure]) for failure in DIAGNOSES if failure in counts}


def _timing(values: Values, column: str) -> dict[str, float | int]:
    times = values.answers[column][~values.answers["failed"]].dropna()
    if times.empty:
        return {}
    return {"median": float(times.median()), "p95": float(times.quantile(0.95)), "n": len(times)}


def _unmatched_names(caller: Caller, values: Values) -> tuple[str, str] | None:
    ranks = values.answers[RANK][values.answers[BASIS] == BASES.index("source_doc")]
    if ranks.empty or ranks.any():
        return None
    with caller.db.read() as sql:
        wanted = list(scores.groups(sql, values.scope.run.id, "document"))
        retrieved = scores.retrieved_names(sql, values.scope.run.id)
    if any(same_document(name, document) for name in retrieved for document in wanted):
        return None
    return wanted[0], next(iter(retrieved), "–")
