"""Threads for long work, so that it outlives the tab or the request that started it.

Nothing here is saved. A job saves its results as it goes, and resumes by being started again
and finding what has no result yet.
"""

import logging
import threading
import uuid
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from evalcore.domain.errors import EvalcoreError, InputError, NotFoundError
from evalcore.domain.jobs import JobState, JobStatus
from evalcore.domain.messages import Message

_KEPT = 50
_log = logging.getLogger(__name__)


class Stopped(Exception):
    """Ends a job that was asked to stop, and rolls back any transaction that it is in."""


class Progress:
    """A job's way to report, and to learn that it should stop. Safe to share between threads."""

    def __init__(self, status: JobStatus | None = None) -> None:
        self.status = status or JobStatus("", "", "", "")
        self.stop = threading.Event()
        # A stopped job saves the replies that are still on their way, until this is set.
        self.superseded = False
        # The work that it resumes has results, so failing on what was left is only partial failure.
        self.resumes_results = False
        self._skipped = self._unanswered = 0
        self._lock = threading.Lock()

    @property
    def cancelled(self) -> bool:
        return self.stop.is_set()

    def raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise Stopped

    def expect(self, total: int) -> None:
        with self._lock:
            self.status = replace(self.status, total=total)

    def advance(self, count: int = 1) -> None:
        with self._lock:
            self.status = replace(self.status, done=self.status.done + count)

    def fail(self, count: int = 1, *, answered: bool = False) -> None:
        """Say that some of the units passed to `advance` failed. If all do, the job has failed.

        A call that was `answered`, but with a reply of no use, does not make the whole job fail.
        """
        with self._lock:
            self._unanswered += 0 if answered else count
            self.status = replace(self.status, failed=self.status.failed + count)

    def skip(self, count: int = 1) -> None:
        """Advance past units that needed no work, and so count as neither success nor failure."""
        with self._lock:
            self._skipped += count
        self.advance(count)

    def cancel(self) -> None:
        with self._lock:
            self.status = replace(self.status, stopping=self.status.state == "running")
        self.stop.set()

    def end(self, state: JobState, messages: Sequence[str]) -> None:
        with self._lock:
            now = self.status
            all_failed = self._unanswered >= max(now.done - self._skipped, 1)
            if state == "done" and all_failed and not self.resumes_results:
                state = "failed"
            self.status = replace(now, state=state, messages=tuple(messages), stopping=False)


Work = Callable[[Progress], Sequence[str]]


class JobRunner:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: dict[str, Progress] = {}
        self._calls: dict[str, Progress] = {}
        self._running: dict[Hashable, tuple[Progress, threading.Thread]] = {}

    def start(
        self, kind: str, title: Message, author: str, work: Work, key: Hashable = None
    ) -> JobStatus:
        """Start the work, or join the running job of this kind that has the same key."""
        job = Progress(JobStatus(uuid.uuid4().hex, kind, title, author))
        slot = (kind, job.status.id if key is None else key)
        with self._lock:
            if slot in self._running and not self._running[slot][0].cancelled:
                return self._running[slot][0].status
            stopped = [
                (each, thread)
                for each, thread in self._running.values()
                if each.cancelled and each.status.kind == kind
            ]
            for each, _ in stopped:
                each.superseded = True
            ended = [id_ for id_, each in self._jobs.items() if each.status.state != "running"]
            for id_ in ended[:-_KEPT]:
                del self._jobs[id_]
            after = [thread for _, thread in stopped]
            thread = threading.Thread(target=self._run, args=(slot, job, work, after), daemon=True)
            self._jobs[job.status.id] = job
            self._running[slot] = job, thread
            thread.start()
        return job.status

    @contextmanager
    def stoppable(self, name: str) -> Iterator[Progress]:
        """Let work on the caller's thread be cancelled by this name. It is in no list of jobs."""
        self._calls[name] = progress = Progress()
        try:
            yield progress
        finally:
            self._calls.pop(name, None)

    def get(self, job_id: str) -> Progress:
        if call := self._calls.get(job_id):
            return call
        with self._lock:
            if job_id not in self._jobs:
                raise NotFoundError("That job has ended. Start it again to do what is missing.")
            return self._jobs[job_id]

    def statuses(self) -> list[JobStatus]:
        """Newest first."""
        with self._lock:
            return [job.status for job in reversed(self._jobs.values())]

    def close(self, timeout: float = 10) -> None:
        """Ask every job to stop, and give each a moment to save what it holds."""
        with self._lock:
            running = list(self._running.values())
        for job, _ in running:
            job.cancel()
        for _, thread in running:
            thread.join(timeout)

    def _run(
        self, slot: Hashable, job: Progress, work: Work, after: list[threading.Thread]
    ) -> None:
        for thread in after:
            thread.join()
        state: JobState
        try:
            messages = work(job)
            state = "cancelled" if job.cancelled else "done"
        except Stopped:
            state, messages = "cancelled", []
        except EvalcoreError as error:
            state = "refused" if isinstance(error, InputError) else "failed"
            messages = [error.message]
        except Exception:
            _log.exception("The job “%s” failed", job.status.title)
            state = "failed"
            messages = [Message("Something went wrong in Evalcore. Your saved work is safe.")]
        with self._lock:
            if self._running[slot][0] is job:
                del self._running[slot]
            job.end(state, messages)
