"""Any file of rows as a table, whichever of JSONL, JSON, CSV, TSV and xlsx it is."""

import re
from collections.abc import Collection, Iterable
from pathlib import PurePath

from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.formats import delimited, grids, guards, json_rows
from evalcore.formats.decoding import open_text
from evalcore.formats.grids import Table

__all__ = ["SUFFIXES", "Table", "read_table"]

_JSON = (".jsonl", ".json", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
SUFFIXES = (*_JSON, ".csv", ".tsv", ".txt", *_WORKBOOKS)

_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


def read_table(file: File, expected: Iterable[str] = ()) -> Table:
    """The file's rows, without titles, empty rows and totals.

    A row that has one of the `expected` headers, in any case or spelling, is taken for the header.
    Without one, it is the first row that is as wide as those below it.
    """
    guards.check_file(file)
    marks = {grids.bare(header) for header in expected} - {""}
    suffix = PurePath(file.name).suffix.lower()
    if suffix and suffix not in SUFFIXES:
        raise InputError(
            "Rows cannot be read from a {suffix} file. Use JSONL, JSON, CSV, TSV or xlsx.",
            suffix=suffix,
        )
    if file.content.startswith((guards.ZIP, guards.OLD_OFFICE)):
        return _read_workbook(file.content, marks)
    if suffix == ".xlsx":
        raise guards.damaged()
    with open_text(file.content) as text:
        is_json = suffix in _JSON or _LOOKS_LIKE_JSON.match(text.read(1000))
        text.seek(0)
        guards.check_separators(file.content, b",[{\n" if is_json else b",;\t|\n")
        if is_json:
            return json_rows.read_rows(text, marks)
        return grids.to_table(delimited.read_grid(text, marks, tabs=suffix != ".csv"), marks)


def _read_workbook(content: bytes, marks: Collection[str]) -> Table:
    from evalcore.formats.workbooks import read_sheets

    best: tuple[tuple[bool, int], str, list[list[str]]] = ((False, 0), "", [])
    for name, grid in read_sheets(content):
        start, marked, width = grids.find_header(grid[: grids.HEAD_ROWS], marks)
        if not any(map(any, grid[start + 1 :])) and best[1]:
            continue
        if marked and best[0][0]:
            raise InputError(
                "The sheets “{first}” and “{second}” both hold rows. Hide all but one, or save "
                "each as a file of its own.",
                first=best[1],
                second=name,
            )
        if (marked, width) > best[0]:
            best = ((marked, width), name, grid)
    return grids.to_table(best[2], marks)
