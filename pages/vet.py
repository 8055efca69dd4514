"""The vetting queue: flagged and stale questions, proposed answers and drafts, one at a time."""

import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.questions import editor, follow_ups, vet_queue
from evalcore.web.questions.checks import show_checks
from evalcore.web.questions.evidence import show_evidence, show_outdated_points, why_stale
from evalcore.web.questions.history import show_flags
from evalcore.web.questions.proposed_answers import show_proposed_answers
from evalcore.web.questions.vetting_session import VettingSession
from evalcore.web.tasks.doing import follow_link
from evalcore.web.visitor import caller
from evalcore.workflows.questions import vetting
from evalcore.workflows.questions.question_sets import list_sets

if task := follow_link("vet"):
    chosen = next(each for each in list_sets(caller()) if each.name == task.work.set_name)
    category, kinds = None, None
else:
    chosen, category, kinds = vet_queue.show_header()
session: VettingSession = st.session_state.setdefault(f"vetting_{chosen.id}", VettingSession())
if followed := session.followed:
    session.followed = None
    follow_ups.begin(followed, chosen.name)
if session.edit:
    if editor.show_editor(session.edit, chosen.name):
        session.edit = None
        st.rerun()
    st.stop()

with session.lock:
    queue = vetting.queue(caller(), chosen.id, category)
    if task:
        asked = set(task.work.question_ids)
        queue = {why: [id_ for id_ in ids if id_ in asked] for why, ids in queue.items()}
    kind = vet_queue.pick_kind(queue, kinds)
    waiting = vet_queue.in_order(queue, kind)
    shown = session.choose(queue, kind, waiting)
source, card = st.columns([11, 9], gap="medium")
with card, st.container(gap="xsmall"):
    vet_queue.show_progress(session, queue, waiting)
    session.show_card(chosen.id)
    if session.problem:
        st.error(t(session.problem), icon=":material/error:")
    if shown:
        question = shown.question
        show_flags(question)
        if shown.outdated:
            text = t("The golden answer seems to be out of date. Press E to correct it.")
            st.error(text, icon=":material/priority_high:")
        show_outdated_points(shown.outdated_points)
        if question.status == "stale" or shown.needs_mending:
            st.info(why_stale(shown), icon=":material/update:")
        else:
            show_checks(chosen.id, question.golden, question, key="vet_checks")
        show_proposed_answers(question)
with source:
    if shown:
        show_evidence(shown, key="vet_evidence")
    elif task:
        st.success(t("Nothing in this task waits for you. Thank you."), icon=":material/check:")
    else:
        vet_queue.show_elsewhere()
        st.write(t("Write more questions, or put the approved ones to work."))
        for screen in ("draft", "questions", "runs", "export"):
            navigation.link(screen, set=chosen.name)
