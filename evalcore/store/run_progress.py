"""How far each run has come, and asking again where the system failed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalcore.domain.answers import Answer
from evalcore.domain.collections import Run, RunProgress
from evalcore.store.runs import answer_values
from evalcore.store.sql import Sql, as_json

# Resuming retries failed questions, except those that a person has graded. Once the run has an
# audit, it retries none, because that would change the sample.
_RETRYABLE = """error IS NOT NULL AND run_id NOT IN (SELECT run_id FROM audits)
    AND id NOT IN (SELECT answer_id FROM items WHERE id IN (SELECT item_id FROM grades))"""


@dataclass(frozen=True, slots=True)
class Slot:
    """A question of a run's version."""

    revision_id: int
    question_id: int
    key: str
    answered: bool


def slots(sql: Sql, run: Run, revision_ids: Sequence[int]) -> list[Slot]:
    """Those of these revisions that are in the run's version."""
    rows = sql.rows(
        """SELECT r.id, q.id, q.key, q.id IN (SELECT question_id FROM answers WHERE run_id = $run)
        FROM revisions r JOIN questions q ON q.id = r.question_id
        WHERE r.id IN (
            SELECT unnest(list_intersect(revision_ids, $ids::BIGINT[]))
            FROM set_versions WHERE id = $version
        ) ORDER BY q.id""",
        run=run.id,
        version=run.set_version_id,
        ids=list(revision_ids),
    )
    return [Slot(*row) for row in rows]


def of_runs(sql: Sql, run_id: int | None = None) -> dict[int, RunProgress]:
    """By run id, of one run or of all."""
    rows = sql.rows(
        f"""SELECT r.id, s.name, v.number, v.hash, len(v.revision_ids),
            coalesce(a.answers, 0), coalesce(a.errors, 0), a.last_error,
            coalesce(a.retryable, 0), coalesce(a.failed_again, 0)
        FROM runs r
        JOIN sets s ON s.id = r.set_id
        LEFT JOIN set_versions v ON v.id = r.set_version_id
        LEFT JOIN (
            SELECT run_id, count(*) AS answers, count(error) AS errors,
                arg_max(error, id) AS last_error, count(*) FILTER (retryable) AS retryable,
                count(*) FILTER (retryable AND id IN (SELECT answer_id FROM retries))
                    AS failed_again
            FROM (SELECT id, run_id, error, {_RETRYABLE} AS retryable FROM answers) GROUP BY run_id
        ) a ON a.run_id = r.id
        WHERE r.id = coalesce($run, r.id)""",
        run=run_id,
    )
    return {row[0]: RunProgress(*row[1:]) for row in rows}


def answered(sql: Sql, run_id: int) -> dict[int, int | None]:
    """For each answered question, the answer's id if resuming should ask it again, else None."""
    query = f"SELECT question_id, CASE WHEN {_RETRYABLE} THEN id END FROM answers"
    return dict(sql.rows(f"{query} WHERE run_id = $run", run=run_id))


def replace_failure(sql: Sql, answer_id: int, answer: Answer) -> None:
    """Put an answer in place of a failure, whose items and their verdicts become history."""
    (values,) = answer_values(sql, [(answer, None)])
    sql.update("answers", answer_id, score_key=sql.next_id(), **values)
    sql.add("retries", answer_id=answer_id)
    sql.execute(
        "UPDATE items SET retired = true WHERE $id IN (answer_id, other_answer_id)", id=answer_id
    )


def configure(sql: Sql, run_id: int, config: Mapping[str, Any]) -> None:
    sql.update("runs", run_id, config=as_json(config))
