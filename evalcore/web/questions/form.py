"""The form for one question, new or edited."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import streamlit as st

from evalcore.domain.errors import ConflictError
from evalcore.domain.questions import Golden, Question
from evalcore.web.components import mount
from evalcore.web.components.streamlit_internals import Container, widgets
from evalcore.web.display import DIFFICULTIES, value_name
from evalcore.web.i18n import escape, plain, t
from evalcore.web.notices import attempt
from evalcore.web.questions import sets
from evalcore.web.questions.answer_fields import (
    edit_answers,
    edit_points,
    points_button,
    suggest_points,
)
from evalcore.web.questions.checks import show_checks
from evalcore.web.questions.form_state import Form
from evalcore.web.questions.history_fields import edit_history, history_button
from evalcore.web.questions.quoted_rows import show_rows
from evalcore.web.questions.suggestions import suggest
from evalcore.web.visitor import caller
from evalcore.workflows.documents import documents
from evalcore.workflows.questions import drafting, passages, question_table

_QUOTE_SHOWN = 110

# It saves a draft into the set of that name.
Save = Callable[[str, Golden, drafting.Places], Question]


def new_question(
    set_name: str, start: Golden, save: Save, *, key: str, help_in: Container | None = None
) -> Question | None:
    """A form with no document beside it. Return the draft once saved. A new `key` empties it."""
    form = st.session_state.setdefault(f"form_for_{key}", Form(start, beside_document=False))
    form.start = replace(form.start, metadata=start.metadata)
    if saved := draft_in(form, set_name, save, help_in):
        del st.session_state[f"form_for_{key}"]
    return saved


def draft_in(
    form: Form,
    set_name: str,
    save: Save,
    help_in: Container | None = None,
    beside_save: Callable[[], None] = lambda: None,
) -> Question | None:
    golden, set_id = show_fields(form, set_name), sets.id_of(set_name)
    meant, form.shown_set = form.shown_set, set_name if set_id else None
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(
            t("Save draft"), f"{form.id}_save", type="primary", shortcut="Mod+Enter"
        )
        beside_save()
    if pressed:
        with attempt():
            if meant and not sets.id_of(meant):
                raise ConflictError(
                    "The set “{name}” has just been renamed or archived, so nothing was saved. "
                    "Check which set is chosen, and save again.",
                    name=meant,
                )
            saved = save(set_name, golden, form.places)
            form.forget()
            return saved
    with help_in or st.container(gap="xsmall"):
        show_help(form, golden, set_id)
    return None


def show_fields(form: Form, set_name: str) -> Golden:
    """Return the question as edited. A field that is untouched, or has no widget, is unchanged."""
    start = form.start
    history = edit_history(form)
    kept = form.widget("question", start.question)
    if start.question:
        question = st.text_area(t("Question"), height=68, **kept)
    else:
        # Only a one-line field reports while it is typed in, which brings suggestions as one types.
        kept |= {"placeholder": plain("Ask it as a user would"), "autocomplete": "off"}
        question = st.text_input(t("Question"), live="500ms", **kept)
    answers, points = edit_answers(form), edit_points(form)
    _evidence(form)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kept = form.widget("categories", list(start.categories))
        categories = pick_categories(set_name, start.categories, **kept)
        # A new key closes the popover once one of its buttons has added a field to the form.
        key = f"{form.id}_more_{form.shows_points}_{bool(form.turns)}"
        with st.popover(t("More"), icon=":material/tune:", key=key):
            with st.container(horizontal=True):
                points_button(form)
                history_button(form, key="add_history")
            golden = _rarer_fields(form)
    request = f"{form.id}:{form.cursor_requests}" if form.cursor_requests else None
    focus = {"widget": widgets(f"{form.id}_question"), "request": request}
    mount("focus", key=f"invisible_{form.id}_focus", data=focus)
    golden = replace(
        golden,
        question=question if question == start.question else question.strip(),
        history=history,
        golden_answers=answers,
        key_points=points,
        evidence=tuple(form.evidence),
        categories=tuple(categories),
    )
    unsaved = {"fields": widgets(form.id), "changed": form.unsaved or golden != start}
    mount("unsaved", key=f"invisible_{form.id}_unsaved", data=unsaved)
    return golden


def pick_categories(set_name: str, own: Sequence[str] = (), **options: Any) -> list[str]:
    return st.multiselect(
        t("Category"),
        list(dict.fromkeys((*own, *question_table.categories_in(caller(), set_name)))),
        accept_new_options=True,
        select_all=False,
        placeholder=plain("Choose one, or type a new one"),
        **options,
    )


def show_help(
    form: Form, golden: Golden, set_id: int | None, question: Question | None = None
) -> None:
    """Checks and suggestions. They come last, so that they never move a button under the mouse."""
    if "history" in show_checks(set_id, golden, question, key=f"{form.id}_checks"):
        history_button(form, key="suggest_history")
    suggest_points(form, golden)
    is_complete = golden.evidence and (golden.golden_answers or golden.key_points)
    if is_complete or not caller().can("expert"):
        return
    if taken := suggest(golden, key=f"{form.id}_suggest"):
        for evidence in taken.evidence:
            form.focus = passages.place_of(caller(), evidence)
            form.cite(evidence, form.focus)
        form.offered_answers += [taken.answer] if taken.answer else []
        st.rerun()


def _evidence(form: Form) -> None:
    if not form.evidence and form.beside_document:
        st.caption(t("No evidence yet. Select the passage that answers the question."))
    index = documents.document_index(caller())
    for position, evidence in enumerate(form.evidence):
        quote = " ".join(evidence.quote.split())
        quote = quote if len(quote) <= _QUOTE_SHOWN else f"{quote[:_QUOTE_SHOWN].strip()}…"
        source, place = escape(evidence.source_doc or ""), form.places.get(evidence)
        version = index.versions.get(place.version_id) if place else None
        if place and version and (page := version.page_at(place.start)):
            source += " · " + t("Page {number}", number=page)
        rows = passages.rows_at(caller(), place) if place and version else None
        with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
            words = "" if rows else f"  \n{escape(quote)}"
            st.caption(f"**{t('Evidence')}** · {source}{words}", width="stretch")
            st.button(
                ":material/close:",
                key=f"{form.id}_drop{position}_{hash(evidence)}",
                help=t("Remove this evidence"),
                on_click=form.evidence.remove,
                args=(evidence,),
            )
        if rows:
            show_rows(rows)


def _rarer_fields(form: Form) -> Golden:
    start = form.start
    quoted = [each.source_doc for each in start.evidence]
    others = [name for name in start.source_docs if name not in quoted]
    present = [each.name for each in documents.document_index(caller()).present]
    unquoted = st.multiselect(
        t("Source documents without a quote"),
        list(dict.fromkeys((*others, *present))),
        **form.widget(f"sources{len(others)}", others),
        select_all=False,
        placeholder="",
    )
    sources = start.source_docs
    if unquoted != others or tuple(form.evidence) != start.evidence:
        cited = [each.source_doc for each in form.evidence if each.source_doc]
        sources = tuple(dict.fromkeys((*cited, *unquoted)))
    levels = [each for each in dict.fromkeys((*DIFFICULTIES, start.difficulty)) if each]
    difficulty = st.segmented_control(
        t("Difficulty"),
        levels,
        format_func={each: escape(value_name("difficulty", each)) for each in levels}.__getitem__,
        **form.widget("difficulty", start.difficulty),
    )
    review_by: date | None = st.date_input(
        t("Review by"),
        None,
        min_value=date.min,
        max_value=date.max,
        format="YYYY-MM-DD",
        **form.widget("review_by", start.review_by),
        help=t("After this day the question is stale until someone checks it again."),
    )
    unanswerable = st.checkbox(
        t("Unanswerable: the system should decline"),
        **form.widget("unanswerable", not start.answerable),
    )
    held_out = st.checkbox(
        t("Held out: keep it out of prompts and ordinary exports"),
        **form.widget("held_out", start.held_out),
    )
    return replace(
        start,
        source_docs=sources,
        difficulty=difficulty,
        review_by=review_by,
        answerable=not unanswerable,
        held_out=held_out,
    )
