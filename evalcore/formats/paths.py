"""Values nested in a row, reached by a JMESPath such as `input.messages`.

A path becomes one more column of the table, under its own name, so all that follows treats it as
any other column. In a spreadsheet, it reaches into cells that hold JSON.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evalcore.domain.errors import InputError
from evalcore.formats import values
from evalcore.formats.tables.table import Row, Table, at_row

_SAMPLED = 200
_DEPTH = 6
_MOST = 500
_BARE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_WORD = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`|(\w+)""")

# A step is a key, or one of these for a list.
EACH, FIRST, LAST = "[]", "[0]", "[-1]"


@dataclass(frozen=True, slots=True)
class Nested:
    """A field found inside a column: its `path`, the `steps` of that, and one of its values."""

    path: str
    steps: tuple[str, ...]
    example: Any


def path_of(*steps: str) -> str:
    def written(step: str) -> str:
        if step in (EACH, FIRST, LAST):
            return step
        return "." + (step if _BARE.fullmatch(step) else json.dumps(step, ensure_ascii=False))

    return "".join(map(written, steps)).removeprefix(".")


def opened(cell: Any) -> Any:
    """The list or object that a text holds, or else the cell as it is."""
    return values.literal(cell) if isinstance(cell, str) else cell


def found_in(table: Table, columns: Iterable[str]) -> list[Nested]:
    """The nested fields of these columns, in rows from all through the file."""
    found: dict[tuple[str, ...], Any] = {}
    sample = table.rows[:: max(1, len(table.rows) // _SAMPLED)]
    for column in columns:
        for row in sample:
            for steps, value in _walk((column,), row.get(column)):
                if len(steps) > 1 and len(found) < _MOST and values.many(value):
                    found.setdefault(steps, value)
    return [Nested(path_of(*steps), steps, example) for steps, example in found.items()]


def with_columns(table: Table, paths: Iterable[str]) -> Table:
    """The table with a column for each path that is no header, and that some row has."""
    for path in paths:
        if path in table.headers or (search := compiled(path, table.headers)) is None:
            continue
        found = False
        for line, row in zip(table.lines, table.rows, strict=True):
            try:
                value = search(row)
            except InputError as error:
                raise at_row(line, error.message) from error
            if value is not None:
                row[path], found = value, True
        if found:
            table = replace(table, headers=(*table.headers, path))
    return table


def columns_in(path: str, headers: Sequence[str]) -> list[str]:
    """The columns that a path may read from."""
    words = {each[1] or each[0] for each in _WORD.finditer(path)}
    return [h for h in headers if h in words or json.dumps(h, ensure_ascii=False) in words]


def _walk(steps: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    if steps[-1] != EACH:
        yield steps, value
    value = opened(value) if len(steps) <= _DEPTH else None
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _walk((*steps, key), part)
    elif isinstance(value, list) and value:
        for part in value[:20]:
            if isinstance(part, dict):
                yield from _walk((*steps, EACH), part)
        if len(value) > 1 and EACH not in steps:
            yield from _walk((*steps, FIRST), value[0])
            yield from _walk((*steps, LAST), value[-1])


def compiled(path: str, headers: Sequence[str]) -> Callable[[Row], Any] | None:
    """None if it is no path into these columns."""
    import jmespath
    from jmespath.exceptions import JMESPathError

    # JMESPath wants quotes around a Chinese key, and nobody would think of typing them.
    quoted = _WORD.sub(lambda m: f'"{m[1]}"' if m[1] and not m[1].isascii() else m[0], path)
    try:
        expression = jmespath.compile(quoted)
    except (JMESPathError, RecursionError):
        return None
    columns = columns_in(path, headers)

    def search(row: Row) -> Any:
        cells = {column: opened(row.get(column)) for column in columns}
        if all(cell is None for cell in cells.values()):
            return None
        try:
            found = expression.search(cells)
            # Tracing tools keep JSON as text inside their JSON.
            if found in (None, []) and (deeper := _all_opened(cells)) != cells:
                return expression.search(deeper)
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(
                "“{path}” cannot be worked out: {cause}", path=path, cause=str(error)[:200]
            ) from error
        return found

    return search if columns else None


def _all_opened(value: Any, depth: int = 0) -> Any:
    value = opened(value) if depth <= _DEPTH else value
    if isinstance(value, dict):
        return {key: _all_opened(part, depth + 1) for key, part in value.items()}
    return [_all_opened(part, depth + 1) for part in value] if isinstance(value, list) else value
