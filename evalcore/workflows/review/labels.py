"""The judge's and people's labels on a run, and the rules that give an item one human label."""

from dataclasses import dataclass

import pandas as pd

from evalcore.domain.collections import Run
from evalcore.domain.ratings import JudgeVersion
from evalcore.domain.reviews import Basis
from evalcore.domain.rubrics import Rubric
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.estimate import MOST_LEFT_OUT
from evalcore.store import audits, labels, run_progress, runs, selections, verdicts
from evalcore.store import items as stored_items
from evalcore.workflows.judging.rubric_list import rubric_named


@dataclass(frozen=True, slots=True)
class LabelTable:
    """One run on one rubric. The frames are those of `store.labels` and `store.audits`.

    `items` also says which are `tuned`: the judge learnt from grades on their conversation.
    `pending` counts the rest of the run: answers with no item yet, and questions not yet asked.
    If the judge has rated a random sample and not the whole run, `sample` has those answers' ids.
    """

    run: Run
    rubric: Rubric
    judge: JudgeVersion | None
    items: pd.DataFrame
    votes: pd.DataFrame
    rounds: list[audits.Round]
    audit: pd.DataFrame
    pending: int
    sample: list[int] | None = None

    @property
    def passes(self) -> tuple[str, ...]:
        """The labels that pass, at the mark that the judge's version pinned."""
        pinned = self.judge.config.get("passes") if self.judge else None
        return tuple(pinned or self.rubric.passes)

    @property
    def applicable(self) -> pd.DataFrame:
        return self.items[self.items["outcome"] != "not_applicable"]

    @property
    def standing(self) -> pd.DataFrame:
        """The applicable items whose verdicts speak for the run. Picked ones would bias it."""
        items = self.applicable
        return items if self.sample is None else items[items["answer_id"].isin(self.sample)]

    @property
    def size(self) -> int:
        """How many items a figure about the whole run speaks for."""
        return len(self.applicable) + self.pending

    def votes_on(self, basis: Basis) -> pd.DataFrame:
        """A reviewer with a blind grade has that one as `label`, whatever they changed it to."""
        blind = self.votes["blind_label"].notna()
        if basis == "assisted":
            return self.votes[~blind]
        votes = self.votes[blind]
        return votes.assign(label=votes["blind_label"], points=votes["blind_points"])

    def settled(self, votes: pd.DataFrame) -> "pd.Series[str]":
        """The human label of each voted item: its ruling, else its majority. A tie is NaN."""
        leaders = _leaders(votes)
        majority = leaders.drop_duplicates("item_id", keep=False).set_index("item_id")["label"]
        voted = self.items.index[self.items.index.isin(votes["item_id"])]
        final = self.items["adjudication"].reindex(voted).astype("str")
        return final.fillna(majority.astype("str"))

    def measured(self, votes: pd.DataFrame) -> "pd.Series[str]":
        """As `settled`, from each item's blind grades where it has any."""
        return self.settled(_blind_first(votes))

    def tied_labels(self, votes: pd.DataFrame) -> pd.DataFrame:
        """An `item_id` and a `label` for each side of each tie that `measured` leaves open."""
        human, leaders = self.measured(votes), _leaders(_blind_first(votes))
        return leaders[leaders["item_id"].isin(human.index[human.isna()])]

    def passed(self, labels: "pd.Series[str]") -> "pd.Series[float]":
        """1 for a label that passes, 0 for any other, and NaN for none."""
        return labels.isin(self.passes).astype(float).where(labels.notna())

    def audit_votes(self) -> pd.DataFrame:
        """The votes that count for the audit: given in it, imported as it, or blind."""
        votes = self.votes[self.votes["item_id"].isin(self.audit.index) & ~self.votes["picked"]]
        imported = votes["item_id"].isin(self.audit.index[self.audit["imported"]])
        return votes[votes["audited"] | imported | votes["blind_label"].notna()]

    def awaiting_audit(self) -> pd.DataFrame:
        """The items of the audit that have no grade for it yet."""
        items = self.applicable[self.applicable.index.isin(self.audit.index)]
        return items[~items.index.isin(self.audit_votes()["item_id"])]

    def fully_graded(self) -> bool:
        graded = self.applicable.index.isin(self.votes["item_id"])
        return len(self.votes) > 0 and not self.pending and bool(graded.all())

    def representative_votes(self) -> pd.DataFrame:
        """The votes that represent the run: all of them if it is fully graded, else the audit's.

        A grade from before the audit was on an item that someone picked. It counts only once the
        audit has reached that item, or a half-finished audit would be full of such picks.
        """
        if self.fully_graded():
            return self.votes
        votes = self.audit_votes()
        drawn = self.audit.index[self.audit.index.isin(self.applicable.index)]
        earned = votes["item_id"][votes["audited"]]
        # A paired audit favours the judge's flips, so its grades alone begin no audit of one run.
        begun = votes if drawn.isin(votes["item_id"]).all() else votes[~votes["paired"]]
        before_first_gap = (~drawn.isin(begun["item_id"])).cumsum() == 0
        before_last_earned = drawn.isin(earned)[::-1].cumsum()[::-1] > 0
        reached = drawn[before_first_gap | before_last_earned]
        imported = self.audit.index[self.audit["imported"]]
        return votes[votes["item_id"].isin({*reached, *imported})]

    def within_reach(self) -> pd.DataFrame:
        """The applicable items that the representative votes speak for.

        An item that came after the last draw that people have begun had no chance to be graded.
        """
        items = self.applicable
        if self.fully_graded() or self.audit.empty:
            return items
        graded = self.representative_votes()["item_id"]
        begun = self.audit["round"][self.audit.index.isin(graded)]
        last = (begun if len(begun) else self.audit["round"]).max()
        return items[items["since"].lt(last) | items.index.isin(graded)]

    def unsampled(self) -> int:
        """How much of the run its audit says nothing of. It is 0 when there is no audit."""
        return self.size - len(self.within_reach()) if self.rounds else 0


