"""How a team's review of one run is going, in all and reviewer by reviewer."""

from dataclasses import dataclass

import pandas as pd

from evalcore.domain.tasks import Plan
from evalcore.domain.text import normalise
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.estimate import Estimate
from evalcore.stats.intervals import mean
from evalcore.store import labels
from evalcore.store.audits import Round
from evalcore.workflows.review.labels import LabelTable, label_table
from evalcore.workflows.review.plans import demand, plan_of
from evalcore.workflows.review.reviewers import reviewer_name


@dataclass(frozen=True, slots=True)
class Reviewer:
    """`seconds` is the median time on an item. Agreement is from blind grades where they exist."""

    name: str
    graded: int
    blind: int
    goal: int | None
    seconds: float | None
    with_others: Estimate
    with_judge: Estimate


@dataclass(frozen=True, slots=True)
class TeamProgress:
    """Of the audit's `audited` items, `finished` have all the grades that the plan wants."""

    items: int
    rounds: list[Round]
    audited: int
    finished: int
    reviewers: list[Reviewer]


@workflow("reviewer")
def team_progress(caller: Caller, run: str, rubric: str, judge: str | None) -> TeamProgress:
    table, plan = label_table(caller, run, rubric, judge), plan_of(caller, run, rubric, audit=True)
    drawn = table.items.loc[table.audit.index].assign(place=range(len(table.audit)))
    needs = demand(plan, drawn, table.audit_votes())
    finished = (needs["given"] >= needs["wanted"].mask(table.audit["imported"], 1)).sum()
    return TeamProgress(
        items=table.size,
        rounds=table.rounds,
        audited=int(table.audit.index.isin(table.applicable.index).sum()),
        finished=int(finished),
        reviewers=_reviewers(table, plan),
    )


@workflow("expert")
def known_reviewers(caller: Caller) -> list[str]:
    with caller.db.read() as sql:
        return sorted({reviewer_name(caller), *labels.reviewers(sql)})


def _reviewers(table: LabelTable, plan: Plan) -> list[Reviewer]:
    votes = table.votes.join(table.items[["question_id", "verdict"]], on="item_id")
    votes["label"] = votes["blind_label"].astype("str").fillna(votes["label"].astype("str"))
    alike = votes.groupby(["item_id", "label"])["reviewer"].transform("size") - 1
    others = votes.groupby("item_id")["reviewer"].transform("size") - 1
    votes["others"] = alike / others
    votes["judge"] = (votes["label"] == votes["verdict"]).where(votes["verdict"].notna())
    graders = {normalise(name): name for name in votes["reviewer"].unique()}
    goals = {
        graders.get(normalise(each.reviewer), each.reviewer): each.goal for each in plan.assignments
    }
    return [
        _reviewer(name, votes[votes["reviewer"] == name], goals.get(name))
        for name in sorted({*votes["reviewer"], *goals})
    ]


def _reviewer(name: str, votes: pd.DataFrame, goal: int | None) -> Reviewer:
    def rate(column: str) -> Estimate:
        known = votes.dropna(subset=column)
        return mean(known[column], known["question_id"])

    timed = votes["seconds"][~votes["carried"]].dropna()
    seconds = float(timed.median()) if len(timed) else None
    blind = int(votes["blind_label"].notna().sum())
    return Reviewer(name, len(votes), blind, goal, seconds, rate("others"), rate("judge"))
