import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.judging import new_rubric, rubric_editor, rubric_picker

navigation.heading("rubrics")
with st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(width=420):
        rubric = rubric_picker.pick_any()
    rubric_picker.show_actions(rubric)
    if st.button(t("New rubric"), icon=":material/add:"):
        st.dialog(t("New rubric"), width="medium")(new_rubric.show)()
rubric_editor.show(rubric)
