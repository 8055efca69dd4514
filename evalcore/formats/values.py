"""A field's value, from the many ways in which people and programs write it."""

import ast
import math
import re
import sys
import unicodedata
import warnings
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, TypeVar

from evalcore.domain import limits
from evalcore.domain.errors import InputError
from evalcore.formats.tables import json_rows
from evalcore.formats.tables.table import fold

_T = TypeVar("_T")


def spellings(words: Mapping[_T, str]) -> dict[str, _T]:
    """Each folded word's meaning, given each meaning's words separated by spaces."""
    return {fold(word) or word: meaning for meaning, line in words.items() for word in line.split()}


_FLAGS = spellings(
    {
        True: "true yes y t 1 ✓ ✔ √ 是 对 真 可 可以 可回答",
        False: "false no n f 0 ✗ × 否 不 不是 假 不可 不可以 不可回答",
    }
) | {"1.0": True, "0.0": False}  # One empty cell makes pandas write 1 and 0 like this.
_THUMBS = spellings(
    {1.0: "true like up 👍 赞 点赞 满意", 0.0: "false dislike down 👎 踩 点踩 不满意"}
)
_NO_VALUE = {"", "-", "--", "—", "/", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "无"}
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)\s*[日号]?")


def text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, list | dict):
        raise InputError("Text is expected, not a list or an object.")
    return json_rows.dump(value)


def name(value: Any) -> str | None:
    """A short text that things are known by, without the spaces around it."""
    if not isinstance(value, str):
        value = text(int(value) if isinstance(value, float) and value.is_integer() else value)
    # The same few names are in every row, so interning them saves memory.
    return sys.intern(value.strip()) or None


def many(value: Any) -> list[Any]:
    """One value or a list, as a list."""
    if isinstance(value, list):
        return value
    return [] if value is None or (isinstance(value, str) and not value.strip()) else [value]


def texts(value: Any) -> tuple[str, ...]:
    return tuple(filter(str.strip, map(text, many(value))))


def names(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, map(name, many(value))))


