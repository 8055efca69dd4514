"""Scoring each answer once. Reports read the saved scores."""

import os
import re
from collections.abc import Callable, Container, Iterable
from concurrent.futures import ThreadPoolExecutor

from evalcore.domain.errors import InputError, WorkError
from evalcore.domain.jobs import JobStatus
from evalcore.domain.messages import Message
from evalcore.domain.ratings import Case
from evalcore.judges.rubrics import BUILT_IN
from evalcore.metrics import registry
from evalcore.models import local
from evalcore.models.child_process import ChildProcess
from evalcore.runtime import jobs
from evalcore.runtime.caller import Caller, workflow
from evalcore.runtime.job_runner import Progress
from evalcore.store import documents, rubrics, runs, scores
from evalcore.store.database import Database
from evalcore.store.sql import Sql
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports import scorers
from evalcore.workflows.reports.scorers import BASIS, CITATION_SUPPORT, RANK, measure_of

DEFAULT_K = 5
POINT_COVERAGE = "point_coverage"
ALL_RUBRICS, ALL_CORRECTED = "all_rubrics", "all_rubrics_corrected"
# A team may already have a metric or a rubric by one of these names, which then stays theirs.
YIELDING = {
    CITATION_SUPPORT: Message("Cited passage supports the sentence, by its words"),
    POINT_COVERAGE: Message("Key points covered, by the judge's count"),
    ALL_RUBRICS: Message("Every rubric: judge's pass rate"),
    ALL_CORRECTED: Message("Every rubric: corrected by people"),
}

_CUSTOM = "custom/"
_PAGE = 5000
_BATCH = 2000
_MODEL_BATCH = 256
_QUICK = 2000
_MOST_CHILDREN = 4
_Scorer = Callable[..., dict[str, list[float | None]]]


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
        f"{name}/{registry.VERSION}" if measure_of(name) and name not in taken else _CUSTOM + name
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
        formulas = {formula_of(n): n for n in names if measure_of(n) and n not in taken}
        return {formulas[f]: n for f, n in scores.lacking(sql, run_id, list(formulas)).items()}


def measure(
    db: Database, run_id: int, names: Iterable[str], progress: Progress | None = None
) -> None:
    """Save the scores that are missing, a batch at a time."""
    missing = unmeasured(db, run_id, names)
    if not missing:
        return
    with db.read() as sql:
        answer_ids = scores.answers_lacking(sql, run_id, list(map(formula_of, missing)))
        replaced = {
            version.name: document.name
            for document in documents.index(sql).documents.values()
            for version in document.versions
            if version.name != document.name
        }
    meter = progress or Progress()
    meter.expect(meter.status.done + len(answer_ids))
    with_model = any(map(needs_model, missing))
    size = _MODEL_BATCH if with_model else _BATCH
    batches = (answer_ids[start : start + size] for start in range(0, len(answer_ids), size))

    def work(batch: list[int], score: _Scorer) -> None:
        meter.raise_if_cancelled()
        with db.read() as sql:
            keys, saved = scores.to_score(sql, batch)
        values = score(saved, list(missing), replaced)
        with db.write("bulk") as sql:
            scores.put(sql, run_id, keys, {formula_of(n): v for n, v in values.items()})
        meter.advance(len(keys))

    if with_model or len(answer_ids) <= size:
        for batch in batches:
            work(batch, scorers.reply)
    else:
        _in_children(work, list(batches))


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

    def work(progress: Progress) -> list[Message]:
        notes = []
        try:  # The slow one comes first, or the time left would be reckoned at the others' pace.
            measure(caller.db, run.id, slow, progress)
        except WorkError as error:  # The other metrics are worth reporting without the model.
            notes = [Message("Semantic similarity was left out. {cause}", cause=error.message)]
        measure(caller.db, run.id, quick, progress)
        return notes

    title = Message("Measuring “{name}”", name=run.name)
    return jobs.start(caller, "similarity" if slow else "measure", title, work, (run.id, *missing))


@workflow("expert", route="runs/cases")
def cases_of(caller: Caller, run_name: str, offset: int = 0) -> dict[int, Case]:
    """A page of a run's answers and questions, by the keys that scores are saved under."""
    with caller.db.read() as sql:
        index = runs.answer_index(sql, runs.named(sql, run_name).id)
        answer_ids = sorted(answer_id for answer_id, _, _ in index.values())
        return scores.cases(sql, answer_ids[offset : offset + _PAGE])


@workflow("expert", route="runs/save-scores")
def save_scores(
    caller: Caller, run_name: str, metric: str, values: dict[int, float | None]
) -> None:
    """Save a user's own metric, by the keys from runs/cases. Reports include it from then on."""
    taken = [name for name, each in list_rubrics(caller).items() if not each.traits.yields_name]
    taken += (name.partition("@")[0] for name in registry.names([1]))
    if not metric.isidentifier() or re.sub("_(mean|corrected)$", "", metric) in taken:
        raise InputError("A metric of your own cannot be named “{name}”.", name=metric)
    with caller.db.write("bulk") as sql:
        run = runs.named(sql, run_name)
        scores.put(sql, run.id, list(values), {_CUSTOM + metric: list(values.values())})


def _in_children(work: Callable[[list[int], _Scorer], None], batches: list[list[int]]) -> None:
    """Work through the batches on a few threads, each with a process of its own to score them."""
    waiting, count = iter(batches), min(os.cpu_count() or 1, _MOST_CHILDREN)

    def with_child(_: int) -> None:
        child = ChildProcess(scorers.__file__)
        try:
            for batch in waiting:
                work(batch, child.ask)
        except ChildProcessError as error:
            raise WorkError(
                "Measuring stopped, perhaps for lack of memory. Start it again to do the rest."
            ) from error
        finally:
            child.stop()

    with ThreadPoolExecutor(count) as threads:
        try:
            list(threads.map(with_child, range(count)))
        finally:
            batches.clear()  # After Ctrl-C or a failure, the other threads must not go on.
