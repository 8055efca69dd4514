"""Two runs on one rubric: their shared questions, which are in the paired audit, and its grades."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from evalcore.runtime.caller import Caller, workflow
from evalcore.stats import paired_audit
from evalcore.stats.estimate import MOST_LEFT_OUT
from evalcore.stats.paired_audit import KINDS, SAME, PairedSample
from evalcore.stats.resampling import Integers
from evalcore.store import paired_audits
from evalcore.workflows.review.labels import LabelTable

SIDES = ("base", "new")
# "all" is no audit: people happen to have graded both answers to every question that differs.
Source = Literal["drawn", "imported", "all"]


@dataclass(frozen=True, slots=True)
class PairedTable:
    """`questions` is the frame of `store.paired_audits`, less those that the rubric excuses.

    For each of the `SIDES` it has the `verdict`, the judge's `chance` of a pass, whether the answer
    is `graded`, and the `low` and `high` of people's label, which differ while that is unknown.
    `rounds` says of each round whether it was imported. Unless `saved`, they are only implied by
    the two runs' own imported samples.
    """

    base: LabelTable
    new: LabelTable
    questions: pd.DataFrame
    rounds: dict[int, bool]
    saved: bool

    @property
    def differing(self) -> pd.DataFrame:
        return self.questions[~self.questions["same"]]

    @property
    def drawn(self) -> pd.DataFrame:
        """In the order of review."""
        return self.differing.dropna(subset="drawn").sort_values("place")

    @property
    def is_complete(self) -> bool:
        return len(self.differing) > 0 and bool(self.differing["finished"].all())

    @property
    def finished_rounds(self) -> int:
        """The last round that counts. A few questions may be left, as someone may skip them."""
        done = 0
        for number in self.rounds:
            members = self.differing[self.differing["drawn"] == number]
            if (~members["finished"]).sum() > MOST_LEFT_OUT * len(members):
                break
            done = number
        return done

    @property
    def source(self) -> Source | None:
        if self.rounds:
            return "imported" if all(self.rounds.values()) else "drawn"
        has_grades = len(self.base.votes) and len(self.new.votes)
        return "all" if has_grades and self.is_complete else None

    def strata(self, rounds: float = np.inf) -> Integers:
        """Questions that had no chance in so many rounds get new strata, by today's verdicts."""
        table = self.questions
        kept = table["stratum"].where(table["framed"] <= rounds)
        cohort = 0 if kept.isna().all() else kept.max() // len(KINDS) + 1
        fresh = _kinds(table) + len(KINDS) * cohort
        return np.where(table["same"], SAME, np.where(kept.isna(), fresh, kept)).astype(np.intp)

    def counted(self) -> "pd.Series[bool]":
        """The questions behind the estimate. A round that is half graded has no part in it."""
        table = self.questions
        return ~table["same"] & (self.is_complete | (table["drawn"] <= self.finished_rounds))

    def sample(self) -> PairedSample:
        table, counted, rounds = self.questions, self.counted().to_numpy(), self.finished_rounds
        strata = self.strata(rounds)
        if self.is_complete:
            # With nothing left to chance, the strata have no work to do.
            strata, rounds = np.minimum(strata, 0), max(self.rounds, default=1)
        elif self.rounds.get(rounds):
            strata = paired_audit.pooled(strata, counted)
        return PairedSample(
            strata,
            np.where(counted, table["low_new"] - table["high_base"], np.nan),
            np.where(counted, table["high_new"] - table["low_base"], np.nan),
            (table["verdict_new"] - table["verdict_base"]).mask(table["same"], 0).to_numpy(),
            conversations_of(table),
            rounds,
        )


