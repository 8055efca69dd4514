"""Writing a file so that it appears whole or not at all, and clearing up after a killed writer."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_PREFIX = ".evalcore-partial-"


@contextmanager
def replacing(target: Path, *, private: bool = False) -> Iterator[Path]:
    """Give a path to write to. If the block ends well, that file takes the target's place.

    It gets the permissions of the file that it replaces or, if `private`, its owner's alone.
    """
    with scratch_folder(target.parent) as scratch:
        partial = scratch / target.name
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        # Some drives, such as a memory stick, have no permissions.
        with suppress(FileNotFoundError, PermissionError):
            partial.chmod(0o600 if private else target.stat().st_mode)
        partial.replace(target)
    # This makes the new name outlast a power cut. Windows cannot open a folder, and has no need.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def write_whole(target: Path, content: bytes, *, private: bool = False) -> None:
    with replacing(target, private=private) as partial:
        partial.write_bytes(content)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private folder for the block. If this process is killed, the next one here removes it."""
    clear_leftovers(parent)
    scratch = parent / f"{_PREFIX}{secrets.token_hex(8)}"
    # The lock would make a missing folder, which may be a drive that is not mounted.
    parent.stat()
    with _owning(scratch):
        scratch.mkdir(mode=0o700)
        yield scratch


def clear_leftovers(parent: Path) -> None:
    """Remove the scratch folders whose process has gone."""
    for scratch in parent.glob(f"{_PREFIX}*/"):
        with suppress(Timeout, OSError), _owning(scratch):
            pass


def without_scratch(text: str) -> str:
    """A path or a message without the scratch folders, whose names mean nothing to its reader."""
    return re.sub(rf"[/\\]{re.escape(_PREFIX)}\w+", "", text)


@contextmanager
def _owning(scratch: Path) -> Iterator[None]:
    lock = Path(f"{scratch}.lock")
    held = FileLock(lock, timeout=0).acquire()
    try:
        with held:
            try:
                yield
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    finally:
        with suppress(OSError):
            lock.unlink()
