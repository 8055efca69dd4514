"""Choosing what to export, and downloading it."""

from collections.abc import Callable, Sequence
from typing import Literal

import streamlit as st

from evalcore.domain.messages import Message
from evalcore.domain.questions import Status
from evalcore.formats.peers import PEERS
from evalcore.formats.writing import ANSWER_FORMATS, QUESTION_FORMATS
from evalcore.web import navigation
from evalcore.web.i18n import plain, t
from evalcore.web.pickers import pick, pick_run, pick_set
from evalcore.web.visitor import caller, identify
from evalcore.workflows.questions import versions
from evalcore.workflows.transfer import exports

_STATUSES: dict[Status | Literal["all"], Message] = {
    "approved": Message("Approved questions"),
    "all": Message("Every question, whatever its status"),
    "draft": Message("Drafts only"),
    "stale": Message("Stale questions only"),
    "rejected": Message("Rejected questions only"),
}
FORMATS = {
    "jsonl": Message("JSONL, for scripts"),
    "xlsx": Message("Excel workbook"),
    "csv": Message("CSV, which Excel opens too"),
}


def questions() -> None:
    left, middle, right = st.columns(3)
    with left:
        name = pick_set().name
    titles = {str(status): plain(title) for status, title in _STATUSES.items()} | {
        str(each.number): plain("Version {number}", number=each.number)
        for each in versions.list_versions(caller(), name)
    }
    with middle:
        which = pick("which", t("Which questions"), list(titles), titles.__getitem__)
    with right:
        format = _pick_format(QUESTION_FORMATS)
    status = next((each for each in _STATUSES if each == which), None) or "approved"
    reference = name if which in _STATUSES else f"{name}@{which}"
    held_out = st.checkbox(t("Include held-out questions"))
    outline = exports.outline_questions(caller(), reference, status, format, held_out)
    if not outline.rows:
        st.info(t("There are no such questions in this set yet."), icon=":material/lightbulb:")
        navigation.link("vet", set=name)
    visitor = identify()
    _offer(
        t("Download {count:,} {count:question|questions}", count=outline.rows),
        outline,
        lambda: exports.export_questions(visitor(), reference, status, format, held_out),
    )


def reviews() -> None:
    left, right, _ = st.columns(3)
    with left:
        name = pick_run().name
    with right:
        format = _pick_format(ANSWER_FORMATS)
    outline = exports.outline_reviews(caller(), name, format)
    visitor = identify()

    def export() -> exports.Exported:
        exports.note_downloaded(visitor(), name)
        return exports.export_reviews(visitor(), name, format)

    _offer(t("Download {count:,} {count:answer|answers}", count=outline.rows), outline, export)
    st.caption(
        t(
            "The file has every answer of the run, with its verdicts, grades and final labels. "
            "Once you have downloaded it, your own grades of those answers are no longer blind."
        )
    )


def _pick_format(formats: Sequence[str]) -> str:
    titles = {name: peer.title for name, peer in PEERS.items()}
    titles |= {name: plain(title) for name, title in FORMATS.items()}
    return pick("format", t("Format"), formats, titles.__getitem__)


def _offer(label: str, outline: exports.Exported, export: Callable[[], exports.Exported]) -> None:
    """The file is made only when it is asked for: a large one takes half a minute.

    `export` must look the caller up then, because their access may have ended in the meantime.
    """
    if outline.rows:
        st.download_button(
            label,
            lambda: export().file.content,
            outline.file.name,
            type="primary",
            icon=":material/download:",
            on_click="ignore",
        )
    if outline.messages:
        st.warning("\n\n".join(map(t, outline.messages)), icon=":material/info:")
