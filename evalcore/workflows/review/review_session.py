"""A reviewer's place in a queue. Nothing here reads the whole run once the session is open."""

from collections import deque
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

from evalcore.domain.errors import ConflictError
from evalcore.domain.messages import Message
from evalcore.domain.reviews import Entry, Grade
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import grades, items, labels
from evalcore.store.sql import Sql
from evalcore.workflows.review.grading import (
    Card,
    ReviewScope,
    Saved,
    card_of,
    save_grade,
    undo_grade,
)
from evalcore.workflows.review.labels import LabelTable
from evalcore.workflows.review.leases import Leases, leases_on
from evalcore.workflows.review.queues import ReviewQueue, Selection
from evalcore.workflows.review.readings import Scopes, Step, queue_of
from evalcore.workflows.review.reviewers import reviewer_name

_LOOK_AHEAD = 16
_RANKING = ThreadPoolExecutor(2, "ranking")


@dataclass(frozen=True, slots=True)
class View:
    """`card` is None at the end of the queue, and `paused` is an audit's stop at a disagreement.

    In a list, `done` is the place in it. `held` items are open on other people's screens.
    `undo` is the id of the grade that an undo would take back, and `undone` the one on this item
    that was taken back, whose note is offered again. `scope` is that of the item's rubric, and
    `steps` are the answer's rubrics, where it is graded on several.
    """

    scope: ReviewScope
    steps: tuple[Step, ...]
    card: Card | None
    signs: tuple[Message, ...]
    paused: bool
    done: int
    goal: int
    left: int
    skipped: int
    held: int
    can_go_back: bool
    undo: int | None
    undone: Grade | None


