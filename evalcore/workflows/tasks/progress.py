"""How far each task has come, and how long the rest should take."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil

from evalcore.domain.names import is_same_person
from evalcore.domain.tasks import Task
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import question_lists, questions, sets, tasks
from evalcore.workflows.review.adjudication import ties_and_rulings
from evalcore.workflows.review.filtering import Selection, filtered
from evalcore.workflows.review.labels import judges_on
from evalcore.workflows.review.paired_audits import table_of
from evalcore.workflows.review.paired_table import SIDES
from evalcore.workflows.review.plans import demand
from evalcore.workflows.review.queues import table_to_review
from evalcore.workflows.review.reviewers import reviewer_name


@dataclass(slots=True)
class Progress:
    """Of the task's `total` items, `done` need nothing more. `by` counts each person's work.

    `yours` is the caller's share of what is left, where it is shared evenly with the others.
    """

    task: Task
    total: int = 0
    done: int = 0
    yours: float = 0
    by: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True)
class OwnTask:
    """`minutes` is unknown until someone has done such work, and then may not be `at_own_pace`."""

    task: Task
    left: int
    minutes: int | None
    at_own_pace: bool


@workflow("expert")
def list_tasks(caller: Caller, *, closed: bool = False) -> list[Progress]:
    with caller.db.read() as sql:
        found = tasks.listed(sql, "t.closed = $closed", closed=closed)
    return [progress_of(caller, each) for each in found]


@workflow("reviewer")
def own_tasks(caller: Caller) -> list[OwnTask]:
    """The open tasks that still want something of the caller, the earliest due first."""
    name, own = reviewer_name(caller), []
    with caller.db.read() as sql:
        asked = [each for each in tasks.listed(sql, "NOT t.closed") if each.terms.plan.asks(name)]
    for task in asked:
        if task.work.kind == "adjudicate" and not caller.can("expert"):
            continue
        if left := ceil(round(progress_of(caller, task).yours, 6)):
            with caller.db.read() as sql:
                pace = tasks.pace(sql, task.work.kind, name)
                seconds = pace or tasks.pace(sql, task.work.kind, None)
            minutes = None if seconds is None else ceil(left * seconds / 60)
            own.append(OwnTask(task, left, minutes, at_own_pace=pace is not None))
    return own


@workflow("reviewer")
def progress_of(caller: Caller, task: Task) -> Progress:
    progress = Progress(task)
    if task.work.kind == "vet":
        _count_vetting(caller, progress)
    elif task.work.kind == "adjudicate":
        _count_rulings(caller, progress)
    elif task.work.against:
        _count_pairs(caller, progress)
    else:
        for rubric in task.work.rubrics:
            _count_grades(caller, progress, rubric)
    return progress


def _count_vetting(caller: Caller, progress: Progress) -> None:
    work = progress.task.work
    with caller.db.read() as sql:
        set_id = sets.named(sql, work.set_name or "").id
        waiting = question_lists.waiting(sql, set_id, caller.name, None)
        asked = {each.id: each for each in questions.with_ids(sql, work.question_ids)}
    left = {id_: why for why, ids in waiting.items() for id_ in ids if id_ in asked}
    progress.total, progress.done = len(asked), len(asked) - len(left)
    progress.yours = sum(why != "other" for why in left.values()) / _sharing(progress.task)
    for each in asked.values():
        vetters = each.approvers or filter(None, [each.vetted_by])
        progress.by.update(_as_named(progress.task, vetters))


def _count_rulings(caller: Caller, progress: Progress) -> None:
    task = progress.task
    tied, rulers = ties_and_rulings(caller, task.work.run or "", task.work.rubrics[0], task.id)
    progress.total, progress.done = tied + len(rulers), len(rulers)
    progress.yours = tied / _sharing(task)
    progress.by.update(_as_named(task, rulers))


def _count_pairs(caller: Caller, progress: Progress) -> None:
    """Each answer is an item, so a question is two unless one answer has its grade already."""
    work = progress.task.work
    table = table_of(caller, work.run or "", work.against or "", work.rubrics[0])
    for side, labels in zip(SIDES, (table.base, table.new), strict=True):
        progress.total += len(table.drawn)
        progress.done += int(table.drawn[f"graded_{side}"].sum())
        votes = labels.votes[labels.votes["item_id"].isin(table.drawn[f"item_{side}"])]
        progress.by.update(_as_named(progress.task, votes["reviewer"]))
    progress.yours = (progress.total - progress.done) / _sharing(progress.task)


def _count_grades(caller: Caller, progress: Progress, rubric: str) -> None:
    task, name = progress.task, reviewer_name(caller)
    run, is_audit = task.work.run or "", task.work.kind == "audit"
    judge = next((each.reference for each in judges_on(caller, run, rubric)), None)
    table = table_to_review(caller, Selection(run, rubric, judge))
    order, votes = table.items.index, table.votes
    if is_audit:
        order, votes = table.audit.index, table.audit_votes()
    items = table.items.loc[order].assign(place=range(len(order)))
    items = filtered(caller, table, items, Selection(run, rubric, saved=task.work.selection))
    items = items[items["outcome"] != "not_applicable"]
    if is_audit:
        items = items[~table.audit["imported"].loc[items.index]]
    votes = votes[votes["item_id"].isin(items.index)]
    needs = demand(task.terms.plan, items, votes, picked=bool(task.work.selection))
    left = needs[needs["given"] < needs["wanted"]]
    progress.total += len(needs)
    progress.done += len(needs) - len(left)
    progress.by.update(_as_named(task, votes["reviewer"]))
    graded = votes["item_id"][votes["reviewer"] == name]
    own, share = task.terms.plan.of(name), 0.0
    theirs = Counter(votes["item_id"][votes["reviewer"].map(task.terms.plan.asks).astype(bool)])
    for item_id, owners, wanted, given in left.drop(graded, errors="ignore").itertuples():
        if not owners or (own and own.reviewer in owners):
            share += min(1, (wanted - given) / max(len(owners) - theirs[item_id], 1))
    progress.yours += min(share, max(own.goal - len(graded), 0)) if own and own.goal else share


def _sharing(task: Task) -> int:
    return len(task.terms.plan.assignments) or 1


def _as_named(task: Task, workers: Iterable[str]) -> Counter[str]:
    """Each name as the task spells it."""
    counts = Counter[str]()
    for name, count in Counter(workers).items():
        spelt = (each for each in task.terms.plan.people if is_same_person(each, name))
        counts[next(spelt, name)] += count
    return counts
