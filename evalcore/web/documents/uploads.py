"""Uploading documents, and the offer to let a new one replace one that it resembles."""

from dataclasses import dataclass, field

import streamlit as st
from streamlit.typing import UploadedFile

from evalcore.domain.documents import Document
from evalcore.domain.files import File
from evalcore.models import ocr
from evalcore.web import navigation
from evalcore.web.display import message_lines
from evalcore.web.i18n import escape, paragraph, t
from evalcore.web.job_panel import recent_jobs, show_jobs
from evalcore.web.notices import attempt
from evalcore.web.visitor import caller
from evalcore.workflows.documents import document_search, documents, recognition

_OUTCOME = "documents_outcome"
_WATCHED = "documents_ocr_job"


@dataclass(slots=True)
class Outcome:
    """What the last change to the documents did. It stays on screen until it is dismissed."""

    messages: tuple[str, ...] = ()
    stale: bool = False
    refused: dict[str, str] = field(default_factory=dict)
    lookalikes: dict[str, str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)


def upload() -> None:
    """Files go in as soon as they are chosen. The import names each file that it cannot read."""
    folder = st.toggle(t("Upload a whole folder"))
    chosen = st.file_uploader(
        t("Word, PowerPoint, PDF, scans, photos, text, Markdown, HTML, Excel or CSV"),
        accept_multiple_files="directory" if folder else True,
        # A new key empties the box.
        key=f"upload_{st.session_state.get('uploads', 0)}_{folder}",
    )
    if files := [each for each in map(_file, chosen) if not documents.is_litter(each.name)]:
        with attempt():
            with st.spinner(t("Reading the files…")):
                done = documents.import_documents(caller(), files)
                remarks = done.refused, done.lookalikes, done.unread
                outcome = Outcome(done.messages, bool(done.stale), *remarks)
                st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
                st.session_state[_OUTCOME] = outcome
            if names := done.added + done.updated:
                st.query_params["document"] = names[0]
            st.rerun()


def replace(document: Document) -> None:
    label = t("The file that replaces “{name}”", name=document.name)
    if chosen := st.file_uploader(label, key=f"replace_{document.current.id}"):
        with attempt():
            with st.spinner(t("Reading the files…")):
                changed = documents.replace_document(caller(), document, _file(chosen))
            report(changed)


def report(changed: documents.Changed) -> None:
    st.session_state[_OUTCOME] = Outcome(changed.messages, bool(changed.stale))
    st.rerun()


def dismiss() -> None:
    st.session_state.pop(_OUTCOME, None)


def _show_outcome() -> None:
    outcome: Outcome | None = st.session_state.get(_OUTCOME)
    if outcome is None:
        return
    has_remarks = outcome.refused or outcome.lookalikes or outcome.unread
    if not (outcome.stale or has_remarks or len(outcome.messages) > 1):
        st.toast(message_lines(outcome.messages), icon=":material/check:")
        dismiss()
        return
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(paragraph(outcome.messages), width="stretch")
            if outcome.stale:
                navigation.link("vet", t("Check the stale questions"), show="stale")
            st.button(t("Dismiss"), type="tertiary", on_click=dismiss)
        if outcome.refused:
            st.error(_by_file(outcome.refused), icon=":material/error:")
        if outcome.unread:
            with st.container(height=110 if len(outcome.unread) > 4 else "content", border=False):
                st.caption(_by_file(outcome.unread))
        for new, old in list(outcome.lookalikes.items()):
            _offer(outcome, new, old)


def show_news() -> None:
    """What the last change did, and OCR's progress or, where it was stopped, the way to go on."""
    last = next((j for j in recent_jobs(recognition.KIND) if j.author == caller().name), None)
    if last and last.state == "running":
        st.session_state[_WATCHED] = last.id
    elif (
        last
        and st.session_state.pop(_WATCHED, None) == last.id
        and last.state == "done"
        and not last.failed
    ):
        outcome = st.session_state.setdefault(_OUTCOME, Outcome())
        outcome.messages += last.messages
    _show_outcome()
    if show_jobs(recognition.KIND, successes=False) or not (
        left := recognition.pages_left(caller())
    ):
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        waiting = t(
            "Scanned pages that are not read yet: {pages:,}, in {names}. Questions that rest on "
            "them are checked once they are.",
            pages=sum(left.values()),
            names=", ".join(list(left)[:3]) + "…" * (len(left) > 3),
        )
        st.markdown(waiting if ocr.available() else t(ocr.NOT_INSTALLED), width="stretch")
        if ocr.available() and st.button(t("Read them now"), type="primary"):
            with attempt():
                recognition.start_recognising(caller())
                st.rerun()


def _by_file(remarks: dict[str, str]) -> str:
    return "  \n".join(f"{escape(name)}: {t(said)}" for name, said in remarks.items())


def _offer(outcome: Outcome, new: str, old: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(t("“{new}” looks like a new version of “{old}”.", new=new, old=old))
        merge = st.button(t("Replace the old one"), key=f"replace_{new}", type="primary")
        keep = st.button(t("Keep both"), key=f"keep_{new}")
    document = documents.document_index(caller()).find(old)
    st.caption(
        t(
            "Replacing makes the two one document, for good. “{new}” becomes its latest version, "
            "and the questions that rest on “{old}” ({count:,}) are checked against it.",
            new=new,
            old=old,
            count=document_search.question_counts(caller())[document.id] if document else 0,
        )
    )
    if merge or keep:
        del outcome.lookalikes[new]
    if merge:
        with attempt():
            changed = documents.replace_with(caller(), old, new)
            outcome.messages = changed.messages
            outcome.stale |= bool(changed.stale)
            st.rerun()
    elif keep:
        st.rerun()


def _file(uploaded: UploadedFile) -> File:
    """A folder's files are named by their path below it, as the command names them."""
    return File(uploaded.name.split("/", 1)[-1], uploaded.getvalue())
