from dataclasses import replace

import streamlit as st

from evalcore.domain.hashes import hash_of
from evalcore.web import navigation
from evalcore.web.components.cards import SESSIONS
from evalcore.web.i18n import language, t
from evalcore.web.review import follow_up, paired
from evalcore.web.review.audit_form import audit_form
from evalcore.web.review.card_session import ReviewCardSession
from evalcore.web.review.filters import pick_selection, selection_for
from evalcore.web.review.run_picker import pick_run_and_rubric, picked_for
from evalcore.web.tasks.doing import follow_link
from evalcore.web.visitor import caller, identify
from evalcore.workflows.review.audits import has_audit

# These containers and `waiting` are always drawn, because a card whose place on the page changes is
# mounted anew. The last fix comes first, so that the judges are listed after its job has ended.
with st.container():
    judging = follow_up.show_last_fix()
with (top := st.container(gap="xsmall")):
    task = follow_link("review")
if task and task.work.against:
    paired.screen(task.work.run or "", task.work.against, task.work.rubrics[0])
    st.stop()
if (asked := st.query_params).get("mode") == "paired":
    paired.screen(
        asked.get("run", ""), asked.get("against", ""), asked.get("rubric", "correctness")
    )
    st.stop()
if task:
    picked = picked_for(task.work)
    selection = selection_for(task, picked)
else:
    with top.container(horizontal=True, vertical_alignment="bottom"):
        picked = pick_run_and_rubric()
        selection = pick_selection(picked)

if selection.mode == "audit" and not has_audit(caller(), selection.run, selection.rubric):
    st.info(t("This run has no audit yet. An audit is a random sample that people grade blind."))
    if caller().can("expert"):
        audit_form(picked, extending=False)
    st.stop()

# The card keeps its item when only the judge changes, or something else that it shows.
queue = hash_of(caller().name, replace(selection, judge=None))
wanted = (queue, selection.judge, language(), judging, st.session_state.get("card_changes"))
card: ReviewCardSession | None = st.session_state.get("card_session")
waiting = st.empty()
if not (card and card.secret in SESSIONS and st.session_state["card_for"] == wanted):
    stay = bool(card and card.secret in SESSIONS and st.session_state["card_for"][0] == queue)
    if card:
        with card.lock:
            card.leave()
    with waiting, st.spinner(t("Finding your next items…")):
        card = ReviewCardSession(identify(), selection, language(), stay=stay)
    st.session_state.update(card_session=card, card_for=wanted)

match card.show("review_card", queue, uses=["marks", "item_card"]):
    case {"ask": "agreement"}:
        navigation.go("agreement", **picked.query)
    case {"ask": "home"}:
        navigation.go("home")
    case {"ask": "second"}:
        st.query_params["show"] = "second"
        st.rerun()
    case {"ask": "overruled"}:
        st.query_params.from_dict(picked.query | {"show": "overruled"})
        st.rerun()
    case {"ask": str(ask), "item": int(item_id)}:
        follow_up.open_dialog(ask, card.session.scope_of(caller(), item_id), item_id)
