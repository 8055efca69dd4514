"""One browser's card: its desk, and the answer to each thing that it sends."""

import secrets
import threading
from collections.abc import Callable

from evalcore.domain.errors import EvalcoreError
from evalcore.domain.messages import Message
from evalcore.domain.reviews import Entry
from evalcore.domain.text import Language
from evalcore.web.i18n import plain_in
from evalcore.web.review.card import Drawing
from evalcore.web.review.content import is_swapped, turned
from evalcore.web.review.route import SEATS, Action
from evalcore.web.review.words import label_name
from evalcore.workflows.caller import Caller
from evalcore.workflows.desk import open_desk
from evalcore.workflows.grading import list_causes
from evalcore.workflows.queues import Selection


class Seat:
    """It lasts until its card goes off screen, or else as long as the session that holds it."""

    def __init__(self, who: Callable[[], Caller], selection: Selection, language: Language) -> None:
        caller = who()
        self.desk = open_desk(caller, selection)
        self.reviewer = caller.name
        self.secret = secrets.token_urlsafe(24)
        self._who = who
        self._drawing = Drawing(
            self.desk, caller.name, language, list_causes(caller), caller.can("expert")
        )
        self._lock = threading.Lock()
        self._last: tuple[str, Message | None] = ("", None)
        SEATS[self.secret] = self

    @property
    def is_taken(self) -> bool:
        return self.secret in SEATS

    def leave(self) -> None:
        with self._lock:
            if SEATS.pop(self.secret, None):
                self.desk.leave(self.reviewer)

    def answer(self, action: Action) -> dict[str, object]:
        """Do it, unless it is the last action sent again, and describe the card as it then is."""
        if action.act == "leave":
            self.leave()
            return {}
        with self._lock:
            try:
                caller = self._who()
                if action.event != self._last[0]:
                    self._last = action.event, self._do(caller, action)
                view = self.desk.view(caller)
            except EvalcoreError as error:
                return {"error": plain_in(self._drawing.language, error.message)}
            tree = self._drawing.tree(view, self._last[1])
            return {"item": self.desk.item_id, "paused": view.paused, "tree": tree}

    def _do(self, caller: Caller, action: Action) -> Message | None:
        """Returns the confirmation to show."""
        desk, item_id = self.desk, action.item
        if action.act in ("grade", "remark") and item_id is not None:
            rubric = desk.sitting.rubric
            label = turned(action.label, is_swapped(rubric, item_id, self.reviewer))
            entry = Entry(action.event, item_id, label, action.note, action.causes, action.seconds)
            desk.grade(caller, entry, stay=action.act == "remark")
            if rubric.scale == "pair" or action.act == "remark":
                return Message("Saved.")
            return Message("Saved: {label}", label=label_name(rubric, label))
        desk.resume(caller, item_id)
        if action.act == "skip" and item_id is not None:
            desk.skip(caller, item_id)
        elif action.act == "back":
            desk.back()
        elif action.act == "retry":
            desk.retry(caller)
        elif action.act == "undo" and action.grade is not None:
            return desk.undo(caller, action.grade)
        return None
