"""Rows between Python and the row format: paths, dicts or a DataFrame in, and a DataFrame out."""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias
from uuid import UUID

from evalcore.client.files import read_table
from evalcore.domain.answers import ANSWER_FIELDS
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.questions import QUESTION_FIELDS
from evalcore.formats.values import structure

if TYPE_CHECKING:
    import pandas as pd

Rows: TypeAlias = "str | os.PathLike[str] | Iterable[Mapping[str, Any]] | pd.DataFrame"


# The headers under which `pandas.read_csv` leaves a list or an object as text.
_NESTED = {"verdicts", "grades", "adjudications", "final"} | {
    header
    for field in (*QUESTION_FIELDS, *ANSWER_FIELDS)
    if field.shape in ("texts", "names", "evidence", "contexts", "metadata")
    for header in (field.header, *field.aliases.split())
}


def file_of(rows: Rows, mapping: Mapping[str, str]) -> File:
    """Rows become a JSONL file, so that they meet the same checks and limits as any other."""
    if isinstance(rows, str | os.PathLike):
        return read_table(Path(rows).expanduser())
    import pandas as pd

    found = _records(rows, mapping) if isinstance(rows, pd.DataFrame) else rows
    if isinstance(found, Mapping) or not isinstance(found, Iterable):
        raise InputError("Give a path, a list of dicts or a DataFrame.")
    encode = json.JSONEncoder(ensure_ascii=False, default=_json_value).encode
    lines = []
    for number, row in enumerate(found, 1):
        try:
            lines.append(encode(row).encode(errors="backslashreplace"))
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError("Row {row}: {cause}", row=number, cause=str(error)) from None
    return File("rows.jsonl", b"\n".join(lines))


def files_of(given: Any) -> list[File]:
    """A file for each of a list of paths, DataFrames or lists of rows. Anything else is one."""
    several = isinstance(given, list | tuple) and not any(isinstance(x, Mapping) for x in given)
    return [file_of(each, {}) for each in (given if several else [given])]


def frame_of(file: File) -> "pd.DataFrame":
    import pandas as pd

    rows = [json.loads(line) for line in file.content.splitlines()]
    # Parquet cannot hold a column of empty objects, so those become missing values.
    rows = [{name: None if cell == {} else cell for name, cell in row.items()} for row in rows]
    return pd.DataFrame(rows, columns=None if rows else ["id", "question"])


def _records(frame: "pd.DataFrame", mapping: Mapping[str, str]) -> Iterable[Mapping[Any, Any]]:
    # An index that has a name, as after `set_index("id")`, is a column too.
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named).rename(columns=str)
    if not frame.columns.is_unique:
        name = frame.columns[frame.columns.duplicated()][0]
        raise InputError("Two columns are named “{name}”.", name=name)
    for name in frame.columns:
        column = frame[name]
        if column.dtype.kind == "f" and column.hasnans:
            # One missing value has turned whole numbers into floats, and so "10" into "10.0".
            frame[name] = column.convert_dtypes()
        elif column.dtype.kind == "O" and mapping.get(name, name).casefold() in _NESTED:
            cells = (structure(cell) if isinstance(cell, str) else cell for cell in column)
            frame[name] = list(cells)
    return frame.to_dict("records")


def _json_value(value: Any) -> object:
    """What JSON has no type for. NaN needs no help, because the reader takes it as missing."""
    import numpy as np
    import pandas as pd

    if pd.isna(value) is True or value is pd.NaT:
        return None
    match value:
        case np.datetime64():
            return pd.Timestamp(value)
        case np.floating() | Decimal():
            return float(str(value))
        case np.integer() | np.bool_():
            return value.item()
        case date() | time():
            return value.isoformat()
        case os.PathLike() | UUID() | timedelta() | pd.Period():
            return str(value)
        case Mapping():
            return dict(value)
        case set() | frozenset():
            return sorted(value)
        case np.ndarray() | pd.Series():
            return list(value)
    raise TypeError(f"A value of type {type(value).__name__} cannot be imported.")
