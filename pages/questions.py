"""All of a set's questions, and the sets themselves."""

import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.notices import attempt
from evalcore.web.pickers import nothing_yet, pick_set
from evalcore.web.questions import sets
from evalcore.web.questions.detail import show_detail
from evalcore.web.questions.table import show_table
from evalcore.web.visitor import caller
from evalcore.workflows.questions import question_sets, question_table

with st.container(horizontal=True, vertical_alignment="bottom"):
    navigation.heading("questions")
    chosen = None
    if question_sets.list_sets(caller()):
        with st.container(width=260):
            chosen = pick_set()
        sets.settings_button(chosen)
    sets.new_set_button()
if chosen is None:
    nothing_yet(t("There are no questions yet. Write some, or import a file."), "draft", "import")

opened = None
if key := st.query_params.get("id"):
    with attempt():
        opened = question_table.with_key(caller(), chosen.id, key)
if opened:
    show_detail(chosen, opened.id)
else:
    st.query_params.pop("id", None)
    show_table(chosen)
