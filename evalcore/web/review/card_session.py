"""What each key on the review card does."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field, Json

from evalcore.domain.errors import ConflictError
from evalcore.domain.hashes import hash_of
from evalcore.domain.key_points import points_of
from evalcore.domain.messages import Message
from evalcore.domain.ratings import Mark, Point
from evalcore.domain.reviews import Entry, label_for_ticks
from evalcore.domain.text import Language
from evalcore.runtime.caller import Caller
from evalcore.translation import translate
from evalcore.web.components.cards import SESSIONS, Action, CardSession, Reply
from evalcore.web.components.elements import translated
from evalcore.web.display import label_name
from evalcore.web.review.card import CardLayout
from evalcore.web.review.content import is_swapped, swap_sides
from evalcore.workflows.review.follow_up import item_of
from evalcore.workflows.review.grading import ReviewScope, list_causes
from evalcore.workflows.review.queues import Selection
from evalcore.workflows.review.review_session import open_session
from evalcore.workflows.runs.run_list import rating_scale_of

Id = Annotated[int, Field(ge=0, lt=2**63)]


class ReviewAction(Action):
    """A `remark` is a grade that does not move on. `grade` is the one that an `undo` takes back.

    `points` has the ticked key points. With any, or with no label, the label follows
    from them.
    """

    act: Literal["open", "grade", "remark", "skip", "back", "undo", "retry", "leave"]
    item: Id | None = None
    grade: Id | None = None
    label: str = ""
    note: str = ""
    causes: tuple[str, ...] = Field((), max_length=100)
    seconds: float | None = Field(None, ge=0)
    marks: Json[tuple[Mark, ...]] = ()
    points: frozenset[str] = frozenset()


class ReviewCardSession(CardSession[ReviewAction]):
    action_type = ReviewAction

    def __init__(
        self,
        identify: Callable[[], Caller],
        selection: Selection,
        language: Language,
        *,
        stay: bool = False,
    ) -> None:
        """With `stay` it opens on the item that is on screen, even if the queue leaves that out."""
        super().__init__(identify, language)
        caller = identify()
        self.session, self._stay = open_session(caller, selection), stay
        self._reviewer = self.session.scope.reviewer
        ratings = rating_scale_of(caller, selection.run)
        self._layout = CardLayout(
            self.session,
            self._reviewer,
            language,
            list_causes(caller),
            caller.can("expert"),
            ratings,
        )
        self._status: Message | None = None
        self._refusal: Message | None = None

    def leave(self) -> None:
        if SESSIONS.pop(self.secret, None):
            self.session.leave()

    def view(self, caller: Caller) -> Reply:
        view = self.session.view(caller)
        tree = translated(self._layout.tree(view, self._status), self.language)
        reply: Reply = {"item": self.session.item_id, "stage": view.paused, "tree": tree}
        if item := view.card and view.card.item:
            # This leaves out the golden answer, so that a typed note outlives a correction.
            texts = item.case.answer.text, item.case.second_answer
            reply["subject"] = hash_of(self._reviewer, item.rubric, item.answer_id, *texts)
        if self._refusal:
            reply["error"] = translate(self._refusal, self.language)
        return reply

    def perform(self, caller: Caller, action: ReviewAction) -> None:
        self._status = self._refusal = None
        self.session.resume(caller, action.item, stay=self._stay)
        try:
            self._act(caller, action)
        except ConflictError as conflict:
            self._refusal = conflict.message

    def _act(self, caller: Caller, action: ReviewAction) -> None:
        session, item_id = self.session, action.item
        if action.act in ("grade", "remark") and item_id is not None:
            scope = session.scope_of(caller, item_id)
            rubric, entry = scope.rubric, _entry(caller, scope, item_id, action)
            session.grade(caller, entry, stay=action.act == "remark")
            label = label_name(rubric, entry.label)
            if session.has_several_rubrics:
                title = rubric.words(self.language).title
                label = Message("{rubric} · {label}", rubric=title, label=label)
            named = Message("Saved: {label}", label=label)
            is_plain = rubric.scale == "pair" or action.act == "remark"
            self._status = Message("Saved.") if is_plain else named
        elif action.act == "skip" and item_id is not None:
            session.skip(caller, item_id)
        elif action.act == "back":
            session.back()
        elif action.act == "retry":
            session.retry(caller)
        elif action.act == "undo" and action.grade is not None:
            self._status = session.undo(caller, action.grade)


def _entry(caller: Caller, scope: ReviewScope, item_id: int, action: ReviewAction) -> Entry:
    rubric = scope.rubric
    label = swap_sides(action.label, is_swapped(rubric, item_id, scope.reviewer))
    points: tuple[Point, ...] = ()
    if rubric.traits.detail == "points" and (action.points or not label):
        texts = points_of(item_of(caller, scope, item_id).case.golden)
        points = tuple(Point(text, text in action.points) for text in texts)
        label = label_for_ticks(rubric, (each.covered for each in points)) if points else label
    remarks = action.note, action.causes, action.seconds
    return Entry(action.event, item_id, label, *remarks, action.marks, points)
