"""Each answer's scores, saved once, and the reports that were made from them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from evalcore.domain.digests import digest
from evalcore.domain.ratings import Case
from evalcore.store.questions import GOLDEN_COLUMNS
from evalcore.store.runs import ANSWER_COLUMNS, case_from
from evalcore.store.sql import Sql

if TYPE_CHECKING:
    import pandas as pd

Dimension = Literal["category", "difficulty", "document"]

_CONTENT = "(hash(a.id, a.revision_id, a.digest) >> 1)::BIGINT"
_GROUPS: dict[Dimension, str] = {
    "category": "categories",
    "difficulty": "[difficulty]",
    "document": "CASE WHEN source_docs <> [] THEN source_docs "
    "ELSE evidence ->> '$[*].source_doc' END",
}


def lacking(sql: Sql, run_id: int, formulas: Sequence[str]) -> dict[str, int]:
    """How many of the run's answers lack each formula's score, for those that any lacks."""
    total = sql.value("SELECT count(*) FROM answers WHERE run_id = $run", run=run_id)
    saved = dict(
        sql.rows(
            f"""SELECT formula, count(*) FROM scores WHERE run_id = $run
            AND content IN (SELECT {_CONTENT} FROM answers a WHERE run_id = $run) GROUP BY ALL""",
            run=run_id,
        )
    )
    return {name: left for name in formulas if (left := total - saved.get(name, 0)) > 0}


def answers_lacking(sql: Sql, run_id: int, formulas: Sequence[str]) -> list[int]:
    return sql.column(
        f"""SELECT id FROM answers a WHERE run_id = $run AND {_CONTENT} NOT IN (
            SELECT content FROM scores WHERE run_id = $run AND list_contains($formulas, formula)
            GROUP BY content HAVING count(*) = len($formulas)
        ) ORDER BY id""",
        run=run_id,
        formulas=list(formulas),
    )


def cases(sql: Sql, answer_ids: Sequence[int]) -> dict[int, Case]:
    """By `content`, in the order of the answers."""
    rows = sql.rows(
        f"""SELECT a.id, {_CONTENT}, a.second_text, {ANSWER_COLUMNS}, {GOLDEN_COLUMNS}
        FROM answers a JOIN revisions r ON r.id = a.revision_id
        WHERE a.id BETWEEN $low AND $high AND a.id IN (SELECT unnest($ids::BIGINT[]))""",
        ids=list(answer_ids),
        low=min(answer_ids, default=0),
        high=max(answer_ids, default=0),
    )
    return {row[1]: case_from(row[2:]) for row in sorted(rows, key=lambda row: row[0])}


def put(
    sql: Sql, run_id: int, contents: Sequence[int], values: Mapping[str, Sequence[float | None]]
) -> None:
    """Each formula has a value for each content. They replace any that were saved before."""
    sql.execute(
        """DELETE FROM scores WHERE run_id = $run AND list_contains($formulas, formula)
        AND content IN (SELECT unnest($contents::BIGINT[]))""",
        run=run_id,
        formulas=list(values),
        contents=list(contents),
    )
    sql.add_all(
        "scores",
        [
            {"run_id": run_id, "content": content, "formula": formula, "value": value}
            for formula, column in values.items()
            for content, value in zip(contents, column, strict=True)
        ],
    )


def formulas_of(sql: Sql, run_id: int) -> list[str]:
    query = "SELECT DISTINCT formula FROM scores WHERE run_id = $run ORDER BY 1"
    return sql.column(query, run=run_id)


def table(sql: Sql, run_id: int, formulas: Mapping[str, str]) -> "pd.DataFrame":
    """A row an answer, by its id, and a column for each name with its formula's scores."""
    values = {f"f{n}": formula for n, formula in enumerate(formulas.values())}
    columns = "".join(f", any_value(s.value) FILTER (s.formula = ${f}) AS {f}" for f in values)
    frame = sql.frame(
        f"""SELECT a.id {columns} FROM answers a
        LEFT JOIN scores s ON s.run_id = $run AND s.content = {_CONTENT}
        WHERE a.run_id = $run GROUP BY a.id ORDER BY a.id""",
        run=run_id,
        **values,
    )
    return frame.set_index("id").set_axis(list(formulas), axis="columns").astype(float)


