import re

from evalcore.bundle import ROOT


def test_no_query_relies_on_duckdbs_own_hash():
    """It may change between versions. One migration used it once, to keep the earlier scores."""
    store = ROOT / "evalcore" / "store"
    using = [
        path.name
        for path in (*store.rglob("*.py"), *store.rglob("*.sql"))
        if re.search(r"(?<![\w.])hash\(", path.read_text(encoding="utf-8"))
    ]
    assert using == ["008_hashes.sql"]
