"""Tasks as programs give and read them: by the names and ids that files and exports have."""

from dataclasses import dataclass
from datetime import date

from evalcore.domain.errors import NotFoundError
from evalcore.domain.tasks import Assignment, Kind, Plan, Terms, Work
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import labels, questions, runs, selections, sets
from evalcore.store.sql import Sql
from evalcore.workflows.judging.rubric_list import rubrics_for
from evalcore.workflows.questions import vetting
from evalcore.workflows.review.labels import rubrics_used
from evalcore.workflows.tasks import giving, progress


@dataclass(frozen=True, slots=True)
class TaskStatus:
    """`done` of the `total` items need nothing more. `link` follows the server's address."""

    id: int
    kind: Kind
    people: list[str]
    instruction: str
    due: date | None
    closed: bool
    done: int
    total: int
    link: str


@workflow("expert", route="tasks/add")
def add_task(
    caller: Caller,
    kind: Kind,
    name: str,
    people: tuple[str, ...],
    ids: tuple[str, ...] = (),
    rubrics: tuple[str, ...] = (),
    against: str | None = None,
    instruction: str = "",
    due: date | None = None,
    reviewers: int = 1,
) -> TaskStatus:
    """Ask people to vet a set's questions, or to audit, grade or adjudicate a run's answers.

    `name` is the set's or the run's. `ids` are of the questions to vet or the answers to grade.
    """
    with caller.db.write() as sql:
        if kind == "vet":
            work = Work(kind, name, _questions(caller, sql, name, ids))
        else:
            usual = (*rubrics_used(caller, name), *rubrics_for(caller, name))[:1]
            picked = _selection(sql, name, ids) if ids else None
            work = Work(kind, run=name, against=against, rubrics=rubrics or usual, selection=picked)
        plan = Plan(reviewers, assignments=tuple(map(Assignment, people)))
        task = giving.give(caller, work, Terms(plan, instruction, due))
    return _status(progress.progress_of(caller, task))


@workflow("expert", route="tasks/list")
def list_tasks(caller: Caller, closed: bool = False) -> list[TaskStatus]:
    """The open tasks, or else the closed ones, each with its progress."""
    return list(map(_status, progress.list_tasks(caller, closed=closed)))


def _questions(caller: Caller, sql: Sql, set_name: str, keys: tuple[str, ...]) -> tuple[int, ...]:
    set_id = sets.named(sql, set_name).id
    if not keys:
        return vetting.all_waiting(caller, set_id)
    known = {each.key: each.id for each in questions.in_set(sql, set_id)}
    for key in (key for key in keys if key not in known):
        raise NotFoundError("This set has no question with the id “{key}”.", key=key)
    return tuple(known[key] for key in dict.fromkeys(keys))


def _selection(sql: Sql, run: str, keys: tuple[str, ...]) -> int:
    run_id = runs.named(sql, run).id
    found = labels.answers_keyed(sql, run_id, keys)
    if missing := len(set(keys)) - len(found):
        raise NotFoundError("The run has no answer for {count:,} of those ids.", count=missing)
    return selections.save(sql, run_id, found)


def _status(found: progress.Progress) -> TaskStatus:
    task, terms = found.task, found.task.terms
    asked = task.work.kind, terms.plan.people, terms.instruction, terms.due, task.closed
    return TaskStatus(task.id, *asked, found.done, found.total, f"/{task.screen}?task={task.id}")
