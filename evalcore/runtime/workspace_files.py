"""The files in a workspace's folder, and what a killed process may leave among them."""

import os
import shutil
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from evalcore.store.database import BACKUPS_FOLDER
from evalcore.store.whole_files import clear_leftovers

DATABASE_FILE = "evalcore.duckdb"
DAILY_FILE = "backups.json"
KEYS_FILE = "keys.json"
LOCK_FILE = "evalcore.lock"
SERVER_FILE = "server.json"
DAILY_PREFIX = "evalcore-daily-"

_RESTORED = f"{DATABASE_FILE}.restore-"
_OWN = (
    DATABASE_FILE,
    f"{DATABASE_FILE}.wal*",
    f"{DATABASE_FILE}.tmp/*",
    f"{_RESTORED}*",
    DAILY_FILE,
    KEYS_FILE,
    LOCK_FILE,
    SERVER_FILE,
    f"{BACKUPS_FOLDER}/before-*.duckdb*",
    f"{BACKUPS_FOLDER}/{DAILY_PREFIX}*",
)


def is_own_file(path: Path, folder: Path) -> bool:
    """Whether the path leads to a file that this workspace, or any other, keeps for itself."""
    real = Path(os.path.realpath(path))
    with suppress(OSError):
        for parent in real.parents[:2]:
            # Some file systems ignore case.
            name = real.relative_to(parent).as_posix().casefold()
            is_workspace = parent == folder or (parent / DATABASE_FILE).exists()
            if is_workspace and any(fnmatch(name, pattern) for pattern in _OWN):
                return True
        # A hard link has a name of its own, and so has the file behind a link in the workspace.
        own = (each for pattern in _OWN for each in folder.glob(pattern))
        return real.exists() and any(real.samefile(each) for each in own if each.exists())
    return False


def restored_file(folder: Path, stamp: str) -> Path:
    """Once a database has this name, the restore is decided, and `finish_restore` completes it."""
    return folder / f"{_RESTORED}{stamp}"


def finish_restore(folder: Path) -> Path | None:
    """Put a restored database in place, and return where the one that it replaced is kept.

    A database and its log cannot be moved in one step, so each step here can be done again.
    """
    for restored in folder.glob(f"{_RESTORED}*"):
        stamp = restored.name.removeprefix(_RESTORED)
        kept = folder / BACKUPS_FOLDER / f"before-restore-{stamp}.duckdb"
        kept.parent.mkdir(exist_ok=True)
        for suffix in (".wal", ""):
            with suppress(FileNotFoundError):
                (folder / f"{DATABASE_FILE}{suffix}").replace(f"{kept}{suffix}")
        restored.replace(folder / DATABASE_FILE)
        return kept if kept.exists() else None
    return None


def remove_leftovers(folder: Path) -> None:
    """The caller holds the workspace's lock."""
    (folder / SERVER_FILE).unlink(missing_ok=True)
    clear_leftovers(folder)
    clear_leftovers(folder / BACKUPS_FOLDER)
    # Earlier releases worked in plain temporary folders, and under the name NAME.partial.
    for scratch in folder.glob("tmp????????/"):
        if _holds_only_a_copy(scratch):
            shutil.rmtree(scratch, ignore_errors=True)
    for partial in folder.glob(f"{BACKUPS_FOLDER}/before-*.duckdb.partial*"):
        partial.unlink()


def _holds_only_a_copy(scratch: Path) -> bool:
    names = [each.name for each in scratch.glob("*")]
    return bool(names) and all(fnmatch(name, "evalcore*.duckdb*") for name in names)
