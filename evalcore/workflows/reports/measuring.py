"""Scoring each answer once. Reports read the saved scores."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import get_args

from evalcore.domain.errors import InputError, WorkError
from evalcore.domain.jobs import JobStatus
from evalcore.domain.messages import Message
from evalcore.domain.ratings import Case
from evalcore.judges.rubrics import BUILT_IN
from evalcore.metrics import registry
from evalcore.metrics.metric import Measure, each
from evalcore.metrics.names import renamed
from evalcore.metrics.relevance import Basis, relevance
from evalcore.models import local
from evalcore.runtime import jobs
from evalcore.runtime.caller import Caller, workflow
from evalcore.runtime.job_runner import Progress
from evalcore.store import documents, rubrics, runs, scores
from evalcore.store.database import Database
from evalcore.store.sql import Sql
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports.citation_support import citation_support

DEFAULT_K = 5
BASES: tuple[Basis, ...] = get_args(Basis)
# Saved beside the metrics: the first wanted context's rank or 0, and an index into `BASES`.
RANK, BASIS = "#rank", "#basis"
# The basis of an answer whose question gives nothing to look for in its contexts.
NO_BASIS = -1.0

CITATION_SUPPORT, POINT_COVERAGE = "citation_support", "point_coverage"
ALL_RUBRICS, ALL_CORRECTED = "all_rubrics", "all_rubrics_corrected"
# A team may already have a metric or a rubric by one of these names, which then stays theirs.
YIELDING = {
    CITATION_SUPPORT: Message("Cited passage supports the sentence, by its words"),
    POINT_COVERAGE: Message("Key points covered, by the judge's count"),
    ALL_RUBRICS: Message("Every rubric: judge's pass rate"),
    ALL_CORRECTED: Message("Every rubric: corrected by people"),
}

_CUSTOM = "custom/"
_BATCH = 5000
_MODEL_BATCH = 256
# This many cases still fit in the metrics' caches when the next metric reads them.
_TOGETHER = 500
_QUICK = 2000


def names_taken(sql: Sql) -> set[str]:
    """The newer built-in names that the team uses for a metric or a rubric of its own."""
    newer = [name for name, rubric in BUILT_IN.items() if rubric.traits.yields_name]
    names = [*YIELDING, *newer, *(f"{name}_corrected" for name in newer)]
    saved = scores.in_use(sql, [_CUSTOM + name for name in names])
    return {f.removeprefix(_CUSTOM) for f in saved} | (rubrics.saved(sql).keys() & YIELDING)


def formula_of(name: str, taken: Container[str] = ()) -> str:
    """What a metric's scores are saved under. It changes with anything that would change them."""
    if needs_model(name):
        return f"{name}/{registry.MODEL_VERSION}/{local.model_name('embedding')}"
    return (
        f"{name}/{registry.VERSION}" if _measure_of(name) and name not in taken else _CUSTOM + name
    )


def needs_model(name: str) -> bool:
    metric = registry.built_in(name)
    return metric is not None and metric.needs_model


def custom_names(sql: Sql, run_id: int) -> list[str]:
    saved = scores.formulas_of(sql, run_id)
    return [formula.removeprefix(_CUSTOM) for formula in saved if formula.startswith(_CUSTOM)]


def unmeasured(db: Database, run_id: int, names: Iterable[str]) -> dict[str, int]:
    """How many answers lack each of these that is built in, where any does."""
    with db.read() as sql:
        taken = names_taken(sql)
        formulas = {formula_of(n): n for n in names if _measure_of(n) and n not in taken}
        return {formulas[f]: n for f, n in scores.lacking(sql, run_id, list(formulas)).items()}


def measure(
    db: Database, run_id: int, names: Iterable[str], progress: Progress | None = None
) -> None:
    """Save the scores that are missing, a batch at a time."""
    missing = unmeasured(db, run_id, names)
    measures = {formula_of(name): found for name in missing if (found := _measure_of(name))}
    if not measures:
        return
    with db.read() as sql:
        answer_ids = scores.answers_lacking(sql, run_id, list(measures))
        replaced = {
            version.name: document.name
            for document in documents.index(sql).documents.values()
            for version in document.versions
            if version.name != document.name
        }
    progress = progress or Progress()
    progress.expect(progress.status.done + len(answer_ids))
    size = _MODEL_BATCH if any(map(needs_model, missing)) else _BATCH
    for start in range(0, len(answer_ids), size):
        progress.raise_if_cancelled()
        with db.read() as sql:
            batch = scores.cases(sql, answer_ids[start : start + size])
        values = _scored([renamed(case, replaced) for case in batch.values()], measures)
        with db.write() as sql:
            scores.put(sql, run_id, list(batch), values)
        progress.advance(len(batch))


@workflow("reviewer", route="runs/measure")
def start_measuring(caller: Caller, run_name: str, metrics: list[str]) -> JobStatus | None:
    """Start scoring on these metrics, unless what is missing is quick to do within a report."""
    with caller.db.read() as sql:
        run = runs.named(sql, run_name)
    missing = unmeasured(caller.db, run.id, [*metrics, RANK, BASIS])
    slow = [name for name in missing if needs_model(name) and local.available()]
    quick = [name for name in missing if not needs_model(name)]
    if not slow and all(missing[name] <= _QUICK for name in quick):
        return None

    def work(progress: Progress) -> list[str]:
        measure(caller.db, run.id, quick, progress)
        try:
            measure(caller.db, run.id, slow, progress)
        except WorkError as error:  # The other metrics are worth reporting without the model.
            return [Message("Semantic similarity was left out. {cause}", cause=error.message)]
        return []

    title = Message("Measuring “{name}”", name=run.name)
    return jobs.start(caller, "similarity" if slow else "measure", title, work, (run.id, *missing))


@workflow("expert", route="runs/cases")
def cases_of(caller: Caller, run_name: str, offset: int = 0) -> dict[int, Case]:
    """A page of a run's answers and questions, by the keys that scores are saved under."""
    with caller.db.read() as sql:
        index = runs.answer_index(sql, runs.named(sql, run_name).id)
        answer_ids = sorted(answer_id for answer_id, _, _ in index.values())
        return scores.cases(sql, answer_ids[offset : offset + _BATCH])


@workflow("expert", route="runs/save-scores")
def save_scores(
    caller: Caller, run_name: str, metric: str, values: dict[int, float | None]
) -> None:
    """Save a user's own metric, by the keys from runs/cases. Reports include it from then on."""
    taken = [name for name, each in list_rubrics(caller).items() if not each.traits.yields_name]
    taken += (name.partition("@")[0] for name in registry.names([1]))
    if not metric.isidentifier() or re.sub("_(mean|corrected)$", "", metric) in taken:
        raise InputError("A metric of your own cannot be named “{name}”.", name=metric)
    with caller.db.write() as sql:
        run = runs.named(sql, run_name)
        scores.put(sql, run.id, list(values), {_CUSTOM + metric: list(values.values())})


def _scored(cases: Sequence[Case], measures: dict[str, Measure]) -> dict[str, list[float | None]]:
    values: dict[str, list[float | None]] = {formula: [] for formula in measures}
    for start in range(0, len(cases), _TOGETHER):
        for formula, measure_all in measures.items():
            values[formula] += measure_all(cases[start : start + _TOGETHER])
    return values


def _measure_of(name: str) -> Measure | None:
    if metric := registry.built_in(name):
        return metric.measure
    formula = {RANK: _rank, BASIS: _basis, CITATION_SUPPORT: citation_support}.get(name)
    return each(formula) if formula else None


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
