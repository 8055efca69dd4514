"""The share of a run's answers that pass every rubric: by the judges, and corrected by people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evalcore.runtime.caller import Caller, workflow
from evalcore.stats import correction
from evalcore.stats.estimate import Estimate, undefined
from evalcore.stats.intervals import mean
from evalcore.workflows.agreement.correction import correct, graded_passes, sampling_strata
from evalcore.workflows.review.labels import LabelTable


def rubrics_in_play(tables: Sequence[LabelTable]) -> list[LabelTable]:
    """Those with a pass mark that a judge has scored, or if there are none, that people have."""
    usable = [each for each in tables if each.passes and len(each.applicable)]
    judged = [each for each in usable if each.items["verdict"].notna().any()]
    return judged or [each for each in usable if len(each.representative_votes())]


def passes_all(tables: Sequence[LabelTable], answers: pd.DataFrame) -> "pd.Series[float]":
    """1 or 0 for each of the `answers`, or NaN where a verdict is missing or was picked."""
    columns = []
    for table in tables:
        passed = _by_answer(table, table.passed(table.items["verdict"]), answers)
        passed = passed.mask(passed.isna() & answers["failed"], 0)
        columns.append(passed.where(answers.index.isin(table.sample or answers.index)))
    return _lowest(tables, columns, answers)


@workflow("reviewer")
def all_rubrics(
    caller: Caller, tables: Sequence[LabelTable], answers: pd.DataFrame, unasked: int
) -> tuple[Estimate, Estimate]:
    """The judges' figure and the corrected one. `answers` is that of `store.scores`."""
    if not tables:
        nothing = undefined("The run has not been judged on any rubric with a pass mark.")
        return nothing, nothing
    verdicts, conversations = passes_all(tables, answers), answers["conversation"]
    judged = mean(verdicts.dropna(), conversations[verdicts.notna()])
    if not all(table.rounds or table.fully_graded() for table in tables):
        return judged, undefined("People have not graded a random sample on every rubric.")
    if len(tables) == 1 and (own := correct(caller, tables[0])):
        return judged, own.corrected

    # The audits are random, so the answers that they have in common are a random sample too.
    applies = pd.concat([_applies(table, answers) for table in tables], axis=1).any(axis=1)
    grades = _lowest(tables, [_by_answer(t, graded_passes(t), answers) for t in tables], answers)
    strata = pd.concat([_strata(caller, table, answers) for table in tables], axis=1)
    strata = strata.set_axis(range(len(tables)), axis=1)
    groups = strata.groupby(list(strata), dropna=False).ngroup().astype(float)
    groups = groups.mask(strata.isna().any(axis=1), correction.UNSAMPLED)
    for table in tables:
        verdicts = verdicts.mask(_by_answer(table, table.items["tuned"], answers) == 1)
    numbers, distinct = conversations[applies].factorize()

    def of_run(column: "pd.Series[float]", rest: float = np.nan) -> np.ndarray:
        return np.append(column[applies], [rest] * unasked)

    joined = np.append(numbers, np.arange(unasked) + len(distinct))
    found = correction.corrected_rate(
        of_run(verdicts),
        of_run(grades),
        of_run(groups, correction.UNSAMPLED),
        None if len(distinct) == len(numbers) else joined,
    )
    return judged, found.estimate


def _strata(caller: Caller, table: LabelTable, answers: pd.DataFrame) -> "pd.Series[float]":
    """NaN for an answer that had no chance to be graded. Those that need no grade are a stratum."""
    whole = pd.Series(0.0, table.applicable.index)
    own = whole if table.fully_graded() else sampling_strata(caller, table)
    return _by_answer(table, own, answers).where(_applies(table, answers), -1)


def _lowest(
    tables: Sequence[LabelTable], columns: Sequence["pd.Series[float]"], answers: pd.DataFrame
) -> "pd.Series[float]":
    """Each answer's worst result on the rubrics that apply to it, if it has one on all of them."""
    lowest = pd.Series(np.inf, answers.index)
    for table, column in zip(tables, columns, strict=True):
        own = column.where(_applies(table, answers), np.inf)
        lowest = pd.concat([lowest, own], axis=1).min(axis=1, skipna=False)
    return lowest.where(lowest != np.inf)


def _applies(table: LabelTable, answers: pd.DataFrame) -> "pd.Series[bool]":
    excused = table.items["answer_id"][table.items["outcome"] == "not_applicable"]
    return pd.Series(~answers.index.isin(excused), answers.index)


def _by_answer(
    table: LabelTable, by_item: "pd.Series[float]", answers: pd.DataFrame
) -> "pd.Series[float]":
    owners = table.items["answer_id"].reindex(by_item.index)
    return by_item.astype(float).groupby(owners).mean().reindex(answers.index)
