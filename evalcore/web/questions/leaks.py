"""Checking a training file for a set's questions."""

import streamlit as st

from evalcore.domain.files import File
from evalcore.formats.training import SUFFIXES
from evalcore.web.i18n import paragraph, plain, t
from evalcore.web.job_panel import show_jobs
from evalcore.web.notices import attempt
from evalcore.web.visitor import caller
from evalcore.workflows.questions import leaks


def show(set_name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        upload = st.file_uploader(
            t(
                "A system that was trained on these questions scores better than it is. "
                "Upload its training file to look for them, word for word or reworded."
            ),
            type=SUFFIXES,
        )
        pressed = st.button(t("Check for leaks"), type="primary", disabled=upload is None)
    if pressed and upload:
        with attempt():
            leaks.start_check(caller(), set_name, File(upload.name, upload.getvalue()))
    if show_jobs(leaks.KIND) or not (report := leaks.last_report(caller(), set_name)):
        return
    st.write(paragraph(leaks.findings(report)))
    rows = [
        {
            plain("Question"): leak.question,
            plain("In the file"): leak.found,
            plain("Row"): leak.row,
            plain("Match"): plain("Word for word") if leak.exact else plain("Reworded"),
            plain("Held out"): plain("Yes") if leak.held_out else "",
            plain("Question id"): leak.id,
        }
        for leak in report.leaks
    ]
    if rows:
        st.dataframe(rows, hide_index=True)
