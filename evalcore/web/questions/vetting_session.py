"""One expert's way through the vetting queue: what is on screen, and what each key does."""

from typing import Literal

import streamlit as st

from evalcore.domain.errors import ConflictError, EvalcoreError
from evalcore.domain.hashes import hash_of
from evalcore.domain.messages import Message
from evalcore.domain.questions import Question
from evalcore.runtime.caller import Caller
from evalcore.web.components.cards import RERUN, Action, CardSession, Reply
from evalcore.web.components.elements import translated
from evalcore.web.i18n import language
from evalcore.web.questions import editor
from evalcore.web.questions.vet_card import card_tree
from evalcore.web.visitor import caller, identify
from evalcore.workflows.questions import passages, vetting
from evalcore.workflows.questions.passages import Sourced
from evalcore.workflows.questions.vetting import Queue, Vetted


class VetAction(Action):
    act: Literal["open", "approve", "edit", "follow", "reject", "skip", "undo", "leave"]
    item: str | None = None
    reason: str = ""


class VettingSession(CardSession[VetAction]):
    """The evidence beside the card must move with it, so the page chooses each question."""

    action_type = VetAction

    def __init__(self) -> None:
        super().__init__(identify(), language())
        self.edit: editor.Edit | None = None
        self.followed: Question | None = None
        self.notice = self.problem = ""
        # What can be undone, with the latest last. A skip is only the question's id.
        self.history: list[Vetted | int] = []
        self._name, self._kind, self._performed = caller().name, "", 0
        self._question_id: int | None = None
        self._shown: Sourced | None = None
        self._skipped: list[int] = []
        self._view = RERUN

    def choose(self, queue: Queue, kind: str, waiting: list[int]) -> Sourced | None:
        """Put a question on the card. Hold the lock from before the queue is read.

        A question stays while it waits, even if an edit has made a draft of a stale one. Skipped
        questions come round again at the end.
        """
        if self._name != caller().name:
            # Nobody may undo what was done under another name.
            self._name, self.history, self._skipped = caller().name, [], []
        self.identify, self.language = identify(), language()
        every_kind = [id_ for wait, ids in queue.items() if wait != "other" for id_ in ids]
        if self._question_id not in (every_kind if kind == self._kind else waiting):
            turn = {id_: place for place, id_ in enumerate(self._skipped, 1)}
            self._question_id = min(waiting, key=lambda id_: turn.get(id_, 0), default=None)
        chosen, self._kind = self._question_id, kind
        shown = self._shown = passages.with_sources(caller(), chosen) if chosen else None
        question = shown.question if shown else None
        # An action is about the revision and flags on screen, and how approving would update it.
        about = question and (question.revision_id, question.status, len(question.flags))
        item = hash_of(about, shown and (shown.mended, list(shown.places.values())))
        tree = translated(
            card_tree(shown, can_undo=bool(self.history), can_write=caller().can("expert")),
            self.language,
        )
        self._view = {"item": item, "question": question.key if question else "", "tree": tree}
        return shown

    def show_card(self, set_id: int) -> None:
        version = hash_of(self._view, self._performed, st.query_params.to_dict())
        self.show("vet_card", hash_of("vet", self._name, set_id), version)

    def view(self, caller: Caller) -> Reply:
        if not (caller.can("expert") or caller.is_asked_to_vet()):
            caller.require("expert")
        return self._view

    def perform(self, caller: Caller, action: VetAction) -> None:
        if action.act == "open":
            return
        self.notice = self.problem = ""
        try:
            if action.act == "undo":
                self._undo(caller)
            elif self._shown and action.item == self._view.get("item"):
                self._vet(caller, action, self._shown)
            else:
                raise ConflictError("The question had just changed, so that key was ignored.")
        except EvalcoreError as error:
            self.problem = error.message
        self._view, self._performed = RERUN, self._performed + 1

    def _vet(self, caller: Caller, action: VetAction, shown: Sourced) -> None:
        question = shown.question
        seen = question.id, question.seen
        if action.act == "edit":
            self.edit = editor.begin(shown)
            return
        if action.act == "follow":
            caller.require("expert")
            self.followed = question
            return
        done: Vetted | int = question.id
        if action.act == "skip":
            self._skipped.append(question.id)
        elif action.act == "reject":
            done = vetting.reject(caller, *seen, action.reason)
        elif shown.needs_mending:
            done = vetting.mend(caller, *seen, shown.mended, shown.places)
        else:
            done = vetting.approve(caller, *seen)
        self.history.append(done)
        self.notice, self._question_id = "" if isinstance(done, int) else done.message, None

    def _undo(self, caller: Caller) -> None:
        if not self.history:
            return
        last = self.history.pop()
        if isinstance(last, Vetted):
            vetting.undo(caller, last)
            self.notice = Message("Undone. This is the question as it was.")
        self._question_id = last if isinstance(last, int) else last.after.id
        self._skipped = [each for each in self._skipped if each != self._question_id]
