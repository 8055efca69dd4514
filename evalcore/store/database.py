"""The DuckDB file: one connection, a cursor an operation, and writers that take turns."""

import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

import duckdb

from evalcore.domain.errors import InputError, WorkError
from evalcore.store import backup_files, migrate, questions
from evalcore.store.sql import Sql
from evalcore.store.whole_files import replacing, without_scratch

# A "bulk" write, such as an import, may take many seconds. A "quick" one, such as a grade, goes on
# beside it. So a quick write may change no row that a bulk one could, and must be right whether
# it counts as before or after it.
Lane = Literal["bulk", "quick"]

BACKUPS_FOLDER = "backups"
_NAME = "workspace"
# DuckDB writes a transaction's full groups of rows as it goes, and the rest while it commits, when
# other writers wait. Small groups keep that wait short.
_GROUP_ROWS = 4096
_STORAGE = "v1.4.0"
# Later formats take ten times as long to compress long text, for a file of half the size.
_BACKUP_STORAGE = "v1.0.0"
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": _STORAGE,
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    # Past this DuckDB works from disk. By default it would take most of the machine's memory.
    "memory_limit": "512MB",
    "write_buffer_row_group_count": 1,
    # A large commit would otherwise skip the log, and hold up others for a whole checkpoint.
    "auto_checkpoint_skip_wal_threshold": 2**62,
}
_DAMAGE = re.compile("Corrupt database file|Could not read (enough|all) bytes")
_WRITE_ERRORS = duckdb.IOException, duckdb.TransactionException, duckdb.FatalException


class Database:
    """The caller must be the only process that has the file open."""

    def __init__(self, path: Path, *, is_copy: bool = False) -> None:
        """Unless the file `is_copy` of a backup, it is backed up before it is migrated."""
        self._path = path
        self._lanes = {"bulk": threading.Lock(), "quick": threading.Lock()}
        self._thread = threading.local()
        applied = migrations_in(path) if path.exists() else []
        with self._storage_errors():
            if applied and backup_files.is_sealed(path):
                _adopt_backup(path)
            self._connection = _connect(path)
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
    def write(self, lane: Lane | None = None) -> Iterator[Sql]:
        """All is saved, or nothing. Reads and writes inside it, on this thread, join it.

        Writes in one lane take turns. One that names no lane is alone.
        """
        if hasattr(self._thread, "sql"):
            yield self._thread.sql
            return
        with self._turn(lane), self._transaction() as sql:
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
        with self._turn(None), suppress(duckdb.Error):
            self._connection.close()

    @contextmanager
    def _turn(self, lane: Lane | None) -> Iterator[None]:
        # The bulk lane comes first, so that nobody holds the quick one while they wait for it.
        with ExitStack() as held:
            for name, lock in self._lanes.items():
                if lane in (None, name):
                    held.enter_context(lock)
            yield

    def _copy(self, target: Path) -> None:
        alias = f"copy_{secrets.token_hex(8)}"
        with self._connection.cursor() as cursor:
            cursor.execute(_attach(target, alias, _BACKUP_STORAGE))
            try:
                cursor.execute(f"COPY FROM DATABASE {_NAME} TO {alias}")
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
            cursor.execute(f"USE {_NAME}; BEGIN")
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
            self._connection = _connect(self._path)


def _connect(path: Path) -> duckdb.DuckDBPyConnection:
    """Only a file that is attached can be given the size of its row groups."""
    connection = duckdb.connect(config=_CONFIG | {"temp_directory": f"{path}.tmp"})
    return connection.execute(_attach(path, _NAME, _STORAGE, f"ROW_GROUP_SIZE {_GROUP_ROWS}"))


def _attach(path: Path, alias: str, storage: str, *options: str) -> str:
    listed = ", ".join([f"STORAGE_VERSION '{storage}'", *options])
    return f"ATTACH {duckdb.ConstantExpression(str(path))} AS {alias} ({listed})"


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
