"""The table of a set's questions, with its search and filters kept in the URL."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.domain.collections import QuestionSet
from evalcore.domain.hashes import hash_of
from evalcore.domain.messages import Message
from evalcore.web.display import value_name
from evalcore.web.i18n import plain, t
from evalcore.web.pickers import filter_box, in_url, nothing_yet, search_box
from evalcore.web.questions import bulk
from evalcore.web.questions.chat import lead_up
from evalcore.web.questions.checks import show_duplicates
from evalcore.web.questions.origins import show_mix
from evalcore.web.visitor import caller
from evalcore.workflows.questions import question_table
from evalcore.workflows.questions.question_table import Found, Line
from evalcore.workflows.sourcing import checks

_PAGE = 2000
_FILTERS = {
    "status": Message("Status"),
    "category": Message("Category"),
    "document": Message("Document"),
    "difficulty": Message("Difficulty"),
    "origin": Message("Origin"),
}


def show_table(chosen: QuestionSet) -> None:
    asked = {name: value for name in _FILTERS if (value := st.query_params.get(name))}
    words = st.query_params.get("q", "")
    found = question_table.find(caller(), chosen.id, words, asked)
    if not found.total:
        nothing_yet(
            t("This set has no questions yet. Write some, or import a file."), "draft", "import"
        )
    search, *boxes, last = st.columns([3, 2, 2, 2, 2, 2, 2], gap="xsmall")
    with search:
        search_box(t("Search questions and answers"), **in_url("q", words))
    for name, box in zip(_FILTERS, boxes, strict=True):
        with box:
            counts = sorted(found.facets[name].items())
            titles = {value: f"{_title(name, value)} ({count:,})" for value, count in counts}
            if wanted := asked.get(name):
                titles.setdefault(wanted, _title(name, wanted))
            filter_box(name, _FILTERS[name], titles)
    with last:
        found = _by_checks(chosen, found)
    actions, grid = st.container(), st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            show_mix(chosen.id)
        pages = -(-len(found.lines) // _PAGE)
        page = st.pagination(pages, key=f"page_of_{pages}") if pages > 1 else 1
        repeats = st.toggle(t("Look for near-duplicates"))
    with grid:
        if repeats:
            show_duplicates(chosen.id)
            return
        selected = _grid(found.lines[(page - 1) * _PAGE : page * _PAGE])
    with actions:
        bulk.show_actions(chosen, selected, found)


def _title(facet: str, value: str) -> str:
    return plain("Flagged") if (facet, value) == ("status", "flagged") else value_name(facet, value)


def _by_checks(chosen: QuestionSet, found: Found) -> Found:
    """Checking a whole set takes a moment, so it waits until this filter is used."""
    titles = {"warned": plain("With warnings"), "clean": plain("No warnings")}
    filter_box("checks", Message("Checks"), titles)
    if (wanted := st.query_params.get("checks")) not in titles:
        return found
    flags = checks.flags_in_set(caller(), chosen.id)
    lines = [each for each in found.lines if bool(flags.get(each.id)) == (wanted == "warned")]
    return replace(found, lines=lines)


def _grid(lines: list[Line]) -> list[Line]:
    """Draw the table, and return the ticked rows."""
    if not lines:
        st.info(t("No question matches. Clear the search or a filter."))
        return []
    # Ticks are by position, so they must not outlive the rows that they were made on.
    key = f"grid_{hash_of([(*each.seen, each.status) for each in lines])[:16]}"

    def open_row() -> None:
        st.query_params["id"] = lines[st.session_state[f"{key}_open"].row].key

    statuses = ["flagged" if each.flags else each.status for each in lines]
    titles = {status: _title("status", status) for status in set(statuses)}
    table = {
        "open": plain("Open"),
        "status": [titles[status] for status in statuses],
        "question": [each.question for each in lines],
        "history": [lead_up(each.history) for each in lines],
        "flags": [" / ".join(each.flags) for each in lines],
        "answer": [" / ".join(each.golden_answers) for each in lines],
        "points": ["; ".join(each.key_points) for each in lines],
        "category": [", ".join(each.categories) for each in lines],
        "document": [", ".join(each.documents) for each in lines],
        "author": [each.author for each in lines],
        "vetted_by": [each.vetted_by or "" for each in lines],
        "reason": [each.reason if each.status == "rejected" else "" for each in lines],
        "held_out": [each.held_out for each in lines],
        "id": [each.key for each in lines],
    }
    text = st.column_config.TextColumn
    columns: dict[str, Any] = {
        "open": st.column_config.ButtonColumn(
            "", width=64, type="tertiary", on_click=open_row, key=f"{key}_open"
        ),
        "status": text(plain("Status"), width=80),
        "question": text(plain("Question"), width=260 if any(table["history"]) else 380),
        "history": text(plain("Asked after"), width=220) if any(table["history"]) else None,
        "flags": text(plain("Why it was flagged"), width=220) if any(table["flags"]) else None,
        "answer": text(plain("Golden answer"), width=260),
        "points": text(plain("Key points"), width=220) if any(table["points"]) else None,
        "category": text(plain("Category"), width=110),
        "document": text(plain("Document"), width=160),
        "author": text(plain("Author")),
        "vetted_by": text(plain("Vetted by")),
        "reason": text(plain("Reason for rejecting")) if any(table["reason"]) else None,
        "held_out": st.column_config.CheckboxColumn(plain("Held out")),
    }
    ticked = st.dataframe(
        pd.DataFrame(table),
        hide_index=True,
        height=460,
        column_config=columns,
        key=key,
        on_select="rerun",
        selection_mode="multi-row",
    )
    return [lines[row] for row in ticked.selection.rows]
