import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.models import model_forms

navigation.heading("endpoints")
llms, local_models = st.tabs([t("LLMs"), t("Local models")])
with llms:
    model_forms.show_endpoints()
with local_models:
    model_forms.show_local_models()
