import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from evalcore.domain.errors import InputError, WorkError
from evalcore.runtime.workspace import BusyError, Workspace
from evalcore.store import migrate, sets
from evalcore.store.database import Database, migrations_in


def set_names(db):
    with db.read() as sql:
        return [each.name for each in sets.listed(sql)]


def add_set(db, name):
    with db.write() as sql:
        return sets.find_or_add(sql, name, "expert-1")


@pytest.fixture
def saved(tmp_path):
    """A closed database with one set."""
    path = tmp_path / "evalcore.duckdb"
    db = Database(path)
    add_set(db, "kept")
    db.close()
    return path


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Adds a migration, as a later release would."""

    def with_migration(statements):
        folder = shutil.copytree(migrate.FOLDER, tmp_path / "migrations")
        (folder / "900_next.sql").write_text(statements, encoding="utf-8")
        monkeypatch.setattr(migrate, "FOLDER", folder)

    return with_migration


def test_a_failed_write_takes_the_writes_inside_it_along(workspace):
    with pytest.raises(InputError), workspace.db.write():
        add_set(workspace.db, "inner")
        assert set_names(workspace.db) == ["inner"]
        add_set(workspace.db, " ")
    assert set_names(workspace.db) == []


def test_a_read_keeps_one_view_while_another_thread_writes(workspace):
    with workspace.db.read() as sql:
        assert sets.listed(sql) == []
        writer = threading.Thread(target=add_set, args=(workspace.db, "later"))
        writer.start()
        writer.join()
        assert sets.listed(sql) == []
    assert set_names(workspace.db) == ["later"]


def test_threads_get_their_own_results(workspace):
    names = [f"set {n % 20}" for n in range(100)]
    with ThreadPoolExecutor(8) as pool:
        added = list(pool.map(lambda name: add_set(workspace.db, name), names))
    assert [each.name for each in added] == names
    assert len(set_names(workspace.db)) == 20


def test_a_migration_is_preceded_by_a_backup(saved, next_release):
    before = migrations_in(saved)
    next_release("CREATE TABLE more (id BIGINT)")
    db = Database(saved)
    assert set_names(db) == ["kept"]
    db.close()
    assert migrations_in(saved) == [*before, "900_next"]
    assert migrations_in(saved.parent / "backups" / "before-900_next.duckdb") == before


def test_a_failed_migration_changes_nothing(saved, next_release):
    before = migrations_in(saved)
    next_release("DELETE FROM sets; SELECT no_such_column FROM sets")
    with pytest.raises(duckdb.BinderException):
        Database(saved)
    assert migrations_in(saved) == before
    with duckdb.connect(saved) as connection:
        assert connection.sql("SELECT name FROM sets").fetchall() == [("kept",)]


def test_a_newer_workspace_is_refused_untouched(saved):
    with duckdb.connect(saved) as connection:
        connection.execute("INSERT INTO migrations VALUES ('900_next')")
    content = saved.read_bytes()
    with pytest.raises(InputError, match="newer release"):
        Database(saved)
    assert saved.read_bytes() == content


def test_a_file_that_is_no_database_is_refused_untouched(saved):
    saved.write_bytes(b"not a database" * 1000)
    with pytest.raises(InputError, match="cannot be opened"):
        Database(saved)
    assert saved.read_bytes() == b"not a database" * 1000


def test_a_workspace_has_one_owner_at_a_time(workspace):
    with pytest.raises(BusyError, match="in use"):
        Workspace(workspace.folder)
    workspace.close()
    Workspace(workspace.folder).close()


def test_running_out_of_memory_is_said_and_saves_nothing(workspace):
    with pytest.raises(WorkError, match="too much"), workspace.db.write() as sql:
        sql.execute("INSERT INTO settings VALUES ('half', '1')")
        sql.execute("SET memory_limit = '32MB'")
        sql.value("SELECT len(list(range)) FROM range(50000000)")
    with workspace.db.read() as sql:
        assert sql.value("SELECT count(*) FROM settings WHERE name = 'half'") == 0


@pytest.mark.parametrize(
    ("first", "second", "waits"),
    [
        ("bulk", "quick", False),
        ("quick", "bulk", False),
        *((lane, lane, True) for lane in ("bulk", "quick", None)),
        *((lane, None, True) for lane in ("bulk", "quick")),
        *((None, lane, True) for lane in ("bulk", "quick")),
    ],
)
def test_only_a_bulk_write_and_a_quick_one_go_side_by_side(workspace, first, second, waits):
    began = threading.Event()

    def write():
        with workspace.db.write(second):
            began.set()

    with ThreadPoolExecutor(1) as pool, workspace.db.write(first):
        pool.submit(write)
        assert began.wait(0.1 if waits else 60) != waits
    assert began.is_set()
