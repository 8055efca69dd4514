"""JSON and JSONL: one object a line, an array of them, or an object that wraps the array."""

import io
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TextIO

from pydantic_core import from_json

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.formats.tables import sheets, wrappers
from evalcore.formats.tables.layout import Layout, Outline, offering
from evalcore.formats.tables.table import (
    HeaderNames,
    Row,
    Table,
    at_row,
    check_size,
    table_of,
    too_long,
)

# Comment lines and code fences come along when JSON is copied from a chat or a README.
_GAP = re.compile(r"(?:[\s,\ufeff]+|//[^\r\n]*|```[^\r\n]*)*+")
_BETWEEN_ELEMENTS = re.compile(r"[\s,\[\]]*+")


def _finite(written: str) -> float | None:
    """pandas writes NaN for a missing value."""
    number = float(written)
    return number if math.isfinite(number) else None


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, strict=False)
dump = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def parse(text: str) -> Any:
    """One JSON value within the limits. Text that is not JSON raises `ValueError`."""
    try:
        # Unlike `json`, this shares the keys between rows, which halves a large file in memory.
        value = from_json(text, allow_inf_nan=False)
    except ValueError:
        try:
            return check_value(_DECODER.decode(text))
        except RecursionError:
            raise too_deep() from None
    # Walking the value is slow, and a short text with few brackets cannot be past a limit.
    if len(text) > limits.FIELD_CHARACTERS or text.count("{") + text.count("[") > limits.NESTING:
        check_value(value)
    return value


def too_deep() -> InputError:
    return InputError("Values are nested deeper than the limit of {limit}.", limit=limits.NESTING)


def check_value(value: Any, depth: int = 0) -> Any:
    """The value, unless it is too long, too deep, or has text that cannot be saved."""
    if isinstance(value, str):
        if len(value) > limits.FIELD_CHARACTERS:
            raise too_long()
        try:
            value.encode()
        except UnicodeEncodeError:
            raise InputError("A text holds half of a character, such as a cut emoji.") from None
    elif isinstance(value, list | dict):
        if depth >= limits.NESTING:
            raise too_deep()
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            check_value(part, depth + 1)
    return value


def without_infinity(value: Any) -> Any:
    """`parse` reads 1e999 as infinity, which JSON cannot hold."""
    if isinstance(value, dict):
        return {name: without_infinity(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(without_infinity, value))
    return None if isinstance(value, float) and math.isinf(value) else value


def read_rows(text: TextIO, expected: HeaderNames, layout: Layout) -> Table:
    if _is_jsonl(text):
        return _table(_lines(text), parse)
    return to_table(list(islice(_values(text.read()), limits.ROWS + 1)), expected, layout)


def each_value(text: TextIO) -> Iterator[tuple[int, str, Any]]:
    """Each line of JSONL, or each element of an array, with its number and a line's own text.

    A line that cannot be read has a `Message` as its value. An element is not checked for limits.
    """
    if _is_jsonl(text) or _is_jsonl_below_a_cut(text):
        for number, line in _lines(text):
            try:
                yield number, line, parse(line)
            except ValueError as error:
                yield number, line, _not_json(error)
            except InputError as error:
                yield number, line, error.message
        return
    whole = text.read()
    array = re.match(r"[\s\ufeff]*\[", whole)
    for number, value in enumerate(_values(whole, array.end() if array else 0), 1):
        yield number, "", value


def to_table(values: list[Any], expected: HeaderNames, layout: Layout) -> Table:
    """The rows in a whole file's values. Several lists of rows in one object are like sheets."""
    parts = wrappers.parts_of(values[0], expected) if len(values) == 1 else {"": values}
    if len(parts) == 1:
        return _table(enumerate(next(iter(parts.values())), 1), check_value)
    outline = Outline(tuple(parts))
    with offering(outline):
        names = sheets.chosen_among(outline.sheets, layout) or list(parts)
        tables = {name: _table(enumerate(parts[name], 1), check_value) for name in names}
    return sheets.join(tables, Outline(outline.sheets, tuple(names)), expected)


def _table(numbered: Iterable[tuple[int, Any]], read: Callable[[Any], Any]) -> Table:
    rows: list[Row] = []
    lines: list[int] = []
    for count, (line, source) in enumerate(numbered, 1):
        check_size(rows=count)
        try:
            row = read(source)
        except ValueError as error:
            raise at_row(line, _not_json(error)) from error
        except InputError as error:
            raise at_row(line, error.message) from error
        if not isinstance(row, dict):
            raise at_row(line, Message('It should be an object, such as {{"question": "…"}}.'))
        if row:
            rows.append(row)
            lines.append(line)
    return table_of(rows, lines)


def write_lines(rows: Iterable[Row], *, ascii_only: bool = False) -> bytes:
    """`ascii_only` is for tools that open a file in the system's encoding, as on Windows."""
    content = io.BytesIO()
    for row in rows:
        content.write(f"{json.dumps(row) if ascii_only else _one_line(dump(row))}\n".encode())
    return content.getvalue()


def write_document(value: Any) -> bytes:
    """Indented JSON in ASCII, which another tool reads right in any encoding."""
    return json.dumps(value, indent=2).encode() + b"\n"


def _one_line(text: str) -> str:
    """JSON allows these line separators in a string, but many readers of JSONL split on them."""
    return text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def _is_jsonl(text: TextIO) -> bool:
    first = next((line for line in text if not _GAP.fullmatch(line)), "").strip()
    more = any(not _GAP.fullmatch(line) for line in text)
    text.seek(0)
    return more and first.startswith("{") and first.rstrip(",").endswith("}")


def _is_jsonl_below_a_cut(text: TextIO) -> bool:
    """Whether all but the first line look like JSONL, as in a log that was split by size."""
    head = [line.rstrip() for line in islice(text, 4) if line.strip()]
    text.seek(0)
    whole = all(line.startswith("{") and line.endswith("}") for line in head[1:])
    return len(head) > 1 and whole and not head[0].endswith("[")


def _lines(text: TextIO) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text, 1):
        if line.startswith("{") or not _GAP.fullmatch(line):
            yield number, line.strip(" \t\r\n,\ufeff")


def _values(text: str, position: int = 0) -> Iterator[Any]:
    """From a `position` inside an array, these are its elements and those of any array after it."""
    between = _BETWEEN_ELEMENTS if position else _GAP
    while (gap := between.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except RecursionError:
            raise too_deep() from None
        except ValueError as error:
            line = getattr(error, "lineno", 1)
            raise InputError("Line {line}: {cause}", line=line, cause=_not_json(error)) from error
        yield value


def _not_json(error: ValueError) -> Message:
    if isinstance(error, json.JSONDecodeError):
        before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
        if before.endswith(",") and after.startswith(("]", "}")):
            return Message("It is not valid JSON: remove the comma before the closing bracket.")
    return Message(
        "It is not valid JSON at character {column} ({detail}).",
        column=getattr(error, "colno", 1),
        detail=getattr(error, "msg", "number too long"),
    )