class ReviewSession:
    """Use it from one thread at a time. Each step takes the caller, whose role may have ended."""

    def __init__(
        self, scopes: Scopes, queue: ReviewQueue, leases: Leases, history: list[tuple[int, int]]
    ) -> None:
        self.scope, self._scopes = scopes.first, scopes
        self.queue = queue
        self._leases = leases
        self._waiting = deque(queue.wanted)
        self._held: list[int] = []
        # The items of the answer that was last served.
        self._reading: list[int] = []
        # Served and not graded. At the end of the queue, these are the skipped ones.
        self._ungraded: dict[int, None] = {}
        self._done = len(queue.graded)
        self._undoable = [] if queue.is_list else [e for e in history if e[1] in queue.graded]
        # The items seen, in order. The one on screen is at `_place`, or past the end when done.
        self._trail = list(dict.fromkeys(item_id for _, item_id in reversed(self._undoable)))[::-1]
        self._place = len(self._trail)
        # In an audit, the answer's items on which the judge differs. The first is on screen.
        self._pauses: list[int] = []
        self._resumed = False
        # The item that was served since the last view, and so is known not to be retired.
        self._served: int | None = None
        self._undone: dict[int | None, Grade | None] = {}
        # A queue that is only a glance gives way to this one, which is worked out meanwhile.
        self._whole: Future[tuple[ReviewQueue, list[LabelTable]]] | None = None

    @property
    def item_id(self) -> int | None:
        return self._trail[self._place] if self._place < len(self._trail) else None

    @property
    def has_several_rubrics(self) -> bool:
        return self._scopes.several

    def scope_of(self, caller: Caller, item_id: int | None) -> ReviewScope:
        if item_id is None or not self._scopes.several:
            return self.scope
        with caller.db.read() as sql:
            return self._scopes.of(sql, item_id)

    def resume(self, caller: Caller, item_id: int | None, *, stay: bool = False) -> None:
        """Start, at the item that the browser had on screen if that still needs a grade.

        With `stay`, that item is shown whether it does or not.
        """
        if self._resumed:
            return
        self._resumed = True
        with caller.db.read() as sql:
            item_id = item_id and items.successor(sql, item_id)
            reading = list(self._scopes.reading(sql, item_id)) if item_id else []
        if self.queue.is_glance:
            self._whole = _RANKING.submit(queue_of, caller, self.queue.selection)
            if item_id is not None and item_id not in self._waiting:
                self._take_whole()
        if item_id is not None and item_id in self._waiting:
            if self.queue.is_list:
                self._trail += [
                    self._waiting.popleft() for _ in range(self._waiting.index(item_id))
                ]
            else:
                for each in reversed([item_id, *reading[reading.index(item_id) + 1 :]]):
                    if each in self._waiting:
                        self._waiting.remove(each)
                        self._waiting.appendleft(each)
        self._serve(caller)
        if stay and item_id is not None:
            self._visit(item_id)

    def grade(self, caller: Caller, entry: Entry, *, stay: bool = False) -> None:
        """Save the grade on the item that it names, even if another is on screen, and move on.

        If that item has been corrected, this raises `ConflictError` and goes to the correction.
        """
        self.resume(caller, entry.item_id)
        try:
            saved = save_grade(caller, self.scope_of(caller, entry.item_id), entry)
        except ConflictError:
            self._visit(entry.item_id)
            raise
        self._done += saved.first
        self._ungraded.pop(entry.item_id, None)
        if saved.grade_id is not None:
            self._undoable.append((saved.grade_id, entry.item_id))
        if pauses := self._disagreements(caller, entry.item_id, saved):
            self._pauses = pauses
            self._visit(pauses[0])
        elif stay:
            self._visit(entry.item_id)
        elif self.item_id == entry.item_id:
            self._forward(caller)

    def skip(self, caller: Caller, item_id: int) -> None:
        if item_id == self.item_id:
            self._forward(caller)

    def back(self) -> None:
        self._place, self._pauses = max(0, self._place - 1), []

    def undo(self, caller: Caller, grade_id: int) -> Message | None:
        """Take back the last grade, if it is that one, show its item, and say what came of it."""
        if not self._undoable or self._undoable[-1][0] != grade_id:
            return None
        _, item_id = self._undoable[-1]
        scope = self.scope_of(caller, item_id)
        with caller.db.read() as sql:
            self._undone[item_id] = self.scope.grades(sql, [item_id])[item_id].get(
                self.scope.reviewer
            )
        try:
            if undo_grade(caller, scope, item_id, grade_id) and not self.queue.is_list:
                self._done -= 1
                self._ungraded[item_id] = None
            said = Message("Undone.")
        except ConflictError as refusal:
            said = refusal.message
        self._undoable.pop()
        self._visit(item_id)
        self._pauses = []
        return said

    def retry(self, caller: Caller) -> None:
        """From the end of the queue, go through what was skipped or has since been abandoned."""
        if self.item_id is None:
            self._waiting.extend(self._ungraded)
            self._ungraded.clear()
            self._serve(caller)

    def leave(self) -> None:
        """Release the item, and free the queue, which takes megabytes on a large run."""
        self._release()
        if self._whole:
            self._whole.cancel()
        self._whole = None
        self._waiting.clear()
        self.queue.wanted.clear()

    def view(self, caller: Caller) -> View:
        if self.item_id not in (None, self._served):
            self._follow_correction(caller)
        item_id, card, self._served = self.item_id, None, None
        scope, paused = self.scope_of(caller, item_id), item_id in self._pauses
        steps: tuple[Step, ...] = ()
        if item_id is not None:
            reveal = paused or (self.queue.is_list and scope.mode != "audit")
            card = card_of(caller, scope, item_id, reveal=reveal)
            if self._scopes.several:
                with caller.db.read() as sql:
                    steps = self._scopes.steps(sql, item_id, self.queue)
        left = len(self._waiting) + len(self._ungraded)
        if self.queue.is_list:
            done, goal = min(self._place + 1, len(self._trail)), self.queue.goal
        elif self.queue.is_glance:  # How many are left is not known yet.
            done, goal = self._done, self.queue.goal
        else:
            done, goal = self._done, min(self.queue.goal, self._done + left)
        return View(
            scope,
            steps,
            card,
            self.queue.signs.get(item_id or 0, ()),
            paused,
            done,
            goal,
            left,
            0 if card else len(self._ungraded),
            len(self._held),
            self._place > 0,
            self._undoable[-1][0] if self._undoable else None,
            self._undone.get(item_id),
        )

    def _disagreements(self, caller: Caller, item_id: int, saved: Saved) -> list[int]:
        """Where an audit stops after this grade. It waits for all of the answer's grades."""
        if not (self._scopes.several and self.scope.mode == "audit"):
            return [item_id] if saved.disagrees else []
        if not (saved.first or saved.disagrees):
            return []
        with caller.db.read() as sql:
            return self._scopes.disagreements(sql, item_id, self.queue)

    def _release(self) -> None:
        if self._trail:
            self._leases.release(self.scope.reviewer, self.scope.rubric.name, self._trail[-1])

    def _follow_correction(self, caller: Caller) -> None:
        """If the item on screen is retired, put the one that took its place there."""
        old = self._trail[self._place]
        with caller.db.read() as sql:
            present = items.successor(sql, old)
            if present == old:
                return
            self._done -= self.scope.reviewer in self.scope.grades(sql, [old])[old]
        self._release()
        self._ungraded.pop(old, None)
        self._undoable = [each for each in self._undoable if each[1] != old]
        self._trail = [each for each in self._trail if each != old]
        self._place, self._pauses = min(self._place, len(self._trail)), []
        if present is not None:
            self.scope.corrected.add(present)
            self._visit(present)
            if not self.queue.is_list:
                self._ungraded[present] = None
        elif self.item_id is None:
            self._serve(caller)

    def _visit(self, item_id: int) -> None:
        if item_id not in self._trail:
            self._trail.insert(self._place, item_id)
        self._place = len(self._trail) - 1 - self._trail[::-1].index(item_id)

    def _forward(self, caller: Caller) -> None:
        was_paused, self._pauses = self.item_id in self._pauses, self._pauses[1:]
        if was_paused and self._pauses:
            self._visit(self._pauses[0])
            return
        if was_paused:
            # All of this answer is graded, so the next item is another answer's.
            with caller.db.read() as sql:
                reading = self._scopes.reading(sql, self._trail[self._place])
            while reading.keys() & self._trail[self._place + 1 : self._place + 2]:
                self._place += 1
        if self._place < len(self._trail) - 1:
            self._place += 1
        else:
            self._serve(caller)

    def _serve(self, caller: Caller) -> None:
        """Put the next item at the end of the trail and go to it, or past the end."""
        self._place = len(self._trail)
        if self.queue.is_list:
            self._trail += [self._waiting.popleft()] if self._waiting else []
            return
        if self._whole and self._whole.done():
            self._take_whole()
        # A reviewer saves a grade before releasing its lease, so an item is always seen as held or
        # as graded.
        with self._leases.lock, caller.db.read() as sql:
            self._release()
            reviewer = self.scope.reviewer
            if (item_id := self._next_free(sql, reviewer)) is not None:
                self._reading = list(self._scopes.reading(sql, item_id))
                self._leases.take(reviewer, self.scope.rubric.name, self._reading)
                self._trail.append(item_id)
                self._ungraded[item_id] = None
                self._served = item_id
        if item_id is None and self._whole:
            self._take_whole()
            self._serve(caller)

    def _take_whole(self) -> None:
        """Wait for the whole queue, and go on in that. A reading that has begun is finished."""
        ranking, self._whole = self._whole, None
        assert ranking
        whole, _ = ranking.result()
        begun = [each for each in self._waiting if each in self._reading]
        passed = {*self._trail, *self._held, *begun}
        self._waiting = deque([*begun, *(each for each in whole.wanted if each not in passed)])
        wanted, signs = self.queue.wanted | whole.wanted, self.queue.signs | whole.signs
        self.queue = replace(whole, selection=self.queue.selection, wanted=wanted, signs=signs)

    def _next_free(self, sql: Sql, reviewer: str) -> int | None:
        holders = self._leases.of_others(reviewer)
        # What others have let go comes first, but never in the middle of a reading.
        last = self._scopes.reading(sql, self._trail[-1]) if self._held and self._trail else {}
        if not (self._waiting and self._waiting[0] in last):
            self._waiting.extendleft(reversed(self._held))
            self._held.clear()
        given: dict[int, Collection[str]] = {}
        while self._waiting:
            if self._waiting[0] not in given:
                # Others may have graded a long stretch meanwhile, so look further each time.
                batch = list(islice(self._waiting, _LOOK_AHEAD + 4 * len(given)))
                found = self.scope.grades(sql, batch)
                given = {id_: found[id_] for id_ in batch}
            item_id = self._waiting.popleft()
            wanted, graders = self.queue.wanted.get(item_id), given[item_id]
            if reviewer in graders or (wanted and len(graders) >= wanted):
                continue
            if wanted and len(graders) + holders[item_id] >= wanted:
                self._held.append(item_id)
            elif (present := items.successor(sql, item_id)) == item_id:
                return item_id
            elif present is not None:
                # Its golden answer has been corrected since the queue was worked out.
                self.queue.wanted[present] = wanted
                self.scope.corrected.add(present)
                self._waiting.appendleft(present)
        return None


@workflow("reviewer")
def open_session(caller: Caller, selection: Selection) -> ReviewSession:
    """The session holds no item until `resume`."""
    queue, tables = queue_of(caller, selection, hurry=True)
    run, reviewer = tables[0].run, reviewer_name(caller)
    names = [table.rubric.name for table in tables]
    with caller.db.read() as sql:
        twins = labels.twins(sql, run.id)
        history = grades.latest(sql, run.id, names, reviewer, selection.mode)
        corrected = {id_ for name in names for id_ in items.with_history(sql, run.id, name)}
    exposed: set[int] = set()
    scopes = [
        ReviewScope(reviewer, run, t.rubric, t.judge, selection.mode, twins, corrected, exposed)
        for t in tables
    ]
    return ReviewSession(Scopes(scopes), queue, leases_on(caller.workspace, run.id), history)
