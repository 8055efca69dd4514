"""Uploading a log, and seeing what was read from it before it is saved."""

from collections.abc import Mapping
from itertools import islice

import streamlit as st
from streamlit.typing import UploadedFile

from evalcore.domain.files import File
from evalcore.formats.logs import SUFFIXES, Columns, QueryLog
from evalcore.formats.tables.layout import Layout, LayoutError, Outline
from evalcore.models import local
from evalcore.web.i18n import paragraph, plain, t
from evalcore.web.layout_picker import pick_layout
from evalcore.web.notices import attempt
from evalcore.web.questions.checks import download_notice
from evalcore.web.visitor import caller
from evalcore.workflows.sourcing import logs

_PREVIEWED = 5


def import_form() -> None:
    imports = st.session_state.setdefault("logs_imported", 0)
    upload = st.file_uploader(
        t("A chat or search log"),
        type=list(SUFFIXES),
        key=f"log_file_{imports}",
        help=t("A table with a column of queries, a chat transcript, or one query a line."),
    )
    if not upload:
        return
    with attempt():
        if (log := _read(upload)) is None:
            return
        if not log.asked:
            st.warning(t("No queries were found in the file."))
            return
        _preview(log)
        by_meaning = local.available() and st.checkbox(t("Group by meaning"), value=True)
        st.caption(download_notice() if local.available() else wording_notice())
        if st.button(t("Import the log"), type="primary"):
            saved = logs.import_log(caller(), upload.name, log)
            logs.group(caller(), saved, by_meaning=by_meaning)
            st.session_state["logs_imported"] += 1
            del st.session_state["log_read"]
            st.query_params["log"] = saved.name
            st.rerun()


def show_queries(times_asked: Mapping[str, int]) -> None:
    table = {plain("Query"): list(times_asked), plain("Times asked"): list(times_asked.values())}
    st.dataframe(table, hide_index=True)


def wording_notice() -> str:
    return t(
        "Grouped by wording only, as the local models are not installed, so one question in other "
        'words counts twice. An admin can add them with `pip install ".[local]"`.'
    )


def _read(upload: UploadedFile) -> QueryLog | None:
    """The headers are read first, so that another column can be chosen if one is refused."""
    layout_key = f"log_layout_{upload.file_id}"
    layout = st.session_state.get(layout_key, Layout())

    def offer(outline: Outline) -> None:
        pick_layout(outline, layout, lambda chosen: st.session_state.update({layout_key: chosen}))

    try:
        guessed = _cached(upload, Columns(), layout)
    except LayoutError as error:
        offer(error.outline)
        raise
    offer(guessed.outline)
    if not guessed.headers:
        return guessed

    def pick_column(name: str, label: str, likely: str | None, none: str) -> str | None:
        options, key = [None, *guessed.headers], f"log_{name}_{upload.file_id}_{guessed.headers}"
        return st.selectbox(label, options, options.index(likely), lambda h: h or none, key=key)

    with st.container(horizontal=True):
        query = pick_column("query", t("Column with the queries"), guessed.likely.query, "–")
        label = t("Column with how often each was asked")
        count = pick_column(
            "count", label, guessed.likely.count, plain("None: each row counts once")
        )
    if query is None:
        st.info(t("Choose the column that has the queries."))
        return None
    return _cached(upload, Columns(query, count), layout)


def _cached(upload: UploadedFile, columns: Columns, layout: Layout) -> QueryLog:
    source, readings = st.session_state.get("log_read", (None, {}))
    kept: dict[Columns, QueryLog] = readings if source == (upload.file_id, layout) else {}
    if columns not in kept:
        with st.spinner(t("Reading the log…")):
            file = File(upload.name, upload.getvalue())
            kept[columns] = logs.preview(caller(), file, columns, layout)
    st.session_state["log_read"] = (upload.file_id, layout), kept
    return kept[columns]


def _preview(log: QueryLog) -> None:
    counts = {"asked": sum(log.asked.values()), "wordings": len(log.asked)}
    summary = t("{asked:,} queries in {wordings:,} wordings.", **counts)
    left_out = t("Left out as greetings, thanks or too long: {count:,}.", count=log.left_out)
    st.write(f"{summary} {left_out}" if log.left_out else summary)
    if log.notes:
        st.caption(paragraph(log.notes))
    show_queries(dict(islice(log.asked.items(), _PREVIEWED)))
