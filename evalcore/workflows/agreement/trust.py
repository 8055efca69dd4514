"""Can this judge be trusted? A conclusion from kappa's interval and the team's bar."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

import pandas as pd

from evalcore.domain.errors import ConflictError, InputError
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats import agreement
from evalcore.stats.estimate import MOST_LEFT_OUT, Estimate
from evalcore.stats.intervals import rows_to_decide
from evalcore.store import settings
from evalcore.store.sql import Sql
from evalcore.workflows.review.compared_items import scored
from evalcore.workflows.review.labels import LabelTable

_DEFAULT_BAR = 0.6

Decision = Literal[
    "trust", "distrust", "grade_more", "too_close", "no_audit", "one_label", "unscored"
]


@dataclass(frozen=True, slots=True)
class Conclusion:
    """From the audit or a fully graded run, never from picked items.

    `kappa` is weighted on a scale. `more` is about how many further grades should decide it.
    `assisted` counts the items that nobody graded blind, and `tied` those with no label yet.
    The interval of `kappa` holds however the ties are settled. Of the run's `items`, those that
    came after its audit are `unsampled`.
    """

    decision: Decision
    bar: float
    kappa: Estimate
    more: int | None
    assisted: int
    tied: int
    unsampled: int
    items: int

    @property
    def outgrown(self) -> bool:
        return self.unsampled > MOST_LEFT_OUT * self.items

    @property
    def hangs_on_ties(self) -> bool:
        undecided = self.decision in ("grade_more", "too_close") and not self.outgrown
        return undecided and self.tied > 0 and self.more is None


@workflow("expert")
def set_bar(caller: Caller, rubric: str, bar: float, seen: float | None = None) -> None:
    """The least kappa at which the team trusts a judge. `seen` is the bar that was on screen."""
    if not 0 < bar < 1:
        raise InputError("The bar is a kappa between 0 and 1.")
    with caller.db.write() as sql:
        now = _bar(sql, rubric)
        if seen is not None and now not in (seen, bar):
            raise ConflictError(
                "Someone has just changed the bar to {now:.2f}, so your {bar:.2f} was not saved. "
                "Enter it again if you still want it.",
                now=now,
                bar=bar,
            )
        settings.put(sql, f"trust-bar/{rubric}", bar)


@workflow("reviewer")
def conclude(caller: Caller, table: LabelTable) -> Conclusion:
    with caller.db.read() as sql:
        bar = _bar(sql, table.rubric.name)
    votes = table.representative_votes()
    human = table.measured(votes)
    items = _scored(table, human)
    settled = _kappa(table, items)
    rulings = _extreme_rulings(table, votes)
    ends = [_kappa(table, _scored(table, human.fillna(each))) for each in rulings]
    kappa = settled.spanning(*ends)
    assisted = int((~items.index.isin(votes["item_id"][votes["blind_label"].notna()])).sum())
    ungraded, unsampled = table.size - len(human), table.unsampled()
    more = rows_to_decide(settled, bar)
    if any(_side_of(bar, each) for each in (settled, *ends)) and not _side_of(bar, kappa):
        more = None  # Settling the ties may decide it.
    elif more:
        # A kappa near the bar would ask for thousands, so ask for at most enough to halve its
        # interval.
        more = min(ceil(min(more, 3 * kappa.n) / 10) * 10, max(ungraded, 0))

    due = table.size if table.sample is None else len(table.standing)
    unscored = due - table.standing["verdict"].count()
    matched = (items["human"] == items["verdict"]).mean()

    decision: Decision
    if votes.empty and not table.rounds:
        decision = "no_audit"
    elif unsampled > MOST_LEFT_OUT * table.size:
        decision, more = "grade_more", None
    elif items["human"].nunique() == 1 and matched >= bar:
        decision = "one_label"  # Kappa is then 0 or undefined, however good the judge is.
    elif side := _side_of(bar, kappa):
        decision = "unscored" if side == "trust" and unscored > MOST_LEFT_OUT * due else side
    else:
        decision = "grade_more" if ungraded > 0 else "too_close"
    tied = int(human.isna().sum())
    return Conclusion(decision, bar, kappa, more or None, assisted, tied, unsampled, table.size)


def _bar(sql: Sql, rubric: str) -> float:
    return float(settings.get(sql, f"trust-bar/{rubric}", _DEFAULT_BAR))


def _side_of(bar: float, kappa: Estimate) -> Decision | None:
    if kappa.low is None or kappa.high is None or kappa.low < bar <= kappa.high:
        return None
    return "trust" if kappa.low >= bar else "distrust"


def _scored(table: LabelTable, human: "pd.Series[str]") -> pd.DataFrame:
    return scored(table.items.loc[human.index].assign(human=human))


def _kappa(table: LabelTable, items: pd.DataFrame) -> Estimate:
    human, verdict = items["human"].tolist(), items["verdict"].tolist()
    crosstabs = agreement.cross(human, verdict, items["conversation"], table.rubric.labels)
    on_scale = table.rubric.scale == "score"
    return agreement.weighted_kappa(crosstabs) if on_scale else agreement.cohen_kappa(crosstabs)


def _extreme_rulings(table: LabelTable, votes: pd.DataFrame) -> list["pd.Series[str]"]:
    """The open ties ruled for the side nearest to each verdict, and for the side farthest."""
    ties = table.tied_labels(votes).set_index("item_id")
    if ties.empty:
        return []
    place = {label: n for n, label in enumerate(table.rubric.labels)}
    verdicts = table.items["verdict"].loc[ties.index]
    distance = ties["label"].map(place).to_numpy(float) - verdicts.map(place).to_numpy(float)
    sides = ties["label"].iloc[abs(distance).argsort(kind="stable")].groupby("item_id")
    return [sides.first(), sides.last()]
