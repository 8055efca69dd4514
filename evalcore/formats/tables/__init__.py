"""Any file of rows as a table, whichever of JSONL, JSON, CSV, TSV and xlsx it is."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import TextIO

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.messages import Message
from evalcore.formats import decoding
from evalcore.formats.tables import delimited, grids, json_rows, sheets
from evalcore.formats.tables.layout import Layout
from evalcore.formats.tables.table import HeaderNames, Table

_JSON = (".jsonl", ".json", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_OFFICE = (decoding.ZIP, decoding.OLD_OFFICE)
_YAML = (".yaml", ".yml")
SUFFIXES = (*_JSON, ".csv", ".tsv", ".txt", *_WORKBOOKS, *_YAML)

_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


def read_table(
    file: File, expected: HeaderNames | Iterable[str] = (), layout: Layout | None = None
) -> Table:
    """The file's rows, without titles, empty rows and a closing total.

    Unless the `layout` gives it, the header is the row with the most `expected` names, in any
    case or spelling. Failing that, it is the first row as wide as those below it.
    """
    layout = layout or Layout()
    if layout.header_row is not None and not 0 <= layout.header_row <= limits.ROWS:
        raise InputError("The header row is a row's number, or 0 if the file has no header.")
    names = expected if isinstance(expected, HeaderNames) else HeaderNames.of(expected)
    table = _read(file, names, layout)
    if layout.sheets and not table.outline.sheets:
        raise InputError("This file has no sheets to choose from.")
    if layout.header_row is not None and not table.flat:
        raise InputError("This file names its fields in each row, so it has no header row.")
    return table


def is_json(file: File, text: TextIO) -> bool:
    start = text.read(1000)
    text.seek(0)
    return PurePath(file.name).suffix.lower() in _JSON or bool(_LOOKS_LIKE_JSON.match(start))


def _read(file: File, expected: HeaderNames, layout: Layout) -> Table:
    decoding.check_file(file)
    suffix = PurePath(file.name).suffix.lower()
    if suffix and suffix not in SUFFIXES:
        raise InputError(
            "Rows cannot be read from a {suffix} file. Use JSONL, JSON, CSV, TSV or xlsx.",
            suffix=suffix,
        )
    if file.content.startswith(_OFFICE):
        return sheets.read_workbook(file.content, expected, layout)
    if suffix == ".xlsx":
        raise decoding.damaged()
    with decoding.open_text(file.content) as text:
        if suffix in _YAML:
            from evalcore.formats.tables.yaml_rows import read_values

            return json_rows.to_table(read_values(text), expected, layout)
        holds_json = is_json(file, text)
        decoding.check_separators(file.content, b",[{\n" if holds_json else b",;\t|\n")
        if holds_json:
            return json_rows.read_rows(text, expected, layout)
        tabs = suffix != ".csv"
        grid = delimited.read_grid(text, expected, tabs=tabs, header_row=layout.header_row)
        table = grids.to_table(grid, expected, layout)
    # Any bytes are valid in these code pages, so a wrong guess would go unnoticed.
    if text.encoding.lower().startswith("windows-125"):
        guessed = Message(
            "The file's encoding had to be guessed, as {encoding}. If any text looks garbled, "
            "save the file as UTF-8 (“CSV UTF-8” in Excel) and use that.",
            encoding=text.encoding,
        )
        return replace(table, warnings=(*table.warnings, guessed))
    return table
