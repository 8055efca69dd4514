"""Which plan a review follows, and how many grades it wants of each item."""

import pandas as pd

from evalcore.domain.tasks import Plan
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import runs, tasks
from evalcore.workflows.review.labels import categories_in


@workflow("reviewer")
def plan_of(caller: Caller, run: str, rubric: str, task_id: int | None = None) -> Plan:
    """That of the task. Someone who comes with none keeps to the last open one on the whole run."""
    with caller.db.read() as sql:
        if task_id:
            return tasks.get(sql, task_id).terms.plan
        given = tasks.on_whole_run(sql, runs.named(sql, run).id, rubric)
    return next((each.terms.plan for each in given if not each.closed), Plan())


@workflow("reviewer")
def is_split_by_category(caller: Caller, run: str, rubric: str) -> bool:
    """Whether any task, open or closed, gave some of the run's categories to particular people."""
    with caller.db.read() as sql:
        given = tasks.on_whole_run(sql, runs.named(sql, run).id, rubric)
    return any(each.categories for task in given for each in task.terms.plan.assignments)


def demand(plan: Plan, items: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """For each item: its `owners`, the grades that are `wanted` of them, and those `given` so far.

    `items` has their `categories`, and their `place` in the audit or the run.
    """
    known = {each: plan.owners(categories_in(each)) for each in items["categories"].unique()}
    owners = [known[each] for each in items["categories"].tolist()]
    wanted = list(map(plan.grades_wanted, items["place"].tolist(), owners))
    given = votes["item_id"].value_counts().reindex(items.index, fill_value=0)
    return pd.DataFrame({"owners": owners, "wanted": wanted, "given": given}, items.index)
