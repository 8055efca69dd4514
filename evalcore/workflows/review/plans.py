"""Which plan a review follows, and how many grades it wants of each item."""

import pandas as pd

from evalcore.domain.tasks import Plan
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import runs, tasks
from evalcore.workflows.review.labels import categories_in


@workflow("reviewer")
def plan_of(
    caller: Caller, run: str, rubric: str, task_id: int | None = None, *, audit: bool = False
) -> Plan:
    """That of the task. With none, that of the last open one on the whole run or its `audit`."""
    with caller.db.read() as sql:
        if task_id:
            return tasks.get(sql, task_id).terms.plan
        given = tasks.on_whole_run(sql, runs.named(sql, run).id, rubric)
    in_force = (each for each in given if not each.closed and (audit or each.work.kind != "audit"))
    return next((each.terms.plan for each in in_force), Plan())


@workflow("reviewer")
def is_split_by_category(caller: Caller, run: str, rubric: str) -> bool:
    """Whether any task, open or closed, gave some of the run's categories to particular people."""
    with caller.db.read() as sql:
        given = tasks.on_whole_run(sql, runs.named(sql, run).id, rubric)
    return any(each.categories for task in given for each in task.terms.plan.assignments)


def demand(
    plan: Plan, items: pd.DataFrame, votes: pd.DataFrame, *, picked: bool = False
) -> pd.DataFrame:
    """For each item: its `owners`, the grades that are `wanted` of them, and those `given` so far.

    `items` has their `categories`, and their `place` in the audit or the run. Whoever gives
    `picked` answers to named people wants their grades, so other people's do not stand in for them.
    """
    known = {each: plan.owners(categories_in(each)) for each in items["categories"].unique()}
    owners = [known[each] for each in items["categories"].tolist()]
    wanted = list(map(plan.grades_wanted, items["place"].tolist(), owners))
    given = votes["item_id"].value_counts().reindex(items.index, fill_value=0)
    needs = pd.DataFrame({"owners": owners, "wanted": wanted, "given": given}, items.index)
    if picked:
        others = [name for name in votes["reviewer"].unique() if not plan.asks(name)]
        by_others = votes["item_id"][votes["reviewer"].isin(others)].value_counts()
        needs["wanted"] += by_others.reindex(items.index, fill_value=0)
    return needs
