"""A file's bytes as text or as an archive, within the limits on its size."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.files import File

# The first bytes of a docx or xlsx, and of a doc or xls.
ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"

_PIECE = 1 << 17
# No other thread works while an encoding is guessed, which for a whole large file takes a second.
_SAMPLE = 16 << 20
# With every encoding as a candidate, short Chinese files are more often taken for something else.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp1251", "cp1252"),
)
# A missing part raises `KeyError`, and broken XML raises `SyntaxError`.
_BROKEN_ARCHIVE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError),
    *(LookupError, SyntaxError, ValueError),
)


def damaged() -> InputError:
    return InputError("The file is damaged, or is not the kind of file that its name says.")


def encrypted() -> InputError:
    return InputError("The file is encrypted. Save a copy without the password, and use that.")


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


def check_unpacked(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise InputError(
            "Unpacked, the file is larger than the limit of {limit} MB.",
            limit=limits.UNPACKED_BYTES // limits.MEGABYTE,
        )


def check_cells(count: int) -> None:
    if count > limits.CELLS:
        raise InputError("The file has more cells than the limit of {limit:,}.", limit=limits.CELLS)


def check_separators(content: bytes, separators: bytes, cost: int = 1) -> None:
    """Refuse text that would fill the memory once parsed. Each separator counts as `cost` cells."""
    if len(content) * cost > limits.CELLS:
        # Counting a piece at a time lets other threads work.
        pieces = (content[start : start + _PIECE] for start in range(0, len(content), _PIECE))
        check_cells(cost * sum(piece.count(each) for piece in pieces for each in separators))


@contextmanager
def open_text(content: bytes) -> Iterator[TextIO]:
    """The text as a stream, with its line ends as they were saved."""
    import chardet

    found = chardet.detect(content, max_bytes=_SAMPLE, include_encodings=_ENCODINGS)
    not_text = InputError("The file is not readable text. Save it as UTF-8 and try again.")
    if found["encoding"] is None:
        raise not_text
    # What follows a sample of plain ASCII may not be.
    encoding = found["encoding"].replace("ascii", "utf-8")
    try:
        yield io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline="")
    except UnicodeError as error:
        raise not_text from error


@contextmanager
def open_archive(content: bytes) -> Iterator[zipfile.ZipFile]:
    """The sizes that the archive states can be trusted, as `zipfile` never reads past them."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise encrypted()
            check_unpacked(sum(member.file_size for member in archive.infolist()))
            yield archive
    except _BROKEN_ARCHIVE as error:
        raise damaged() from error
