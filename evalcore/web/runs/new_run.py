"""Choosing the system to ask, and trying it on one question."""

from typing import Any

import streamlit as st

from evalcore.domain.answers import Answer, Context
from evalcore.domain.messages import Message
from evalcore.domain.questions import Golden
from evalcore.models import local
from evalcore.web.i18n import plain, t
from evalcore.web.models.endpoint_picker import pick_endpoint
from evalcore.web.notices import attempt
from evalcore.web.tables import noted, table
from evalcore.web.visitor import caller
from evalcore.workflows.reports.excerpts import shortened
from evalcore.workflows.runs import asking, systems

BUILT_IN = {
    "baseline": Message("Built-in baseline, over your documents"),
    "chat": Message("An LLM alone, with no retrieval"),
}
METHODS = {
    "bm25": Message("Keywords (BM25)"),
    "embeddings": Message("Meaning (embeddings)"),
    "both": Message("Keywords and meaning"),
}


def pick_system() -> dict[str, Any] | None:
    """The chosen system's description, or None if it needs an LLM and none is set up."""
    saved = {f"saved:{name}": each for name, each in systems.list_systems(caller()).items()}
    options = {key: each["name"] for key, each in saved.items()}
    options |= {kind: plain(title) for kind, title in BUILT_IN.items()}
    chosen = st.selectbox(t("System"), list(options), format_func=options.__getitem__)
    if chosen in saved:
        return saved[chosen]
    description = _baseline() if chosen == "baseline" else {"kind": "chat"}
    if chosen == "baseline" and not description.pop("llm"):
        return description
    endpoint = pick_endpoint(key="run_endpoint")
    return description | {"name": endpoint} if endpoint else None


def can_ask(set_name: str, description: dict[str, Any]) -> bool:
    """Whether the system can be asked these questions. If it cannot, the reason is shown."""
    with attempt():
        systems.check_can_ask(caller(), set_name, description)
        return True
    return False


def try_one(description: dict[str, Any] | None) -> None:
    """The last answer stays on the screen, so that the next question can follow it up."""
    system, last, answer = st.session_state.get("tried", (None, None, None))
    shown = answer is not None and system == description
    with st.form("try", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        question = st.text_input(t("Try one question first"))
        asked = st.form_submit_button(t("Ask"), disabled=description is None)
        follows = shown and st.form_submit_button(t("Ask as a follow-up"))
    if (asked or follows) and description:
        with attempt(), st.spinner(t("Asking…")):
            history = asking.history_after(last, answer) if follows else ()
            new = systems.try_question(caller(), description, question, history)
            if new.error is None:
                st.session_state["tried"] = description, Golden(question, history=history), new
                st.rerun()
            st.error(t("The system gave no answer: {cause}", cause=new.error))
    if shown:
        _show(last, answer)


def _baseline() -> dict[str, Any]:
    models = local.available()
    search, size, overlap, top = st.columns([5, 3, 3, 3], vertical_alignment="bottom")
    description = {
        "kind": "baseline",
        "method": search.selectbox(
            t("Search by"),
            list(METHODS) if models else ["bm25"],
            format_func=lambda method: plain(METHODS[method]),
            help=None if models else t("Searching by meaning needs the local models."),
        ),
        "chunk_size": size.number_input(
            t("Chunk size"), 20, 100_000, 500, 100, help=t("In characters.")
        ),
        "overlap": overlap.number_input(t("Overlap"), 0, 100_000, 0, 20),
        "top_k": top.number_input(t("Chunks to retrieve"), 1, 100, 5),
    }
    with st.container(horizontal=True):
        return description | {
            "rerank": st.checkbox(t("Rerank"), disabled=not models),
            "llm": st.checkbox(
                t("Have an LLM write the answer"),
                help=t("Otherwise the answer is the sentence that matches the question best."),
            ),
        }


def _show(golden: Golden, answer: Answer) -> None:
    with st.container(border=True):
        asked = [turn.content for turn in golden.history if turn.role == "user"]
        st.caption(t("You asked: {questions}", questions=" → ".join([*asked, golden.question])))
        st.text(answer.text or "")
        timings = [t("Answered in {ms:,.0f} ms.", ms=answer.latency_ms)]
        if answer.first_token_ms is not None:
            timings.append(t("The first token came in {ms:,.0f} ms.", ms=answer.first_token_ms))
        st.caption(" ".join(timings))
        show_contexts(answer.contexts)


def show_contexts(contexts: tuple[Context, ...] | None) -> None:
    if contexts is None:
        st.caption(t("No contexts were reported, so retrieval cannot be measured."))
    rows = [
        [str(rank), noted(context.source_doc or "", shortened(context.text))]
        for rank, context in enumerate(contexts or (), 1)
    ]
    table([], rows)
