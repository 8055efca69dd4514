import streamlit as st

from evalcore.web import navigation
from evalcore.web.i18n import t
from evalcore.web.transfer import downloads

navigation.heading("export")
titles = {"questions": t("Golden questions"), "reviews": t("Reviewed answers")}
kind = st.radio(
    t("What to export"),
    list(titles),
    index=int(st.query_params.get("kind") == "reviews"),
    format_func=titles.__getitem__,
    horizontal=True,
    label_visibility="collapsed",
    key="export_kind",
)
if kind == "questions":
    downloads.questions()
else:
    downloads.reviews()
