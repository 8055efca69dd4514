"""The answers behind a figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import cast

import pandas as pd

from evalcore.domain.ratings import Case
from evalcore.metrics.failures import Failure
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import answer_search, labels, runs, scores
from evalcore.workflows.reports.all_rubrics import passes_all, rubrics_in_play
from evalcore.workflows.reports.causes import tagged
from evalcore.workflows.reports.scope import cached_result, scope_of
from evalcore.workflows.reports.values import Values, values_of
from evalcore.workflows.reports.wording import lower_is_better
from evalcore.workflows.review.blindness import note_shown

SHOWN = 20


@dataclass(frozen=True, slots=True)
class _Ranking:
    failures: dict[int, Failure | None]


@workflow("reviewer")
def ranked(
    caller: Caller, run_name: str, k: int, of: str = "#", judge: str | None = None
) -> dict[int, Failure | None]:
    """The ids of the answers that fall short, worst first, with the layer at which each failed.

    `of` is a metric, "#" with a layer of failure, "#" alone for every failure, or "@" with a
    cause that people tagged.
    """
    scope = scope_of(caller, run_name, [k], judge=judge)

    def work() -> _Ranking:
        values = values_of(caller, scope)
        layers, shortfall = values.failures(), _shortfall(values)
        overall = shortfall.drop(columns=values.set_aside()).mean(axis="columns")
        order = overall.sort_values(ascending=False, kind="stable").index
        if of in scope.overall:
            in_play = rubrics_in_play(list(values.label_tables.values()))
            shortfall[of] = 1 - passes_all(in_play, values.answers)
        if of in shortfall:
            own = shortfall[of].loc[order]
            order = own[own > 0].sort_values(ascending=False, kind="stable").index
        elif of.startswith("@"):
            order = order[order.isin(list(tagged(values).get(of[1:], ())))]
        else:
            order = order[order.isin((layers if of == "#" else layers["#" + layers == of]).index)]
        failed = cast("dict[int, Failure]", layers.to_dict())
        return _Ranking({id_: failed.get(id_) for id_ in order.tolist()})

    return cached_result(caller, _Ranking, [scope], of, work).failures


@workflow("reviewer")
def worst_answers(
    caller: Caller, run_name: str, k: int, judge: str | None = None
) -> dict[str, Failure | None]:
    """The first few failures, by their answers' keys."""
    first = dict(islice(ranked(caller, run_name, k, judge=judge).items(), SHOWN))
    with caller.db.read() as sql:
        keys = answer_search.keys_of(sql, list(first))
    return {keys[id_]: failure for id_, failure in first.items()}


@workflow("reviewer")
def show_answers(caller: Caller, run_name: str, keys: Sequence[str]) -> dict[str, Case]:
    """The answers' content. The list reveals their verdicts, so the caller is no longer blind."""
    with caller.db.read() as sql:
        answer_ids = labels.answers_keyed(sql, runs.named(sql, run_name).id, keys)
        found = dict(zip(sorted(answer_ids), scores.cases(sql, answer_ids).values(), strict=True))
    note_shown(caller, answer_ids)
    return {key: found[id_] for key, id_ in zip(dict.fromkeys(keys), answer_ids, strict=True)}


def _shortfall(values: Values) -> pd.DataFrame:
    """How far each score is from the best possible."""
    return pd.DataFrame(
        {
            name: column if lower_is_better(str(name)) else max(column.max(), 1) - column
            for name, column in values.metrics.items()
        },
        values.metrics.index,
    )
