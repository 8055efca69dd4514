"""Each answer's scores, saved once, and the reports that were made from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from evalcore.domain.answers import Answer
from evalcore.domain.hashes import hash_of
from evalcore.domain.ratings import Case
from evalcore.store import passages
from evalcore.store.labels import CONVERSATIONS
from evalcore.store.records import ANSWER_COLUMNS, GOLDEN_COLUMNS, cases_from
from evalcore.store.sql import Sql, as_json
from evalcore.store.verdicts import USABLE

if TYPE_CHECKING:
    import pandas as pd

Dimension = Literal["category", "difficulty", "document", "week"]

_KEY = "coalesce(a.score_key, a.id)"
_GROUPS: dict[Dimension, str] = {
    "category": "categories",
    "difficulty": "[difficulty]",
    "document": "CASE WHEN source_docs <> [] THEN source_docs "
    "ELSE evidence ->> '$[*].source_doc' END",
}


@dataclass(frozen=True, slots=True)
class Batch:
    """Cases to score, as plain rows, which are quick to send to another process."""

    answers: Sequence[tuple[int, int, str | None, str | None, str | None]]
    goldens: Sequence[Sequence[Any]]
    texts: Mapping[int, str]

    def load(self) -> list[Case]:
        goldens = {row[0]: GOLDEN_COLUMNS.load(row[1:]) for row in self.goldens}
        return [
            Case(goldens[asked], Answer(text, passages.contexts_from(contexts, self.texts), error))
            for _, asked, text, contexts, error in self.answers
        ]


def lacking(sql: Sql, run_id: int, formulas: Sequence[str]) -> dict[str, int]:
    """How many of the run's answers lack each formula's score, for those that any lacks."""
    total = sql.value("SELECT count(*) FROM answers WHERE run_id = $run", run=run_id)
    saved = dict(
        sql.rows(
            f"""SELECT formula, count(*) FROM scores WHERE run_id = $run
            AND score_key IN (SELECT {_KEY} FROM answers a WHERE run_id = $run) GROUP BY ALL""",
            run=run_id,
        )
    )
    return {name: left for name in formulas if (left := total - saved.get(name, 0)) > 0}


def answers_lacking(sql: Sql, run_id: int, formulas: Sequence[str]) -> list[int]:
    return sql.column(
        f"""SELECT id FROM answers a WHERE run_id = $run AND {_KEY} NOT IN (
            SELECT score_key FROM scores WHERE run_id = $run AND list_contains($formulas, formula)
            GROUP BY score_key HAVING count(*) = len($formulas)
        ) ORDER BY id""",
        run=run_id,
        formulas=list(formulas),
    )


def cases(sql: Sql, answer_ids: Sequence[int]) -> dict[int, Case]:
    """By `score_key`, in the order of the answers."""
    columns = f"{_KEY}, a.second_text, {ANSWER_COLUMNS}, {GOLDEN_COLUMNS}"
    rows = _by_id(sql, columns, "answers a JOIN revisions r ON r.id = a.revision_id", answer_ids)
    return dict(zip((r[0] for r in rows), cases_from(sql, [r[1:] for r in rows]), strict=True))


def to_score(sql: Sql, answer_ids: Sequence[int]) -> tuple[list[int], Batch]:
    """The same keys, with as much of their cases as the built-in metrics read."""
    rows = _by_id(sql, f"{_KEY}, revision_id, text, contexts, error", "answers a", answer_ids)
    asked = list({row[1] for row in rows})
    goldens = _by_id(sql, f"a.id, {GOLDEN_COLUMNS.where(bool, 'a')}", "revisions a", asked)
    texts = passages.texts_for(sql, (row[3] for row in rows))
    return [row[0] for row in rows], Batch(rows, goldens, texts)


def _by_id(sql: Sql, columns: str, source: str, ids: Sequence[int]) -> list[Any]:
    """The rows of the table `a` that have these ids, in order. The span spares reading the rest."""
    return sql.rows(
        f"""SELECT {columns} FROM {source} WHERE a.id BETWEEN $low AND $high
        AND a.id IN (SELECT unnest($ids::JSON::BIGINT[])) ORDER BY a.id""",
        ids=as_json(list(ids)),
        low=min(ids, default=0),
        high=max(ids, default=0),
    )


def put(
    sql: Sql, run_id: int, keys: Sequence[int], values: Mapping[str, Sequence[float | None]]
) -> None:
    """Each formula has a value for each key. They replace any that were saved before.

    Nothing is saved for a run that was purged while it was being measured.
    """
    sql.execute(
        """DELETE FROM scores WHERE run_id = $run AND list_contains($formulas, formula)
        AND score_key IN (SELECT unnest($keys::JSON::BIGINT[]))""",
        run=run_id,
        formulas=list(values),
        keys=as_json(list(keys)),
    )
    sql.execute_over(
        f"""INSERT INTO scores BY NAME SELECT nextval('ids') AS id, * FROM (
            SELECT runs.id AS run_id, formula, unnest(keys) AS score_key, unnest(scores) AS value
            FROM new_rows, runs WHERE runs.id = {run_id:d}
        )""",
        formula=list(values),
        keys=[keys] * len(values),
        scores=list(values.values()),
    )


def formulas_of(sql: Sql, run_id: int) -> list[str]:
    query = "SELECT DISTINCT formula FROM scores WHERE run_id = $run ORDER BY 1"
    return sql.column(query, run=run_id)


def in_use(sql: Sql, formulas: Sequence[str]) -> list[str]:
    """Those of the formulas that any run has scores on."""
    query = "SELECT DISTINCT formula FROM scores WHERE list_contains($formulas, formula)"
    return sql.column(query, formulas=list(formulas))


def table(sql: Sql, run_id: int, formulas: Mapping[str, str]) -> "pd.DataFrame":
    """A row an answer, by its id, and a column for each name with its formula's scores."""
    values = {f"f{n}": formula for n, formula in enumerate(formulas.values())}
    columns = "".join(f", any_value(s.value) FILTER (s.formula = ${f}) AS {f}" for f in values)
    frame = sql.frame(
        f"""SELECT a.id {columns} FROM answers a
        LEFT JOIN scores s ON s.run_id = $run AND s.score_key = {_KEY}
        WHERE a.run_id = $run GROUP BY a.id ORDER BY a.id""",
        run=run_id,
        **values,
    )
    return frame.set_index("id").set_axis(list(formulas), axis="columns").astype(float)


