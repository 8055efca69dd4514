"""What people's grades say of two runs: the corrected difference, and their own win rate."""

from dataclasses import dataclass

import pandas as pd

from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.estimate import Estimate, undefined
from evalcore.workflows.agreement.correction import correct
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports.comparison import Change, Outcome, PairedAudit
from evalcore.workflows.reports.values import Values
from evalcore.workflows.review.labels import LabelTable, latest_label_table, rubrics_used
from evalcore.workflows.review.paired_table import PairedTable, paired_table

_WON = {"first": 1.0, "tie": 0.5, "second": 0.0}


@dataclass(frozen=True, slots=True)
class CorrectedChange:
    """`change` is None until a round is finished. `graded` has the questions behind it."""

    audit: PairedAudit
    change: Change | None
    graded: pd.DataFrame


@workflow("reviewer")
def corrected_changes(caller: Caller, base: Values, new: Values) -> dict[str, CorrectedChange]:
    """By rubric, for those whose corrected rate is asked of both runs."""
    found = {}
    for rubric, labels in new.label_tables.items():
        wanted = all(f"{rubric}_corrected" in each.scope.names for each in (base, new))
        if wanted and labels.passes and rubric in base.label_tables:
            table = paired_table(caller, base.label_tables[rubric], labels)
            if len(table.questions) and base.scope.run.id != new.scope.run.id:
                found[rubric] = _corrected(caller, table)
    return found


def _corrected(caller: Caller, table: PairedTable) -> CorrectedChange:
    sample, counted = table.sample(), table.questions[table.counted()]
    known = (counted["low_base"] == counted["high_base"]) & (
        counted["low_new"] == counted["high_new"]
    )
    graded = counted[known].assign(gain=counted["low_new"] - counted["low_base"])
    is_open = table.finished_rounds < max(table.rounds, default=0) and not table.is_complete
    audit = PairedAudit(
        source=table.source,
        questions=len(table.questions),
        identical=len(table.questions) - len(table.differing),
        drawn=len(table.drawn),
        finished=int(table.drawn["finished"].sum()),
        is_open=is_open,
        rounds=table.finished_rounds,
        unsettled=int((~known).sum()),
        left=0 if table.is_complete else len(table.differing) - len(table.drawn),
        more=None if is_open else sample.questions_to_settle(),
    )
    if not (table.source and len(counted)):
        return CorrectedChange(audit, None, graded)
    difference = sample.difference()
    low, high = difference.estimate.low, difference.estimate.high
    outcome: Outcome = "not_compared"
    if low is not None and high is not None:
        outcome = "better" if low > 0 else "worse" if high < 0 else "within_noise"
    change = Change(
        _own_rate(caller, table.base),
        _own_rate(caller, table.new),
        difference.estimate,
        int((graded["gain"] > 0).sum()),
        int((graded["gain"] < 0).sum()),
        difference.p_value,
        outcome,
    )
    return CorrectedChange(audit, change, graded)


def _own_rate(caller: Caller, labels: LabelTable) -> Estimate:
    if correction := correct(caller, labels):
        return correction.corrected
    return undefined(
        "A paired audit measures the difference. A run's own rate needs its own audit."
    )


@workflow("reviewer")
def pair_grades(caller: Caller, base: str, new: str) -> pd.DataFrame:
    """People's labels on pairs of the runs' answers, as `store.scores.pair_verdicts` has a judge's.

    They come from whichever run and pair rubric has most. `won` is missing where reviewers tie.
    """
    rubrics, found = list_rubrics(caller), [pd.DataFrame()]
    for run, rival in ((new, base), (base, new)):
        for name in (each for each in rubrics_used(caller, run) if rubrics[each].scale == "pair"):
            table = latest_label_table(caller, run, name)
            pairs = table.items.index[table.items["against"] == rival]
            # The likely mistakes of the judge are no fair sample of the pairs.
            votes = table.votes[table.votes["item_id"].isin(pairs) & ~table.votes["picked"]]
            won = table.measured(votes).map(_WON).astype(float)
            answers = table.items["answer_id"].reindex(won.index)
            found.append(
                pd.DataFrame({"answer_id": answers, "won": won if run == new else 1 - won})
            )
    return max(found, key=len)
