"""The DuckDB file: one connection, a cursor an operation, and one writer at a time."""

import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from evalcore.domain.errors import InputError, WorkError
from evalcore.store import backup_files, migrate, questions
from evalcore.store.sql import Sql
from evalcore.store.whole_files import replacing, without_scratch

BACKUPS_FOLDER = "backups"
_STORAGE = "v1.4.0"
# Later formats take ten times as long to compress long text, for a file of half the size.
_BACKUP_STORAGE = "v1.0.0"
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": _STORAGE,
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    # Past this DuckDB works from disk. By default it would take most of the machine's memory.
    "memory_limit": "512MB",
}
_DAMAGE = re.compile("Corrupt database file|Could not read (enough|all) bytes")
_WRITE_ERRORS = duckdb.IOException, duckdb.TransactionException, duckdb.FatalException


class Database:
    """The caller must be the only process that has the file open."""

    def __init__(self, path: Path, *, is_copy: bool = False) -> None:
        """Unless the file `is_copy` of a backup, it is backed up before it is migrated."""
        self._path = path
        self._writer = threading.Lock()
        self._thread = threading.local()
        applied = migrations_in(path) if path.exists() else []
        with self._storage_errors():
            if applied and backup_files.is_sealed(path):
                _adopt_backup(path)
            self._connection = duckdb.connect(path, config=_CONFIG)
        pending = migrate.pending(applied)
        if applied and pending and not is_copy:
            (path.parent / BACKUPS_FOLDER).mkdir(exist_ok=True)
            self.copy_to(path.parent / BACKUPS_FOLDER / f"before-{pending[0].stem}.duckdb")
        if pending:
            with self.write() as sql:
                migrate.apply(sql, pending)
                questions.update_identities(sql)

    @contextmanager
    def read(self) -> Iterator[Sql]:
        """One consistent view of the data, whatever is written meanwhile."""
        with self._transaction() as sql:
            yield sql

    @contextmanager
    def write(self) -> Iterator[Sql]:
        """All is saved, or nothing. Reads and writes inside it, on this thread, join it."""
        if hasattr(self._thread, "sql"):
            yield self._thread.sql
            return
        with self._writer, self._transaction() as sql:
            self._thread.sql = sql
            try:
                yield sql
            finally:
                del self._thread.sql

    def copy_to(self, target: Path) -> None:
        """Write a verified and sealed backup. It takes no lock, so others go on working.

        DuckDB makes the copy: opening its file from this process would drop its lock.
        """
        try:
            with replacing(target, private=True) as partial:
                self._copy(partial)
                backup_files.verify(partial)
                backup_files.seal(partial)
        except (OSError, duckdb.Error, backup_files.Damaged) as error:
            if isinstance(error, duckdb.FatalException):
                self._reconnect()
            cause = getattr(error, "strerror", None) or " ".join(str(error).split())
            raise WorkError(
                "The backup could not be made in {folder}. Earlier backups are as they were. "
                "({cause})",
                folder=without_scratch(str(target.parent)),
                cause=without_scratch(cause),
            ) from error

    def close(self) -> None:
        # Closing folds the log into the file. If that fails, the log keeps every commit.
        with self._writer, suppress(duckdb.Error):
            self._connection.close()

    def _copy(self, target: Path) -> None:
        alias = f"copy_{secrets.token_hex(8)}"
        with self._connection.cursor() as cursor:
            source = Sql(cursor).value("SELECT current_database()")
            cursor.execute(_attach(target, alias, _BACKUP_STORAGE))
            try:
                cursor.execute(f'COPY FROM DATABASE "{source}" TO {alias}')
            finally:
                cursor.execute(f"DETACH {alias}")
        # A checkpoint that fails for lack of space may say nothing, and leave rows in the log.
        if Path(f"{target}.wal").exists():
            raise backup_files.Damaged("it could not be written to its end")

    @contextmanager
    def _transaction(self) -> Iterator[Sql]:
        if hasattr(self._thread, "sql"):
            yield self._thread.sql
            return
        # Closing a cursor rolls back what it has not committed.
        with self._storage_errors(), self._connection.cursor() as cursor:
            cursor.begin()
            yield Sql(cursor)
            cursor.commit()

    @contextmanager
    def _storage_errors(self) -> Iterator[None]:
        try:
            yield
        except duckdb.OutOfMemoryException as error:
            raise WorkError(
                "That was too much for the database at once, and nothing of it was saved. "
                "Try again when it is less busy, or with a smaller file."
            ) from error
        except duckdb.Error as error:
            if isinstance(error, duckdb.FatalException):
                self._reconnect()
            cause = str(error).splitlines()[0]
            if _DAMAGE.search(cause):
                raise WorkError(
                    "The workspace's database is damaged. Stop the server and restore a backup. "
                    "({cause})",
                    cause=cause,
                ) from error
            if not isinstance(error, _WRITE_ERRORS):
                raise
            raise WorkError(
                "The workspace could not be written, most often because the disk is full. "
                "What was saved before is safe. Free some space and try again. ({cause})",
                cause=cause,
            ) from error

    def _reconnect(self) -> None:
        """After a failed checkpoint DuckDB refuses all work until the file is opened again."""
        with suppress(duckdb.Error):
            self._connection.close()
            self._connection = duckdb.connect(self._path, config=_CONFIG)


def _attach(path: Path, alias: str, storage: str) -> str:
    return f"ATTACH {duckdb.ConstantExpression(str(path))} AS {alias} (STORAGE_VERSION '{storage}')"


def _adopt_backup(path: Path) -> None:
    """Make a backup a working database, with no seal and in the usual format."""
    backup_files.unseal(path)
    with duckdb.connect(config=_CONFIG) as connection:
        connection.execute(_attach(path, "adopted", _STORAGE))
        # DuckDB records the format only along with a change.
        connection.execute("BEGIN; CREATE TABLE adopted.x (x INT); DROP TABLE adopted.x; COMMIT")


def migrations_in(path: Path, name: str | None = None) -> list[str]:
    """The migrations that a closed file has had, read without touching it."""
    try:
        with duckdb.connect(path, read_only=True, config=_CONFIG) as connection:
            return migrate.applied(Sql(connection))
    except duckdb.Error as error:
        raise InputError(
            "{name} cannot be opened as an Evalcore database, and was left as it is. It may be "
            "damaged, in use, or from a newer release. ({cause})",
            name=name or path.name,
            cause=str(error).splitlines()[0],
        ) from error
