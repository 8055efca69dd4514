"""Large files in a request, decoded a piece at a time.

Pydantic would decode each in one call, and no other thread could work for seconds.
"""

import base64
import binascii
import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from evalcore.domain.files import File

_CONTENT = re.compile(rb'"content"\s*:\s*"')
_LARGE = 1 << 20
# A multiple of four, so that each piece is whole base64.
_PIECE = 1 << 15


def take_out(body: bytes | bytearray) -> tuple[bytes, dict[bytes, bytes]]:
    """The JSON with a few random bytes for each large file's, and by those the files' own."""
    kept, contents, position, searched = bytearray(), {}, 0, 0
    while (key := _CONTENT.search(body, searched)) and (end := body.find(b'"', key.end())) > 0:
        searched = end
        if end - key.end() > _LARGE and (content := _decoded(body, key.end(), end)):
            contents[stand_in := secrets.token_bytes(18)] = content
            kept += body[position : key.end()] + base64.b64encode(stand_in)
            position = end
    return bytes(kept + body[position:]), contents


def put_back(value: Any, contents: Mapping[bytes, bytes]) -> Any:
    """An argument, with the bytes that were taken out of its files."""
    if isinstance(value, File):
        return replace(value, content=contents.get(value.content, value.content))
    if isinstance(value, list | tuple):
        return type(value)(put_back(each, contents) for each in value)
    return value


def _decoded(body: bytes | bytearray, start: int, end: int) -> bytes | None:
    """None unless it is plain, padded base64. The rest is for Pydantic to read or refuse."""
    if body.find(b"=", start, end - 2) >= 0:
        return None
    pieces = (body[at : min(at + _PIECE, end)] for at in range(start, end, _PIECE))
    try:
        return b"".join([base64.b64decode(each, b"-_", validate=True) for each in pieces])
    except binascii.Error:
        return None
