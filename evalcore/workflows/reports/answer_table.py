"""A run's answers as one table: those behind a figure, or those that a search finds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from evalcore.domain.ratings import Case
from evalcore.metrics.failures import Failure
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import answer_search, labels, runs, scores, selections
from evalcore.store.answer_search import Contents as Contents
from evalcore.store.answer_search import Search as Search
from evalcore.store.scores import Dimension
from evalcore.workflows.reports.measuring import DEFAULT_K
from evalcore.workflows.reports.ranked_answers import ranked
from evalcore.workflows.review.blindness import note_shown
from evalcore.workflows.review.filtering import Selection, filtered
from evalcore.workflows.review.labels import LabelTable, categories_in, rubrics_used
from evalcore.workflows.review.queues import table_to_review


@dataclass(frozen=True, slots=True)
class Filters:
    """`ratings` names the run, rubric and judge, and may narrow by verdicts and grades.

    `short_on` is a metric or a kind of failure, as `ranked` takes it.
    """

    ratings: Selection
    search: Search = field(default_factory=Search)
    group: tuple[Dimension, str] | None = None
    short_on: str | None = None
    k: int = DEFAULT_K

    @property
    def by_ratings(self) -> bool:
        asked = replace(self.ratings, answers=(), saved=None)
        return asked.is_filtered or asked.show == "disagreements"

    @property
    def reveals_ratings(self) -> bool:
        """Whether being on the list tells what a judge or another reviewer said of an answer."""
        return self.by_ratings or bool(self.short_on)


@dataclass(frozen=True, slots=True)
class Found:
    """The answers in order. With `short_on`, the worst are first and each has its `failures`."""

    answer_ids: list[int]
    failures: dict[int, Failure] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Line:
    """`grades` has each reviewer's label, unless a ruling has settled them."""

    id: int
    key: str
    case: Case
    verdict: str | None = None
    grades: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()


@workflow("reviewer")
def contents_of(caller: Caller, run: str) -> Contents:
    with caller.db.read() as sql:
        return answer_search.contents(sql, runs.named(sql, run).id)


@workflow("reviewer")
def metadata_values(caller: Caller, run: str, name: str) -> dict[str, int]:
    with caller.db.read() as sql:
        return answer_search.metadata_values(sql, runs.named(sql, run).id, name)


@workflow("reviewer")
def find_answers(caller: Caller, filters: Filters) -> Found:
    """This shows nothing, so it leaves the caller as blind as they were."""
    asked, failures = filters.ratings, dict[int, Failure]()
    with caller.db.read() as sql:
        run_id = runs.named(sql, asked.run).id
        # The last of these gives the order.
        lists = [answer_search.matching(sql, run_id, filters.search)]
        if filters.group:
            lists.insert(0, scores.groups(sql, run_id, filters.group[0]).get(filters.group[1], []))
        if asked.saved:
            lists.append(selections.answers_of(sql, run_id, asked.saved))
        if asked.answers:
            lists.append(labels.answers_keyed(sql, run_id, asked.answers))
    if filters.by_ratings:
        table = _label_table(caller, asked)
        items = filtered(caller, table, table.items, asked) if table else None
        lists.insert(0, [] if items is None else items["answer_id"].tolist())
    if filters.short_on:
        layers = ranked(caller, asked.run, filters.k, filters.short_on, asked.judge)
        failures = {id_: layer for id_, layer in layers.items() if layer}
        lists.append(list(layers))
    *others, found = lists
    for allowed in map(set, others):
        found = [id_ for id_ in found if id_ in allowed]
    return Found(found, failures)


@workflow("reviewer")
def lines_of(
    caller: Caller, asked: Selection, answer_ids: Sequence[int], *, with_ratings: bool
) -> list[Line]:
    """Seeing the verdicts and grades of these answers ends the caller's blindness to them."""
    with caller.db.read() as sql:
        keys = answer_search.keys_of(sql, answer_ids)
        cases = dict(zip(sorted(keys), scores.cases(sql, answer_ids).values(), strict=True))
    lines = [Line(id_, keys[id_], cases[id_]) for id_ in answer_ids if id_ in keys]
    if not with_ratings:
        return lines
    note_shown(caller, list(keys))
    table = _label_table(caller, asked)
    return _with_ratings(lines, table) if table else lines


def _with_ratings(lines: list[Line], table: LabelTable) -> list[Line]:
    items = table.items[table.items["answer_id"].isin([line.id for line in lines])]
    grades, causes = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
    for vote in table.votes[table.votes["item_id"].isin(items.index)].to_dict("records"):
        grades[vote["item_id"]].append(vote["label"])
        causes[vote["item_id"]] += categories_in(vote["causes"])
    said = {
        item["answer_id"]: (
            None if pd.isna(item["verdict"]) else item["verdict"],
            tuple(grades[id_]) if pd.isna(item["adjudication"]) else (item["adjudication"],),
            tuple(dict.fromkeys(causes[id_])),
        )
        for id_, item in zip(items.index, items.to_dict("records"), strict=True)
    }
    return [Line(each.id, each.key, each.case, *said.get(each.id, ())) for each in lines]


def _label_table(caller: Caller, asked: Selection) -> LabelTable | None:
    """None for a rubric that the run has not been rated on, which looking must not change."""
    if asked.rubric not in rubrics_used(caller, asked.run):
        return None
    with caller.db.read() as sql:
        changes = labels.last_changes(sql)
    name = "to review", asked.run, asked.rubric, asked.judge
    return caller.workspace.recent.get(name, changes, lambda: table_to_review(caller, asked))
