"""One run as a table: a row an answer, a column a metric, and NaN where there is no score."""

from dataclasses import dataclass

import pandas as pd

from evalcore.domain.errors import NotFoundError
from evalcore.metrics import table
from evalcore.metrics.failures import failure_of
from evalcore.stats.estimate import Estimate
from evalcore.stats.intervals import mean
from evalcore.store import scores
from evalcore.workflows.caller import Caller, workflow
from evalcore.workflows.catalogue import list_rubrics
from evalcore.workflows.labels import Sheet, judges_on, sheet_of
from evalcore.workflows.runs.measuring import BASIS, RANK, formula_of
from evalcore.workflows.runs.scope import Scope, rubric_metrics


@dataclass(frozen=True, slots=True)
class Values:
    """The frames share an index of answer ids.

    `answers` is that of `store.scores`, with the columns `RANK` and `BASIS`. `due` says, for
    each judged metric, which answers should have a score.
    """

    scope: Scope
    answers: pd.DataFrame
    metrics: pd.DataFrame
    due: pd.DataFrame
    sheets: dict[str, Sheet]

    def estimates(self, answer_ids: list[int] | None = None) -> dict[str, Estimate]:
        rows = slice(None) if answer_ids is None else self.answers.index.isin(answer_ids)
        questions = self.answers["question_id"].to_numpy()[rows]
        columns = zip(self.metrics.columns, self.metrics.to_numpy()[rows].T, strict=True)
        return {name: mean(v[scored := pd.notna(v)], questions[scored]) for name, v in columns}

    def judges(self) -> dict[str, str]:
        """The version that each rubric's figures come from."""
        return {name: sheet.judge.reference for name, sheet in self.sheets.items() if sheet.judge}

    def failures(self) -> "pd.Series[str]":
        """The layer at which each failed answer went wrong. People's labels beat the judge's."""
        correct = self._passed("correctness").fillna(self._passed("correctness_score"))
        for name, wrong in (("wrong_refusals", 1), ("empty_answers", 1), ("right_refusals", 0)):
            if name in self.metrics:
                correct = correct.mask(correct.isna() & (self.metrics[name] == wrong), 0.0)
        rows = zip(
            self.answers["failed"],
            self.answers[RANK],
            correct,
            self._passed("faithfulness"),
            strict=True,
        )
        layers = [
            failure_of(
                failed=failed,
                rank=None if pd.isna(rank) else int(rank),
                correct=None if pd.isna(right) else bool(right),
                faithful=None if pd.isna(faithful) else bool(faithful),
                k=self.scope.k,
            )
            for failed, rank, right, faithful in rows
        ]
        return pd.Series(layers, self.answers.index, dtype="str").dropna()

    def _passed(self, rubric: str) -> "pd.Series[float]":
        sheet = self.sheets.get(rubric)
        if sheet is None:
            return pd.Series(float("nan"), self.answers.index)
        labels = sheet.settled(sheet.votes).reindex(sheet.items.index)
        passed = _passes(sheet, labels).fillna(_passes(sheet, sheet.items["verdict"]))
        return _by_answer(sheet, passed).reindex(self.answers.index)


@workflow("reviewer")
def values_of(caller: Caller, scope: Scope) -> Values:
    judged = rubric_metrics(list_rubrics(caller))
    saved = [name for name in scope.names if table.built_in(name) or name not in judged]
    with caller.db.read() as sql:
        answers = scores.answers(sql, scope.run.id)
        formulas = {name: formula_of(name) for name in (*saved, RANK, BASIS)}
        found = scores.table(sql, scope.run.id, formulas)
    failed = answers["failed"]
    rubrics = {name: judged[name].name for name in scope.names if name not in saved}
    sheets = _sheets(caller, scope, list(dict.fromkeys(rubrics.values())))
    columns = {name: found[name] for name in saved if _applies(found[name].notna(), failed)}
    due = {}
    for name, rubric in rubrics.items():
        sheet = sheets[rubric]
        if sheet.judge is None or name == f"{rubric}_corrected":
            continue
        excused = sheet.items["answer_id"][sheet.items["outcome"] == "not_applicable"]
        applicable = pd.Series(~answers.index.isin(excused), answers.index)
        if _applies(applicable, failed):
            rated = _passes(sheet, sheet.items["verdict"]) if name == rubric else _scaled(sheet)
            column = _by_answer(sheet, rated).reindex(answers.index)
            # A system that failed counts against the system, whether or not it was judged.
            columns[name], due[name] = (
                column.mask(column.isna() & failed & applicable, 0),
                applicable,
            )
    metrics = {name: columns[name] for name in scope.names if name in columns}
    return Values(
        scope,
        answers.join(found[[RANK, BASIS]]),
        pd.DataFrame(metrics, answers.index, dtype=float),
        pd.DataFrame(due, answers.index),
        sheets,
    )


def _applies(has_value: "pd.Series[bool]", failed: "pd.Series[bool]") -> bool:
    """Its timeouts do not give a hit rate of 0 to a system that never reports contexts."""
    return bool(has_value.any() if failed.all() else has_value[~failed].any())


def _sheets(caller: Caller, scope: Scope, rubrics: list[str]) -> dict[str, Sheet]:
    """With the judge that was asked for where it has rated the run, else the last chosen."""
    sheets, met = {}, False
    for rubric in rubrics:
        judges = judges_on(caller, scope.run.name, rubric)
        wanted = [judge for judge in judges if scope.judge in (judge.name, judge.reference)]
        chosen = next((judge.reference for judge in wanted or judges), None)
        sheets[rubric] = sheet_of(caller, scope.run.name, rubric, chosen)
        met = met or bool(wanted)
    if scope.judge and rubrics and not met:
        raise NotFoundError(
            "No judge named “{name}” has rated “{run}”.", name=scope.judge, run=scope.run.name
        )
    return sheets


def _passes(sheet: Sheet, labels: "pd.Series[str]") -> "pd.Series[float]":
    return labels.isin(sheet.passes).astype(float).where(labels.notna())


def _scaled(sheet: Sheet) -> "pd.Series[float]":
    """From 0 at the bottom of the scale to 1 at its top."""
    labels = pd.to_numeric(sheet.items["verdict"].astype("str"), errors="coerce")
    lowest, highest = int(sheet.rubric.labels[0]), int(sheet.rubric.labels[-1])
    return (sheet.items["score"].fillna(labels).where(labels.notna()) - lowest) / (highest - lowest)


def _by_answer(sheet: Sheet, by_item: "pd.Series[float]") -> "pd.Series[float]":
    return by_item.set_axis(sheet.items["answer_id"])
