"""Samples of the questions that two runs share. Either run may be named as the new one."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from evalcore.domain.rubrics import Rubric
from evalcore.store.labels import CONVERSATIONS
from evalcore.store.sql import Sql

if TYPE_CHECKING:
    import pandas as pd

_DRAWS = """(SELECT * FROM paired_audits WHERE rubric = $rubric
    AND run_id = greatest($run, $base) AND other_run_id = least($run, $base))"""

# The run's first answer to each question. `failed` is the case in which every judge fails it.
_FIRST_ANSWERS = f"""(
    SELECT CASE WHEN $one_set THEN a.question_id::VARCHAR ELSE r.identity END AS asked,
        a.id, a.key, i.id AS item_id, i.content_hash, c.conversation,
        a.error IS NOT NULL AND trim(coalesce(a.text, '')) = ''
            AND ($sees_answer OR a.contexts IS NULL) AS failed
    FROM answers a JOIN revisions r ON r.id = a.revision_id
    JOIN {CONVERSATIONS} c ON c.answer_id = a.id
    LEFT JOIN items i ON i.answer_id = a.id AND i.rubric = $rubric AND NOT i.retired
    WHERE a.run_id = $run QUALIFY a.id = min(a.id) OVER (PARTITION BY asked)
)"""


def questions(sql: Sql, run_id: int, base_id: int, rubric: Rubric) -> "pd.DataFrame":
    """A row for each shared question, by the id of its answer in the later run.

    `same` says that all that the rubric sees is identical. An answer with no item yet has item 0.
    `stratum` was given in round `framed`, and the question was `drawn` in that round, at `place`.
    Each is missing until then.
    """
    query = "SELECT count(DISTINCT set_id) = 1 FROM runs WHERE id IN ($run, $base)"
    sides = ", ".join(
        f"""{side}.key AS key_{side}, coalesce({side}.item_id, 0) AS item_{side},
        {side}.failed AS failed_{side}, {side}.conversation AS conversation_{side}"""
        for side in ("base", "new")
    )
    frame = sql.frame(
        f"""WITH new AS {_FIRST_ANSWERS}, base AS {_FIRST_ANSWERS.replace("$run", "$base")},
        shared AS (
            SELECT CASE WHEN $run > $base THEN new.id ELSE base.id END AS answer_id, {sides},
                coalesce(new.content_hash = base.content_hash, false) AS same
            FROM new JOIN base USING (asked)
        )
        SELECT * FROM shared
        LEFT JOIN (
            SELECT answer_id, stratum::DOUBLE AS stratum, round::DOUBLE AS framed
            FROM paired_strata JOIN {_DRAWS} draw ON draw.id = paired_audit_id
        ) USING (answer_id)
        LEFT JOIN (
            SELECT answer_id, round::DOUBLE AS drawn, member.id::DOUBLE AS place
            FROM paired_draws member JOIN {_DRAWS} draw ON draw.id = paired_audit_id
        ) USING (answer_id)
        ORDER BY answer_id""",
        run=run_id,
        base=base_id,
        rubric=rubric.name,
        sees_answer="answer" in rubric.sees,
        one_set=sql.value(query, run=run_id, base=base_id),
    )
    return frame.set_index("answer_id")


def rounds(sql: Sql, run_id: int, base_id: int, rubric: str) -> dict[int, bool]:
    """By its number, whether each round is an imported sample and nothing else."""
    query = f"SELECT round, bool_and(seed IS NULL) FROM {_DRAWS} GROUP BY round ORDER BY round"
    return dict(sql.rows(query, run=run_id, base=base_id, rubric=rubric))


def add(
    sql: Sql,
    run_ids: tuple[int, int],
    rubric: str,
    number: int,
    seed: int | None,
    strata: "pd.Series[int]",
    drawn: Iterable[int],
    author: str,
) -> None:
    """`strata` has the questions that have none yet. They and `drawn` go by answer id."""
    runs = {"run_id": max(run_ids), "other_run_id": min(run_ids)}
    draw = sql.add("paired_audits", **runs, rubric=rubric, round=number, seed=seed, author=author)
    rows = ({"answer_id": key, "stratum": stratum} for key, stratum in strata.items())
    sql.add_all("paired_strata", ({"paired_audit_id": draw, **row} for row in rows))
    sql.add_all("paired_draws", ({"paired_audit_id": draw, "answer_id": key} for key in drawn))
