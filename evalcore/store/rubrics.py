"""Users' rubrics, their changes to built-in ones, and what judges are told beside each."""

import json
from dataclasses import asdict
from typing import Any

from evalcore.domain.rubrics import Instructions, Lesson, Rubric, Wording
from evalcore.store.sql import Sql, as_json


def saved(sql: Sql) -> dict[str, Rubric]:
    """The last definition of each name."""
    query = "SELECT name, arg_max(definition, id) FROM rubrics GROUP BY name ORDER BY min(id)"
    return {name: rubric_from(json.loads(definition)) for name, definition in sql.rows(query)}


def instructions(sql: Sql, name: str) -> Instructions:
    last = sql.value("SELECT arg_max(instructions, id) FROM rubrics WHERE name = $name", name=name)
    return instructions_from(json.loads(last)) if last else Instructions()


def add(sql: Sql, rubric: Rubric, author: str, told: Instructions | None = None) -> None:
    sql.add(
        "rubrics",
        name=rubric.name,
        definition=as_json(asdict(rubric)),
        instructions=as_json(asdict(told or Instructions())),
        author=author,
    )


def rubric_from(fields: dict[str, Any]) -> Rubric:
    lists = {name: tuple(fields[name]) for name in ("labels", "passes", "sees", "needs")}
    wording = {language: Wording(**words) for language, words in fields["wording"].items()}
    return Rubric(fields["name"], fields["scale"], wording=wording, **lists)


def instructions_from(fields: dict[str, Any]) -> Instructions:
    lessons = tuple(Lesson(**each) for each in fields["lessons"])
    return Instructions(fields["prompt"], fields["language"], lessons, tuple(fields["tuned_on"]))
