"""Printing results. They go to standard output, and all else goes to standard error."""

import json
import sys
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from evalcore.cli.connection import named_folder
from evalcore.client.console import printable
from evalcore.client.files import write_output
from evalcore.stats.estimate import Estimate


def show(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def show_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, allow_nan=False, indent=2, default=_as_dict))


def write_file(content: bytes, path: Path | None) -> None:
    """To the file, or else to standard output."""
    if path is None:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
        return
    write_output(content, path, named_folder())


def _as_dict(value: Any) -> dict[str, Any]:
    if isinstance(value, Estimate):
        return value.as_json()
    return {field.name: getattr(value, field.name) for field in fields(value)}
