"""Giving a task, changing its terms, and closing it."""

from dataclasses import replace

from evalcore.domain import limits
from evalcore.domain.errors import ConflictError, InputError
from evalcore.domain.names import checked_name, is_same_person
from evalcore.domain.roles import covers
from evalcore.domain.tasks import MOST_REVIEWERS, Kind, Task, Terms, Work
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import accounts, audits, items, questions, runs, selections, sets, tasks
from evalcore.store.sql import Sql
from evalcore.workflows.judging.rubric_list import rubric_named
from evalcore.workflows.review.audits import draw_audits, has_audit
from evalcore.workflows.review.paired_audits import paired_progress


@workflow("expert")
def give(caller: Caller, work: Work, terms: Terms, to_draw: int = 0) -> Task:
    """An audit that does not exist yet is drawn, with `to_draw` items.

    Giving the very same task again, as a second click does, returns the first.
    """
    with caller.db.write() as sql:
        terms = _checked(sql, work, terms)
        if to_draw and work.run and not has_audit(caller, work.run, work.rubrics[0]):
            draw_audits(caller, work.run, to_draw, work.rubrics)
        ids = _questions_in(sql, work) if work.kind == "vet" else _items_in(caller, sql, work)
        for each in tasks.listed(sql, "NOT t.closed"):
            if (each.work, each.terms) == (work, terms):
                return each
        return tasks.get(sql, tasks.add(sql, work, terms, caller.name, **ids))


@workflow("expert")
def change(caller: Caller, task_id: int, terms: Terms, seen: Terms) -> None:
    """Raises `ConflictError` if the task's terms are no longer those `seen`."""
    with caller.db.write() as sql:
        task = tasks.get(sql, task_id)
        terms = _checked(sql, task.work, terms)
        if task.terms not in (seen, terms):
            raise ConflictError(
                "Not saved: someone changed this task while you had it open. Save again to "
                "replace their change."
            )
        tasks.change(sql, task_id, terms)


@workflow("expert", route="tasks/close")
def close_task(caller: Caller, task_id: int, closed: bool = True) -> None:
    """Take a task off people's lists, or put it back. What they have done stays."""
    with caller.db.write() as sql:
        tasks.mark(sql, tasks.get(sql, task_id).id, closed=closed)


@workflow("reviewer")
def get_task(caller: Caller, task_id: int) -> Task:
    with caller.db.read() as sql:
        return tasks.get(sql, task_id)


def _questions_in(sql: Sql, work: Work) -> dict[str, int | None]:
    set_id = sets.named(sql, work.set_name or "").id
    found = questions.with_ids(sql, work.question_ids)
    if not found or any(each.set_id != set_id for each in found):
        raise InputError("Choose some of the set's questions to vet.")
    return {"set_id": set_id}


def _items_in(caller: Caller, sql: Sql, work: Work) -> dict[str, int | None]:
    run = runs.named(sql, work.run or "")
    if not work.rubrics:
        raise InputError("Choose at least one rubric.")
    if len(work.rubrics) > 1 and (work.against or work.kind == "adjudicate"):
        raise InputError("Such a task takes one rubric. Give another task for each other one.")
    if (work.against and work.kind != "audit") or (work.selection and work.kind != "grade"):
        raise InputError("Only an audit has a second run, and only grading has chosen answers.")
    if work.selection:
        selections.answers_of(sql, run.id, work.selection)
    for rubric in (rubric_named(caller, name) for name in work.rubrics):
        if work.kind == "grade":
            items.ensure(sql, run.id, rubric)
        elif work.kind == "audit" and not _is_drawn(caller, sql, work, run.id, rubric.name):
            raise InputError("There is no such audit yet. Draw it first.")
    base_id = runs.named(sql, work.against).id if work.against else None
    return {"run_id": run.id, "other_run_id": base_id}


def _is_drawn(caller: Caller, sql: Sql, work: Work, run_id: int, rubric: str) -> bool:
    if work.against:
        return paired_progress(caller, work.run or "", work.against, rubric).drawn > 0
    return bool(audits.rounds(sql, run_id, rubric))


def _checked(sql: Sql, work: Work, terms: Terms) -> Terms:
    plan, kind = terms.plan, work.kind
    if plan.reviewers > 1 and (work.against or kind in ("vet", "adjudicate")):
        raise InputError("Such a task takes one person for each item.")
    if not (1 <= plan.reviewers <= MOST_REVIEWERS and 0 <= plan.overlap <= 1):
        raise InputError(
            "An item takes 1 to {most} reviewers, and the overlap is from 0% to 100%.",
            most=MOST_REVIEWERS,
        )
    if len(terms.instruction) > (most := limits.INSTRUCTION_CHARACTERS):
        raise InputError("An instruction can have at most {most:,} characters.", most=most)
    people = [replace(e, reviewer=_person(sql, kind, e.reviewer)) for e in plan.assignments]
    if kind == "vet" and not people:
        raise InputError("Name the people who are to vet these questions.")
    for each in people:
        if sum(is_same_person(each.reviewer, other.reviewer) for other in people) > 1:
            raise InputError("“{name}” is listed twice.", name=each.reviewer)
        if each.goal is not None and each.goal < 1:
            raise InputError("A goal is at least one item.")
    return Terms(replace(plan, assignments=tuple(people)), terms.instruction.strip(), terms.due)


def _person(sql: Sql, kind: Kind, name: str) -> str:
    """Once there are accounts, a task for a name that has none would reach nobody."""
    name, known = checked_name(name), accounts.listed(sql)
    if not known:
        return name
    found = next((e for e in known if is_same_person(e.name, name) and not e.disabled), None)
    if found is None:
        raise InputError("“{name}” has no account here. An admin can add one.", name=name)
    if kind == "adjudicate" and not covers(found.role, "expert"):
        raise InputError("“{name}” is a reviewer, and only an expert settles ties.", name=name)
    return found.name
