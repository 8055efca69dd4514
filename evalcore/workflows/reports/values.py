"""One run as a table: a row an answer, a column a metric, and NaN where there is no score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import pandas as pd

from evalcore.domain.errors import NotFoundError
from evalcore.domain.rubrics import Traits
from evalcore.metrics import registry
from evalcore.metrics.failures import Failure, failure_of
from evalcore.runtime.caller import Caller, workflow
from evalcore.stats.estimate import Estimate
from evalcore.stats.intervals import mean
from evalcore.store import scores
from evalcore.workflows.agreement.trust import conclude
from evalcore.workflows.judging.rubric_list import list_rubrics
from evalcore.workflows.reports.key_points import judged_coverage
from evalcore.workflows.reports.measuring import POINT_COVERAGE, formula_of
from evalcore.workflows.reports.results import Coverage
from evalcore.workflows.reports.scope import Scope, judges_by_rubric, rubric_metrics
from evalcore.workflows.reports.scorers import BASES, BASIS, RANK
from evalcore.workflows.review.labels import LabelTable, label_table, rubrics_used

# Answers are long when their median size in UTF-8 is over this, which is about 40 English words
# or 80 Chinese characters.
_LONG_BYTES = 240
_UNKNOWN = -1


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
    label_tables: dict[str, LabelTable]

    def estimates(self, answer_ids: list[int] | None = None) -> dict[str, Estimate]:
        rows = slice(None) if answer_ids is None else self.answers.index.isin(answer_ids)
        conversations = self.answers["conversation"].to_numpy()[rows]
        columns = zip(self.metrics.columns, self.metrics.to_numpy()[rows].T, strict=True)
        return {name: mean(v[scored := pd.notna(v)], conversations[scored]) for name, v in columns}

    def set_aside(self) -> list[str]:
        """The metrics that say little because the answers are long, unless they were asked for."""
        if self.scope.named or not self.answers["bytes"].astype(float).median() > _LONG_BYTES:
            return []
        found = {name: registry.built_in(name) for name in self.metrics.columns}
        return [name for name, metric in found.items() if metric and metric.counts_shared_words]

    def guessed(self) -> "pd.Series[bool]":
        """The answers whose retrieval is only guessed, from the golden answer's keywords."""
        return self.answers[BASIS] == BASES.index("keywords")

    def judges(self) -> dict[str, str]:
        """The version that each rubric's figures come from."""
        return {
            name: table.judge.reference for name, table in self.label_tables.items() if table.judge
        }

    def failures(self) -> "pd.Series[str]":
        """The layer at which each failed answer went wrong. People's labels beat the judge's."""
        correct = self._passed(lambda traits: traits.role == "correct")
        for name, wrong in (("wrong_refusals", 1), ("empty_answers", 1), ("right_refusals", 0)):
            if name in self.metrics:
                correct = correct.mask(correct.isna() & (self.metrics[name] == wrong), 0.0)
        signs = (
            self.answers["failed"],
            self.answers[RANK].mask(self.guessed()),
            correct,
            self._passed(lambda traits: traits.role == "faithful"),
            self._passed(lambda traits: traits.detail == "points"),
        )
        rows = zip(*(each.fillna(_UNKNOWN).tolist() for each in signs), strict=True)
        layers = [_layer(*row, self.scope.k) for row in rows]
        return pd.Series(layers, self.answers.index, dtype="str").dropna()

    def _passed(self, is_wanted: Callable[[Traits], bool]) -> "pd.Series[float]":
        """Whether each answer passed the first rubric of that kind that has rated it."""
        found = pd.Series(float("nan"), self.answers.index)
        for table in self.label_tables.values():
            if is_wanted(table.rubric.traits):
                labels = table.settled(table.votes).reindex(table.items.index)
                passed = table.passed(labels).fillna(table.passed(table.items["verdict"]))
                found = found.fillna(_by_answer(table, passed))
        return found


@workflow("reviewer")
def values_of(caller: Caller, scope: Scope) -> Values:
    judged = rubric_metrics(list_rubrics(caller))
    saved, run_id = scope.formulas, scope.run.id
    with caller.db.read() as sql:
        version = scope.run, scores.ratings_hash(sql, run_id)
        read = partial(scores.answers, sql, run_id)
        answers = caller.workspace.recent.get(("answers", run_id), version, read)
        found = _saved_scores(caller, scope, version).reindex(answers.index)
    failed = answers["failed"]
    rubrics = {name: judged[name].name for name in scope.names if name not in saved}
    known = list_rubrics(caller)
    rated = rubrics_used(caller, scope.run.name) if scope.overall else []
    wanted = [*rubrics.values(), *scope.labelled, *(name for name in rated if known[name].passes)]
    label_tables = _label_tables(caller, scope, list(dict.fromkeys(wanted)), version)
    columns = {name: found[name] for name in saved if _applies(found[name].notna(), failed)}
    due = {}
    for name, rubric in rubrics.items():
        table = label_tables[rubric]
        if table.judge is None or name == f"{rubric}_corrected":
            continue
        excused = table.items["answer_id"][table.items["outcome"] == "not_applicable"]
        applicable = pd.Series(~answers.index.isin(excused), answers.index)
        column = _by_answer(table, _rated(table, name)).reindex(answers.index)
        # Verdicts that were imported with neither ticks nor scores give no coverage.
        if _applies(column.notna() if name == POINT_COVERAGE != rubric else applicable, failed):
            # A system that failed counts against the system, whether or not it was judged.
            column, due[name] = column.mask(column.isna() & failed & applicable, 0), applicable
            columns[name] = column.where(answers.index.isin(table.sample or answers.index))
    metrics = {name: columns[name] for name in scope.names if name in columns}
    return Values(
        scope,
        answers.join(found[[RANK, BASIS]]),
        pd.DataFrame(metrics, answers.index, dtype=float),
        pd.DataFrame(due, answers.index),
        label_tables,
    )


