"""Read a document, select a passage, and write the question that it answers."""

from functools import partial

import streamlit as st

from evalcore.web import navigation
from evalcore.web.documents import uploads
from evalcore.web.documents.library import first_of
from evalcore.web.i18n import t
from evalcore.web.notices import done
from evalcore.web.questions import follow_ups, sets
from evalcore.web.questions.form import draft_in
from evalcore.web.questions.source_pane import show_source
from evalcore.web.visitor import caller
from evalcore.workflows.documents import documents
from evalcore.workflows.questions import drafting, question_table, vetting

with st.container(horizontal=True, vertical_alignment="bottom"):
    navigation.heading("draft")
    waiting = st.container(width="content")
    with st.container(width=260):
        set_name = sets.pick_or_name_set()
    if set_id := sets.id_of(set_name):
        sets.new_set_button()
if set_id and (drafts := vetting.queue(caller(), set_id)["draft"]):
    with waiting:
        label = t("Drafts to vet: {count:,}", count=len(drafts))
        navigation.link("vet", label, set=set_name, show="draft")
with st.container():
    uploads.show_news()

form = follow_ups.drafts().form
index = documents.document_index(caller())
source, fields = st.columns([11, 9], gap="medium")
with source:
    if index.present:
        asked = st.query_params.get("document")
        first = asked or question_table.last_cited(caller(), set_name) or first_of(index).name
        shown = show_source(
            form, index, set_name, first, key=f"draft{follow_ups.drafts().following or ''}"
        )
        if shown != asked:
            st.query_params["document"] = shown
    else:
        st.write(t("Upload a document to read here, or write questions without one."))
        uploads.upload()
with fields, st.container(gap="xsmall"):
    save = partial(drafting.save_draft, caller())
    if saved := draft_in(form, set_name, save, beside_save=follow_ups.show_next_step):
        follow_ups.drafts().saved(saved, set_name)
        uploads.dismiss()
        done(t("Saved as a draft in “{name}”.", name=set_name))