@workflow("reviewer")
def paired_table(caller: Caller, base: LabelTable, new: LabelTable) -> PairedTable:
    with caller.db.read() as sql:
        table = paired_audits.questions(sql, new.run.id, base.run.id, new.rubric)
        rounds = paired_audits.rounds(sql, new.run.id, base.run.id, new.rubric.name)
    runs = dict(zip(SIDES, (base, new), strict=True))
    for side, labels in runs.items():
        excused = labels.items.index.difference(labels.applicable.index)
        table = table[~table[f"item_{side}"].isin(excused)]
    table = table.assign(same=table["same"] | (table["failed_base"] & table["failed_new"]))
    # Where every question is graded, none was picked, and so every grade counts, as on one run.
    for every_vote in (True, False):
        for side, labels in runs.items():
            table = table.assign(**_labels(labels, table, side, every_vote=every_vote))
        table["finished"] = table["graded_base"] & table["graded_new"]
        if (table["finished"] | table["same"]).all():
            break
    if rounds:
        return PairedTable(base, new, table, rounds, saved=True)
    return _with_imported(base, new, table)


def conversations_of(shared: pd.DataFrame) -> Integers:
    """Each question's conversation, from the run that has more of them joined up."""
    found = (shared[f"conversation_{side}"].factorize() for side in ("new", "base"))
    numbers, _ = min(found, key=lambda each: len(each[1]))
    return numbers


def _labels(
    labels: LabelTable, table: pd.DataFrame, side: str, *, every_vote: bool
) -> "dict[str, pd.Series[float] | pd.Series[bool]]":
    """A grade that was given beside the verdict leans toward it, so it is asked for again."""
    votes, items, failed = labels.votes, table[f"item_{side}"], table[f"failed_{side}"]
    ruled = votes["item_id"].isin(labels.items["adjudication"].dropna().index)
    votes = votes[every_vote | ruled | ~votes["beside_verdict"]]
    ties = labels.tied_labels(votes)
    sides = labels.passed(ties["label"]).groupby(ties["item_id"])
    passed = labels.passed(labels.measured(votes))

    def of_items(column: "pd.Series[float]") -> "pd.Series[float]":
        found = column.astype(float).reindex(items).set_axis(table.index)
        return found.mask(found.isna() & failed, 0)

    low, high = (of_items(passed.fillna(end)) for end in (sides.min(), sides.max()))
    return {
        f"verdict_{side}": of_items(labels.passed(labels.items["verdict"])),
        f"chance_{side}": of_items(labels.items["confidence"]),
        f"graded_{side}": low.notna(),
        f"low_{side}": low.fillna(0),
        f"high_{side}": high.fillna(1),
    }


def _kinds(table: pd.DataFrame) -> Integers:
    chances = [table[f"chance_{side}"] for side in SIDES]
    return paired_audit.strata_for(table["verdict_base"], table["verdict_new"], np.array(chances))


def _with_imported(base: LabelTable, new: LabelTable, table: pd.DataFrame) -> PairedTable:
    """Two imported random samples of the same questions are a paired audit. Each is a round."""
    drawn, came, counts = [], [], []
    for side, labels in zip(SIDES, (base, new), strict=True):
        imports = [each.id for each in labels.rounds if each.seed is None]
        items = table[f"item_{side}"]
        drawn.append(items.isin(labels.audit.index[labels.audit["imported"].astype(bool)]))
        since = labels.items["since"].reindex(items).fillna(np.inf)
        came.append(np.searchsorted(imports, since))
        counts.append(len(imports))
    # Nobody need have graded a failure, so there the other run shows that it was in the sample.
    both = (drawn[0] | table["failed_base"]) & (drawn[1] | table["failed_new"])
    either = (drawn[0] | drawn[1]) & ~table["same"]
    if not (all(counts) and either.any()) or (either & ~both).sum() > MOST_LEFT_OUT * either.sum():
        return PairedTable(base, new, table, {}, saved=False)
    number = min(counts)
    framed = (came[0] < counts[0]) & (came[1] < counts[1]) & ~table["same"]
    table = table.assign(
        stratum=np.where(framed, _kinds(table) + len(KINDS) * np.maximum(*came), np.nan),
        framed=np.where(framed, number, np.nan),
        drawn=np.where(framed & either, number, np.nan),
    )
    return PairedTable(base, new, table, {number: True}, saved=False)