def answers(sql: Sql, run_id: int) -> "pd.DataFrame":
    """A row an answer, by its id. `asked` hashes its question, and `expected` its golden parts."""
    frame = sql.frame(
        """SELECT a.id, a.key, a.question_id, a.error IS NOT NULL AS failed, a.latency_ms,
            a.contexts IS NOT NULL AS reported, a.user_rating,
            (hash(lower(trim(r.question))) >> 1)::BIGINT AS asked,
            (hash(r.golden_answers, r.source_docs, r.evidence, r.answerable) >> 1)::BIGINT
                AS expected
        FROM answers a JOIN revisions r ON r.id = a.revision_id
        WHERE a.run_id = $run ORDER BY a.id""",
        run=run_id,
    )
    return frame.set_index("id")


def groups(sql: Sql, run_id: int, by: Dimension) -> dict[str, list[int]]:
    """The answers in each category, at each difficulty, or about each document."""
    rows = sql.rows(
        f"""SELECT name, list(id ORDER BY id) FROM (
            SELECT a.id, unnest(r.names) AS name FROM answers a
            JOIN (SELECT id, list_distinct({_GROUPS[by]}) AS names FROM revisions
                WHERE id IN (SELECT revision_id FROM answers WHERE run_id = $run)
            ) r ON r.id = a.revision_id
            WHERE a.run_id = $run
        ) GROUP BY name ORDER BY name""",
        run=run_id,
    )
    return dict(rows)


def retrieved_names(sql: Sql, run_id: int) -> list[str]:
    return sql.column(
        """SELECT DISTINCT name FROM (
            SELECT unnest(contexts ->> '$[*].source_doc') AS name FROM answers WHERE run_id = $run
        ) WHERE name IS NOT NULL ORDER BY 1""",
        run=run_id,
    )


def pair_verdicts(sql: Sql, base_id: int, new_id: int) -> "pd.DataFrame":
    """The verdicts on pairs of these runs' answers, from the judge last at work on them.

    `won` is 1 where the new run's answer was preferred, 0.5 for a tie, and NULL when unscored.
    """
    return sql.frame(
        """WITH rated AS (
            SELECT v.id, v.item_id, v.judge_id, v.label, i.question_id, i.run_id
            FROM verdicts v
            JOIN items i ON i.id = v.item_id AND NOT i.retired
            JOIN answers other ON other.id = i.other_answer_id
            WHERE (i.run_id, other.run_id) IN (($base, $new), ($new, $base))
        )
        SELECT j.name AS judge, question_id,
            CASE WHEN label = 'tie' THEN 0.5 ELSE ((label = 'first') = (run_id = $new))::DOUBLE
            END AS won
        FROM rated JOIN judges j ON j.id = judge_id
        WHERE (judge_id, run_id) = (SELECT arg_max((judge_id, run_id), id) FROM rated)
        QUALIFY rated.id = max(rated.id) OVER (PARTITION BY item_id) ORDER BY item_id""",
        base=base_id,
        new=new_id,
    )


def stamp(sql: Sql, run_id: int) -> str:
    """Changes whenever a figure about the run may. Grades carry over, so any run's count."""
    sources = (
        f"SELECT {_CONTENT} AS id FROM answers a WHERE run_id = $run",
        "SELECT id FROM scores WHERE run_id = $run",
        "SELECT id FROM items WHERE run_id = $run AND NOT retired",
        "SELECT id FROM verdicts WHERE item_id IN (SELECT id FROM items WHERE run_id = $run)",
        "SELECT id FROM judge_choices WHERE run_id = $run",
        "SELECT id FROM grades",
        "SELECT id FROM adjudications",
        "SELECT hash(id, item_id) AS id FROM audit_items",
        "SELECT id FROM rubrics",
        "SELECT hash(name, value) AS id FROM settings",
        "SELECT hash(name) AS id FROM sets WHERE id = (SELECT set_id FROM runs WHERE id = $run)",
    )
    totals = ", ".join(f"(SELECT sum(id) FROM ({source}))" for source in sources)
    return digest(sql.rows(f"SELECT {totals}", run=run_id))


def saved_report(sql: Sql, run_id: int, request: str, stamp: str) -> str | None:
    result: str | None = sql.value(
        "SELECT result FROM reports WHERE run_id = $run AND request = $request AND stamp = $stamp",
        run=run_id,
        request=request,
        stamp=stamp,
    )
    return result


def save_report(sql: Sql, run_id: int, request: str, stamp: str, result: str) -> None:
    statement = "DELETE FROM reports WHERE run_id = $run AND request = $request"
    sql.execute(statement, run=run_id, request=request)
    sql.add("reports", run_id=run_id, request=request, stamp=stamp, result=result)
