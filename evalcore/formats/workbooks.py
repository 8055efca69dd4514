"""Reading Excel workbooks, with each cell as the text that its author saw."""

import io
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from evalcore.formats import guards
from evalcore.formats.grids import HEAD_ROWS

_Place = tuple[int, int]

_CELL = re.compile(
    rb'<(?:\w+:)?c\b([^<>]*?) r="([A-Z]{1,3})(\d{1,9})"([^<>]*)(?<!/)>'
    rb"(?:<f[^<>]*>(?:[^<>]*</f>)?)?(?:<v>([^<>]*)</v>)?"
)
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si\s*/>")
_CHUNK = 1 << 22
_STYLE = re.compile(rb' s="(\d{1,9})"')
_WITH_UNIT = re.compile(r'(?:General|(?:#,##)?[0#](?:\.[0#]+)?)((?:"[^"]*"|\\.)+)')
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}


def read_sheets(content: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """Each visible sheet's name and cells. A cell merged down several rows stands in them all."""
    shown: dict[str, dict[_Place, str]] = {}
    if not content.startswith(guards.OLD_OFFICE):
        with guards.open_archive(content) as archive:
            shown = _survey(archive)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                cells = _cells(workbook.get_sheet_by_name(sheet.name), shown.get(sheet.name, {}))
                yield sheet.name, cells
    except PasswordError as error:
        raise guards.encrypted() from error
    except CalamineError as error:
        raise guards.damaged() from error


def _cells(sheet: CalamineSheet, shown: dict[_Place, str]) -> list[list[str]]:
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for cells in grid:
        cells[:] = [cell if isinstance(cell, str) else _text(cell) for cell in cells]
    width = len(grid[0]) if grid else 0
    for (row, column), text in shown.items():
        if row < len(grid) and column < width:
            grid[row][column] = text
    merged = 0
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        below = grid[top + 1 : bottom + 1] if left < width else []
        merged += len(below)
        guards.check_shape(cells=merged)
        for cells in below:
            # A row that lies wholly inside merged cells is only the lower part of the one above.
            if any(cells):
                cells[left] = grid[top][left]
    return grid


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}"
    if isinstance(cell, time):
        return cell.isoformat("auto" if cell.second else "minutes")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    if isinstance(cell, datetime):
        return cell.isoformat(" ")
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _survey(archive: ZipFile) -> dict[str, dict[_Place, str]]:
    """Check each sheet's size, and find the cells whose value is not what Excel shows.

    calamine sets aside memory for the whole rectangle between two far-apart cells, and it gives
    0.8 for 80%, 7 for 007 and nothing for #N/A.
    """
    if archive.testzip():
        raise guards.damaged()
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "*")
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    formats = _number_formats(archive) if "xl/styles.xml" in archive.namelist() else {}
    lengths = _shared_lengths(archive)
    shown = {}
    for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/*"):
        target = next((targets[v] for k, v in sheet.items() if k.endswith("}id")), "")
        with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as xml:
            shown[sheet.attrib["name"]] = _survey_sheet(xml, formats, lengths)
    return shown


def _survey_sheet(xml: IO[bytes], formats: dict[int, str], lengths: list[int]) -> dict[_Place, str]:
    shown = {}
    columns: dict[bytes, int] = {}
    height, unpacked, tail = 0, 0, b""
    while chunk := xml.read(_CHUNK):
        for before, letters, digits, after, value in _CELL.findall(tail + chunk):
            if letters not in columns:
                columns[letters] = sum((c - 64) * 26**n for n, c in enumerate(letters[::-1]))
            row, attributes = int(digits), before + after
            height = max(height, row)
            if b't="s"' in attributes and value:
                unpacked += sum(lengths[int(value) : int(value) + 1])
            elif b't="e"' in attributes:
                shown[row - 1, columns[letters] - 1] = value.decode()
            elif formats and value and (b' t="' not in attributes or b't="n"' in attributes):
                style = _STYLE.search(attributes)
                if style and (code := formats.get(int(style[1]))):
                    shown[row - 1, columns[letters] - 1] = _formatted(float(value), code)
        width = max(columns.values(), default=0)
        guards.check_shape(rows=height - HEAD_ROWS, columns=width, cells=height * width)
        guards.check_unpacked(unpacked)
        tail = chunk[-4096:]
    return shown


def _shared_lengths(archive: ZipFile) -> list[int]:
    """A shared text is stored once, and takes memory again for every cell that shows it."""
    lengths: list[int] = []
    if "xl/sharedStrings.xml" in archive.namelist():
        with archive.open("xl/sharedStrings.xml") as xml:
            rest = b""
            while chunk := xml.read(_CHUNK):
                *whole, rest = _SHARED_END.split(rest + chunk)
                lengths += map(len, whole)
                guards.check_shape(cells=len(lengths))
                if len(rest) > 4 * _CHUNK:
                    raise guards.too_long()
    return lengths


def _number_formats(archive: ZipFile) -> dict[int, str]:
    """The styles that show a percentage, leading zeros or a unit, by their index."""
    codes = _BUILT_IN_FORMATS | {
        custom.attrib["numFmtId"]: custom.attrib["formatCode"]
        for custom in _elements(archive, "xl/styles.xml", "{*}numFmts/*")
    }
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/*")
    used = enumerate(codes.get(style.get("numFmtId", ""), "") for style in styles)
    shown = re.compile(rf"00+|0(\.0+)?%|{_WITH_UNIT.pattern}")
    return {index: code for index, code in used if shown.fullmatch(code)}


def _formatted(number: float, code: str) -> str:
    if unit := _WITH_UNIT.fullmatch(code):
        return _text(number) + re.sub(r'["\\]', "", unit[1])
    if code.endswith("%"):
        return f"{number * 100:.13g}%"
    return _text(number).zfill(len(code))


def _elements(archive: ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    xml = archive.read(part)
    guards.check_separators(xml, b"<=", cost=4)
    return ElementTree.fromstring(xml).findall(path)
