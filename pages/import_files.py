from typing import Literal, get_args

import streamlit as st

from evalcore.domain.files import File
from evalcore.formats.columns import Kind
from evalcore.web import navigation
from evalcore.web.i18n import language, paragraph, t
from evalcore.web.job_panel import recent_jobs, show_jobs
from evalcore.web.layout_picker import pick_layout
from evalcore.web.notices import attempt
from evalcore.web.transfer import destination, preview, traffic
from evalcore.web.transfer.saved_rows import show_rows
from evalcore.workflows.transfer import import_job
from evalcore.workflows.transfer.blank_sheet import blank_spreadsheet

navigation.heading("import")
titles = {
    "questions": t("Golden questions"),
    "answers": t("A system's answers"),
    "traces": t("Real users' conversations"),
}
asked = st.query_params.get("kind")
st.session_state.setdefault("import_kind", asked if asked in titles else "questions")
with st.container(horizontal=True, vertical_alignment="center"):
    kind: Kind | Literal["traces"] = st.radio(
        t("The file holds"),
        (*get_args(Kind), "traces"),
        format_func=titles.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        key="import_kind",
        width="stretch",
    )
    navigation.link("documents", t("Upload documents instead"))
    if kind == "questions":
        blank = blank_spreadsheet(language())
        st.download_button(t("Blank spreadsheet"), blank.content, blank.name, on_click="ignore")

# The upload stays until its import has succeeded, so a refusal loses none of the choices.
job_id, upload_id, imported_kind, name = st.session_state.get("import_started", (None,) * 4)
if succeeded := any(job.id == job_id and job.state == "done" for job in recent_jobs()):
    st.session_state["import_uploader"] = job_id
uploader = f"import_upload_{st.session_state.get('import_uploader')}"
if kind == "traces":
    uploads = st.file_uploader(
        t("Exports of Langfuse, Phoenix or Dify, or a log of chats"),
        accept_multiple_files=True,
        key=f"{uploader}_traces",
        label_visibility="collapsed" if st.session_state.get(f"{uploader}_traces") else "visible",
    )
    uploads = traffic.with_handed_over(uploads, uploader)
else:
    one = st.file_uploader(
        t("Excel, CSV, TSV, JSONL or JSON, or a file from another evaluation tool"),
        key=uploader,
        label_visibility="collapsed" if st.session_state.get(uploader) else "visible",
    )
    uploads = [one] if one else []
upload = uploads[-1] if uploads else None
with st.container():
    busy = (upload is None or upload.file_id == upload_id) and show_jobs(import_job.KIND)

if upload is None and succeeded:
    with st.container(horizontal=True):
        if imported_kind == "questions":
            navigation.link("vet", set=name)
            navigation.link("questions", set=name)
        else:
            first = ("answers",) if imported_kind == "traces" else ()
            for screen in (*first, "judge", "review", "results"):
                navigation.link(screen, run=name)
elif upload is None and kind == "traces":
    st.caption(
        t(
            "Add the exports of traces, observations and scores together. Each turn becomes an "
            "answer with its history, contexts and user's rating, and none becomes a draft "
            "question. You see a preview first, with the personal details that will be masked."
        )
    )
elif upload is None and kind == "questions":
    st.caption(
        t(
            "One question a row. Only the question is required; a golden answer, a source document "
            "and a category are worth adding. You see a preview before anything is saved."
        )
    )
elif upload is None:
    st.caption(
        t(
            "One answer a row, with its question. Retrieved contexts, a judge's verdict and a "
            "reviewer's grade come along if the file has them. You see a preview first."
        )
    )
elif kind == "traces":
    with attempt():
        if not busy and (started := traffic.ask(uploads)):
            st.session_state["import_started"] = started[0].id, upload.file_id, kind, started[1]
            st.rerun()
elif not traffic.offer_instead(upload, uploader):
    with attempt():
        reading, found = preview.read(upload, kind)
        pick_layout(found.outline, reading.choices.layout, reading.choose_layout)
        with st.container():
            if found.request:
                st.info(t(found.request), icon=":material/help:")
        if reading.columns_first:
            preview.show_columns(reading, found)
        # The rows stand above the destination, but depend on it.
        table = st.container()
        if found.problem:
            table.error(t(found.problem), icon=":material/error:")
        if found.warnings:
            st.warning("\n\n".join(map(t, found.warnings)), icon=":material/warning:")
        if found.notes:
            st.caption(paragraph(found.notes))
        if not (found.problem or found.request or busy):
            ask = destination.for_questions if kind == "questions" else destination.for_answers
            effects, started = ask(File(upload.name, upload.getvalue()), reading, found)
            if started:
                st.session_state["import_started"] = started[0].id, upload.file_id, kind, started[1]
                st.rerun()
            if effects.first_rows:
                with table:
                    show_rows(effects.first_rows)
        if not reading.columns_first:
            preview.show_columns(reading, found)
