"""How far people agree with each other before any ruling, which a judge is compared with."""

import functools
from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from evalcore.stats import agreement
from evalcore.stats.estimate import Estimate
from evalcore.stats.intervals import mean, paired_difference
from evalcore.workflows.review.labels import LabelTable


@dataclass(frozen=True, slots=True)
class Pair:
    reviewers: tuple[str, str]
    accuracy: Estimate
    cohen_kappa: Estimate


@dataclass(frozen=True, slots=True)
class Humans:
    """`accuracy` is how often an item's first two reviewers gave the same label."""

    accuracy: Estimate
    krippendorff_alpha: Estimate
    fleiss_kappa: Estimate
    pairs: tuple[Pair, ...]


@dataclass(frozen=True, slots=True)
class EqualTerms:
    """How often each matches the same other reviewer, and the judge's rate minus the person's."""

    judge: Estimate
    person: Estimate
    difference: Estimate


def between_people(table: LabelTable, votes: pd.DataFrame) -> Humans:
    conversations = table.items["conversation"]
    counts = votes.groupby(["item_id", "label"]).size().unstack(fill_value=0)
    counts = counts.reindex(columns=list(table.rubric.labels), fill_value=0)
    asked = conversations.loc[counts.index]
    level: agreement.Level = "ordinal" if table.rubric.scale == "score" else "nominal"
    two = _first_two(table, votes)
    return Humans(
        agreement.accuracy(two["one"], two["other"], two["conversation"]),
        agreement.krippendorff_alpha(counts, asked, level),
        agreement.fleiss_kappa(counts, asked),
        tuple(_pairs(table, votes)),
    )


def on_equal_terms(table: LabelTable, votes: pd.DataFrame) -> EqualTerms:
    """Score the judge and a second reviewer against the same one reviewer, each in turn.

    Scoring the judge against a majority would flatter it, as a majority makes fewer slips.
    """
    two = _first_two(table, votes)
    two = two[two["verdict"].notna() & ~two["tuned"]]
    one, other, verdict = (two[column].astype(object) for column in ("one", "other", "verdict"))
    person = (one == other).astype(float)
    judge = ((verdict == one).astype(float) + (verdict == other)) / 2
    conversations = two["conversation"]
    difference = paired_difference(person, judge, conversations).estimate
    return EqualTerms(mean(judge, conversations), mean(person, conversations), difference)


def _first_two(table: LabelTable, votes: pd.DataFrame) -> pd.DataFrame:
    """Each item's first two grades. A third often breaks a tie, and so always matches one."""
    turn = votes.groupby("item_id").cumcount()
    one, other = (votes[turn == place].set_index("item_id")["label"] for place in (0, 1))
    return table.items.loc[other.index].assign(one=one.reindex(other.index), other=other)


def _pairs(table: LabelTable, votes: pd.DataFrame) -> list[Pair]:
    # In a large team most pairs share only an item or two, so many have the very same figures.
    @functools.cache
    def figures(shared: tuple[tuple[str, str, int], ...]) -> tuple[Estimate, Estimate]:
        one, other, conversations = zip(*shared, strict=True)
        crossed = agreement.cross(one, other, conversations, table.rubric.labels)
        return agreement.accuracy(one, other, conversations), agreement.cohen_kappa(crossed)

    labelled = votes[["item_id", "reviewer", "label"]]
    both = labelled.merge(labelled, on="item_id").query("reviewer_x < reviewer_y")
    both = both.join(table.items["conversation"], on="item_id")
    names = ["reviewer_x", "reviewer_y"]
    both["unit"] = both.groupby(names)["conversation"].rank(method="dense").astype(int)
    by_pair = defaultdict(list)
    for one, other, *said in both[[*names, "label_x", "label_y", "unit"]].to_numpy().tolist():
        by_pair[one, other].append(tuple(said))
    return [Pair(pair, *figures(tuple(by_pair[pair]))) for pair in sorted(by_pair)]
