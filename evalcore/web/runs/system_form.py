"""Where an admin connects the team's own RAG system."""

import json
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from evalcore.domain.errors import ConflictError, InputError
from evalcore.web.i18n import plain, t
from evalcore.web.models.model_forms import offer_deleting_key
from evalcore.web.notices import attempt, done
from evalcore.web.runs import http_form
from evalcore.web.runs.http_form import Draft, written
from evalcore.web.visitor import caller
from evalcore.workflows.runs import systems

_System = dict[str, Any]

KINDS = {"dify": "Dify", "ragflow": "RAGFlow", "http": "HTTP"}
_EXAMPLES = {"dify": "https://dify.example.com/v1", "ragflow": "https://ragflow.example.com"}


@dataclass(frozen=True, slots=True)
class _Typed:
    settings: _System
    as_json: dict[str, str]
    key: str
    delete_key: bool

    def description(self) -> _System:
        return self.settings | {field: _parsed(text) for field, text in self.as_json.items()}


def system_form(
    began: dict[str, _System], seen: dict[str, _System], drafts: dict[str | None, Draft]
) -> None:
    """The three dicts last as long as the dialog.

    A system's fields are filled from `began`, so that someone else's save loses no typing. `seen`
    has that save, once this person has been told of it.
    """
    known = systems.list_systems(caller())
    name = None
    if known:
        name = st.selectbox(t("System"), list(known), index=None, placeholder=plain("A new one"))
    saved = began.setdefault(name, known[name]) if name else {}
    kind = saved.get("kind") or st.radio(
        t("Kind"), list(KINDS), format_func=KINDS.get, horizontal=True
    )
    if kind == "http":
        if not (typed := _http(name, saved, drafts.setdefault(name, Draft()))):
            return
        ending = st.form(f"name_{name}", border=False)
    else:
        with (ending := st.form(f"system_{name}_{kind}", border=False)):
            typed = _fields(kind, name, saved)
    with ending, st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(t("Name"), name or "", disabled=bool(saved))
        save, remove = st.form_submit_button(t("Save"), type="primary"), False
        if saved:
            with st.popover(t("Remove")):
                st.write(t("Its key is deleted. Its runs are kept, but cannot be resumed."))
                remove = st.form_submit_button(t("Remove it"))
    with attempt():
        if remove:
            systems.remove_system(caller(), name)
            done(t("Removed “{name}”.", name=name))
        if save:
            last = seen.get(name, saved) if saved else None
            try:
                systems.save_system(
                    caller(),
                    name,
                    typed.description(),
                    typed.key,
                    seen=last,
                    delete_key=typed.delete_key,
                )
            except ConflictError:
                seen[name] = known[name]
                raise
            if kind == "http":
                done(t("Saved “{name}”.", name=name))
            done(t("Saved “{name}”. Try a question to check it.", name=name))


def _http(name: str | None, saved: _System, draft: Draft) -> _Typed | None:
    """None until there is enough to save."""
    if (start := http_form.paste_command(draft, saved)) is None:
        return None
    pasted = draft.pasted
    lacks_key = bool(pasted and pasted.keyed and not pasted.key)
    if lacks_key:
        st.caption(t("The command has only a stand-in for its key. Type the key below."))
    with st.expander(t("The request's settings"), expanded=lacks_key or not pasted, type="compact"):
        typed = _fields("http", name, start, pasted.key if pasted else "")
    if (question := http_form.question_to_try(draft)) is not None:
        draft.sample, draft.replies = None, draft.replies + 1
        with attempt(), st.spinner(t("Asking…")):
            keeps_key_of = None if typed.delete_key else name
            if lacks_key and not (typed.key or keeps_key_of):
                raise InputError("Type the system's key first.")
            draft.sample = systems.sample_reply(
                caller(), typed.description(), question, typed.key, keeps_key_of
            )
    reading = http_form.pick_paths(draft, saved)
    return replace(typed, settings=typed.settings | reading) if reading else None


def _fields(kind: str, name: str | None, start: _System, pasted_key: str = "") -> _Typed:
    has_key = name is not None and systems.has_key(caller(), name)
    left, right = st.columns([5, 3])
    url = left.text_input(t("Address"), start.get("url", ""), placeholder=_EXAMPLES.get(kind))
    hint = plain("From the command") if pasted_key else plain("Saved") if has_key else None
    key = right.text_input(
        t("API key"),
        type="password",
        autocomplete="off",
        placeholder=hint,
        key=f"key_{name}_{kind}_{start.get('url', '').partition('?')[0]}",
    )
    delete_key = has_key and not pasted_key and offer_deleting_key()
    settings: _System = {}
    as_json = {}
    if kind == "ragflow":
        settings["chat_id"] = st.text_input(t("Chat assistant's ID"), start.get("chat_id", ""))
    elif kind == "dify":
        inputs = written(start.get("inputs", {}))
        as_json["inputs"] = st.text_input(t("The app's inputs, as JSON"), inputs)
    else:
        settings, as_json = http_form.request_fields(start)
    left, right = st.columns(2)
    timeout = left.number_input(
        t("Seconds to wait for an answer"), 1, 3600, int(start.get("timeout", 120))
    )
    at_once = right.number_input(t("Questions at a time"), 1, 64, start.get("concurrency", 4))
    settings |= {"kind": kind, "url": url, "timeout": timeout, "concurrency": at_once}
    return _Typed(settings, as_json, key or pasted_key, delete_key)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError("“{text}” is not JSON: {cause}", text=text[:80], cause=error) from None
