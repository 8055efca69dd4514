"""Settling items on which reviewers differ. The judge's verdict is kept out of it."""

from dataclasses import dataclass

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.ratings import Item
from evalcore.domain.reviews import Grade
from evalcore.domain.rows import RecordedAdjudication
from evalcore.store import grades, labels, recorded, runs
from evalcore.workflows.caller import Caller, workflow
from evalcore.workflows.catalogue import rubric_named
from evalcore.workflows.grading import Sitting
from evalcore.workflows.labels import latest_sheet


@dataclass(frozen=True, slots=True)
class Conflicts:
    """Item ids. `tied` have no human label until settled; `outvoted` have their majority's."""

    tied: list[int]
    outvoted: list[int]
    settled: list[int]


@dataclass(frozen=True, slots=True)
class Dispute:
    """`grades` has each reviewer's in order: one, or a blind one and what they changed it to."""

    item: Item
    grades: dict[str, tuple[Grade, ...]]
    ruling: RecordedAdjudication | None


@workflow("expert")
def list_conflicts(caller: Caller, run: str, rubric: str) -> Conflicts:
    """Reviewers differ when their last grades do, or their blind ones did."""
    sheet = latest_sheet(caller, run, rubric)
    distinct = sheet.votes.groupby("item_id")[["label", "blind_label"]].nunique().max(axis=1)
    differing = sheet.items[sheet.items.index.isin(distinct.index[distinct > 1])]
    votes = sheet.votes[sheet.votes["item_id"].isin(differing.index)]
    tied = sheet.settled(votes).isna() | sheet.measured(votes).isna()
    settled = differing["adjudication"].notna()
    ids = differing.index
    return Conflicts(ids[tied].tolist(), ids[~tied & ~settled].tolist(), ids[settled].tolist())


@workflow("expert")
def dispute_of(caller: Caller, run: str, rubric: str, item_id: int) -> Dispute:
    with caller.db.write() as sql:
        sitting = _sitting(caller, run, rubric)
        item = sitting.item(sql, item_id)
        grades.expose(sql, caller.name, [item.answer_id])
        sources = [item_id, *labels.twins(sql, sitting.run.id).get(item_id, ())]
        history, ruling = grades.on_items(sql, sources), grades.last_adjudication(sql, sources)
    last = {grade.reviewer: grade for grade in history}
    blind = {grade.reviewer: grade for grade in history if grade.blind}
    said = {
        name: tuple(dict.fromkeys([blind.get(name, each), each])) for name, each in last.items()
    }
    return Dispute(item, said, ruling)


@workflow("expert")
def adjudicate(
    caller: Caller, run: str, rubric: str, item_id: int, label: str, reason: str
) -> None:
    """Give the item its final label. The grades stay as they were."""
    if not reason.strip():
        raise InputError("Say why, so that the reviewers can learn from it.")
    if len(reason) > limits.FIELD_CHARACTERS:
        raise InputError(
            "A note can have at most {most:,} characters.", most=limits.FIELD_CHARACTERS
        )
    with caller.db.write() as sql:
        sitting = _sitting(caller, run, rubric)
        if label not in sitting.rubric.labels:
            raise InputError("“{label}” is not a label of this rubric.", label=label)
        ruling = RecordedAdjudication(caller.name, rubric, label, reason)
        recorded.add_adjudications(sql, [(sitting.item(sql, item_id).id, ruling)])


def _sitting(caller: Caller, run: str, rubric: str) -> Sitting:
    with caller.db.read() as sql:
        return Sitting(runs.named(sql, run), rubric_named(caller, rubric), None, "spot", {})
