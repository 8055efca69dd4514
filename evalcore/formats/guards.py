"""Refusals of input that is past a limit, made before it can fill the memory."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def at_row(row: int, cause: Message) -> InputError:
    return InputError("Row {row}: {cause}", row=row, cause=cause)


def damaged() -> InputError:
    return InputError("The file is damaged, or is not the kind of file that its name says.")


def encrypted() -> InputError:
    return InputError("The file is encrypted. Save a copy without the password, and use that.")


def too_long() -> InputError:
    return InputError(
        "A field is longer than the limit of {limit:,} characters.", limit=limits.FIELD_CHARACTERS
    )


def too_deep() -> InputError:
    return InputError("Values are nested deeper than the limit of {limit}.", limit=limits.NESTING)


def check_file(file: File) -> None:
    if not file.content:
        raise InputError("The file is empty.")
    if len(file.content) > limits.FILE_BYTES:
        raise InputError(
            "The file is larger than the limit of {limit} MB.",
            limit=limits.FILE_BYTES // limits.MEGABYTE,
        )
    # Office wraps a password-protected docx or xlsx in its old container.
    if (
        file.content.startswith(OLD_OFFICE)
        and "EncryptedPackage".encode("utf-16-le") in file.content
    ):
        raise encrypted()


def check_shape(*, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    if rows > limits.ROWS:
        raise InputError("The file has more rows than the limit of {limit:,}.", limit=limits.ROWS)
    if columns > limits.COLUMNS:
        raise InputError(
            "The file has more columns than the limit of {limit:,}.", limit=limits.COLUMNS
        )
    if cells > limits.CELLS:
        raise InputError("The file has more cells than the limit of {limit:,}.", limit=limits.CELLS)


def check_unpacked(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise InputError(
            "Unpacked, the file is larger than the limit of {limit} MB.",
            limit=limits.UNPACKED_BYTES // limits.MEGABYTE,
        )


def check_document(characters: int) -> None:
    if characters > limits.DOCUMENT_CHARACTERS:
        raise InputError(
            "The document is longer than the limit of {limit:,} characters. Split it.",
            limit=limits.DOCUMENT_CHARACTERS,
        )


def check_separators(content: bytes, separators: bytes, cost: int = 1) -> None:
    """A parser takes far more memory than a separator does, so count them, each as `cost` cells."""
    if len(content) * cost > limits.CELLS:
        check_shape(cells=cost * sum(map(content.count, separators)))


def check_value(value: Any, depth: int = 0) -> None:
    """Refuse a parsed value that is too long, too deep, or not text that can be saved."""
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


@contextmanager
def open_archive(content: bytes) -> Iterator[zipfile.ZipFile]:
    """A zip file that is within the limit when unpacked. `zipfile` holds it to its stated sizes."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise encrypted()
            check_unpacked(sum(member.file_size for member in archive.infolist()))
            yield archive
    # A missing part is a KeyError, and broken XML is a SyntaxError.
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        NotImplementedError,
        OSError,
        SyntaxError,
        ValueError,
    ) as error:
        raise damaged() from error
