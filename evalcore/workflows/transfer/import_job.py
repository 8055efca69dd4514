"""An import as a job. It is one transaction, so stopping it saves nothing."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from evalcore.domain.files import File
from evalcore.domain.jobs import JobStatus
from evalcore.domain.messages import Message
from evalcore.runtime import jobs
from evalcore.runtime.caller import Caller, workflow
from evalcore.runtime.job_runner import Progress, Stopped

KIND = "import"
_progress: ContextVar[Progress | None] = ContextVar("import_progress", default=None)


@workflow("expert")
def start(
    caller: Caller, importer: Callable[..., Any], file: File | tuple[File, ...], *options: Any
) -> JobStatus:
    """Run `import_questions`, `import_answers` or `import_traces` in the background."""

    def run(progress: Progress) -> Sequence[str]:
        try:
            with reporting_to(progress):
                return tuple(importer(caller, file, *options).messages)
        except Stopped:
            return [Message("Nothing was imported.")]

    # A second click or tab joins the import that is under way.
    files = file if isinstance(file, tuple) else (file,)
    contents = tuple(hashlib.sha256(each.content).digest() for each in files)
    key = caller.name, importer, contents, repr(options)
    title = Message("Importing {name}", name=", ".join(each.name for each in files[:5]))
    return jobs.start(caller, KIND, title, run, key)


@contextmanager
def reporting_to(progress: Progress) -> Iterator[None]:
    token = _progress.set(progress)
    try:
        yield
    finally:
        _progress.reset(token)


def reached(step: int, *, of: int) -> None:
    """If this import runs as a job, report its progress, and end it if it has been stopped."""
    if progress := _progress.get():
        progress.raise_if_cancelled()
        progress.expect(of)
        progress.advance(step - progress.status.done)
