"""Grading an answer on several rubrics in one reading. Their items share one queue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evalcore.runtime.caller import Caller, workflow
from evalcore.store import audits, items, runs
from evalcore.store.sql import Sql
from evalcore.workflows.review.grading import ReviewScope
from evalcore.workflows.review.labels import LabelTable, judges_on, rubrics_used
from evalcore.workflows.review.queues import ReviewQueue, Selection, queue_for, table_to_review


@dataclass(frozen=True, slots=True)
class Step:
    """One rubric of a reading, with the reviewer's own label on it, if any."""

    scope: ReviewScope
    item_id: int
    label: str | None


class Scopes:
    """The scope of each rubric, in the order of grading. With one rubric, it makes no query."""

    def __init__(self, scopes: Sequence[ReviewScope]) -> None:
        self.first = scopes[0]
        self._by_rubric = {each.rubric.name: each for each in scopes}
        self.several = len(scopes) > 1

    def of(self, sql: Sql, item_id: int) -> ReviewScope:
        name = items.rubric_of(sql, item_id) if self.several else None
        return self._by_rubric.get(name or "", self.first)

    def reading(self, sql: Sql, item_id: int) -> dict[int, ReviewScope]:
        """The items of this item's answer, itself included."""
        if not self.several:
            return {item_id: self.first}
        found = items.of_same_answer(sql, item_id)
        return {found[name]: scope for name, scope in self._by_rubric.items() if name in found}

    def steps(self, sql: Sql, item_id: int, queue: ReviewQueue) -> tuple[Step, ...]:
        """The items of its answer that the reviewer has graded, or that the queue asks of them."""
        reading = self.reading(sql, item_id)
        given, steps = self.first.grades(sql, reading), []
        for id_, scope in reading.items():
            mine = given[id_].get(scope.reviewer)
            if mine or id_ == item_id or _is_asked(sql, queue, id_, len(given[id_])):
                steps.append(Step(scope, id_, mine.label if mine else None))
        return tuple(steps)

    def disagreements(self, sql: Sql, item_id: int, queue: ReviewQueue) -> list[int]:
        """Those of the answer's items on which the judge differs, once they are all graded.

        A verdict on one rubric would colour the grades on the others.
        """
        steps = self.steps(sql, item_id, queue)
        if not all(step.label for step in steps):
            return []
        verdicts = ((step, step.scope.verdict(sql, step.item_id)) for step in steps)
        return [step.item_id for step, v in verdicts if v and v.label not in (None, step.label)]


def _is_asked(sql: Sql, queue: ReviewQueue, item_id: int, graders: int) -> bool:
    if item_id in queue.wanted:
        return (needed := queue.wanted[item_id]) is None or graders < needed
    # Its grade was undone, or its golden answer corrected, since the queue was worked out.
    earlier = items.predecessors(sql, item_id)
    return item_id in queue.graded or any(e in queue.wanted or e in queue.graded for e in earlier)


@workflow("reviewer")
def audited_with(caller: Caller, run: str, rubric: str) -> tuple[str, ...]:
    """The other rubrics whose audits were drawn with this one's. One draw has one seed."""
    with caller.db.read() as sql:
        run_id = runs.named(sql, run).id
        seeds = {
            name: {each.seed for each in audits.rounds(sql, run_id, name)} - {None}
            for name in rubrics_used(caller, run)
        }
    own = seeds.pop(rubric, set())
    return tuple(name for name, theirs in seeds.items() if theirs & own)


@workflow("reviewer")
def queue_of(
    caller: Caller, selection: Selection, *, hurry: bool = False
) -> tuple[ReviewQueue, list[LabelTable]]:
    """The queue, and the table of each rubric in it. Pairs are always graded on their own."""
    first = table_to_review(caller, selection)
    queue = queue_for(caller, first, selection, hurry=hurry)
    # That the first few need no grade, or show no sign, says nothing of the rest.
    if queue.is_glance and not (queue.wanted and queue.selection == selection):
        queue = queue_for(caller, first, selection)
    if first.rubric.scale == "pair":
        return queue, [first]
    others = (_beside(caller, queue, name) for name in selection.also if name != selection.rubric)
    parts = [(queue, first), *(each for each in others if each[1].rubric.scale != "pair")]
    return _merged(parts) if len(parts) > 1 else queue, [table for _, table in parts]


def _beside(caller: Caller, first: ReviewQueue, rubric: str) -> tuple[ReviewQueue, LabelTable]:
    """Another rubric's queue. It has no filters, as those are about the first rubric."""
    asked = first.selection
    judges = judges_on(caller, asked.run, rubric)
    judge = next((each for each in judges if each.name == asked.judge), next(iter(judges), None))
    selection = Selection(
        asked.run,
        rubric,
        judge.reference if judge else None,
        "audit" if asked.mode == "audit" else "spot",
        "all" if first.is_list else asked.show,
        goal=asked.goal,
        saved=asked.saved,
        task=asked.task,
    )
    table = table_to_review(caller, selection)
    return queue_for(caller, table, selection), table


def _merged(parts: Sequence[tuple[ReviewQueue, LabelTable]]) -> ReviewQueue:
    """One queue that goes answer by answer, and through each answer rubric by rubric."""
    first = parts[0][0]
    answer_of: dict[int, int] = {}
    for _, table in parts:
        answer_of |= zip(table.items.index.tolist(), table.items["answer_id"].tolist(), strict=True)
    wanted = {id_: count for queue, _ in parts for id_, count in queue.wanted.items()}
    graded = {id_ for queue, _ in parts for id_ in queue.graded}
    if first.is_list or first.selection.is_filtered or first.selection.mode == "mistakes":
        begun = () if first.is_list else first.graded
        chosen = {answer_of[id_] for id_ in (*first.wanted, *begun)}
        wanted = {id_: count for id_, count in wanted.items() if answer_of[id_] in chosen}
        graded = {id_ for id_ in graded if answer_of[id_] in chosen}
    places = _places([queue for queue, _ in parts], answer_of)
    wanted = {id_: wanted[id_] for id_ in sorted(wanted, key=lambda id_: places[answer_of[id_]])}
    return replace(
        first,
        wanted=wanted,
        graded=frozenset(graded),
        goal=len(wanted) if first.is_list else sum(queue.goal for queue, _ in parts),
        reason=None if wanted else first.reason,
    )


def _places(queues: Sequence[ReviewQueue], answer_of: Mapping[int, int]) -> dict[int, list[int]]:
    """A sort key for each answer that keeps each queue's order, on which an audit relies.

    An answer that no earlier queue has goes straight after the one before it in its own.
    """
    places: dict[int, list[int]] = {}
    for number, queue in enumerate(queues):
        after: list[int] = []
        for place, answer_id in enumerate(answer_of[id_] for id_ in queue.wanted):
            if answer_id in places:
                after = places[answer_id]
            else:
                places[answer_id] = [*after, -number, place]
    return places
