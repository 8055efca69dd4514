"""The script that Streamlit runs for every page: sign-in, the menu, then the page itself."""

from pathlib import Path

import streamlit as st

from evalcore.domain.errors import ForbiddenError
from evalcore.web import job_panel, navigation, top_bar
from evalcore.web.accounts import sign_in
from evalcore.web.components import mount
from evalcore.web.components.streamlit_internals import STYLESHEET
from evalcore.web.i18n import t
from evalcore.web.pickers import nothing_yet
from evalcore.web.screens import PLACES
from evalcore.web.visitor import caller

# Set before the menu, whose icons would otherwise become a favicon fetched from Google.
st.set_page_config(page_icon=str(Path(__file__).with_name("icon.svg")), layout="wide")
visitor = caller()
page = navigation.menu(visitor)
st.set_page_config(f"{page.title} · Evalcore")
st.html(STYLESHEET)
mount("input_guards", key="invisible_input_guards", data=None)
top_bar.show(visitor)
if visitor.role is None or st.query_params.get("invitation"):
    sign_in.show(visitor)
else:
    name = navigation.place_at(page.url_path or "home")
    try:
        # A task's page checks for itself whether the task is this visitor's.
        by_task = name == "vet" and "task" in st.query_params
        visitor.require("reviewer" if by_task else PLACES[name][1].role)
    except ForbiddenError as refusal:
        nothing_yet(t(refusal.message), "home")
    job_panel.begin_page()
    page.run()
