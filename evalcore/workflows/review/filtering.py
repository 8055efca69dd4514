"""Narrowing a run's items by what judges and people have said of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from evalcore.domain.errors import InputError, NotFoundError
from evalcore.domain.reviews import Basis, Mode
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import labels, runs, selections
from evalcore.workflows.review.compared_items import compared, scored
from evalcore.workflows.review.labels import LabelTable, categories_in

# "ungraded" is what the team's plan still wants of this reviewer, and "second" is all that they
# have not graded. The others are lists to look through, and items stay in them once graded.
Show = Literal["ungraded", "second", "disagreements", "mine", "overruled", "all"]

UNSCORED = "unscored"
UNGRADED = "ungraded"


@dataclass(frozen=True, slots=True)
class Selection:
    """With a `basis`, the items are those that an agreement figure was worked out from.

    `also` has the rubrics on which each answer is graded after `rubric`, in the same reading.
    `saved` is the id of answers that someone picked, which then come in their order. With the
    id of a `task`, the queue follows that task's plan.
    """

    run: str
    rubric: str = "correctness"
    judge: str | None = None
    mode: Mode = "spot"
    show: Show = "ungraded"
    category: str | None = None
    verdict: str | None = None
    human: str | None = None
    cause: str | None = None
    basis: Basis | None = None
    length: str | None = None
    period: str | None = None
    answers: tuple[str, ...] = ()
    goal: int | None = None
    against: str | None = None
    also: tuple[str, ...] = ()
    saved: int | None = None
    task: int | None = None

    @property
    def is_filtered(self) -> bool:
        about_ratings = self.verdict, self.human, self.cause, self.basis
        return any((*about_ratings, self.category, self.answers, self.against, self.saved))


@workflow("reviewer")
def save_selection(caller: Caller, run: str, answer_ids: Sequence[int]) -> int:
    """Keep these answers under an id, which an address or a task can name."""
    if not answer_ids:
        raise InputError("Select at least one answer.")
    with caller.db.write("quick") as sql:
        return selections.save(sql, runs.named(sql, run).id, answer_ids)


@workflow("reviewer")
def selection_size(caller: Caller, run: str, selection_id: int) -> int:
    """0 for a selection that is not of this run."""
    with caller.db.read() as sql, suppress(NotFoundError):
        return len(selections.answers_of(sql, runs.named(sql, run).id, selection_id))
    return 0


@workflow("reviewer")
def filtered(
    caller: Caller, table: LabelTable, items: pd.DataFrame, selection: Selection
) -> pd.DataFrame:
    if selection.human == UNGRADED:
        items = items[~items.index.isin(table.votes["item_id"])]
        selection = replace(selection, human=None)
    if selection.basis:
        figures = scored(compared(caller, table, selection.basis))
        items = items.join(figures[["human", "length", "period"]], how="inner")
        for column, value in (("length", selection.length), ("period", selection.period)):
            items = items[items[column] == value] if value else items
    elif selection.human or selection.show == "disagreements":
        items = items.join(table.settled(table.votes).rename("human").dropna(), how="inner")
    if selection.show == "disagreements":
        items = items[items["verdict"].notna() & (items["human"] != items["verdict"])]
    if selection.human:
        items = items[items["human"] == selection.human]
    if selection.verdict == UNSCORED:
        items = items[items["verdict"].isna()]
    elif selection.verdict:
        items = items[items["verdict"] == selection.verdict]
    if selection.category:
        items = items[_has(items["categories"], selection.category)]
    if selection.against:
        items = items[items["against"] == selection.against]
    if selection.cause:
        tagged = table.votes["item_id"][_has(table.votes["causes"], selection.cause)]
        items = items[items.index.isin(tagged)]
    if selection.answers or selection.saved:
        with caller.db.read() as sql:
            asked = (
                selections.answers_of(sql, table.run.id, selection.saved)
                if selection.saved
                else labels.answers_keyed(sql, table.run.id, selection.answers)
            )
        turn = items["answer_id"].map({id_: place for place, id_ in enumerate(asked)})
        items = items.loc[turn.dropna().sort_values().index]
    return items


def _has(joined: "pd.Series[str]", name: str) -> "pd.Series[bool]":
    return joined.isin([each for each in joined.unique() if name in categories_in(each)])
