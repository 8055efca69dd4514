"""Messages and progress bars, in a terminal or a notebook."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FIRST_LINE_SECONDS, _NEXT_LINE_SECONDS = 10, 30
NOTHING_IMPORTED = "Cancelled. Nothing was imported."
RESUMABLE = "Cancelled. Run the same command again to do what is missing."
# What a command must tell its user if it is stopped now.
if_stopped = ContextVar("if_stopped", default=RESUMABLE)


def say(*messages: str) -> None:
    # The terminal may have been closed, and that must not stop the clearing up.
    with suppress(OSError):
        for message in messages:
            print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Replace control characters, so that users' text cannot drive the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def is_watched() -> bool:
    """Whether a person sees the output as it comes. Some CI services imitate a terminal."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return not os.environ.get("CI") and (in_notebook or sys.stderr.isatty())


@contextmanager
def progress_bar(
    total: int | None = None, say: Callable[..., None] = say
) -> Iterator[Callable[..., None]]:
    """Gives Rich's `update` for one bar. A log gets a line with the time left now and then."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # A notebook is drawn to as a terminal, because Rich's own way there needs ipywidgets.
    console = Console(stderr=True, force_terminal=True, force_jupyter=False)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    due = time.monotonic() + _FIRST_LINE_SECONDS

    def update(**values: Any) -> None:
        nonlocal due
        bar.update(task.id, **values)
        if bar.disable and time.monotonic() >= due and (left := task.time_remaining):
            due = time.monotonic() + _NEXT_LINE_SECONDS
            left_in_words = f"{left / 60:.0f} minutes" if left >= 90 else f"{left:.0f} s"
            say(f"{task.completed:,.0f} of {task.total:,.0f} done, about {left_in_words} left.")

    with Progress(*columns, console=console, disable=not is_watched()) as bar:
        bar.add_task("", total=total)
        (task,) = bar.tasks
        yield update
