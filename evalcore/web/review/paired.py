"""The Review screen while it shows a paired audit, and what each key on its card does."""

from collections.abc import Callable
from typing import Literal

import streamlit as st
from pydantic import Field

from evalcore.domain.errors import ConflictError, NotFoundError
from evalcore.domain.hashes import hash_of
from evalcore.domain.messages import Message
from evalcore.domain.reviews import Entry
from evalcore.domain.text import Language
from evalcore.runtime.caller import Caller
from evalcore.translation import translate
from evalcore.web import navigation
from evalcore.web.components.cards import SESSIONS, Action, CardSession, Reply
from evalcore.web.components.elements import translated
from evalcore.web.i18n import language, t
from evalcore.web.review import paired_card
from evalcore.web.review.card_session import Id
from evalcore.web.visitor import caller, identify
from evalcore.workflows.review.paired_session import PairedSession, open_paired_session


class PairedAction(Action):
    """`item` is the question on screen, and `target` the item of the answer that gets the label."""

    act: Literal["open", "grade", "skip", "undo", "retry", "leave"]
    item: Id | None = None
    target: Id | None = None
    grade: Id | None = None
    label: str = ""
    seconds: float | None = Field(None, ge=0)


class PairedCardSession(CardSession[PairedAction]):
    action_type = PairedAction

    def __init__(
        self, identify: Callable[[], Caller], session: PairedSession, language: Language
    ) -> None:
        super().__init__(identify, language)
        self.session = session
        self._status: Message | None = None
        self._refusal: Message | None = None

    def leave(self) -> None:
        if SESSIONS.pop(self.secret, None):
            self.session.leave()

    def view(self, caller: Caller) -> Reply:
        session, view = self.session, self.session.view(caller)
        tree = paired_card.tree(view, session.rubric, session.reviewer, self.language, self._status)
        reply = {"item": view.question, "tree": translated(tree, self.language)}
        return reply | ({"error": translate(self._refusal, self.language)} if self._refusal else {})

    def perform(self, caller: Caller, action: PairedAction) -> None:
        session, self._status, self._refusal = self.session, None, None
        session.resume(caller, action.item)
        try:
            if action.act == "grade" and action.target is not None:
                entry = Entry(action.event, action.target, action.label, seconds=action.seconds)
                session.grade(caller, entry)
                self._status = Message("Saved.")
            elif action.act == "skip" and action.item is not None:
                session.skip(caller, action.item)
            elif action.act == "retry":
                session.retry(caller)
            elif action.act == "undo" and action.grade is not None:
                session.undo(caller, action.grade)
                self._status = Message("Undone.")
        except ConflictError as conflict:
            self._refusal = conflict.message


def screen(run: str, base: str, rubric: str) -> None:
    """It has no pickers, because they would name the runs."""
    queue = hash_of(caller().name, "paired", run, base, rubric)
    card: PairedCardSession | None = st.session_state.get("paired_card")
    if not (
        card and card.secret in SESSIONS and st.session_state["paired_for"] == (queue, language())
    ):
        if card:
            with card.lock:
                card.leave()
        try:
            session = open_paired_session(caller(), run, base, rubric)
        except NotFoundError as error:
            st.info(t(error.message))
            navigation.link("compare", run=run, base=base)
            return
        card = PairedCardSession(identify(), session, language())
        st.session_state.update(paired_card=card, paired_for=(queue, language()))
    match card.show("paired_card", queue, uses=["item_card"]):
        case {"ask": "compare"}:
            navigation.go("compare", run=run, base=base, rubric=rubric)