def answers(sql: Sql, run_id: int) -> "pd.DataFrame":
    """A row for each answer, by its id."""
    frame = sql.frame(
        f"""SELECT a.id, a.key, a.question_id, a.error IS NOT NULL AS failed, a.latency_ms,
            a.contexts IS NOT NULL AS reported, a.user_rating, c.conversation,
            a.first_token_ms, strlen(a.text) AS bytes
        FROM answers a JOIN {CONVERSATIONS} c ON c.answer_id = a.id
        WHERE a.run_id = $run ORDER BY a.id""",
        run=run_id,
    )
    return frame.set_index("id")


def question_hashes(sql: Sql, run_id: int) -> "pd.DataFrame":
    """By answer id, its question's `identity`, and `expected` for the rest of what was vetted."""
    vetted = GOLDEN_COLUMNS.where(lambda field: field.vetted and not field.identity)
    frame = sql.frame(
        f"""SELECT a.id, r.identity, md5(json_array({vetted})) AS expected
        FROM answers a JOIN revisions r ON r.id = a.revision_id WHERE a.run_id = $run""",
        run=run_id,
    )
    return frame.set_index("id")


def groups(sql: Sql, run_id: int, by: Dimension) -> dict[str, list[int]]:
    """The answers in each category, at each difficulty, about each document, or in each week.

    A week is named by its Monday, in UTC.
    """
    if by == "week":
        query = """SELECT strftime(date_trunc('week', asked_at), '%Y-%m-%d'), list(id ORDER BY id)
            FROM answers WHERE run_id = $run AND asked_at IS NOT NULL GROUP BY 1 ORDER BY 1"""
        return dict(sql.rows(query, run=run_id))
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


