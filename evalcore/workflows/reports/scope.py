"""Choosing the metrics of a report, and caching its result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain
from typing import TypeVar

from pydantic import TypeAdapter

from evalcore.domain.collections import Run
from evalcore.domain.errors import InputError, NotFoundError
from evalcore.domain.hashes import hash_of
from evalcore.domain.ratings import JudgeVersion
from evalcore.domain.rubrics import Rubric
from evalcore.metrics import registry
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import items, labels, runs, scores, verdicts
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports import measuring
from evalcore.workflows.reports.measuring import (
    ALL_CORRECTED,
    ALL_RUBRICS,
    DEFAULT_K,
    POINT_COVERAGE,
)
from evalcore.workflows.reports.scorers import BASIS, CITATION_SUPPORT, RANK

R = TypeVar("R")

MOST_K = 1000


@dataclass(frozen=True, slots=True)
class Scope:
    """Metrics of one run, with their scores saved. `named` ones are reported even if undefined.

    `labelled` has the rubrics whose labels are counted as well. `formulas` has those of the
    metrics that are saved scores, and the other metrics come from verdicts. `overall` has the
    figures over all rubrics that are wanted, which belong to the run and not to each answer.
    One that is not `measured` reads no saved scores, and so need not wait for them.
    """

    run: Run
    names: list[str]
    named: bool
    k: int
    judge: str | None
    labelled: list[str]
    formulas: dict[str, str]
    overall: list[str]
    measured: bool = True


def rubric_metrics(rubrics: Mapping[str, Rubric]) -> dict[str, Rubric]:
    """The rubric behind each name: its pass rate, raw and corrected, and a scale's mean.

    The coverage of key points is from the first rubric on which they are ticked.
    """
    found = {
        name + suffix: rubric
        for name, rubric in rubrics.items()
        for suffix, applies in (
            ("", bool(rubric.passes)),
            ("_corrected", bool(rubric.passes)),
            ("_mean", rubric.scale == "score"),
        )
        if applies
    }
    ticked = [each for each in rubrics.values() if each.traits.detail == "points"]
    return (
        found | {POINT_COVERAGE: ticked[0]} if ticked and POINT_COVERAGE not in rubrics else found
    )


def default_names(ks: Sequence[int] | None = None, *, models: bool = False) -> list[str]:
    if not all(1 <= k <= MOST_K for k in ks or ()):
        raise InputError("k must be between 1 and {most}.", most=MOST_K)
    names = registry.names(ks or [DEFAULT_K])
    names.insert(names.index("cites_right_source") + 1, CITATION_SUPPORT)
    return [name for name in names if models or not measuring.needs_model(name)]


@workflow("reviewer")
def scope_of(
    caller: Caller,
    run_name: str,
    ks: Sequence[int] | None = None,
    metrics: Sequence[str] | None = None,
    judge: str | None = None,
) -> Scope:
    """With no `metrics`, all that the run has. A model is used only for one that is named."""
    rubrics = list_rubrics(caller)
    judged = rubric_metrics(rubrics)
    with caller.db.read() as sql:
        run = runs.named(sql, run_name)
        custom, rated = measuring.custom_names(sql, run.id), items.rubrics_in(sql, run.id)
        taken = measuring.names_taken(sql)
    built_in = [name for name in default_names(ks, models=True) if name not in taken]
    if run.traffic and not metrics:
        # Nobody knows which of real users' questions have an answer.
        built_in = [name for name in built_in if name not in ("wrong_refusals", "right_refusals")]
    for name in own_metrics(taken, rubrics):
        judged.pop(name, None)
    overall = [n for n in (ALL_RUBRICS, ALL_CORRECTED) if n not in (*taken, *judged)]
    if metrics:
        overall = [name for name in overall if name in metrics]
        names = [name for name in dict.fromkeys(metrics) if name not in overall]
        for name in names:
            if not registry.built_in(name) and name not in (*built_in, *judged, *custom):
                known = ", ".join([*built_in, *judged, *custom])
                raise NotFoundError(
                    "There is no metric named “{name}”. Metrics: {known}", name=name, known=known
                )
        missing = [*names, RANK, BASIS]
    else:
        lacking = measuring.unmeasured(caller.db, run.id, [*built_in, RANK, BASIS])
        missing = [name for name in lacking if not measuring.needs_model(name)]
        names = [name for name, rubric in judged.items() if rubric.name in rated]
        names += [name for name in built_in if name in missing or name not in lacking] + custom
    if missing:
        measuring.measure(caller.db, run.id, missing)
    labelled = [] if metrics else [name for name in rated if rubrics[name].scale == "labels"]
    saved = [name for name in names if registry.built_in(name) or name not in judged]
    formulas = {name: measuring.formula_of(name, taken) for name in saved}
    return Scope(
        run, names, bool(metrics), min(ks or [DEFAULT_K]), judge, labelled, formulas, overall
    )


@workflow("reviewer")
def overall_scope(caller: Caller, run_name: str, judge: str | None) -> Scope:
    """Only the figures over all rubrics, for which nothing has to be measured."""
    with caller.db.read() as sql:
        run, taken = runs.named(sql, run_name), measuring.names_taken(sql)
    overall = [name for name in (ALL_RUBRICS, ALL_CORRECTED) if name not in taken]
    return Scope(run, [], True, DEFAULT_K, judge, [], {}, overall, measured=False)


def own_metrics(taken: set[str], rubrics: Mapping[str, Rubric]) -> set[str]:
    """Those of the names `taken` that are the team's metrics, and not its rubrics."""
    return {name for name in taken if name not in rubrics or rubrics[name].traits.yields_name}


