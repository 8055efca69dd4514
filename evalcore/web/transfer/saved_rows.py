"""The first rows of an import, with every field that would be saved."""

from collections.abc import Iterable, Sequence
from datetime import UTC
from typing import Any

import streamlit as st

from evalcore.domain.answers import ANSWER_FIELDS, Answer
from evalcore.domain.fields import Field
from evalcore.domain.questions import QUESTION_FIELDS, Golden
from evalcore.domain.rows import AnswerRow, QuestionRow
from evalcore.formats.chats import as_transcript
from evalcore.formats.columns import METADATA, title_of
from evalcore.formats.tables.json_rows import dump
from evalcore.formats.tables.layout import SheetLine, place
from evalcore.web.i18n import plain

# These come first. The others follow in the order in which they are declared.
_LEADING = (
    *("history", "question", "golden_answer", "answer", "second_answer"),
    *("verdict", "grade", "user_rating"),
)


def show_rows(first_rows: Sequence[QuestionRow | AnswerRow]) -> None:
    rows = [_cells(row) for row in first_rows]
    names = sorted(dict.fromkeys((*_LEADING, *rows[0])), key=lambda name: name == METADATA)
    titles = {
        name: plain("Metadata") if name == METADATA else plain(title_of(name))
        for name in names
        if any(row.get(name) for row in rows)
    }
    st.dataframe(
        [
            {plain("Row"): str(place(source.line))} | {titles[n]: row[n][:300] for n in titles}
            for source, row in zip(first_rows, rows, strict=True)
        ],
        hide_index=True,
        height=180 if len(rows) > 4 else "content",
        column_config={
            plain("Row"): {"width": 110 if isinstance(first_rows[0].line, SheetLine) else 40}
        },
    )


def _cells(row: QuestionRow | AnswerRow) -> dict[str, str]:
    cells = _declared(QUESTION_FIELDS, row.golden) | {"source_doc": ", ".join(row.golden.documents)}
    if isinstance(row, QuestionRow):
        return cells | {
            "id": row.key or "",
            "status": row.status or "",
            "vetted_by": row.vetted_by or "",
        }
    return (
        cells
        | _declared(ANSWER_FIELDS, row.answer)
        | {
            "id": row.question_key or "",
            "second_answer": row.second_answer or "",
            "verdict": ", ".join(
                f"{each.judge}: {each.verdict.label or '–'}" for each in row.verdicts
            ),
            "grade": ", ".join(f"{each.reviewer}: {each.label}" for each in row.grades),
        }
    )


def _declared(fields: Iterable[Field], record: Golden | Answer) -> dict[str, str]:
    values = ((each, getattr(record, each.name)) for each in fields)
    return {f.header: "" if value == f.default else _text(f, value) for f, value in values}


def _text(field: Field, value: Any) -> str:
    match field.shape:
        case "turns":
            # The last exchange is what a follow-up refers to.
            return "… " * (len(value) > 2) + as_transcript(value[-2:])
        case "evidence":
            return " / ".join(each.quote for each in value)
        case "contexts":
            return " ".join(f"[{rank}] {each.text[:80]}" for rank, each in enumerate(value, 1))
        case "texts" | "names" | "lines":
            return " / ".join(value)
        case "moment":
            return f"{value.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        case "flag":
            return plain("Yes") if value else plain("No")
        case "metadata":
            return "; ".join(
                f"{k}: {v if isinstance(v, str) else dump(v)}" for k, v in value.items()
            )
        case _:
            return f"{value:g}" if isinstance(value, float) else str(value)