def pair_verdicts(sql: Sql, base_id: int, new_id: int, judge: str | None) -> "pd.DataFrame":
    """One judge's verdicts on pairs of these runs' answers.

    That is `judge` if it has rated them, else the last at work on them that gave usable verdicts.
    `won` is 1 where the new run's answer was preferred, 0.5 for a tie, and NULL when unscored.
    """
    return sql.frame(
        f"""WITH rated AS (
            SELECT v.*, i.answer_id, i.run_id, a.error,
                j.kind, j.name, j.name || '@' || j.number AS version
            FROM verdicts v
            JOIN judges j ON j.id = v.judge_id
            JOIN items i ON i.id = v.item_id AND NOT i.retired
            JOIN answers a ON a.id = i.answer_id
            JOIN answers other ON other.id = i.other_answer_id
            WHERE (i.run_id, other.run_id) IN (($base, $new), ($new, $base))
        )
        SELECT name AS judge, version, answer_id,
            CASE WHEN label = 'tie' THEN 0.5 ELSE ((label = 'first') = (run_id = $new))::DOUBLE
            END AS won
        FROM rated SEMI JOIN (
            SELECT judge_id, run_id FROM rated GROUP BY ALL
            ORDER BY bool_or($judge IN (name, version)) DESC, {USABLE} DESC, max(id) DESC LIMIT 1
        ) USING (judge_id, run_id)
        QUALIFY id = max(id) OVER (PARTITION BY item_id) ORDER BY item_id""",
        base=base_id,
        new=new_id,
        judge=judge or "",
    )


def scores_hash(sql: Sql, run_id: int) -> str:
    """A hash that changes whenever a score of the run is saved."""
    return hash_of(sql.value("SELECT sum(id) FROM scores WHERE run_id = $run", run=run_id))


def ratings_hash(sql: Sql, run_id: int) -> str:
    """A hash that changes with all else that a figure about the run rests on.

    It covers every run's grades, because grades carry over between runs.
    """
    rating = "if(points IS NULL, id, 2 * id) AS id"  # An import may give an old one its ticks.
    sources = (
        f"SELECT {_KEY} AS id FROM answers a WHERE run_id = $run",
        "SELECT id FROM items WHERE run_id = $run AND NOT retired",
        f"""SELECT {rating} FROM verdicts
        WHERE item_id IN (SELECT id FROM items WHERE run_id = $run)""",
        "SELECT id FROM judge_choices WHERE run_id = $run",
        f"SELECT {rating} FROM grades",
        "SELECT id FROM adjudications",
        "SELECT id FROM audit_items",
        "SELECT id FROM paired_audits",
        "SELECT id FROM rubrics",
    )
    totals = sql.first_rows((f"SELECT sum(id) FROM ({each})" for each in sources), run=run_id)
    named = "SELECT name FROM sets WHERE id = (SELECT set_id FROM runs WHERE id = $run)"
    settings = sql.rows("SELECT name, value FROM settings ORDER BY name")
    return hash_of(totals, sql.value(named, run=run_id), settings)


def saved_report(sql: Sql, run_id: int, request: str, inputs_hash: str) -> str | None:
    result: str | None = sql.value(
        """SELECT result FROM reports
        WHERE run_id = $run AND request = $request AND inputs_hash = $inputs_hash""",
        run=run_id,
        request=request,
        inputs_hash=inputs_hash,
    )
    return result


def save_report(sql: Sql, run_id: int, request: str, inputs_hash: str, result: str) -> None:
    statement = "DELETE FROM reports WHERE run_id = $run AND request = $request"
    sql.execute(statement, run=run_id, request=request)
    sql.add("reports", run_id=run_id, request=request, inputs_hash=inputs_hash, result=result)