@workflow("reviewer")
def names_taken(caller: Caller) -> set[str]:
    with caller.db.read() as sql:
        return measuring.names_taken(sql)


@workflow("reviewer")
def judges_by_rubric(caller: Caller, run_name: str) -> dict[str, list[JudgeVersion]]:
    """The versions that have rated the run, the one that its figures come from first."""
    with caller.db.read() as sql:
        run_id = runs.named(sql, run_name).id
        return caller.workspace.recent.get(
            ("judges", run_id),
            labels.last_changes(sql),
            lambda: {r: verdicts.judges_of(sql, run_id, r) for r in items.rubrics_in(sql, run_id)},
        )


@workflow("reviewer")
def if_rated(
    caller: Caller, run_name: str, judge: str | None, metrics: Sequence[str] | None = None
) -> str | None:
    """The judge, or None if it has not rated this run, on one of these metrics if any are named."""
    judged = rubric_metrics(list_rubrics(caller))
    rubrics = {judged[name].name for name in metrics or () if name in judged}
    for each in chain(*judges_by_rubric(caller, run_name).values()):
        if judge in (each.name, each.reference) and (not metrics or each.rubric in rubrics):
            return judge
    return None


@workflow("reviewer")
def cached_result(
    caller: Caller, kind: type[R], scopes: Sequence[Scope], request: object, work: Callable[[], R]
) -> R:
    """The saved result of this request, unless something that it rests on has changed."""
    run_id, adapter = scopes[0].run.id, TypeAdapter(kind)
    # A result that was saved before its kind gained a field cannot be read as that kind.
    asked = hash_of(kind.__name__, list(kind.__annotations__), request, scopes)
    with caller.db.read() as sql:
        inputs = [scores.ratings_hash(sql, each.run.id) for each in scopes]
        inputs += [scores.scores_hash(sql, each.run.id) for each in scopes if each.measured]
        inputs_hash = hash_of(version("evalcore"), inputs)
        saved = scores.saved_report(sql, run_id, asked, inputs_hash)
    if saved is not None:
        return adapter.validate_json(saved)
    result = work()
    with caller.db.write("quick") as sql:
        scores.save_report(sql, run_id, asked, inputs_hash, adapter.dump_json(result).decode())
    return result