def object_of(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("An object is expected, not “{value}”.", value=str(value)[:80])
    return value


def without_nulls(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def structure(cell: str) -> Any:
    """The list or object in a cell, as JSON or as Python prints it; otherwise the cell itself.

    A list of numbers stays text: `[0, 1]` is more likely an answer than two answers.
    """
    value = literal(cell)
    if isinstance(value, list) and not all(isinstance(part, str | dict) for part in value):
        return cell
    return value


def literal(cell: str) -> Any:
    """As `structure`, but a list may hold anything."""
    written = cell.strip()
    if written[:1] + written[-1:] not in ("[]", "{}"):
        return cell
    try:
        value = json_rows.parse(written)
    except ValueError:
        value = _python_literal(written)
    return value if isinstance(value, list | dict) else cell


def keyword(value: Any, meanings: Mapping[str, _T]) -> _T | None:
    if value is None:
        return None
    written = name(value) or ""
    meaning = meanings.get(written, meanings.get(fold(written) or written))
    if meaning is None and _plain(written) not in _NO_VALUE:
        chinese = {each: word for word, each in reversed([*meanings.items()]) if word >= "一"}
        choices = ", ".join(
            str(each).lower() + (f" ({chinese[each]})" if each in chinese else "")
            for each in dict.fromkeys(meanings.values())
        )
        raise InputError("“{value}” is not one of: {choices}.", value=written[:80], choices=choices)
    return meaning


def flag(value: Any) -> bool | None:
    return value if isinstance(value, bool) else keyword(value, _FLAGS)


def says_nothing(written: str) -> bool:
    """Whether it is empty, or says only "none"."""
    return _plain(written.strip()[:20]) in _NO_VALUE


def is_negative(written: str) -> bool:
    """Whether it is empty, or says only "no" or "none"."""
    word = _plain(written)
    return word in _NO_VALUE or _FLAGS.get(word) is False


def number(value: Any) -> float | None:
    if value is None or (isinstance(value, float) and math.isfinite(value)):
        return value
    written = _plain(text(value)).replace("−", "-")
    if written in _NO_VALUE:
        return None
    digits = re.sub(r"\s?(ms|毫秒|分|星)$", "", written[:100])
    grouped = _GROUPED.fullmatch(digits)
    if grouped and re.fullmatch(r"-?\d+,\d{3}", digits):
        raise InputError(
            "In “{value}” the comma may mark thousands or decimals. Write it without a comma.",
            value=written,
        )
    if grouped and not re.fullmatch(r"-?\d+\.\d{3}", digits):
        digits = digits.replace(grouped[1], "")
    try:
        result = float(digits.replace(",", "."))
    except ValueError:
        result = math.nan
    if not math.isfinite(result) or len(written) > 100:
        raise InputError("“{value}” is not a number.", value=written[:80])
    return result


def rating(value: Any) -> float | None:
    """A number, or a thumb up as 1 and a thumb down as 0."""
    if isinstance(value, str | bool) and (word := _plain(text(value))) in _THUMBS:
        return _THUMBS[word]
    return number(value)


def day(value: Any) -> date | None:
    parsed = moment(value)
    return parsed.date() if parsed else None


def moment(value: Any) -> datetime | None:
    """A date and time. One that names no time zone is taken as UTC."""
    if value is None or isinstance(value, datetime):
        return value
    written = _plain(text(value)).upper()
    if written.lower() in _NO_VALUE:
        return None
    try:
        parsed = _datetime(written[:100])
        parsed.utcoffset()
    except (ValueError, OverflowError) as error:
        raise InputError(
            "“{value}” is not a date. Write it as 2030-12-31.", value=text(value)[:80]
        ) from error
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def in_utc(at: datetime) -> datetime:
    try:
        return at.astimezone(UTC)
    except OverflowError as error:
        raise InputError("“{value}” is not a date. Write it as 2030-12-31.", value=at) from error


def _datetime(written: str) -> datetime:
    if re.fullmatch(r"[3-7]\d{4}(\.\d+)?", written):  # Excel's count of days
        return datetime(1899, 12, 30, tzinfo=UTC) + timedelta(seconds=round(float(written) * 86400))
    if re.fullmatch(r"\d{10}(\d{3})?", written):  # Unix time, in seconds or milliseconds
        return datetime.fromtimestamp(int(written.ljust(13, "0")) / 1000, UTC)
    if year_first := _YEAR_FIRST.match(written):
        year, month, day_of_month = map(int, year_first.groups())
        written = (
            f"{year:04}-{month:02}-{day_of_month:02} {written[year_first.end() :].lstrip('T')}"
        )
    try:
        return datetime.fromisoformat(written.strip())
    except ValueError:
        from dateutil import parser

    # A date that lacks a part changes with the default, and an ambiguous one with `dayfirst`.
    first: datetime = parser.parse(written, default=datetime(2000, 1, 1, tzinfo=UTC))
    if first != parser.parse(written, default=datetime(2004, 3, 3, tzinfo=UTC)):
        raise ValueError(written)
    if not year_first and first != parser.parse(
        written, default=datetime(2000, 1, 1, tzinfo=UTC), dayfirst=True
    ):
        raise InputError(
            "In “{value}” the day and the month could be either way round. Write it as 2030-12-31.",
            value=written,
        )
    return first


def _plain(written: str) -> str:
    return unicodedata.normalize("NFKC", written).strip().lower()


def _python_literal(written: str) -> Any:
    """What `str` made of a list or a dict, as pandas writes it to CSV. None if it is not that."""
    if len(written) > limits.FIELD_CHARACTERS or not re.match(r"""[\[{\s][\[{(\s]*['"]""", written):
        return None
    # NumPy prints an array with no commas, which Python would read as one long string.
    string = r"""('(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")(\s+(?=['"]))?"""
    written = re.sub(string, lambda match: match[1] + ("," if match[2] else ""), written)
    try:
        with warnings.catch_warnings(action="ignore"):
            return json_rows.parse(json_rows.dump(ast.literal_eval(written)))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
