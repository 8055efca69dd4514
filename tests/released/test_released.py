"""A workspace saved by any release opens whole."""

import json
import lzma

import pytest

from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.runtime.workspace_files import DATABASE_FILE
from evalcore.workflows.admin.integrity import check_workspace
from tests.released.contents import FOLDER, as_then, contents, migration_hashes

FORMATS = sorted(path.name.partition(".")[0] for path in FOLDER.glob("*.duckdb.xz"))


def unpacked(name):
    return lzma.decompress((FOLDER / name).read_bytes())


def test_todays_format_has_a_saved_workspace():
    assert max(migration_hashes()) in FORMATS


@pytest.mark.parametrize("name", FORMATS)
def test_a_released_workspace_opens_whole(name, tmp_path):
    then = json.loads(unpacked(f"{name}.json.xz"))
    assert then["migrations"].items() <= migration_hashes().items(), "a released migration changed"
    (tmp_path / DATABASE_FILE).write_bytes(unpacked(f"{name}.duckdb.xz"))
    with Workspace(tmp_path) as workspace:
        now = contents(owner(workspace))
        assert check_workspace(owner(workspace)) == []
    # Caches may be dropped or filled, and the list of migrations grows.
    for table in ("embeddings", "migrations", "reports", "scores"):
        then["contents"]["rows"].pop(table, None)
    assert as_then(now, then["contents"]) == then["contents"]
