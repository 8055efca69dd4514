"""The backups that a server makes by itself, one a day, in a folder that an admin can choose.

The choice is in a file beside the database and not in it. So a restore does not change it, and a
backup that is restored on another machine does not bring this machine's folder along.
"""

import hashlib
import json
import logging
import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from weakref import WeakKeyDictionary

from evalcore.domain.errors import EvalcoreError, InputError, WorkError
from evalcore.domain.messages import Message
from evalcore.runtime.caller import Caller, workflow
from evalcore.runtime.workspace import Workspace
from evalcore.runtime.workspace_files import DAILY_FILE, DAILY_PREFIX
from evalcore.store.database import BACKUPS_FOLDER
from evalcore.store.whole_files import write_whole
from evalcore.workflows.admin.backups import STAMP, stamp

DAYS_KEPT = 7
# The first look is after this long too, so that a backup never slows the server's start.
_LOOK_SECONDS = 120.0
_RETRY = timedelta(hours=1)
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Backup:
    path: Path
    at: datetime
    size: int


@dataclass(frozen=True, slots=True)
class Failure:
    at: datetime
    cause: Message


@dataclass(frozen=True, slots=True)
class Standing:
    folder: Path
    last: Backup | None
    failure: Failure | None


_working = threading.Lock()
# A failure needs no saving, because a restarted server tries again within minutes.
_failures: WeakKeyDictionary[Workspace, Failure] = WeakKeyDictionary()


@workflow("admin")
def standing(caller: Caller) -> Standing:
    """The folder, the last good backup in it, and any failure since."""
    workspace = caller.workspace
    folder = _folder(workspace)
    last = next(iter(_saved(workspace, folder)), None)
    return Standing(folder, last, _failures.get(workspace))


@workflow("admin")
def back_up_to(caller: Caller, folder: str) -> None:
    """Make a backup in this folder now. If that works, the daily ones go there from then on."""
    workspace, default = caller.workspace, caller.workspace.folder / BACKUPS_FOLDER
    # Windows puts quotes round a path that is copied.
    typed = folder.strip().strip('"')
    chosen = Path(os.path.expanduser(typed)) if typed else default  # noqa: PTH111
    if not chosen.is_absolute() or "\0" in typed:
        raise InputError(
            "Give the folder's full path on the server, such as {example}.", example=str(default)
        )
    try:
        chosen.mkdir(mode=0o700, parents=True, exist_ok=True)
        _back_up(workspace, chosen, datetime.now(UTC))
        # The default is not saved, so that it follows a workspace that is moved.
        saved = {} if chosen == default else {"folder": str(chosen)}
        write_whole(workspace.folder / DAILY_FILE, json.dumps(saved).encode())
    except OSError as error:
        raise WorkError(
            "The backup could not be made in {folder}. Earlier backups are as they were. ({cause})",
            folder=str(chosen),
            cause=error.strerror,
        ) from error


def keep(workspace: Workspace) -> None:
    """Make the daily backups for as long as the workspace is open."""
    workspace.repeat(lambda: back_up_if_due(workspace, datetime.now(UTC)), _LOOK_SECONDS)


def back_up_if_due(workspace: Workspace, now: datetime) -> None:
    """Back up if there is none from this day. A failure is kept for Settings, and never raised."""
    if (failure := _failures.get(workspace)) and failure.at <= now < failure.at + _RETRY:
        return
    try:
        folder = _folder(workspace)
        if any(each.at.date() == now.date() for each in _saved(workspace, folder)):
            _failures.pop(workspace, None)
            return
        # A chosen folder that has gone may be a drive that is not mounted, so it is not made.
        if folder == workspace.folder / BACKUPS_FOLDER:
            with suppress(OSError):
                folder.mkdir(exist_ok=True)
        _back_up(workspace, folder, now)
    except EvalcoreError as error:
        _log.warning("%s", error.message)
        _failures[workspace] = Failure(now, error.message)
    except Exception:
        _log.exception("The daily backup failed")
        cause = Message("Something went wrong in Evalcore. Your saved work is safe.")
        _failures[workspace] = Failure(now, cause)


def _back_up(workspace: Workspace, folder: Path, now: datetime) -> None:
    """Old backups are removed only after the new one has been verified."""
    with _working:
        workspace.db.copy_to(folder / f"{_prefix(workspace)}{stamp(now)}.duckdb")
        _failures.pop(workspace, None)
        # One from the future was made while the clock was wrong, and pushes out no other.
        earlier = [each for each in _saved(workspace, folder) if each.at <= now]
        days = sorted({each.at.date() for each in earlier})[-DAYS_KEPT:]
        for each in earlier:
            if each.at.date() not in days:
                with suppress(OSError):
                    each.path.unlink()


def _saved(workspace: Workspace, folder: Path) -> list[Backup]:
    """This workspace's daily backups, newest first. Only a good one gets such a name."""
    prefix, found = _prefix(workspace), []
    with suppress(OSError):
        for path in folder.glob(f"{prefix}*.duckdb"):
            with suppress(ValueError, OSError):
                at = datetime.strptime(path.stem.removeprefix(prefix), STAMP).replace(tzinfo=UTC)
                found.append(Backup(path, at, path.stat().st_size))
    return sorted(found, key=lambda each: each.at, reverse=True)


def _prefix(workspace: Workspace) -> str:
    """Workspaces that share a folder must not remove each other's backups."""
    return f"{DAILY_PREFIX}{hashlib.sha256(bytes(workspace.folder)).hexdigest()[:6]}-"


def _folder(workspace: Workspace) -> Path:
    try:
        return Path(json.loads((workspace.folder / DAILY_FILE).read_bytes())["folder"])
    except (FileNotFoundError, ValueError, KeyError):
        return workspace.folder / BACKUPS_FOLDER
