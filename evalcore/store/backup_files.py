"""Telling a whole backup from a damaged one.

A backup is a DuckDB file with a seal at its end, which is the SHA-256 of all before it. DuckDB
reads the file as if the seal were not there. A file with no seal, such as a backup from an earlier
release or a database that a restore set aside, has only DuckDB's own checksums.

Never use these on a database that this process has open, because that would drop its lock.
"""

import hashlib
import os
from pathlib import Path

import duckdb

_MARK = b"\nEvalcore backup, SHA-256 "
_SEAL_BYTES = len(_MARK) + 64
# A DuckDB file is three headers of this size, and then its blocks.
_HEADER_BYTES = 4096
_PIECE = 1 << 20


class Damaged(Exception):
    """The file is not as it was written."""


def seal(path: Path) -> None:
    digest = _digest(path, path.stat().st_size)
    with path.open("ab") as file:
        file.write(_MARK + digest)


def unseal(path: Path) -> None:
    """Take off the seal, if there is one, before the file is changed."""
    if _sealed_digest(path):
        os.truncate(path, path.stat().st_size - _SEAL_BYTES)


def is_sealed(path: Path) -> bool:
    return _sealed_digest(path) is not None


def verify(path: Path) -> None:
    """Raise `Damaged` unless the file is whole."""
    size = path.stat().st_size
    if digest := _sealed_digest(path):
        if digest != _digest(path, size - _SEAL_BYTES):
            raise Damaged("its SHA-256 has changed")
        return
    if size % _HEADER_BYTES:
        raise Damaged("its end is missing or damaged")
    try:
        with duckdb.connect(path, read_only=True, config={"memory_limit": "256MB"}) as connection:
            ((block_bytes, blocks, free),) = connection.execute(
                "SELECT block_size, total_blocks, free_blocks FROM pragma_database_size()"
            ).fetchall()
            if free:
                _read_every_value(connection)
    except duckdb.Error as error:
        raise Damaged(str(error).splitlines()[0]) from error
    with path.open("rb") as file:
        headers = [_is_whole(file.read(_HEADER_BYTES), _HEADER_BYTES) for _ in range(3)]
        whole = sum(_is_whole(file.read(block_bytes), block_bytes) for _ in range(blocks))
    # A free block may never have been written. Reading every value has tried those in use.
    if not all(headers) or whole < blocks - free:
        raise Damaged("a block does not match its checksum")


def _read_every_value(connection: duckdb.DuckDBPyConnection) -> None:
    for (table,) in connection.execute("SELECT table_name FROM duckdb_tables()").fetchall():
        connection.execute("SELECT max(hash(COLUMNS(*))) FROM query_table(?)", [table]).fetchall()


def _is_whole(block: bytes, size: int) -> bool:
    """DuckDB's own test of a block, which it makes only on the blocks that a query reads."""
    import numpy as np  # Most commands need not wait for this import.

    if len(block) != size:
        return False
    words = np.frombuffer(block, "<u8")
    mixed = np.bitwise_xor.reduce(words[1:] * np.uint64(0xBF58476D1CE4E5B9))
    return int(words[0]) == 5381 ^ int(mixed)


def _sealed_digest(path: Path) -> bytes | None:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _SEAL_BYTES))
        end = file.read()
    return end.removeprefix(_MARK) if end.startswith(_MARK) else None


def _digest(path: Path, size: int) -> bytes:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for start in range(0, size, _PIECE):
            digest.update(file.read(min(_PIECE, size - start)))
    return digest.hexdigest().encode()
