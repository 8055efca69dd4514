import re

from evalcore.bundle import ROOT


def test_no_query_relies_on_duckdbs_own_hash():
    """It may change between versions, so none may be saved.

    One migration used it to keep the earlier scores, and a backup's check uses it to read values.
    """
    store = ROOT / "evalcore" / "store"
    using = [
        path.name
        for path in (*store.rglob("*.py"), *store.rglob("*.sql"))
        if re.search(r"(?<![\w.])hash\(", path.read_text(encoding="utf-8"))
    ]
    assert using == ["backup_files.py", "008_hashes.sql"]
