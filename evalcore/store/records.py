"""Questions and answers as columns. Each declared field has a column of its own name."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC
from typing import Any, Generic, TypeVar

from evalcore.domain.answers import Answer
from evalcore.domain.fields import Field, Shape, fields_of
from evalcore.domain.questions import Evidence, Golden, Turn
from evalcore.domain.ratings import Case, Mark, Point
from evalcore.store import passages
from evalcore.store.sql import Sql, as_json, columns

Record = TypeVar("Record", Golden, Answer)
_Convert = Callable[[Any], Any]


def _as_objects(kind: type[Any]) -> tuple[_Convert, _Convert]:
    """Items are hashed over this JSON, so a field added later is left out while it is None."""
    always = getattr(kind, "ORIGINAL_FIELDS", ())

    def plain(each: object) -> dict[str, Any]:
        return {n: v for n in kind.__slots__ if (v := getattr(each, n)) is not None or n in always}

    return (
        lambda values: as_json([plain(each) for each in values]) if values else "[]",
        lambda saved: () if saved == "[]" else tuple([kind(**each) for each in json.loads(saved)]),
    )


# How to save and to load the shapes that DuckDB does not take as they are. Contexts are the work
# of `passages`.
_CONVERSIONS: dict[Shape, tuple[_Convert, _Convert]] = {
    "texts": (list, tuple),
    "names": (list, tuple),
    "lines": (list, tuple),
    "moment": (
        lambda at: at.astimezone(UTC).replace(tzinfo=None),
        lambda at: at.replace(tzinfo=UTC),
    ),
    "turns": _as_objects(Turn),
    # Most rows have no metadata, and these spare them the JSON library.
    "metadata": (lambda v: as_json(v) if v else "{}", lambda v: {} if v == "{}" else json.loads(v)),
    "evidence": _as_objects(Evidence),
}


class Columns(Generic[Record]):
    """In a query, this stands for the list of the record's columns.

    A field that came after the first release is NULL while it is at its default. So the migration
    that adds it only adds a column, and the rows from before read as they always did.
    """

    def __init__(self, record: type[Record], alias: str) -> None:
        self.fields: tuple[Field, ...] = fields_of(record)
        self._record: type[Record] = record
        self._alias: str = alias
        self._special: list[tuple[int, Field, _Convert, _Convert]] = _needing_conversion(record)

    def __str__(self) -> str:
        return self.where(lambda _: True)

    def where(self, wanted: Callable[[Field], object], alias: str | None = None) -> str:
        """The list of the columns whose fields are `wanted`."""
        return ", ".join(f"{alias or self._alias}.{f.name}" for f in self.fields if wanted(f))

    def is_added(self, field: Field) -> bool:
        return field.name not in self._record.ORIGINAL_FIELDS

    def load(self, row: Sequence[Any]) -> Record:
        values = list(row)
        for position, field, _, load in self._special:
            values[position] = field.default if row[position] is None else load(row[position])
        return self._record(*values)

    def values(self, record: Record) -> dict[str, object]:
        values = {field.name: getattr(record, field.name) for field in self.fields}
        for _, field, save, _ in self._special:
            value = values[field.name]
            is_null = value is None or (value == field.default and self.is_added(field))
            values[field.name] = None if is_null else save(value)
        return values


def _needing_conversion(record: type[Any]) -> list[tuple[int, Field, _Convert, _Convert]]:
    """Only these fields cost any time, which counts when 100,000 rows are read."""
    unchanged = (lambda value: value, lambda value: value)
    return [
        (position, field, *_CONVERSIONS.get(field.shape, unchanged))
        for position, field in enumerate(fields_of(record))
        if field.shape in _CONVERSIONS or field.name not in record.ORIGINAL_FIELDS
    ]


GOLDEN_COLUMNS = Columns(Golden, "r")
ANSWER_COLUMNS = Columns(Answer, "a")


_CONTEXTS = [field.name for field in ANSWER_COLUMNS.fields].index("contexts")


def passages_of(sql: Sql, answers: Iterable[Sequence[Any]]) -> dict[int, str]:
    """The texts that `answer_from` needs for these values of `ANSWER_COLUMNS`."""
    return passages.texts_for(sql, (values[_CONTEXTS] for values in answers))


def answer_from(row: Sequence[Any], texts: Mapping[int, str]) -> Answer:
    values = list(row)
    values[_CONTEXTS] = passages.contexts_from(row[_CONTEXTS], texts)
    return ANSWER_COLUMNS.load(values)


def cases_from(sql: Sql, rows: Sequence[Sequence[Any]]) -> list[Case]:
    """Each row has the second answer, then the values of `ANSWER_COLUMNS` and `GOLDEN_COLUMNS`."""
    split = 1 + len(ANSWER_COLUMNS.fields)
    texts = passages_of(sql, (row[1:split] for row in rows))
    return [
        Case(GOLDEN_COLUMNS.load(row[split:]), answer_from(row[1:split], texts), row[0])
        for row in rows
    ]


def rating_columns(rating: object, *, without: str = "") -> dict[str, Any]:
    """A grade or a verdict as a row. Each of its lists of objects is JSON, or NULL when empty."""
    row = columns(rating, without=without)
    for name in row.keys() & ("claims", "calls", "marks", "points"):
        row[name] = as_json(row[name]) if row[name] else None
    return row


def marks_and_points(
    marks: str | None, points: str | None
) -> tuple[tuple[Mark, ...], tuple[Point, ...]]:
    return (
        tuple(Mark(**each) for each in json.loads(marks)) if marks else (),
        tuple(Point(**each) for each in json.loads(points)) if points else (),
    )
