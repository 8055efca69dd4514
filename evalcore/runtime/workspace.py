"""A folder with one DuckDB file, owned by one process at a time."""

import json
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from evalcore.domain.errors import WorkError
from evalcore.models import local
from evalcore.runtime.job_runner import JobRunner
from evalcore.runtime.recent_results import RecentResults
from evalcore.runtime.workspace_files import (
    DATABASE_FILE,
    LOCK_FILE,
    SERVER_FILE,
    finish_restore,
    remove_leftovers,
)
from evalcore.store import settings
from evalcore.store.database import Database
from evalcore.store.whole_files import write_whole

_ANNOUNCE_SECONDS = 1.0


class BusyError(WorkError):
    """Another process owns the workspace."""


@dataclass(frozen=True, slots=True)
class Server:
    """How a command reaches the process that owns a workspace."""

    url: str
    token: str


class Workspace:
    def __init__(self, folder: Path, *, wait: float = 0) -> None:
        self.folder = folder
        self.recent = RecentResults()
        with ExitStack() as opened:
            opened.enter_context(lock_folder(folder, wait))
            self.db = Database(folder / DATABASE_FILE)
            opened.callback(self.db.close)
            with self.db.read() as sql:
                local.use(settings.get(sql, "local_models", {}))
            self.jobs = JobRunner()
            opened.callback(self.jobs.close)
            self._opened = opened.pop_all()

    def announce(self, server: Server) -> None:
        """Tell commands where this process serves, until it closes the workspace."""
        path = self.folder / SERVER_FILE

        def write() -> None:
            write_whole(path, json.dumps(asdict(server)).encode(), private=True)

        def write_if_lost() -> None:
            with suppress(OSError):
                if running_server(self.folder) != server:
                    write()

        write()
        self._opened.callback(path.unlink, missing_ok=True)
        self.repeat(write_if_lost, _ANNOUNCE_SECONDS)

    def repeat(self, chore: Callable[[], object], seconds: float) -> None:
        """Do the chore on a thread after each such pause, until the workspace is closed."""
        closing = threading.Event()

        def loop() -> None:
            while not closing.wait(seconds):
                chore()

        thread = threading.Thread(target=loop, daemon=True)
        thread.start()
        self._opened.callback(thread.join)
        self._opened.callback(closing.set)

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def default_folder() -> Path:
    return Path(os.environ.get("EVALCORE_WORKSPACE") or "~/.evalcore").expanduser().resolve()


def lock_folder(folder: Path, wait: float = 0) -> ExitStack:
    """Take the workspace's lock. The system releases it however this process ends.

    What a killed process left undone is then put right.
    """
    held = ExitStack()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        held.enter_context(FileLock(folder / LOCK_FILE, timeout=wait, thread_local=False))
        finish_restore(folder)
        remove_leftovers(folder)
    except Timeout:
        raise BusyError(
            "The workspace {folder} is in use by another Evalcore server or command. "
            "Stop that one, or choose another workspace.",
            folder=str(folder),
        ) from None
    except OSError as error:
        held.close()
        raise WorkError(
            "{folder} cannot be used as a workspace: {cause}",
            folder=str(folder),
            cause=error.strerror,
        ) from error
    return held


def running_server(folder: Path) -> Server | None:
    try:
        return Server(**json.loads((folder / SERVER_FILE).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
