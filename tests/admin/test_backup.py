import json
import lzma
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import duckdb
import pytest

from evalcore.domain.errors import InputError, WorkError
from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.runtime.workspace_files import DATABASE_FILE
from evalcore.store import backup_files
from evalcore.store.whole_files import scratch_folder
from evalcore.workflows.admin import backups
from evalcore.workflows.transfer import exports
from evalcore.workflows.transfer.answer_import import import_answers
from tests.released.transcript import FOLDER as RELEASED
from tests.support.damage import cut, flipped, zeroed
from tests.support.product import wait_for
from tests.support.rows import jsonl, rows_of


def answers(tmp_path, count, text="五天"):
    path = tmp_path / "answers.jsonl"
    grades = [{"reviewer": "reviewer-1", "rubric": "correctness", "label": "pass"}]
    rows = ({"question": f"问题 {n}", "answer": text, "grades": grades} for n in range(count))
    path.write_bytes(jsonl(*rows).content)
    return path


def test_a_backup_of_a_running_server_restores_once_it_has_stopped(product, command, tmp_path):
    backup = tmp_path / "monday's 备份.duckdb"
    product.serve()
    command("import", "answers", answers(tmp_path, 3), "--run", "monday")
    monday = command("export", "reviews", "--run", "monday").stdout
    command("backup", backup)
    command("import", "answers", answers(tmp_path, 2), "--run", "tuesday")
    assert "in use" in command("restore", backup, expect=1).stderr
    product.kill()

    command("restore", backup)
    assert command("export", "reviews", "--run", "monday").stdout == monday
    command("export", "reviews", "--run", "tuesday", expect=2)
    command("import", "answers", answers(tmp_path, 4), "--run", "wednesday")
    assert command("export", "reviews", "--run", "monday").stdout == monday

    # What the restore replaced is whole too, with the commits that only its log held.
    (replaced,) = product.folder.glob("backups/before-restore-*.duckdb")
    command("restore", replaced)
    assert len(rows_of(command("export", "reviews", "--run", "tuesday").stdout)) == 2


def test_a_backup_made_during_writes_holds_whole_imports(admin, tmp_path):
    stop, batches = threading.Event(), []

    def keep_importing():
        while not stop.is_set():
            rows = ({"question": f"{len(batches)}-{n}", "answer": "a"} for n in range(5))
            batches.append(import_answers(admin, jsonl(*rows), "live"))

    writer = threading.Thread(target=keep_importing)
    writer.start()
    wait_for(lambda: len(batches) >= 2)
    (tmp_path / "backup").write_bytes(backups.back_up(admin).content)
    stop.set()
    writer.join()
    backups.restore(tmp_path / "restored", tmp_path / "backup")
    with Workspace(tmp_path / "restored") as restored:
        saved = exports.export_reviews(owner(restored), "live").rows
        assert saved == exports.export_questions(owner(restored), "live", "all").rows
    assert saved >= 10
    assert saved % 5 == 0


