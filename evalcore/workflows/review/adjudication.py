"""Settling items on which reviewers differ. The judge's verdict is kept out of it."""

from dataclasses import dataclass

from evalcore.domain.errors import ConflictError, InputError
from evalcore.domain.ratings import Item
from evalcore.domain.reviews import Grade
from evalcore.domain.rows import RecordedAdjudication
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import grades, items, labels, runs
from evalcore.store.sql import Sql
from evalcore.workflows.judging.rubric_list import rubric_named
from evalcore.workflows.review.grading import ReviewScope
from evalcore.workflows.review.history import Earlier, history_of
from evalcore.workflows.review.labels import latest_label_table
from evalcore.workflows.review.reviewers import reviewer_name


@dataclass(frozen=True, slots=True)
class Conflicts:
    """Item ids. `tied` have no human label until settled; `outvoted` have their majority's.

    `corrected` had grades that stopped counting when their question was corrected.
    """

    tied: list[int]
    outvoted: list[int]
    settled: list[int]
    corrected: list[int]


@dataclass(frozen=True, slots=True)
class Dispute:
    """`grades` has each reviewer's in order: one, or a blind one and what they changed it to."""

    item: Item
    grades: dict[str, tuple[Grade, ...]]
    ruling: RecordedAdjudication | None
    history: tuple[Earlier, ...]


@workflow("expert")
def list_conflicts(caller: Caller, run: str, rubric: str) -> Conflicts:
    """Reviewers differ when their last grades do, or their blind ones did."""
    table = latest_label_table(caller, run, rubric)
    distinct = table.votes.groupby("item_id")[["label", "blind_label"]].nunique().max(axis=1)
    differing = table.items[table.items.index.isin(distinct.index[distinct > 1])]
    votes = table.votes[table.votes["item_id"].isin(differing.index)]
    tied = table.settled(votes).isna() | table.measured(votes).isna()
    settled = differing["adjudication"].notna()
    ids = differing.index
    with caller.db.read() as sql:
        corrected = items.with_history(sql, table.run.id, rubric, graded=True)
    outvoted = ids[~tied & ~settled]
    return Conflicts(ids[tied].tolist(), outvoted.tolist(), ids[settled].tolist(), corrected)


@workflow("expert")
def ties_and_rulings(caller: Caller, run: str, rubric: str, after: int) -> tuple[int, list[str]]:
    """How many items are tied, and who settled each of those that were settled after that id."""
    with caller.db.read() as sql:
        rulers = labels.rulers_after(sql, runs.named(sql, run).id, rubric, after)
    return len(list_conflicts(caller, run, rubric).tied), rulers


@workflow("expert")
def dispute_of(caller: Caller, run: str, rubric: str, item_id: int) -> Dispute:
    """For a retired item, this is the dispute on the one now in its place."""
    with caller.db.write("quick") as sql:
        scope = _scope(caller, run, rubric)
        dispute = _dispute(sql, scope, items.successor(sql, item_id) or item_id)
        grades.expose(sql, scope.reviewer, [dispute.item.answer_id])
        return dispute


@workflow("expert")
def adjudicate(
    caller: Caller,
    run: str,
    rubric: str,
    item_id: int,
    label: str,
    reason: str,
    seen: Dispute | None = None,
) -> None:
    """Give the item its final label. The grades stay as they were.

    Raises `ConflictError` if the item, its ruling or its grades are no longer those `seen`.
    """
    if not reason.strip():
        raise InputError("Say why, so that the reviewers can learn from it.")
    with caller.db.write("quick") as sql:
        scope = _scope(caller, run, rubric)
        scope.check(label, reason)
        scope.answer_id(sql, item_id)
        now = _dispute(sql, scope, item_id)
        if seen and now.ruling and now.ruling != seen.ruling:
            raise ConflictError(
                "Not saved: {name} settled it while you had it open. Read that ruling, and settle "
                "it again if yours should replace it.",
                name=now.ruling.reviewer,
            )
        if seen and now.grades != seen.grades:
            raise ConflictError(
                "Not saved: the grades changed while you had it open. Read them, and settle it "
                "again."
            )
        if not now.grades:
            raise InputError("Nobody has graded it as it stands, so there is nothing to settle.")
        grades.add_ruling(sql, item_id, scope.reviewer, label, reason, scope.rubric)


def _dispute(sql: Sql, scope: ReviewScope, item_id: int) -> Dispute:
    item, sources = scope.item(sql, item_id), scope.sources(item_id)
    given = grades.on_items(sql, sources)
    last = {grade.reviewer: grade for grade in given}
    blind = {grade.reviewer: grade for grade in given if grade.blind}
    said = {
        name: tuple(dict.fromkeys([blind.get(name, each), each])) for name, each in last.items()
    }
    history = tuple(history_of(sql, scope.run.id, item))
    return Dispute(item, said, grades.last_adjudication(sql, sources), history)


def _scope(caller: Caller, run: str, rubric: str) -> ReviewScope:
    with caller.db.read() as sql:
        found, definition = runs.named(sql, run), rubric_named(caller, rubric)
        twins = labels.twins(sql, found.id)
    return ReviewScope(reviewer_name(caller), found, definition, None, "spot", twins)
