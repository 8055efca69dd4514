"""Tasks, and how fast people do such work."""

from evalcore.domain.errors import NotFoundError
from evalcore.domain.tasks import Kind, Plan, Task, Terms, Work
from evalcore.store.sql import Sql, as_json, from_json

# A longer gap than this between two decisions was a break.
_BREAK_SECONDS = 600
_FEWEST_TIMINGS = 5
_GAPS = """SELECT id, {who} AS who,
    epoch(created - lag(created) OVER (PARTITION BY {who} ORDER BY id)) AS seconds FROM {table}"""
_GRADES = "SELECT id, reviewer AS who, seconds FROM grades"
_TIMINGS: dict[Kind, str] = {
    "vet": _GAPS.format(who="author", table="decisions"),
    "adjudicate": _GAPS.format(who="reviewer", table="adjudications"),
    "audit": _GRADES,
    "grade": _GRADES,
}


def listed(sql: Sql, condition: str = "true", **values: object) -> list[Task]:
    """The earliest due first, and otherwise the newest. Those on archived work are left out."""
    rows = sql.rows(
        f"""SELECT t.id, t.kind, s.name, t.question_ids, r.name, base.name, t.rubrics,
            t.selection_id, t.plan, t.instruction, t.due, t.author, t.closed
        FROM tasks t LEFT JOIN sets s ON s.id = t.set_id LEFT JOIN runs r ON r.id = t.run_id
        LEFT JOIN runs base ON base.id = t.other_run_id
        WHERE (s.archived OR r.archived OR base.archived) IS NOT TRUE AND {condition}
        ORDER BY t.due NULLS LAST, t.id DESC""",
        **values,
    )
    found = []
    for (
        id_,
        kind,
        set_name,
        asked,
        run,
        base,
        rubrics,
        picked,
        plan,
        *terms,
        author,
        closed,
    ) in rows:
        work = Work(kind, set_name, tuple(asked), run, base, tuple(rubrics), picked)
        found.append(Task(id_, work, Terms(from_json(Plan, plan), *terms), author, closed))
    return found


def get(sql: Sql, task_id: int) -> Task:
    for found in listed(sql, "t.id = $id", id=task_id):
        return found
    raise NotFoundError("There is no such task. Its run or its set may have been archived.")


def on_whole_run(sql: Sql, run_id: int, rubric: str) -> list[Task]:
    """The tasks to grade the run's audit or all of its answers, newest first."""
    condition = """t.run_id = $run AND list_contains(t.rubrics, $rubric) AND t.kind <> 'adjudicate'
        AND t.selection_id IS NULL AND t.other_run_id IS NULL"""
    return sorted(listed(sql, condition, run=run_id, rubric=rubric), key=lambda each: -each.id)


def questions_lent(sql: Sql, name: str) -> set[int]:
    """The questions that an open task asks this person, by name, to vet."""
    vetting = listed(sql, "t.kind = 'vet' AND NOT t.closed")
    return {id_ for t in vetting if t.terms.plan.of(name) for id_ in t.work.question_ids}


def add(sql: Sql, work: Work, terms: Terms, author: str, **ids: int | None) -> int:
    """`ids` are those of the set and the runs that the work names."""
    what = {"question_ids": list(work.question_ids), "rubrics": list(work.rubrics)}
    how = {"selection_id": work.selection, "author": author, **_columns(terms)}
    return sql.add("tasks", kind=work.kind, **what, **ids, **how)


def change(sql: Sql, task_id: int, terms: Terms) -> None:
    sql.update("tasks", task_id, **_columns(terms))


def mark(sql: Sql, task_id: int, *, closed: bool) -> None:
    sql.update("tasks", task_id, closed=closed)


def pace(sql: Sql, kind: Kind, name: str | None) -> float | None:
    """The median seconds that this person, or else anyone, has lately taken over one such item."""
    seconds: float | None = sql.value(
        f"""SELECT median(seconds) FROM (
            SELECT seconds FROM ({_TIMINGS[kind]})
            WHERE who = coalesce($name, who) AND seconds BETWEEN 0.5 AND {_BREAK_SECONDS}
            ORDER BY id DESC LIMIT 200
        ) HAVING count(*) >= {_FEWEST_TIMINGS}""",
        name=name,
    )
    return seconds


def _columns(terms: Terms) -> dict[str, object]:
    return {"plan": as_json(terms.plan), "instruction": terms.instruction, "due": terms.due}
