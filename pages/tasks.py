"""Asking people for work, and following it."""

from functools import partial

import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.tasks.task_form import new_form
from evalcore.web.tasks.task_list import show_tasks

navigation.heading("tasks")
if "new" in st.query_params:
    with st.container(border=True):
        new_form()
else:
    begin = partial(st.query_params.update, new="audit")
    st.button(t("New task"), type="primary", icon=":material/add:", on_click=begin)
show_tasks()
