"""The items behind each agreement figure, shared with the queues that list them."""

import pandas as pd

from evalcore.domain.reviews import Basis
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import labels
from evalcore.workflows.review.labels import LabelTable

# Blind grades and audits are preferred once they have this many items, or more than the rest.
_ENOUGH = 30
_MOST_DAYS = 14


def leading_basis(table: LabelTable) -> Basis:
    blind, assisted = (_fair(table, basis)["item_id"].nunique() for basis in ("blind", "assisted"))
    return "blind" if blind >= min(_ENOUGH, assisted) else "assisted"


def votes_behind(table: LabelTable, basis: Basis) -> tuple[pd.DataFrame, bool]:
    """The votes that agreement on this basis uses, and whether they represent the whole run.

    An audit is reported by itself when it can be, because picked items would bias it. It cannot be
    when more than 5% of its items were graded on the other basis.
    """
    votes = _fair(table, basis)
    sample = table.representative_votes()
    sampled = votes[votes.index.isin(sample.index)]
    size = sampled["item_id"].nunique()
    enough = size >= max(1, min(_ENOUGH, votes["item_id"].nunique() - size))
    if enough and size >= 0.95 * sample["item_id"].nunique():
        return sampled, not table.unsampled()
    return votes, False


def _fair(table: LabelTable, basis: Basis) -> pd.DataFrame:
    """A paired audit seeks out the judge's flips, so it would understate the agreement."""
    votes = table.votes_on(basis)
    if not votes["paired"].any():
        return votes
    return votes[~votes["paired"] | votes.index.isin(table.representative_votes().index)]


@workflow("reviewer")
def compared(caller: Caller, table: LabelTable, basis: Basis) -> pd.DataFrame:
    """The sheet's graded items, each with its `human` label, `length` band and `period`."""
    votes, _ = votes_behind(table, basis)
    human = table.settled(votes)
    items = table.items.loc[human.index].assign(human=human)
    with caller.db.read() as sql:
        lengths = labels.answer_lengths(sql, items["answer_id"].tolist())
    return items.assign(
        length=_bands(items["answer_id"].map(lengths)),
        period=_periods(votes.groupby("item_id")["created"].min()),
    )


def scored(items: pd.DataFrame) -> pd.DataFrame:
    """Those of the compared items that the judge can be scored on."""
    return items[items["human"].notna() & items["verdict"].notna() & ~items["tuned"]]


def _bands(lengths: "pd.Series[int]") -> "pd.Series[str]":
    """Up to four bands of about equal size, named by their shortest and longest answer."""
    quarter = (lengths.rank(method="min") - 1) * 4 // max(1, len(lengths))
    bands = lengths.groupby(quarter)
    return bands.transform("min").astype("str") + "–" + bands.transform("max").astype("str")


def _periods(graded: "pd.Series[pd.Timestamp]") -> "pd.Series[str]":
    """The day of grading or, over a longer stretch, the Monday of its week."""
    days = graded.dt.normalize()
    if days.nunique() > _MOST_DAYS:
        days = days - pd.to_timedelta(days.dt.weekday, unit="D")
    return days.dt.strftime("%Y-%m-%d")