@pytest.mark.parametrize("content", [b"", b"question,answer\n" * 999])
def test_restoring_something_else_changes_nothing(command, tmp_path, content):
    command("import", "answers", answers(tmp_path, 1), "--run", "kept")
    (tmp_path / "other").write_bytes(content)
    assert "other" in command("restore", tmp_path / "other", expect=2).stderr
    assert json.loads(command("export", "reviews", "--run", "kept").stdout)["answer"] == "五天"


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_is_named_and_damages_nothing(product, command, tmp_path):
    import resource

    product.serve()
    command("import", "answers", answers(tmp_path, 3), "--run", "before")
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(product.server.pid, resource.RLIMIT_FSIZE, (200_000, unlimited))
    large = answers(tmp_path, 300, text=os.urandom(2000).hex())
    assert "disk is full" in command("import", "answers", large, "--run", "big", expect=1).stderr
    (earlier := tmp_path / "monday.duckdb").write_bytes(b"an earlier backup")
    said = command("backup", earlier, expect=1).stderr
    assert f"could not be made in {product.folder}. " in said
    assert "File too large" in said
    assert earlier.read_bytes() == b"an earlier backup"
    assert not list(product.folder.glob(".*"))

    resource.prlimit(product.server.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    command("export", "reviews", "--run", "big", expect=2)
    command("import", "answers", large, "--run", "after")
    product.kill()
    assert len(rows_of(command("export", "reviews", "--run", "before").stdout)) == 3
    assert len(rows_of(command("export", "reviews", "--run", "after").stdout)) == 300


@pytest.fixture
def backup(admin, tmp_path):
    """A backup with the run “before”, of a closed workspace that has since got the run “after”."""
    row = jsonl({"question": "病假几天？", "answer": "五天"})
    import_answers(admin, row, "before")
    (path := tmp_path / "monday.duckdb").write_bytes(backups.back_up(admin).content)
    import_answers(admin, row, "after")
    admin.workspace.close()
    return path


def runs_in(folder):
    with Workspace(folder) as workspace, workspace.db.read() as sql:
        return sql.column("SELECT name FROM runs ORDER BY id")


@pytest.mark.parametrize("made_by", ["today", "the first release"])
def test_a_damaged_backup_is_refused_and_replaces_nothing(workspace, backup, made_by):
    whole = backup.read_bytes()
    if made_by != "today":
        whole = lzma.decompress((RELEASED / "backup.duckdb.xz").read_bytes())
    database = (workspace.folder / DATABASE_FILE).read_bytes()
    for damaged in (
        *(cut(whole, count) for count in (1, 4096, 5000, 262_144)),
        # These are the three headers, the unused end of a block, and the last byte.
        *(flipped(whole, at) for at in (2000, 6000, 10_000, 12_288 + 3 * 262_144 - 1, -1)),
        zeroed(whole, 12_288 + 5 * 262_144),
        whole + b"\n",
    ):
        backup.write_bytes(damaged)
        with pytest.raises(InputError, match=r"monday\.duckdb is damaged"):
            backups.restore(workspace.folder, backup)
    assert (workspace.folder / DATABASE_FILE).read_bytes() == database
    assert {path.name for path in workspace.folder.iterdir()} <= {DATABASE_FILE, "evalcore.lock"}


def test_a_backup_that_reached_the_disk_damaged_is_not_kept(workspace, tmp_path, monkeypatch):
    def copy_badly(target, copy=workspace.db._copy):
        copy(target)
        target.write_bytes(flipped(target.read_bytes(), -1))

    monkeypatch.setattr(workspace.db, "_copy", copy_badly)
    (earlier := tmp_path / "earlier").write_bytes(b"good")
    with pytest.raises(WorkError, match="checksum"):
        workspace.db.copy_to(earlier)
    assert earlier.read_bytes() == b"good"


def test_a_backup_copied_in_by_hand_becomes_an_ordinary_database(backup, tmp_path):
    (folder := tmp_path / "by hand").mkdir()
    shutil.copy(backup, folder / DATABASE_FILE)
    assert runs_in(folder) == ["before"]
    assert not backup_files.is_sealed(folder / DATABASE_FILE)
    with duckdb.connect(folder / DATABASE_FILE, read_only=True) as database:
        ((tags,),) = database.sql(
            "SELECT tags FROM duckdb_databases() WHERE NOT internal"
        ).fetchall()
    assert tags["storage_version"].startswith("v1.4")


@pytest.mark.parametrize("moves", range(5))
def test_a_restore_that_ends_at_any_move_leaves_the_old_or_the_new(
    workspace, backup, moves, monkeypatch
):
    left = iter(range(moves))

    def move_or_die(path, target, move=Path.replace):
        if next(left, None) is None:
            raise SystemExit
        return move(path, target)

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(Path, "replace", move_or_die)
        backups.restore(workspace.folder, backup)
    is_decided = moves >= 2
    assert runs_in(workspace.folder) == (["before"] if is_decided else ["before", "after"])
    assert len(list(workspace.folder.glob("backups/before-restore-*"))) == is_decided


def test_what_a_killed_backup_left_is_cleared_and_nothing_else(workspace):
    folder = workspace.folder
    workspace.close()
    script = """if True:
        import os, pathlib, sys
        from evalcore.store.whole_files import replacing
        with replacing(pathlib.Path(sys.argv[1])) as partial:
            partial.write_text("half")
            os._exit(0)
    """
    for name in ("tmpab_12345/evalcore-1.duckdb.partial", "tmp-my-note/notes.txt"):
        (folder / name).parent.mkdir()
        (folder / name).write_text("text")
    with scratch_folder(folder) as in_use:
        subprocess.run([sys.executable, "-c", script, folder / "copy"], check=True)
        assert len(list(folder.glob(".*/copy"))) == 1
        Workspace(folder).close()
        assert {p for p in folder.iterdir() if p.is_dir()} == {in_use, folder / "tmp-my-note"}
    assert not [*folder.glob(".*"), *folder.glob("copy")]


def test_a_damaged_workspace_does_not_blame_the_disk(workspace, backup):
    path = workspace.folder / DATABASE_FILE
    with duckdb.connect(path, read_only=True) as database:
        ((block,),) = database.sql(
            "SELECT max(block_id) FROM pragma_storage_info('runs')"
        ).fetchall()
    path.write_bytes(flipped(path.read_bytes(), 12_288 + block * 262_144 + 100))
    with pytest.raises(WorkError, match="damaged"):
        runs_in(workspace.folder)
