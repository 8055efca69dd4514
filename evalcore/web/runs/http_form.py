"""Setting up an HTTP system: paste its curl command, try a question, and pick from the reply."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from evalcore.domain.errors import InputError
from evalcore.domain.thinking import thinking_set_aside
from evalcore.targets.pasted import Pasted
from evalcore.targets.replies import Paths
from evalcore.targets.samples import Sample, fields_in
from evalcore.web.i18n import plain, t
from evalcore.web.notices import attempt
from evalcore.web.runs.new_run import show_contexts
from evalcore.web.visitor import caller
from evalcore.workflows.reports.excerpts import shortened
from evalcore.workflows.runs import systems

_READING = ("answer_path", "contexts_path", "text_path", "source_path", "stream", "end_event")
_EXAMPLE = """curl https://rag.example.com/ask -H 'Authorization: Bearer …' \\
  --json '{"question": "…"}'"""
_PREVIEW_CONTEXTS, _PREVIEW_CHARACTERS = 1, 160


@dataclass(slots=True)
class Draft:
    """What has been pasted and tried. It stays on the server, as it holds the command's key.

    The counts are in the keys of widgets, so that a new command or reply starts them afresh.
    """

    pasted: Pasted | None = None
    sample: Sample | None = None
    commands: int = 0
    replies: int = 0


def paste_command(draft: Draft, saved: Mapping[str, Any]) -> dict[str, Any] | None:
    """The request's settings, once there is a command or a saved system."""
    is_known = bool(draft.pasted or saved)
    box = st.expander(t("Paste another command"), type="compact") if is_known else st.container()
    with box, st.form(f"curl_{id(draft)}_{draft.commands}", border=False):
        command = st.text_area(
            t("A curl command that asks your system one question"), placeholder=_EXAMPLE, height=160
        )
        st.caption(
            t(
                "Take it from the API's manual, or from “Copy as cURL” in your browser's network "
                "panel. It is only read, and never run."
            )
        )
        if st.form_submit_button(t("Read the command"), type="primary"):
            with attempt():
                draft.pasted, draft.sample = systems.read_curl(caller(), command), None
                draft.commands += 1
                st.rerun(scope="fragment")
    if (pasted := draft.pasted) is None:
        return dict(saved) or None
    place = st.selectbox(
        t("The question goes in"),
        list(pasted.texts),
        format_func=lambda place: _option(pasted.title(place), pasted.texts[place]),
        key=f"place_{id(draft)}_{draft.commands}",
    )
    if pasted.key:
        names = ", ".join(map(pasted.title, pasted.keyed))
        st.caption(t("Kept in the key file, and shown nowhere: {names}.", names=names))
    for warning in pasted.warnings():
        st.warning(t(warning))
    return dict(saved) | pasted.settings(place)


def request_fields(start: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Plain values, and texts that hold JSON."""
    headers = st.text_input(t("Headers, as JSON"), written(start["headers"]))
    if start["method"] == "GET":
        return {"method": "GET"}, {"headers": headers}
    body = st.text_area(
        t("Request body, as JSON"),
        written(start["body"]),
        help=t(
            "{question} and {key} are filled in, also in the address and the headers. For "
            "follow-ups, {history} is the list of earlier turns, and {messages} is that list "
            "with the question at its end.",
            history='"{{ history }}"',
            messages='"{{ messages }}"',
            question="{{ question }}",
            key="{{ key }}",
        ),
    )
    return {"method": "POST"}, {"headers": headers, "body": body}


def question_to_try(draft: Draft) -> str | None:
    """The question, when its button has just been pressed."""
    example = next(iter(draft.pasted.texts.values())) if draft.pasted else ""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        question = st.text_input(t("A question to try"), example)
        return question if st.button(t("Ask"), type="primary") else None


def pick_paths(draft: Draft, saved: Mapping[str, Any]) -> dict[str, Any] | None:
    """How to read the reply. It is None until a reply has been read that way without an error."""
    if (sample := draft.sample) is None:
        return {name: saved.get(name) for name in _READING} if saved and not draft.pasted else None

    def pick(label: str, name: str, found: Mapping[str, str], likely: str | None) -> str | None:
        own: str = saved.get(name) or ""
        # A saved path is kept on offer, since one reply may happen to have nothing there.
        found = {**found, own: found.get(own, "")} if own and not draft.pasted else found
        options = [*found, ""]
        chosen: str = st.selectbox(
            label,
            options,
            options.index(own if own in found else likely or ""),
            format_func=lambda path: _option(path, found[path]) if path else plain("Not reported"),
            key=f"{name}_{id(draft)}_{draft.replies}_{hash(tuple(options))}",
        )
        return chosen or None

    lists = {
        path: plain("{count:,} {count:item|items}", count=len(items))
        for path, items in sample.contexts.items()
    }
    text = source = None
    left, right = st.columns(2)
    with left:
        answer = pick(t("The answer"), "answer_path", sample.answers, [*sample.answers, None][0])
    with right:
        contexts = pick(t("The contexts"), "contexts_path", lists, sample.likely_contexts())
    if contexts in sample.contexts:
        fields, text, source = fields_in(sample.contexts[contexts])
        if fields:
            with left:
                text = pick(t("In a context, its text"), "text_path", fields, text)
            with right:
                source = pick(t("In a context, its document"), "source_path", fields, source)
    elif contexts:
        text, source = saved.get("text_path"), saved.get("source_path")
    with attempt():
        _preview(sample, Paths(answer, contexts, text, source))
        chosen = answer, contexts, text, source, sample.layout, sample.end_event
        return dict(zip(_READING, chosen, strict=True))
    return None


def written(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _preview(sample: Sample, paths: Paths) -> None:
    if not paths.answer and not paths.contexts:
        raise InputError("Pick the answer, the contexts, or both.")
    answer = thinking_set_aside(sample.read(paths))
    with st.container(border=True, gap="xsmall"):
        text = answer.text or ""
        st.text(text[:_PREVIEW_CHARACTERS] + "…" * (len(text) > _PREVIEW_CHARACTERS))
        show_contexts(answer.contexts and answer.contexts[:_PREVIEW_CONTEXTS])
        if sample.layout:
            count = len(sample.events)
            st.caption(t("The reply was a stream of {count:,} {count:event|events}.", count=count))


def _option(path: str, value: str) -> str:
    # A path's condition is in JMESPath, of which only the event's name means anything to a reader.
    name = path.removesuffix(" || `null`").replace("' && ", " › ").rpartition(" == '")[2]
    return f"{name}: {shortened(value)}" if value else name
