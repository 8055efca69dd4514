"""Users' rubrics, and their changes to built-in ones."""

import json
from dataclasses import asdict

from evalcore.domain.rubrics import Rubric, Wording
from evalcore.store.sql import Sql, as_json


def saved(sql: Sql) -> dict[str, Rubric]:
    """The last definition of each name."""
    rows = sql.rows(
        "SELECT name, arg_max(definition, id) FROM rubrics GROUP BY name ORDER BY min(id)"
    )
    return {name: _rubric(definition) for name, definition in rows}


def add(sql: Sql, rubric: Rubric, author: str) -> None:
    sql.add("rubrics", name=rubric.name, definition=as_json(asdict(rubric)), author=author)


def _rubric(definition: str) -> Rubric:
    fields = json.loads(definition)
    for name in ("labels", "passes", "sees", "needs"):
        fields[name] = tuple(fields[name])
    fields["wording"] = {key: Wording(**words) for key, words in fields["wording"].items()}
    return Rubric(**fields)
