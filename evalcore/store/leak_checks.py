"""The results of checking training files."""

import json
from dataclasses import asdict

from evalcore.domain.leaks import Leak, LeakReport
from evalcore.store.sql import Sql, as_json


def add(sql: Sql, set_id: int, report: LeakReport, author: str) -> None:
    sql.add("leak_checks", set_id=set_id, report=as_json(asdict(report)), author=author)


def last(sql: Sql, set_id: int, author: str) -> LeakReport | None:
    saved = sql.value(
        "SELECT arg_max(report, id) FROM leak_checks WHERE set_id = $set AND author = $author",
        set=set_id,
        author=author,
    )
    if saved is None:
        return None
    report = json.loads(saved)
    return LeakReport(**report | {"leaks": tuple(Leak(**each) for each in report["leaks"])})
