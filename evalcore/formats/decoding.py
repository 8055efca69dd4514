"""Bytes to text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from evalcore.domain.errors import InputError

# With every encoding as a candidate, short Chinese files are more often taken for something else.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp1251", "cp1252"),
)


@contextmanager
def open_text(content: bytes) -> Iterator[TextIO]:
    """The text as a stream, with its line ends as they were saved."""
    import chardet

    found = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS)
    not_text = InputError("The file is not readable text. Save it as UTF-8 and try again.")
    if found["encoding"] is None:
        raise not_text
    try:
        yield io.TextIOWrapper(io.BytesIO(content), encoding=found["encoding"], newline="")
    except UnicodeError as error:
        raise not_text from error
