"""How a file would be read, before anything is saved."""

from dataclasses import dataclass
from itertools import islice

from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.rows import AnswerRow, QuestionRow
from evalcore.formats import json_rows
from evalcore.formats.columns import Kind
from evalcore.formats.reading import Layout, answers_of, questions_of, read_layout
from evalcore.workflows import catalogue, collector, rating_import
from evalcore.workflows.caller import Caller, workflow

_ROWS = 20


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    field: str
    example: str


@dataclass(frozen=True, slots=True)
class Preview:
    """With a `problem` there are no rows to show, but the columns can still be mapped."""

    columns: tuple[Column, ...]
    count: int
    notes: tuple[Message, ...]
    warnings: tuple[Message, ...]
    first_rows: tuple[QuestionRow | AnswerRow, ...] = ()
    graded: bool = False
    problem: Message | None = None


@workflow("expert")
@collector.paused()
def preview(caller: Caller, file: File, kind: Kind, mapping: dict[str, str]) -> Preview:
    """Every row is checked. Raises `InputError` only if the file has no table at all."""
    layout = read_layout(file, kind, mapping)
    columns = tuple(Column(c, field, _example(layout, c)) for c, field in layout.mapping.items())
    outline = columns, len(layout.table.rows), tuple(layout.notes()), layout.table.warnings
    try:
        if kind == "questions":
            return Preview(*outline, tuple(questions_of(layout)[:_ROWS]))
        rubrics = catalogue.list_rubrics(caller)
        rows = [rating_import.checked(row, rubrics) for row in answers_of(layout)]
    except InputError as error:
        return Preview(*outline, problem=error.message)
    return Preview(*outline, tuple(rows[:_ROWS]), any(row.grades for row in rows))


def _example(layout: Layout, column: str) -> str:
    values = (row.get(column) for row in islice(layout.table.rows, 1000))
    value = next((each for each in values if each not in (None, "", [], {})), "")
    return " ".join((value if isinstance(value, str) else json_rows.dump(value))[:200].split())
