"""Questions and answers from a file, in our own format or another tool's."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.domain.rows import AnswerRow, QuestionRow
from evalcore.formats import columns, fields, guards, peers, values
from evalcore.formats.columns import IGNORE, METADATA, Kind
from evalcore.formats.grids import Row, Table, fold

_T = TypeVar("_T")

SUFFIXES = peers.SUFFIXES

_LISTS = {"golden_answer", "source_doc", "category"}
_STRUCTURES = {"evidence", "contexts", "verdicts", "grades", "adjudications", "question_metadata"}


@dataclass(frozen=True, slots=True)
class Layout:
    """A file's table, the tool whose format it has if any, and the field of each column."""

    table: Table
    tool: str | None
    mapping: dict[str, str]

    def notes(self) -> Iterator[Message]:
        """How the file was read, where that is not obvious."""
        if self.tool:
            yield Message("Read as a file from {tool}.", tool=self.tool)
        kept = [c for c, field in self.mapping.items() if field == METADATA and fold(c) != METADATA]
        if kept:
            yield Message("Columns kept as metadata: {columns}.", columns=columns.listed(kept))


def read_layout(file: File, kind: Kind, mapping: Mapping[str, str] | None = None) -> Layout:
    """`mapping` gives columns their fields; those that it leaves out go by their headers."""
    mapping = mapping or {}
    asked = [column for column, field in mapping.items() if field == "question"]
    by_id = ("answer", "回答") if kind == "answers" else ()
    table, peer = peers.read(file, asked or (*columns.QUESTION_HEADERS, *by_id))
    if not table.rows:
        raise InputError("The file has no rows.")
    given = columns.resolve(mapping, table.headers, kind)
    for header, field in peer.fields.items() if peer else ():
        if header in table.headers and header not in given and field not in given.values():
            given[header] = field if field in columns.FIELDS[kind] else METADATA
    return Layout(table, peer.title if peer else None, columns.propose(table.headers, kind, given))


def read_questions(file: File, mapping: Mapping[str, str] | None = None) -> list[QuestionRow]:
    return questions_of(read_layout(file, "questions", mapping))


def read_answers(file: File, mapping: Mapping[str, str] | None = None) -> list[AnswerRow]:
    return answers_of(read_layout(file, "answers", mapping))


def questions_of(layout: Layout) -> list[QuestionRow]:
    """This empties the layout's rows as it goes."""
    if "question" not in layout.mapping.values():
        raise _no_questions(layout)
    return _convert(layout, fields.to_question)


def answers_of(layout: Layout) -> list[AnswerRow]:
    """This empties the layout's rows as it goes."""
    found = set(layout.mapping.values())
    if found.isdisjoint({"question", "id"}):
        raise _no_questions(layout)
    if found.isdisjoint({"answer", "contexts", "error"}):
        raise InputError(
            "No column holds the system's answers. Head one “answer”, map one to it, or import "
            "the file as questions. The columns are: {columns}.",
            columns=columns.listed(layout.table.headers),
        )
    return _convert(layout, fields.to_answer)


def _no_questions(layout: Layout) -> InputError:
    return InputError(
        "No column holds the questions. Head one “question”, or map one to it. "
        "The columns are: {columns}.",
        columns=columns.listed(layout.table.headers),
    )


def _convert(layout: Layout, build: Callable[[Row, int], _T]) -> list[_T]:
    table = layout.table
    gather = _Gatherer(layout)
    built = []
    for index, line in enumerate(table.lines):
        # Letting go of each row as it is read keeps a large file in memory once, not twice.
        row, table.rows[index] = table.rows[index], {}
        try:
            built.append(build(gather(row), line))
        except InputError as error:
            raise guards.at_row(line, error.message) from error
        except fields.FieldError as error:
            raise InputError(
                "Row {row}, column “{column}”: {cause}",
                row=line,
                column=", ".join(gather.columns_of(error.field)) or error.field,
                cause=error.cause,
            ) from error
    return built


class _Gatherer:
    """Turns a row of columns into a row of fields."""

    def __init__(self, layout: Layout) -> None:
        self._mapping = layout.mapping
        self._flat = layout.table.flat
        self._verdicts = self.columns_of("verdict")
        self._grades = self.columns_of("grade")
        self._own_metadata = {c for c in self.columns_of(METADATA) if fold(c) == METADATA}
        self._exact = bool(self.columns_of("not_given"))
        # An empty cell is an empty answer, but an empty column does not make every row a pair.
        self._answers = ["answer"] if self.columns_of("answer") else []
        for column in self.columns_of("second_answer"):
            if self._exact or any(column in row for row in layout.table.rows):
                self._answers.append("second_answer")

    def columns_of(self, field: str) -> list[str]:
        return [column for column, mapped in self._mapping.items() if mapped == field]

    def __call__(self, row: Row) -> Row:
        metadata: Row = {}
        gathered: Row = {METADATA: metadata}
        for column, cell in row.items():
            field = self._mapping.get(column, IGNORE)
            own_metadata = column in self._own_metadata
            value = self._cell(cell, field, own_metadata) if self._flat else cell
            if own_metadata and (value is None or isinstance(value, dict)):
                metadata.update(value or {})
            elif field == METADATA:
                metadata[column] = value
            elif field in gathered:
                gathered[field] = values.many(gathered[field]) + values.many(value)
            else:
                gathered[field] = value
        if self._flat:
            self._fill_empty_answers(gathered)
        if self._verdicts or self._grades:
            self._add_labels(row, gathered)
        return gathered

    @staticmethod
    def _cell(cell: Any, field: str, own_metadata: bool) -> Any:
        if not isinstance(cell, str):
            return cell
        if own_metadata or field in _STRUCTURES or (field in _LISTS and "[" in cell):
            value = values.structure(cell)
            if not isinstance(value, str) and (field not in _LISTS or _all_text(value)):
                return value
        if len(cell) > limits.FIELD_CHARACTERS:
            raise guards.too_long()
        return cell

    def _fill_empty_answers(self, gathered: Row) -> None:
        """An empty cell is an empty answer, unless our export or an error says otherwise."""
        if self._exact:
            missing = gathered.get("not_given", "").split()
        else:
            missing = ["answer"] if gathered.get("error", "").strip() else []
        for field in self._answers:
            if field not in missing:
                gathered.setdefault(field, "")

    def _add_labels(self, row: Row, gathered: Row) -> None:
        for column in self._verdicts:
            feedback = gathered.get("feedback") if column == self._verdicts[0] else None
            if values.many(row.get(column)) or values.many(feedback):
                judge = self._rater(column, self._verdicts, gathered.get("judge"))
                verdict = {"judge": judge, "label": row.get(column), "feedback": feedback}
                gathered["verdicts"] = [*values.many(gathered.get("verdicts")), verdict]
        for column in self._grades:
            grade = {
                "reviewer": self._rater(column, self._grades, gathered.get("reviewer")),
                "label": row.get(column),
                "blind": gathered.get("blind"),
                "note": gathered.get("note"),
            }
            gathered["grades"] = [*values.many(gathered.get("grades")), grade]

    @staticmethod
    def _rater(column: str, siblings: list[str], named: Any) -> Any:
        """Where no column names the rater, a header such as “annotator1” does."""
        if len(siblings) > 1:
            return column
        return named or (None if columns.is_known(column) else column)


def _all_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(part, str) for part in value)
