"""Which rows belong to the example that a new workspace starts with."""

from evalcore.store import settings
from evalcore.store.sql import Sql

_LAST_ID = "example_last_id"


def last_id(sql: Sql) -> int:
    """Every row up to this id is the example's. It is 0 if there is no example."""
    return int(settings.get(sql, _LAST_ID, 0))


def was_ever_loaded(sql: Sql) -> bool:
    return settings.get(sql, _LAST_ID) is not None


def put_last_id(sql: Sql, row_id: int) -> None:
    settings.put(sql, _LAST_ID, row_id)
