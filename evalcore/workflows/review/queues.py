"""Which items a reviewer gets, and in what order. This is worked out once for a session."""

from dataclasses import dataclass, field, replace

import pandas as pd

from evalcore.domain.messages import Message
from evalcore.domain.tasks import Assignment, Plan
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import items as stored_items
from evalcore.store import labels, runs
from evalcore.workflows.judging.rubric_list import rubric_named
from evalcore.workflows.review.audits import has_audit
from evalcore.workflows.review.filtering import Selection as Selection
from evalcore.workflows.review.filtering import filtered
from evalcore.workflows.review.labels import (
    LabelTable,
    label_table,
    latest_label_table,
    rubrics_used,
)
from evalcore.workflows.review.likely_mistakes import likely_mistakes
from evalcore.workflows.review.plans import demand, plan_of
from evalcore.workflows.review.reviewers import reviewer_name

_GOAL_STEP = 50
_GLANCE = 100


@dataclass(frozen=True, slots=True)
class ReviewQueue:
    """`wanted` has the items in order, each with the number of grades that would finish it.

    Where that is None, the item is served whatever others have done. `graded` has the items of
    the selection that the reviewer had graded before, and `overruled` counts the run's items on
    which a ruling went against them. `reason` says why nothing is wanted, if nothing is.
    A queue that `is_glance` has the likely mistakes among only the first few items.
    """

    selection: Selection
    wanted: dict[int, int | None]
    graded: frozenset[int]
    goal: int
    overruled: int
    reason: Message | None = None
    signs: dict[int, tuple[Message, ...]] = field(default_factory=dict)
    is_glance: bool = False

    @property
    def is_list(self) -> bool:
        return self.selection.show not in ("ungraded", "second")


@workflow("reviewer")
def table_to_review(caller: Caller, selection: Selection) -> LabelTable:
    """The label table, after adding any missing items, as people may grade an unjudged run."""
    rubric = rubric_named(caller, selection.rubric)
    with caller.db.read() as sql:
        run = runs.named(sql, selection.run)
        lacking = labels.lacks_items(sql, run.id, rubric.name)
    if lacking:
        with caller.db.write() as sql:
            stored_items.ensure(sql, run.id, rubric)
    return label_table(caller, selection.run, selection.rubric, selection.judge)


@workflow("reviewer")
def queue_for(
    caller: Caller, table: LabelTable, selection: Selection, *, hurry: bool = False
) -> ReviewQueue:
    """In a `hurry`, it may be only a glance."""
    reviewer, audit = reviewer_name(caller), selection.mode == "audit"
    plan = plan_of(caller, selection.run, selection.rubric, selection.task, audit=audit)
    if audit:
        # A filter would give the verdict away, or make a half-finished audit a picked sample.
        show = selection.show if selection.show in ("second", "mine") else "ungraded"
        run, rubric, judge = selection.run, selection.rubric, selection.judge
        selection = Selection(
            run, rubric, judge, "audit", show, goal=selection.goal, task=selection.task
        )
    order = table.audit.index if audit else table.items.index
    items = table.items.loc[order].assign(place=range(len(order)))
    items = filtered(caller, table, items, selection)
    votes = table.audit_votes() if audit else table.votes
    mine = items.index.isin(votes["item_id"][votes["reviewer"] == reviewer])
    graded, overruled = frozenset(items.index[mine].tolist()), _overruled(table, reviewer)
    if selection.show not in ("ungraded", "second"):
        kept = {"mine": mine, "overruled": items.index.isin(overruled)}
        listed = items.index[kept.get(selection.show, slice(None))].tolist()
        return ReviewQueue(selection, dict.fromkeys(listed), graded, len(listed), len(overruled))

    items = items[~mine & (items["outcome"] != "not_applicable")]
    if audit:
        items = items[~table.audit["imported"].loc[items.index]]
    if is_glance := hurry and selection.mode == "mistakes" and len(items) > _GLANCE:
        items = items.iloc[:_GLANCE]
    assignment = plan.of(reviewer)
    needs = demand(plan, items, votes, picked=bool(selection.task and selection.saved))
    wanted = _wanted(assignment, needs) if selection.show == "ungraded" else {}
    # A run that came fully graded has nothing that needs a grade, but is still there to review.
    firsts = votes.drop_duplicates("item_id")["reviewer"]
    planned = selection.task or plan != Plan()
    if not (wanted or audit or planned or items.empty or firsts.eq(reviewer).any()):
        selection = replace(selection, show="second")
    if selection.show == "second":
        wanted = dict.fromkeys(items.index.tolist())
    reason = None if wanted else _why_none(table, plan, reviewer, items)
    signs = {}
    if selection.mode == "mistakes":
        signs = likely_mistakes(caller, table, items.loc[list(wanted)], learn=not is_glance)
        wanted = {item_id: wanted[item_id] and 1 for item_id in signs}
        reason = reason or (None if wanted else Message("No verdict left shows a sign of doubt."))
    done = len(graded)
    is_bounded = audit or selection.task or selection.saved
    milestone = done + len(wanted) if is_bounded else (done // _GOAL_STEP + 1) * _GOAL_STEP
    goal = selection.goal or (assignment and assignment.goal) or milestone
    return ReviewQueue(selection, wanted, graded, goal, len(overruled), reason, signs, is_glance)


@workflow("reviewer")
def awaiting_audit(caller: Caller, run: str, preferred: str) -> str | None:
    """A rubric on which the run's audit wants a grade from the caller."""
    for rubric in dict.fromkeys([preferred, *rubrics_used(caller, run)]):
        if has_audit(caller, run, rubric):
            audit = Selection(run, rubric, mode="audit")
            if queue_for(caller, latest_label_table(caller, run, rubric), audit).wanted:
                return rubric
    return None


@workflow("reviewer")
def rivals_of(caller: Caller, run: str, rubric: str) -> list[str]:
    with caller.db.read() as sql:
        return stored_items.rivals(sql, runs.named(sql, run).id, rubric)


def _overruled(table: LabelTable, reviewer: str) -> list[int]:
    """The items whose ruling differs from the reviewer's last grade, or from their blind one."""
    own = table.votes[table.votes["reviewer"] == reviewer]
    ruled = own.join(table.items["adjudication"].dropna(), on="item_id", how="inner")
    said = ruled[["item_id", "adjudication", "label", "blind_label"]].itertuples(index=False)
    return [id_ for id_, ruling, *own in said if any(pd.notna(e) and e != ruling for e in own)]


def _why_none(
    table: LabelTable, plan: Plan, reviewer: str, ungraded: pd.DataFrame
) -> Message | None:
    """Why the reviewer is asked for none of the items that they have not graded."""
    if table.items.empty and table.rubric.scale == "pair":
        return Message("This run has no pairs yet. Judge it against another run to make them.")
    if table.applicable.empty:
        return Message("This rubric applies to none of the run's answers.")
    if ungraded.empty:
        return None
    if plan.assignments and not plan.of(reviewer):
        return Message(
            "This run is assigned to {names}, and you are here as “{name}”.",
            names=", ".join(plan.people),
            name=reviewer,
        )
    if plan.assignments:
        return Message("The other items have all their grades, or are assigned to someone else.")
    return Message("The other items have all the grades that they need.")


def _wanted(assignment: Assignment | None, needs: pd.DataFrame) -> dict[int, int | None]:
    wanted: dict[int, int | None] = {}
    for item_id, owners, count, _ in needs[needs["given"] < needs["wanted"]].itertuples():
        if not owners or (assignment and assignment.reviewer in owners):
            wanted[item_id] = count
    return wanted
