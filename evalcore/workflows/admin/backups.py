"""Backups. Each is one DuckDB file, with everything but the keys."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

from evalcore.domain.errors import InputError, WorkError
from evalcore.domain.files import File
from evalcore.runtime.caller import Caller, workflow
from evalcore.runtime.workspace import lock_folder
from evalcore.runtime.workspace_files import finish_restore, restored_file
from evalcore.store import backup_files
from evalcore.store.database import Database, migrations_in
from evalcore.store.whole_files import replacing, scratch_folder

STAMP = "%Y%m%d-%H%M%S-%f"


@workflow("admin", route="workspace/backup")
def back_up(caller: Caller) -> File:
    """A consistent copy of the workspace's database, made while people work."""
    try:
        with scratch_folder(caller.workspace.folder) as scratch:
            copy = scratch / f"evalcore-{stamp(datetime.now(UTC))}.duckdb"
            caller.db.copy_to(copy)
            return File(copy.name, copy.read_bytes())
    except OSError as error:
        raise _not_copied(error.strerror) from error


def restore(folder: Path, backup: Path) -> Path | None:
    """Put a backup in place of a workspace that is not being served, if the backup is whole.

    Returns where the database that it replaced is kept. That one is moved, never opened, as it
    may be damaged.
    """
    if not backup.is_file():
        raise InputError("There is no file at {path}.", path=str(backup))
    with lock_folder(folder):
        try:
            with replacing(restored_file(folder, stamp(datetime.now(UTC)))) as fresh:
                _prepare(backup, fresh.with_name("restored.duckdb")).replace(fresh)
            return finish_restore(folder)
        except OSError as error:
            raise _not_copied(error.strerror) from error


def stamp(moment: datetime) -> str:
    return f"{moment:{STAMP}}"[:-3]


def _prepare(backup: Path, copy: Path) -> Path:
    """Copy, verify and migrate. It is the copy that is verified, because that is what is used."""
    shutil.copyfile(backup, copy)
    # A database that a restore set aside may have its last commits in a log.
    log = Path(f"{copy}.wal")
    if Path(f"{backup}.wal").exists() and not backup_files.is_sealed(copy):
        shutil.copyfile(f"{backup}.wal", log)
    try:
        backup_files.verify(copy)
    except backup_files.Damaged as error:
        raise InputError(
            "{name} is damaged or is not a backup, so nothing was restored. Try another backup. "
            "({cause})",
            name=backup.name,
            cause=str(error).replace(str(copy), backup.name),
        ) from error
    if not migrations_in(copy, backup.name):
        raise InputError("{name} is not a backup of a workspace.", name=backup.name)
    Database(copy, is_copy=True).close()
    if log.exists():
        raise _not_copied("it could not be written to its end")
    return copy


def _not_copied(cause: str | None) -> WorkError:
    return WorkError("The backup could not be copied: {cause}", cause=cause)