def _leaders(votes: pd.DataFrame) -> pd.DataFrame:
    counts = votes.groupby(["item_id", "label"]).size()
    return counts[counts == counts.groupby("item_id").transform("max")].reset_index()


def _blind_first(votes: pd.DataFrame) -> pd.DataFrame:
    blind = votes["blind_label"].notna()
    kept = blind | ~votes["item_id"].isin(votes["item_id"][blind])
    return votes[kept].assign(label=lambda v: v["blind_label"].where(blind, v["label"]))


@workflow("reviewer")
def label_table(caller: Caller, run: str, rubric: str, judge: str | None = None) -> LabelTable:
    """`judge` is a name or `NAME@2`, and may be left out when the run has at most one."""
    definition = rubric_named(caller, rubric)
    with caller.db.read() as sql:
        found = runs.named(sql, run)
        version = verdicts.judge_named(sql, found.id, rubric, judge)
        items = labels.items(sql, found.id, rubric, version.id if version else None)
        tuned_on = version.config.get("tuned_on") if version else None
        tuned = labels.items_asking(sql, found.id, tuned_on) if tuned_on else []
        without_item = max(0, labels.items_due(sql, found.id, definition) - len(items))
        return LabelTable(
            found,
            definition,
            version,
            items.assign(tuned=items.index.isin(tuned)),
            labels.votes(sql, found.id, rubric),
            audits.rounds(sql, found.id, rubric),
            audits.members(sql, found.id, rubric),
            without_item + run_progress.of_runs(sql, found.id)[found.id].unasked,
            _judged_sample(items, len(items) + without_item, selections.samples(sql, found.id)),
        )


def _judged_sample(items: pd.DataFrame, size: int, samples: list[list[int]]) -> list[int] | None:
    judged = items["answer_id"][items["verdict"].notna() | (items["outcome"] == "not_applicable")]
    if not samples or size - len(judged) <= MOST_LEFT_OUT * size:
        return None
    done = set(judged.tolist())
    return next((s for s in samples if len(set(s) - done) <= MOST_LEFT_OUT * len(s)), None)


@workflow("reviewer")
def judges_on(caller: Caller, run: str, rubric: str) -> list[JudgeVersion]:
    """The versions that have rated the run, the one that its figures come from first."""
    with caller.db.read() as sql:
        return verdicts.judges_of(sql, runs.named(sql, run).id, rubric)


@workflow("reviewer")
def rubrics_used(caller: Caller, run: str) -> list[str]:
    """Those that the run has been rated on."""
    with caller.db.read() as sql:
        return stored_items.rubrics_in(sql, runs.named(sql, run).id)


@workflow("reviewer")
def categories_of(caller: Caller, run: str) -> list[str]:
    with caller.db.read() as sql:
        return labels.categories(sql, runs.named(sql, run).id)


@workflow("reviewer")
def latest_label_table(caller: Caller, run: str, rubric: str) -> LabelTable:
    """The table with the judge last chosen, for callers to which any judge will do."""
    judges = judges_on(caller, run, rubric)
    return label_table(caller, run, rubric, judges[0].reference if judges else None)


@workflow("reviewer")
def human_labels(caller: Caller, run: str, rubric: str) -> pd.DataFrame:
    """A row for each graded item that is not tied.

    `label` is the one to measure a judge against, and `final` the one that people last meant.
    They differ where a blind grade was changed after the verdict was shown.
    """
    table = latest_label_table(caller, run, rubric)
    votes = table.votes
    noted = votes[votes["note"] != ""]
    frame = pd.DataFrame({"label": table.measured(votes), "final": table.settled(votes)}).dropna()
    return frame.assign(
        answer_id=table.items["answer_id"].reindex(frame.index),
        question_id=table.items["question_id"].reindex(frame.index),
        conversation=table.items["conversation"].reindex(frame.index),
        blind=frame.index.isin(table.votes_on("blind")["item_id"]),
        representative=frame.index.isin(table.representative_votes()["item_id"]),
        note=noted.groupby("item_id")["note"].agg("\n".join).reindex(frame.index, fill_value=""),
    ).reset_index()


def categories_in(joined: str) -> list[str]:
    """From the `categories` or `causes` column of a sheet."""
    return joined.split(labels.SEPARATOR) if joined else []
