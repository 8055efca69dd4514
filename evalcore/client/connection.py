"""Where the work happens: in the server that owns the workspace, or else in this process."""

import inspect
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from evalcore.client import stopping
from evalcore.client.console import NOTHING_IMPORTED, RESUMABLE, if_stopped, progress_bar
from evalcore.domain.errors import EvalcoreError, InputError, WorkError
from evalcore.domain.integers import check_integers
from evalcore.domain.jobs import JobStatus
from evalcore.runtime import jobs
from evalcore.runtime.caller import WORKFLOWS, Caller, owner
from evalcore.runtime.workspace import BusyError, Server, Workspace, running_server

P = ParamSpec("P")
R = TypeVar("R")

_WAIT_SECONDS = 20.0
_IMPORTED = "The import was saved before it could be cancelled."
_MAYBE_IMPORTED = (
    "Cancelled without learning whether the import was saved. Run the same command again: "
    "it adds only what is missing."
)
# A folder can be opened only once, so this process's threads share it until the last is done.
_sharing = threading.Lock()
_opened: dict[Path, Workspace] = {}
_users = Counter[Path]()


@dataclass(frozen=True, slots=True)
class Connection:
    _send: Callable[..., Any]
    say: Callable[..., None]
    # The jobs that this connection has started or follows, and that may still run.
    _jobs: set[str] = field(default_factory=set)

    def call(
        self, workflow: Callable[Concatenate[Caller, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Call a workflow with all its arguments but the caller."""
        # A workflow with no route would work only while the app is stopped.
        assert WORKFLOWS[workflow].route, f"{workflow.__name__} has no route"
        check_integers(inspect.signature(workflow).bind(None, *args, **kwargs).arguments)
        is_watched = stopping.is_import(workflow) or stopping.starts_job(workflow)
        send = self._send_watched if is_watched else self._send_plainly
        result: R = send(workflow, *args, **kwargs)
        return result

    def follow(self, job: JobStatus, *notes: str) -> JobStatus:
        """Show a job's progress and its messages, and raise unless it ends well."""
        self._jobs.add(job.id)
        self.say(job.title, *notes)
        # A stop is heard before the bar is closed, as that fails once the terminal has gone.
        with progress_bar(say=self.say) as update, self._cancelling_jobs():
            while job.state == "running":
                time.sleep(0.1)
                job = self.call(jobs.status, job.id)
                update(completed=job.done, total=job.total)
        self._jobs.discard(job.id)
        if job.state != "done":
            kind = InputError if job.state == "refused" else WorkError
            raise kind("{text}", text="\n".join(job.messages) or "The job was cancelled.")
        self.say(*job.messages)
        return job

    def _send_plainly(self, workflow: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return self._send(workflow, None, *args, **kwargs)

    def _send_watched(self, workflow: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Make the call on another thread, so that after Ctrl-C its end can still be heard."""
        name, reply = uuid.uuid4().hex, Future[Any]()

        def send() -> None:
            try:
                reply.set_result(self._send(workflow, name, *args, **kwargs))
            except BaseException as error:
                reply.set_exception(error)

        # Documents go in by batches, so only the other imports are all or nothing.
        is_whole = stopping.is_import(workflow) and WORKFLOWS[workflow].route != "documents/import"
        if_stopped.set(_MAYBE_IMPORTED if is_whole else RESUMABLE)
        sender = threading.Thread(target=send, daemon=True)
        try:
            sender.start()
            while not wait([reply], 0.2).done:
                pass
        except KeyboardInterrupt as interrupt:
            self.say("Stopping…")
            while not reply.done():
                # The server does not know the name until it has read the whole request.
                with suppress(EvalcoreError):
                    self.call(jobs.cancel, name)
                wait([reply], 0.2)
            self._note_end(reply, is_whole=is_whole)
            if is_whole and not reply.exception():
                self.say(*reply.result().messages)
            # A notebook shows this below the traceback.
            interrupt.add_note(if_stopped.get())
            raise
        self._note_end(reply, is_whole=is_whole)
        return reply.result()

    def _note_end(self, reply: Future[Any], *, is_whole: bool) -> None:
        if error := reply.exception():
            # A connection that broke says nothing of what the server did.
            if is_whole and not isinstance(error, stopping.NoAnswerError):
                if_stopped.set(NOTHING_IMPORTED)
            return
        if is_whole:
            if_stopped.set(_IMPORTED)
        result = reply.result()
        if job := result.id if isinstance(result, JobStatus) else getattr(result, "ocr_job", None):
            self._jobs.add(job)

    @contextmanager
    def _cancelling_jobs(self) -> Iterator["Connection"]:
        """A job that its caller has abandoned would go on paying for a model."""
        try:
            yield self
        except KeyboardInterrupt:
            while self._jobs:
                with suppress(EvalcoreError):
                    self.call(jobs.cancel, self._jobs.pop())
            raise


@contextmanager
def connect(place: Path | Server, say: Callable[..., None]) -> Iterator[Connection]:
    found = place if isinstance(place, Server) else _reach(place)
    if isinstance(found, Server):
        from evalcore.client.remote import Remote

        with (
            Remote(found, use_proxies=found is place) as remote,
            Connection(remote.call, say)._cancelling_jobs() as connection,
        ):
            yield connection
        return

    def send(workflow: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return stopping.run_call(workflow, owner(found), *args, **kwargs)

    try:
        with Connection(send, say)._cancelling_jobs() as connection:
            yield connection
    finally:
        with _sharing:
            _users[found.folder] -= 1
            if not _users[found.folder]:
                _opened.pop(found.folder).close()


def _reach(folder: Path) -> Workspace | Server:
    """Wait a little for another command to finish, or for a starting server to answer."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            with _sharing:
                _opened[folder] = _opened.get(folder) or Workspace(folder)
                _users[folder] += 1
                return _opened[folder]
        except BusyError:
            if server := running_server(folder):
                return server
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
