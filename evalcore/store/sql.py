"""One cursor, with the few ways in which the store reads and writes."""

import functools
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar, cast

import duckdb

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 10_000
_MOST_STATEMENTS, _LONGEST_STATEMENT = 1000, 5000
_statements: dict[str, duckdb.Statement] = {}
T = TypeVar("T")
_Make = Callable[..., T]
_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, check_circular=False, default=asdict
)


def as_json(value: object) -> str:
    return _ENCODER.encode(value)


def from_json(kind: type[T], saved: object) -> T:
    """Rebuild dataclasses and tuples from the values that `as_json` wrote."""
    value = json.loads(saved) if isinstance(saved, str) else saved
    return cast(T, _adapter(cast(Any, kind)).validate_python(value))


@functools.cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter  # Most commands need not wait for this import.

    return TypeAdapter(kind)


def columns(record: Any, *, without: str = "") -> dict[str, Any]:
    """A dataclass as a row, for a table whose columns are named after its fields."""
    return {name: getattr(record, name) for name in record.__slots__ if name != without}


class Sql:
    """Values are always named parameters: `sql.rows("... WHERE id = $id", id=7)`."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection) -> None:
        self._cursor = cursor

    def execute(self, statement: str, /, **values: object) -> None:
        self._cursor.execute(statement, values)

    def rows(self, query: str, /, **values: object) -> list[Any]:
        return self._cursor.execute(self._parsed(query), values).fetchall()

    def column(self, query: str, /, **values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, **values)]

    def value(self, query: str, /, **values: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(query, **values)), None)

    def first_rows(self, queries: Iterable[str], /, **values: object) -> list[Any]:
        """The one row of each query. As subqueries, they would take DuckDB far longer to plan."""
        numbered = (f"SELECT {number}, * FROM ({each})" for number, each in enumerate(queries))
        return [row[1:] for row in sorted(self.rows(" UNION ALL ".join(numbered), **values))]

    def grouped(self, make: _Make[T], query: str, /, **values: object) -> dict[Any, list[T]]:
        """By the first column, what `make` makes of the others. A key with no rows gives []."""
        found = defaultdict(list)
        for key, *rest in self.rows(query, **values):
            found[key].append(make(*rest))
        return found

    def frame(self, query: str, /, **values: object) -> "pd.DataFrame":
        return self._cursor.execute(self._parsed(query), values).df()

    def next_id(self) -> int:
        """An id above that of every row so far."""
        return int(self.value("SELECT nextval('ids')"))

    def add(self, table: str, /, **values: object) -> int:
        """Insert one row and return its id."""
        marks = ", ".join(f"${name}" for name in values)
        statement = (
            f"INSERT INTO {table} (id, {', '.join(values)}) VALUES (nextval('ids'), {marks})"
        )
        return int(self.value(f"{statement} RETURNING id", **values))

    def update(self, table: str, row_id: int, /, **values: object) -> None:
        changes = ", ".join(f"{name} = ${name}" for name in values)
        self.execute(f"UPDATE {table} SET {changes} WHERE id = $id", id=row_id, **values)

    def add_all(self, table: str, rows: Iterable[Mapping[str, object]]) -> list[int]:
        """Insert rows that have the same keys, a batch at a time, and return their ids in order."""
        ids: list[int] = []
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH)):
            ids += (
                self._add_batch(table, batch) if len(batch) > 1 else [self.add(table, **batch[0])]
            )
        return ids

    def add_columns(self, table: str, /, **values: Iterable[object]) -> None:
        """Insert rows that are given column by column."""
        self.execute_over(f"INSERT INTO {table} BY NAME SELECT * FROM new_rows", **values)

    def execute_over(self, statement: str, /, **values: Iterable[object]) -> None:
        """Run a statement that reads these columns as the table `new_rows`."""
        import pyarrow as pa

        self._cursor.register("new_rows", pa.table(values))
        self.execute(statement)
        self._cursor.unregister("new_rows")

    def _parsed(self, query: str) -> duckdb.Statement | str:
        """Parsing would be a fifth of a small query's time. A very long one seldom comes again."""
        if len(query) > _LONGEST_STATEMENT:
            return query
        if (statement := _statements.get(query)) is None:
            if len(_statements) >= _MOST_STATEMENTS:
                _statements.clear()
            (statement,) = self._cursor.extract_statements(query)
            _statements[query] = statement
        return statement

    def _add_batch(self, table: str, rows: list[Mapping[str, object]]) -> list[int]:
        ids = sorted(self.column("SELECT nextval('ids') FROM range($n)", n=len(rows)))
        values = {name: [row[name] for row in rows] for name in rows[0]}
        self.add_columns(table, id=ids, **values)
        return ids
