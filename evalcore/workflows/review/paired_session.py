"""A reviewer's place in a paired audit: one question at a time, with both runs' answers to it."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from evalcore.domain.errors import ConflictError, NotFoundError
from evalcore.domain.hashes import hash_of
from evalcore.domain.ratings import Item
from evalcore.domain.reviews import Entry, Grade
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import grades, items, labels
from evalcore.store.sql import Sql
from evalcore.workflows.review.grading import ReviewScope, save_grade, undo_grade
from evalcore.workflows.review.leases import leases_on
from evalcore.workflows.review.paired_audits import table_of
from evalcore.workflows.review.paired_table import SIDES, PairedTable
from evalcore.workflows.review.reviewers import reviewer_name

_LOOK_AHEAD = 16


class _PairedScope(ReviewScope):
    def grades(self, sql: Sql, item_ids: Iterable[int]) -> dict[int, dict[str, Grade]]:
        """Without those that were given beside the verdict, which a paired audit asks for again."""
        found = super().grades(sql, item_ids)
        for item_id, by_reviewer in found.items():
            fair = (
                g for g in by_reviewer.values() if g.blind or g.mode not in ("spot", "mistakes")
            )
            found[item_id] = {grade.reviewer: grade for grade in fair}
        return found


@dataclass(frozen=True, slots=True)
class Side:
    """One of the two answers. `label` is the reviewer's own.

    It `is_settled` if someone else has graded it or its system failed, and then needs no grade.
    """

    item: Item
    label: str | None
    is_settled: bool


@dataclass(frozen=True, slots=True)
class PairedView:
    """`sides` are left and right, and empty at the end. Nothing here says which run is which.

    `finished` counts everyone's work. `held` questions are open on other people's screens.
    """

    question: int | None
    sides: tuple[Side, ...]
    is_blind: bool
    finished: int
    drawn: int
    skipped: int
    held: int
    undo: int | None


class PairedSession:
    """A question is known by its id in the `PairedTable`. Use it from one thread at a time."""

    def __init__(
        self,
        caller: Caller,
        table: PairedTable,
        scopes: list[ReviewScope],
        history: list[tuple[int, int]],
    ) -> None:
        self.rubric, self.reviewer, self._scopes = table.new.rubric, scopes[0].reviewer, scopes
        drawn = table.drawn
        self._items: dict[int, list[int]] = dict(
            zip(
                drawn.index.tolist(),
                drawn[[f"item_{s}" for s in SIDES]].values.tolist(),
                strict=True,
            )
        )
        self._question_of = {id_: key for key, ids in self._items.items() for id_ in ids}
        self._failed = {id_ for s in SIDES for id_ in drawn[f"item_{s}"][drawn[f"failed_{s}"]]}
        self._unfinished = set(drawn.index[~drawn["finished"]].tolist())
        self._waiting = deque(key for key in self._items if key in self._unfinished)
        self._skipped: list[int] = []
        self._undoable = [each for each in history if each[1] in self._question_of]
        earlier, later = sorted(scope.run.id for scope in scopes)
        self._leases = leases_on(caller.workspace, later)
        self._lease = f"paired/{earlier}/{self.rubric.name}"
        self._question: int | None = None
        self._resumed = False

    def resume(self, caller: Caller, question: int | None) -> None:
        """Start, at the question that the browser had on screen if that still needs a grade."""
        if not self._resumed:
            self._resumed = True
            if question is not None and question in self._waiting:
                self._waiting.remove(question)
                self._waiting.appendleft(question)
            self._serve(caller)

    def grade(self, caller: Caller, entry: Entry) -> None:
        """Save the grade on the item that it names, and move on once both answers have one."""
        if (question := self._question_of.get(entry.item_id)) is None:
            raise ConflictError("Not saved: the answer was replaced while you had it open.")
        saved = save_grade(caller, self._scope_of(caller, entry.item_id), entry)
        if saved.grade_id is not None:
            self._undoable.append((saved.grade_id, entry.item_id))
        with caller.db.read() as sql:
            is_done = not self._needs_grade(sql, question)
        if is_done and question == self._question:
            self._serve(caller)

    def skip(self, caller: Caller, question: int) -> None:
        if question == self._question:
            self._skipped.append(question)
            self._serve(caller)

    def retry(self, caller: Caller) -> None:
        """From the end, go through what was skipped or has since been abandoned by others."""
        if self._question is None:
            self._waiting.extend(self._skipped)
            self._skipped.clear()
            self._serve(caller)

    def undo(self, caller: Caller, grade_id: int) -> None:
        """Take back the last grade, if it is that one, and show its question."""
        if not self._undoable or self._undoable[-1][0] != grade_id:
            return
        _, item_id = self._undoable.pop()
        question = self._question_of[item_id]
        if self._question is not None and self._question != question:
            self._waiting.appendleft(self._question)
        self._take(question)
        if undo_grade(caller, self._scope_of(caller, item_id), item_id, grade_id):
            self._unfinished.add(question)

    def leave(self) -> None:
        self._take(None)

    def view(self, caller: Caller) -> PairedView:
        sides, is_blind, question = [], True, self._question
        with caller.db.read() as sql:
            self._note_finished(sql)
            for scope, item_id in self._present(sql, question) if question else ():
                item, given = scope.item(sql, item_id), scope.grades(sql, [item_id])[item_id]
                mine = given.get(self.reviewer)
                is_settled = item_id in self._failed or bool(given and not mine)
                sides.append(Side(item, mine.label if mine else None, is_settled))
                is_blind &= not scope.is_exposed(sql, item_id, item.answer_id)
        # The order is by run id first, so that it is the same whichever run is named as the new.
        if (self._scopes[0].run.id > self._scopes[1].run.id) ^ _is_swapped(question, self.reviewer):
            sides.reverse()
        return PairedView(
            question,
            tuple(sides),
            is_blind,
            len(self._items) - len(self._unfinished),
            len(self._items),
            len(self._unfinished.intersection(self._skipped)),
            0 if question else len(self._unfinished.intersection(self._waiting)),
            self._undoable[-1][0] if self._undoable else None,
        )

    def _scope_of(self, caller: Caller, item_id: int) -> ReviewScope:
        base, new = self._scopes
        with caller.db.read() as sql:
            return base if grades.item(sql, item_id, base.run.id, self.rubric.name) else new

    def _present(self, sql: Sql, question: int) -> list[tuple[ReviewScope, int]]:
        """The question's two items. One that has been corrected gives way to its successor."""
        self._items[question] = [items.successor(sql, id_) or id_ for id_ in self._items[question]]
        self._question_of |= dict.fromkeys(self._items[question], question)
        return list(zip(self._scopes, self._items[question], strict=True))

    def _needs_grade(self, sql: Sql, question: int) -> bool:
        needs = any(
            item_id not in self._failed and not scope.grades(sql, [item_id])[item_id]
            for scope, item_id in self._present(sql, question)
        )
        (self._unfinished.add if needs else self._unfinished.discard)(question)
        return needs

    def _note_finished(self, sql: Sql) -> None:
        """Others work just ahead of this reviewer, so only the next few questions are looked at."""
        ahead = list(islice(filter(self._unfinished.__contains__, self._waiting), _LOOK_AHEAD))
        given = [
            scope.grades(sql, [self._items[key][place] for key in ahead])
            for place, scope in enumerate(self._scopes)
        ]
        for key in ahead:
            pairs = zip(self._items[key], given, strict=True)
            if all(item_id in self._failed or found[item_id] for item_id, found in pairs):
                self._unfinished.discard(key)

    def _serve(self, caller: Caller) -> None:
        # A reviewer saves a grade before releasing its lease, so a question is always seen as held
        # or as graded.
        with self._leases.lock, caller.db.read() as sql:
            holders, held, found = self._leases.of_others(self.reviewer), [], None
            while self._waiting and found is None:
                if not self._needs_grade(sql, question := self._waiting.popleft()):
                    continue
                if any(holders[item_id] for item_id in self._items[question]):
                    held.append(question)
                else:
                    found = question
            self._waiting.extendleft(reversed(held))
            self._take(found)

    def _take(self, question: int | None) -> None:
        self._question = question
        self._leases.take(self.reviewer, self._lease, self._items[question] if question else ())


def _is_swapped(question: int | None, reviewer: str) -> bool:
    return int(hash_of(question, reviewer), 16) % 2 == 1


@workflow("reviewer")
def open_paired_session(caller: Caller, run: str, base: str, rubric: str) -> PairedSession:
    """The session holds no question until `resume`."""
    table, reviewer = table_of(caller, run, base, rubric), reviewer_name(caller)
    if not table.rounds:
        raise NotFoundError("These runs have no paired audit on this rubric yet.")
    scopes: list[ReviewScope] = []
    history = []
    with caller.db.read() as sql:
        for each in (table.base.run, table.new.run):
            twins = labels.twins(sql, each.id)
            scopes.append(_PairedScope(reviewer, each, table.new.rubric, None, "paired", twins))
            history += grades.latest(sql, each.id, [rubric], reviewer, "paired")
    return PairedSession(caller, table, scopes, sorted(history))
