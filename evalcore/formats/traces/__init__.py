"""Real users' turns, from the exports of Langfuse, Phoenix and Dify or from any log of chats.

exports            a file's bytes to rows, one at a time
a file each tool   its rows to spans or turns, and to scores
spans, payloads    the spans of a trace to one turn
user_ratings       the scores to one rating for each turn
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.formats import decoding
from evalcore.formats.tables.table import at_row
from evalcore.formats.traces import chat_logs, dify, exports, langfuse, phoenix
from evalcore.formats.traces.traffic import BrokenRow, Export, Tool, Traffic

_TOOLS = (phoenix.TOOL, dify.TOOL, langfuse.TOOL)
_GLANCE = 5 * limits.MEGABYTE


def tool_with(headers: Iterable[str]) -> Tool | None:
    """The tracing tool whose rows have these fields."""
    headers = tuple(headers)
    return next((tool for tool in _TOOLS if tool.recognises(headers)), None)


def tool_of(file: File) -> Tool | None:
    """The tracing tool that the file is from, going by its beginning."""
    content = file.content
    if len(content) > _GLANCE and not file.name.endswith((".gz", ".parquet")):
        content = content[: content.rfind(b",", 0, _GLANCE)]
    with suppress(InputError), exports.opened(File(file.name, content)) as export:
        return tool_with(export.headers)
    return None


def read_traffic(files: Sequence[File], mapping: Mapping[str, str]) -> tuple[Tool, Traffic]:
    """The files are read together, because one trace may be spread over several of them."""
    decoding.check_unpacked(sum(len(file.content) for file in files))
    # A scheduled export writes an empty file for an hour in which nothing happened.
    opened = _exports([file for file in files if file.content])
    if (first := next(opened, None)) is None:
        raise InputError("The file has no rows.")
    tool = _tool(first)
    return tool, tool.read(chain([first], opened), mapping)


def _tool(export: Export) -> Tool:
    return tool_with(export.headers) or chat_logs.TOOL


def _exports(files: Sequence[File]) -> Iterator[Export]:
    first: tuple[str, Tool] | None = None
    for file in files:
        with exports.opened(file) as export:
            if not export.headers:
                for place, row in export.rows:
                    if isinstance(row, BrokenRow):
                        raise at_row(place.line, row.reason)
                continue
            first = first or (file.name, _tool(export))
            if _tool(export) is not first[1]:
                raise InputError(
                    "It is not from the same tool as “{other}”. Import them one at a time.",
                    other=first[0],
                )
            yield export
