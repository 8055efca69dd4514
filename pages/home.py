import streamlit as st

from evalcore.web.i18n import t
from evalcore.web.pickers import pick_run

st.title(t("Home"))
pick_run()
