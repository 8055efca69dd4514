"""An export's rows, one at a time, so that a large file is never in memory as objects."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import PurePath
from typing import Any, TextIO

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.formats import columns, decoding, tables
from evalcore.formats.tables import delimited, json_rows
from evalcore.formats.tables.headers import HEAD_ROWS, find_header
from evalcore.formats.tables.table import HeaderNames, Row, check_size
from evalcore.formats.traces.traffic import BrokenRow, Export, Place

_GZIP, _PARQUET = b"\x1f\x8b", b"PAR1"
_STREAMED = ("", ".jsonl", ".json", ".ndjson", ".csv", ".tsv", ".txt")
_HEADERS = HeaderNames.of(
    ("id", "context.span_id", "span_id", "trace_id", "messages", *columns.spellings_of("question")),
    ("timestamp", "start_time", "name", "value", "type", *columns.HEADERS),
)
_ENCODE = json.JSONEncoder(ensure_ascii=False, default=str).encode
_Rows = Iterator[tuple[int, Row | BrokenRow]]


@contextmanager
def opened(file: File) -> Iterator[Export]:
    with _naming(file.name), _opened(file) as export:
        yield export


@contextmanager
def _opened(file: File) -> Iterator[Export]:
    name = file.name
    if file.content.startswith(_GZIP):
        file = File(name.removesuffix(".gz"), _unzipped(file.content))
    decoding.check_file(file)

    def export(rows: _Rows, headers: tuple[str, ...] | None = None) -> Export:
        head = list(islice(rows, HEAD_ROWS))
        first = next((row for _, row in head if isinstance(row, dict)), {})
        return Export(headers or tuple(first), _placed(name, chain(head, rows)), bool(headers))

    suffix = PurePath(file.name).suffix.lower()
    if file.content.startswith(_PARQUET):
        yield export(_parquet_rows(file.content))
    elif suffix not in _STREAMED or file.content.startswith((decoding.ZIP, decoding.OLD_OFFICE)):
        table = tables.read_table(file, _HEADERS)
        yield export(zip(table.lines, table.rows, strict=True), table.headers * table.flat)
    else:
        with decoding.open_text(file.content) as text:
            if tables.is_json(file, text):
                yield export(_json_rows(text))
            else:
                yield export(*_delimited_rows(text, tabs=suffix != ".csv"))


def _placed(name: str, rows: Iterator[Any]) -> Iterator[tuple[Place, Row | BrokenRow]]:
    with _naming(name):
        for count, (line, row) in enumerate(rows, 1):
            check_size(rows=count)
            yield Place(name, line), row


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Several files are read together, so a refusal says which of them it is about."""
    try:
        yield
    except InputError as error:
        raise InputError("{name}: {cause}", name=name, cause=error.message) from error


def _unzipped(content: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as packed:
            return packed.read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise decoding.damaged() from error


def _json_rows(text: TextIO) -> _Rows:
    for line, source, value in json_rows.each_value(text):
        if isinstance(value, Message):
            yield line, BrokenRow(value, source)
            continue
        rows = _page(value)
        for number, row in enumerate(rows, 1):
            at = line if source or len(rows) == 1 else number
            try:
                if not isinstance(row, dict):
                    raise InputError('It should be an object, such as {{"question": "…"}}.')
                # A line of JSONL has been checked as it was parsed.
                if row:
                    yield at, row if source else json_rows.check_value(row)
            except InputError as error:
                yield at, BrokenRow(error.message, json_rows.dump(row)[:2000])


def _page(value: Any) -> list[Any]:
    """An API puts each page of its rows under `data`."""
    if isinstance(value, dict) and len(value) < 6 and isinstance(value.get("data"), list):
        return list(value["data"])
    return value if isinstance(value, list) else [value]


def _delimited_rows(text: TextIO, *, tabs: bool) -> tuple[_Rows, tuple[str, ...]]:
    """Unlike a table, this allows a header twice, as Phoenix's frame has its index as a column."""
    grid = delimited.read_grid(text, _HEADERS, tabs=tabs)
    head = list(islice(grid, HEAD_ROWS))
    start, _, width = find_header(head, _HEADERS, None)
    header = head[start] if width else []
    names = tuple(cell.strip() for cell in header)
    check_size(columns=len(names))
    needed = max((index for index, name in enumerate(names, 1) if name), default=0)
    cut = Message("It has more or fewer cells than the header.")

    def rows() -> _Rows:
        for line, cells in enumerate(chain(head[start + 1 :], grid), start + 2):
            if not any(map(str.strip, cells)) or cells == header:
                continue
            if len(cells) < needed or any(map(str.strip, cells[len(names) :])):
                yield line, BrokenRow(cut)
            else:
                yield line, {n: cell for n, cell in zip(names, cells, strict=False) if n and cell}

    return rows(), tuple(dict.fromkeys(filter(None, names)))


def _parquet_rows(content: bytes) -> _Rows:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        stored = parquet.ParquetFile(pa.BufferReader(content))
        check_size(rows=stored.metadata.num_rows, columns=len(stored.schema_arrow))
        # Embeddings are most of Phoenix's frame, and are never read.
        wanted = [name for name in stored.schema_arrow.names if "embedding" not in name]
        line = size = 0
        for batch in stored.iter_batches(500, columns=wanted):
            decoding.check_unpacked(size := size + batch.nbytes)
            for row in batch.to_pylist():
                line += 1
                # As JSON, its times, NaNs and limits are those of any other file.
                text = _ENCODE(row)
                try:
                    yield line, json_rows.parse(text)
                except InputError as error:
                    yield line, BrokenRow(error.message, text)
    except (pa.ArrowException, OSError) as error:
        raise decoding.damaged() from error
