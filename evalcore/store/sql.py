"""One cursor, with the few ways in which the store reads and writes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import duckdb

if TYPE_CHECKING:
    import pandas as pd

_BATCH = 10_000


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


class Sql:
    """Values are always named parameters: `sql.rows("... WHERE id = $id", id=7)`."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection) -> None:
        self._cursor = cursor

    def execute(self, statement: str, /, **values: object) -> None:
        self._cursor.execute(statement, values)

    def rows(self, query: str, /, **values: object) -> list[Any]:
        return self._cursor.execute(query, values).fetchall()

    def column(self, query: str, /, **values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, **values)]

    def value(self, query: str, /, **values: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(query, **values)), None)

    def frame(self, query: str, /, **values: object) -> "pd.DataFrame":
        return self._cursor.execute(query, values).df()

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

    def add_all(self, table: str, rows: Sequence[Mapping[str, object]]) -> list[int]:
        """Insert rows that have the same keys, in bulk, and return their ids in order."""
        if len(rows) <= 1:
            return [self.add(table, **row) for row in rows]
        ids = sorted(self.column("SELECT nextval('ids') FROM range($n)", n=len(rows)))
        for batch in _arrow_batches(ids, rows):
            self._cursor.register("new_rows", batch)
            self.execute(f"INSERT INTO {table} BY NAME SELECT * FROM new_rows")
            self._cursor.unregister("new_rows")
        return ids


def _arrow_batches(ids: list[int], rows: Sequence[Mapping[str, object]]) -> Iterator[Any]:
    import pyarrow as pa

    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        columns = {name: [row[name] for row in batch] for name in rows[0]}
        yield pa.table({"id": ids[start : start + _BATCH], **columns})
