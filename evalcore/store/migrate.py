"""Forward migrations: SQL files, applied in name order. A released one never changes."""

from pathlib import Path

from evalcore.domain.errors import InputError
from evalcore.store.sql import Sql

FOLDER = Path(__file__).with_name("migrations")


def applied(sql: Sql) -> list[str]:
    """The names on record. One that this release lacks means that a newer one wrote the file."""
    if not sql.value("SELECT count(*) FROM duckdb_tables()"):
        return []
    names = sql.column("SELECT name FROM migrations ORDER BY name")
    if any(not (FOLDER / f"{name}.sql").exists() for name in names):
        raise InputError(
            "This workspace was saved by a newer release of Evalcore, and was left as it is. "
            "Upgrade Evalcore to open it."
        )
    return names


def pending(names: list[str]) -> list[Path]:
    return [path for path in sorted(FOLDER.glob("*.sql")) if path.stem not in names]


def apply(sql: Sql, migrations: list[Path]) -> None:
    sql.execute("CREATE TABLE IF NOT EXISTS migrations (name VARCHAR NOT NULL)")
    for path in migrations:
        sql.execute(path.read_text(encoding="utf-8"))
        sql.execute("INSERT INTO migrations VALUES ($name)", name=path.stem)