@workflow("reviewer")
def coverage_of(caller: Caller, values: Values) -> dict[str, Coverage]:
    found = {}
    for name, table in values.label_tables.items():
        conclusion, items = conclude(caller, table), table.items
        excused = items["answer_id"][items["outcome"] == "not_applicable"]
        scored = values.answers.index.isin(items["answer_id"][items["verdict"].notna()])
        due = ~values.answers.index.isin(excused)
        found[name] = Coverage(
            judge=table.judge.reference if table.judge else None,
            scored=int((due & (scored | values.answers["failed"])).sum()),
            due=int(due.sum()),
            items=conclusion.items,
            graded=table.representative_votes()["item_id"].nunique(),
            tied=conclusion.tied,
            unsampled=conclusion.unsampled,
            checked=conclusion.kappa.n,
            decision=conclusion.decision,
            role=table.rubric.traits.role if table.rubric.scale == "pass_fail" else None,
            sample=0 if table.sample is None else len(table.standing),
            waiting=len(table.awaiting_audit()),
        )
    return found


def _saved_scores(caller: Caller, scope: Scope, version: object) -> pd.DataFrame:
    formulas = scope.formulas | {name: formula_of(name) for name in (RANK, BASIS)}
    if not scope.measured:
        return pd.DataFrame(columns=list(formulas), dtype=float)
    with caller.db.read() as sql:
        version = version, scores.scores_hash(sql, scope.run.id), formulas
        read = partial(scores.table, sql, scope.run.id, formulas)
        return caller.workspace.recent.get(("scores", scope.run.id), version, read)


@lru_cache(maxsize=1024)  # A large run has few different rows.
def _layer(
    failed: bool, rank: float, correct: float, faithful: float, complete: float, k: int
) -> Failure | None:
    return failure_of(
        failed=failed,
        rank=None if rank == _UNKNOWN else int(rank),
        correct=None if correct == _UNKNOWN else bool(correct),
        faithful=None if faithful == _UNKNOWN else bool(faithful),
        complete=None if complete == _UNKNOWN else bool(complete),
        k=k,
    )


def _applies(has_value: "pd.Series[bool]", failed: "pd.Series[bool]") -> bool:
    """Failed answers score 0, but that alone must not give a run a metric that it lacks."""
    return bool(has_value.any() if failed.all() else has_value[~failed].any())


def _label_tables(
    caller: Caller, scope: Scope, rubrics: list[str], version: object
) -> dict[str, LabelTable]:
    """With the judge that was asked for where it has rated the run, else the one in use."""
    judges, label_tables = judges_by_rubric(caller, scope.run.name), {}
    wanted = {
        rubric: [each for each in versions if scope.judge in (each.name, each.reference)]
        for rubric, versions in judges.items()
    }
    if scope.judge and rubrics and not any(map(wanted.get, rubrics if scope.named else wanted)):
        raise NotFoundError(
            "No judge named “{name}” has rated “{run}”.", name=scope.judge, run=scope.run.name
        )
    for rubric in rubrics:
        versions = wanted.get(rubric) or judges.get(rubric)
        chosen = versions[0].reference if versions else None
        asked = scope.run.name, rubric, chosen
        read = partial(label_table, caller, *asked)
        label_tables[rubric] = caller.workspace.recent.get(("labels", *asked), version, read)
    return label_tables


def _rated(table: LabelTable, metric: str) -> "pd.Series[float]":
    if metric == table.rubric.name:
        return table.passed(table.items["verdict"])
    return judged_coverage(table) if metric == POINT_COVERAGE else _scaled(table)


def _scaled(table: LabelTable) -> "pd.Series[float]":
    """From 0 at the bottom of the scale to 1 at its top."""
    labels = pd.to_numeric(table.items["verdict"].astype("str"), errors="coerce")
    lowest, highest = int(table.rubric.labels[0]), int(table.rubric.labels[-1])
    return (table.items["score"].fillna(labels).where(labels.notna()) - lowest) / (highest - lowest)


def _by_answer(table: LabelTable, by_item: "pd.Series[float]") -> "pd.Series[float]":
    return by_item.groupby(table.items["answer_id"]).mean()
