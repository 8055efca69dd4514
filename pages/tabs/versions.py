import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.pickers import pick_set
from evalcore.web.questions import coverage, draws, leaks, versions

navigation.heading("versions")
with st.container(width=400):
    name = pick_set().name

views = {
    t("Coverage"): coverage.show,
    t("Versions"): versions.show,
    t("Balanced subset"): draws.show_subset,
    t("Hold out"): draws.show_held_out,
    t("Leak check"): leaks.show,
}
tabs = st.tabs(list(views), key="versions_tab", on_change="rerun")
for tab, show in zip(tabs, views.values(), strict=True):
    if tab.open:
        with tab:
            show(name)
