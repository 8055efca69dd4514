"""A run's true pass rate: the judge's verdicts on all of it, corrected by the audit's grades."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.runtime.caller import Caller, workflow
from evalcore.stats import correction
from evalcore.stats.estimate import Estimate, undefined
from evalcore.stats.intervals import mean
from evalcore.stats.resampling import Floats, Integers
from evalcore.workflows.review.audits import strata_of
from evalcore.workflows.review.labels import LabelTable, label_table
from evalcore.workflows.review.plans import is_split_by_category


@dataclass(frozen=True, slots=True)
class Correction:
    """`worth` is how many grades alone would be as precise as `corrected`.

    Of the sample, `waiting` have no grade that counts yet, `unresolved` are tied, and `assisted`
    were graded only by people who had seen a verdict. `unsampled` items came after the audit.
    `design_effect` is that of `stats.correction.Corrected`.
    """

    corrected: Estimate
    raw: Estimate
    grades_alone: Estimate
    worth: float
    items: int
    waiting: int
    unresolved: int
    assisted: int
    unsampled: int
    design_effect: float

    def grades_for(self, margin: float) -> int | None:
        """How many more grades should give ± `margin`. None when the run is too small for it."""
        corrected = correction.Corrected(self.corrected, self.worth, self.design_effect)
        return correction.grades_for_margin(corrected, self.items, margin)


@workflow("reviewer")
def corrected_rate(
    caller: Caller, run: str, rubric: str, judge: str | None = None
) -> Correction | None:
    """None when the rubric has no pass mark, or the run is neither audited nor fully graded."""
    return correct(caller, label_table(caller, run, rubric, judge))


@workflow("reviewer")
def correct(caller: Caller, table: LabelTable) -> Correction | None:
    complete = table.fully_graded()
    if not table.passes or not (complete or table.rounds):
        return None
    items, votes = table.applicable, table.representative_votes()
    votes = votes[votes["item_id"].isin(items.index)]
    grades, verdicts = graded_passes(table), table.passed(items["verdict"])
    tied = table.tied_labels(votes)["item_id"].unique()

    def rate(passed: "pd.Series[float]") -> Estimate:
        return mean(passed.dropna(), items["conversation"].loc[passed.dropna().index])

    def of_run(column: "pd.Series[float]", rest: float = np.nan) -> Floats:
        return np.append(column.reindex(items.index, fill_value=rest), [rest] * table.pending)

    if len(tied) and (grades != correction.TIED).sum() < 2:
        alone = undefined("The reviewers' ties are not settled.", len(grades))
        corrected = correction.Corrected(alone, alone.n)
    elif complete:
        ends = (rate(grades.replace(correction.TIED, side)) for side in (0, 1) if len(tied))
        alone = rate(grades).spanning(*ends)
        corrected = correction.Corrected(alone, alone.n)
    else:
        strata = of_run(sampling_strata(caller, table), correction.UNSAMPLED)
        no_verdicts, drawable = np.full(table.size, np.nan), np.minimum(strata, 0)
        conversations = _conversations(table)
        alone = correction.corrected_rate(
            no_verdicts, of_run(grades), drawable, conversations
        ).estimate
        # Verdicts on questions that the judge learnt from would make it look too accurate.
        untuned = verdicts.mask(items["tuned"])
        corrected = correction.corrected_rate(
            of_run(untuned), of_run(grades), strata, conversations
        )
    blind = votes["item_id"][votes["blind_label"].notna()]
    return Correction(
        corrected.estimate,
        rate(verdicts),
        alone,
        corrected.worth,
        items=table.size,
        waiting=len(table.audit.index.intersection(items.index).difference(grades.index)),
        unresolved=len(tied),
        assisted=int((~grades.index.isin(blind)).sum()),
        unsampled=table.unsampled(),
        design_effect=corrected.design_effect,
    )


def graded_passes(table: LabelTable) -> "pd.Series[float]":
    """1, 0 or `TIED` for each item whose grades represent the run."""
    votes = table.representative_votes()
    votes = votes[votes["item_id"].isin(table.applicable.index)]
    ties = table.tied_labels(votes)
    # A tie between two labels that both pass, or both fail, leaves no doubt here.
    sides = table.passed(ties["label"]).groupby(ties["item_id"]).mean()
    tied = sides.where(sides.isin((0, 1)), correction.TIED)
    return table.passed(table.measured(votes)).fillna(tied)


def _conversations(table: LabelTable) -> Integers | None:
    """Those of the run's items, if it has any conversation. An item still to come stands alone."""
    items = table.applicable
    if (items["conversation"] == items["question_id"]).all():
        return None
    numbers, _ = items["conversation"].factorize()
    return np.append(numbers, np.arange(len(items), table.size))


@workflow("reviewer")
def sampling_strata(caller: Caller, table: LabelTable) -> "pd.Series[float]":
    """Groups within which every item was equally likely to have been graded by now.

    They start as the audit's own strata. Items added after a draw had no chance in it, and
    categories assigned to different people advance at different speeds, so both split them further.
    """
    kinds = {each.strata for each in table.rounds}
    if is_split_by_category(caller, table.run.name, table.rubric.name):
        kinds.add("category")
    came = np.searchsorted([each.id for each in table.rounds], table.applicable["since"])
    parts = pd.DataFrame({kind or "": strata_of(table, kind) for kind in kinds}).assign(came=came)
    groups = parts.groupby(sorted(parts.columns)).ngroup()
    return groups.loc[table.within_reach().index].astype(float)
