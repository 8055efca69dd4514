"""One page of a run's answers, in a table whose rows can be ticked and opened."""

from typing import Any

import pandas as pd
import streamlit as st

from evalcore.domain.answers import Answer
from evalcore.domain.hashes import hash_of
from evalcore.domain.reviews import cause_name
from evalcore.metrics.failures import DIAGNOSES
from evalcore.web import navigation
from evalcore.web.display import label_name, when
from evalcore.web.i18n import plain
from evalcore.web.questions.chat import lead_up
from evalcore.web.review.run_picker import PickedRun
from evalcore.workflows.reports import excerpts
from evalcore.workflows.reports.answer_table import Contents, Found, Line

PAGE = 100


def show_grid(picked: PickedRun, contents: Contents, found: Found, lines: list[Line]) -> list[int]:
    """Return the ids of the ticked answers. A column with nothing in it is left out."""

    def label(name: str | None) -> str:
        sign = "" if not picked.rubric.passes else "✓ " if name in picked.rubric.passes else "✗ "
        return sign + plain(label_name(picked.rubric, name)) if name else ""

    rows = []
    for line in lines:
        golden, answer, failure = line.case.golden, line.case.answer, found.failures.get(line.id)
        scale, rating = contents.ratings, answer.user_rating
        rows.append(
            {
                "open": plain("Open"),
                "asked_at": when(answer.asked_at) if answer.asked_at else "",
                "rating": plain(scale.shown(rating)) if scale and rating is not None else "",
                "verdict": label(line.verdict),
                "grades": ", ".join(map(label, line.grades)),
                "failure": plain(DIAGNOSES[failure].title) if failure else "",
                "question": excerpts.shortened(golden.question),
                "answer": _said(answer),
                "history": lead_up(golden.history),
                "golden": plain(excerpts.expected(golden)),
                "causes": ", ".join(plain(cause_name(each)) for each in line.causes),
                "category": ", ".join(golden.categories),
                "trace": answer.trace_url,
                "id": line.key,
            }
        )
    # Ticks are by position, so they must not outlive the rows that they were made on.
    key, text = f"answers_{hash_of([line.id for line in lines])[:16]}", st.column_config.TextColumn
    columns: dict[str, Any] = {
        "open": st.column_config.ButtonColumn("", width=64, type="tertiary", key=f"{key}_open"),
        "asked_at": text(plain("Asked at"), width=125),
        "rating": text(plain("User's rating"), width=115),
        "verdict": text(plain("Verdict"), width=80),
        "grades": text(plain("People's label"), width=100),
        "failure": text(plain("What went wrong"), width=150),
        "question": text(plain("Question"), width=280),
        "answer": text(plain("Answer"), width=380),
        "history": text(plain("Asked after"), width=200),
        "golden": text(plain("Golden answer"), width=220),
        "causes": text(plain("Cause"), width=120),
        "category": text(plain("Category"), width=110),
        "id": text(plain("Answer id")),
        "trace": st.column_config.LinkColumn(plain("Trace"), display_text=plain("Open"), width=80),
    }
    ticked = st.dataframe(
        pd.DataFrame(rows),
        hide_index=True,
        height=455,
        placeholder="",
        column_order=[name for name in rows[0] if any(row[name] for row in rows)],
        column_config=columns,
        key=key,
        on_select="rerun",
        selection_mode="multi-row",
    )
    if clicked := st.session_state.get(f"{key}_open"):
        following = [line.key for line in lines[clicked["row"] :][:20]]
        navigation.go("review", **picked.query, answer=following)
    return [lines[row].id for row in ticked.selection.rows]


def _said(answer: Answer) -> str:
    if answer.error:
        return "⚠ " + plain("The system failed: {error}", error=excerpts.shortened(answer.error))
    return excerpts.flattened(answer.text)
