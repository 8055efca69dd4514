"""The files that commands write."""

import os
import sys

import pytest

from evalcore.client.files import write_output
from evalcore.domain.errors import InputError, WorkError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX links and limits")


def test_no_command_writes_over_the_database(command, tmp_path):
    (rows := tmp_path / "rows.jsonl").write_text('{"question": "Why?", "answer": "So."}')
    command("import", "answers", rows, "--run", "r")
    (link := tmp_path / "link").symlink_to(tmp_path / "served" / "evalcore.duckdb")
    for words in ("export reviews --run r --output", "gate --run r --junit", "backup"):
        assert "own files" in command(*words.split(), link, expect=2).stderr
    assert "Why?" in command("export", "reviews", "--run", "r").stdout


def test_a_workspaces_files_are_refused_by_any_path(tmp_path):
    folder, other = tmp_path / "workspace", tmp_path / "other"
    for each in (folder, other):
        (each / "backups").mkdir(parents=True)
        (each / "evalcore.duckdb").write_text("data")
    (tmp_path / "linked").symlink_to(folder)
    (tmp_path / "dangling").symlink_to(folder / "keys.json")
    (tmp_path / "hard").hardlink_to(folder / "evalcore.duckdb")
    for name in (
        "workspace/backups/../evalcore.duckdb",
        "workspace/Evalcore.DuckDB.wal",
        "workspace/evalcore.lock",
        "workspace/backups/before-009_x.duckdb",
        "linked/server.json",
        "other/evalcore.duckdb",
        "dangling",
        "hard",
    ):
        with pytest.raises(InputError, match="own files"):
            write_output(b"rows", tmp_path / name, folder)
    for name in ("workspace/golden.csv", "workspace/backups/monday.duckdb", "server.json"):
        write_output(b"rows", tmp_path / name, folder)
        assert (tmp_path / name).read_bytes() == b"rows"


def test_a_write_that_fails_leaves_the_earlier_file(tmp_path):
    import resource

    (path := tmp_path / "monday").write_bytes(b"earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000_000, limits[1]))
    try:
        with pytest.raises(WorkError, match="cannot be written"):
            write_output(bytes(50_000_001), path, tmp_path / "workspace")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == {path: b"earlier"}


def test_links_permissions_and_pipes_stay_as_they_are(tmp_path):
    (path := tmp_path / "private").touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(path)
    write_output(b"rows", link, tmp_path / "workspace")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"rows", 0o600)
    assert link.is_symlink()

    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe, os.fdopen(writing, "wb"):
        write_output(b"rows", tmp_path / f"/dev/fd/{writing}", tmp_path / "workspace")
        assert pipe.read(4) == b"rows"
