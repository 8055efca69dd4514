"""Backups damaged at seeded places, and kills amid backup, restore and migration: `make soak`."""

import lzma
import random
import shutil
import subprocess
import time

import pytest

from evalcore.domain.errors import InputError
from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.runtime.workspace_files import DATABASE_FILE
from evalcore.store import backup_files
from evalcore.workflows.admin import backups
from evalcore.workflows.admin.integrity import check_workspace
from evalcore.workflows.transfer.answer_import import import_answers
from tests.released.transcript import FOLDER as RELEASED
from tests.support.damage import cut, flipped, zeroed
from tests.support.product import Product
from tests.support.row_counts import rows_by_table
from tests.support.rows import jsonl

DAMAGES, KILLS = 150, 8
PARTIAL = ".evalcore-partial-*/"


def released(name):
    return lzma.decompress((RELEASED / f"{name}.duckdb.xz").read_bytes())


def answers(stem, size):
    text = random.Random(stem).randbytes
    return jsonl(*({"question": f"{stem} {n}", "answer": text(1000).hex()} for n in range(size)))


def rows_in(folder):
    """Opens the workspace, as the next command would, and finds it sound and tidy."""
    with Workspace(folder) as workspace:
        assert check_workspace(owner(workspace)) == []
        assert not list(folder.rglob(PARTIAL))
        return rows_by_table(workspace.db)


def run_and_kill(product, words, began, delay):
    """Kill the command `delay` seconds after `began()` is first true, or let it end if None.

    Returns whether it was killed, and how long it ran from that moment.
    """
    command = [*product.words, *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not began():
            time.sleep(0.002)
        start = time.monotonic()
        try:
            assert process.wait(delay) == 0, process.stderr.read()
        except subprocess.TimeoutExpired:
            process.kill()
        return process.wait() != 0, time.monotonic() - start


def kills(product, words, began, prepare=lambda: None):
    """Time the command, then kill it at seeded parts of that time. Yields after each kill."""
    chance, killed = random.Random(0), 0
    prepare()
    _, seconds = run_and_kill(product, words, began, None)
    while killed < KILLS:
        prepare()
        was_killed, took = run_and_kill(product, words, began, chance.uniform(0, seconds))
        if was_killed:
            killed += 1
            yield
        else:
            seconds = took


@pytest.fixture
def product(tmp_path):
    with Workspace(tmp_path / "workspace") as workspace:
        import_answers(owner(workspace), answers("first", 2000), "first")
        workspace.db.copy_to(tmp_path / "backup.duckdb")
    with Product(workspace.folder) as product:
        yield product


@pytest.mark.parametrize("made_by", ["today", "the first release"])
def test_no_damaged_backup_is_accepted(product, tmp_path, made_by):
    backup, chance = tmp_path / "backup.duckdb", random.Random(made_by)
    whole = backup.read_bytes() if made_by == "today" else released("backup")
    database, refused = (product.folder / DATABASE_FILE).read_bytes(), 0
    while refused < DAMAGES:
        # Most of a file is blocks, so its two ends are drawn apart.
        at = chance.choice([*chance.choices(range(len(whole)), k=3), chance.randrange(12_288)])
        at = chance.choice([at] * 5 + [len(whole) - 1 - chance.randrange(5000)])
        damaged = chance.choice(
            [cut(whole, len(whole) - at), zeroed(whole, at), flipped(whole, at, at % 8)]
        )
        if damaged != whole:
            backup.write_bytes(damaged)
            with pytest.raises(InputError, match="damaged"):
                backups.restore(product.folder, backup)
            refused += 1
    assert (product.folder / DATABASE_FILE).read_bytes() == database
    backup.write_bytes(whole)
    assert backups.restore(product.folder, backup)
    assert rows_in(product.folder)["answers"]


def test_a_killed_backup_loses_nothing_and_spoils_no_earlier_one(product, tmp_path):
    backup, rows = tmp_path / "backup.duckdb", rows_in(product.folder)
    for _ in kills(product, ["backup", backup], lambda: any(product.folder.glob(PARTIAL))):
        assert backup_files.is_sealed(backup)
        backup_files.verify(backup)
        assert rows_in(product.folder) == rows
    product.run("backup", backup)
    assert not list(tmp_path.glob(PARTIAL))


def test_a_killed_restore_leaves_the_old_or_the_new(product, tmp_path):
    folder, saved, new = product.folder, tmp_path / "saved", rows_in(product.folder)
    # A killed server leaves this import in the log alone.
    product.serve()
    (tmp_path / "late.jsonl").write_bytes(answers("late", 5).content)
    product.run("import", "answers", tmp_path / "late.jsonl", "--run", "late")
    product.kill()
    assert (shutil.copytree(folder, saved) / f"{DATABASE_FILE}.wal").exists()
    old, outcomes = rows_in(folder), []

    def prepare():
        shutil.rmtree(folder)
        shutil.copytree(saved, folder)

    words = ["restore", tmp_path / "backup.duckdb"]
    for _ in kills(product, words, lambda: any(folder.glob(PARTIAL)), prepare):
        outcomes.append([old, new].index(rows_in(folder)))
        if outcomes[-1]:
            (kept,) = folder.glob("backups/before-restore-*.duckdb")
            backups.restore(folder, kept)
            assert rows_in(folder) == old
    print(f"{KILLS} kills amid a restore: {sum(outcomes)} left the backup's data, the rest the old")


def test_a_killed_migration_loses_nothing(tmp_path):
    folder, content = tmp_path / "workspace", released("workspace")

    def prepare():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        (folder / DATABASE_FILE).write_bytes(content)

    prepare()
    rows = rows_in(folder)
    for _ in kills(Product(folder), ["token", "list"], (folder / "backups").exists, prepare):
        assert rows_in(folder) == rows
        (before,) = folder.glob("backups/*.duckdb")
        backup_files.verify(before)
