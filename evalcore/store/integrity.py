"""The rules of the data that keys and constraints would enforce, if the schema had any."""

from collections.abc import Iterator

from evalcore.store import archive, passages
from evalcore.store.sql import Sql

# Purging follows `archive.POINTERS`. These other columns must also point at a row that exists.
_REFERENCES = (
    ("verdicts", "judge_id", "judges"),
    ("judge_choices", "judge_id", "judges"),
    ("runs", "set_version_id", "set_versions"),
    ("log_queries", "log_id", "logs"),
    ("log_choices", "log_id", "logs"),
    ("grades", "undoes", "grades"),
    ("decisions", "undoes", "decisions"),
)
_UNIQUE = (
    *((table, "name") for table in ("accounts", "documents", "runs", "settings")),
    ("originals", "hash, position"),
    ("scans", "original, page"),
    ("passages", "hash"),
    ("answers", "run_id, key"),
    ("set_versions", "set_id, number"),
    ("judges", "name, rubric, number"),
    ("scores", "run_id, score_key, formula"),
    ("current_questions", "set_id, key"),
)
# What is wrong, and a query for the ids of the rows that it is wrong with.
_FAULTS = {
    "sets repeat their name": """SELECT name FROM sets WHERE NOT traffic
        GROUP BY name HAVING count(*) > 1""",
    "sets of traffic do not belong to one run": """SELECT id FROM sets s
        WHERE traffic AND (SELECT count(*) FROM runs WHERE set_id = s.id) <> 1""",
    "documents have no version": """SELECT id FROM documents
        EXCEPT SELECT document_id FROM document_versions""",
    "document_versions have lost their original, or part of it": """SELECT id
        FROM document_versions WHERE original IS NOT NULL AND original NOT IN (
            SELECT hash FROM originals GROUP BY hash HAVING count(*) > max(position)
        )""",
    "originals belong to no version": """SELECT hash FROM originals
        EXCEPT SELECT original FROM document_versions""",
    "scans belong to no version": """SELECT original FROM scans
        EXCEPT SELECT original FROM document_versions""",
    "questions have no revision": """SELECT id FROM questions
        EXCEPT SELECT question_id FROM revisions""",
    "set_versions list a revision that is not of their set": """SELECT DISTINCT v.id
        FROM (SELECT id, set_id, unnest(revision_ids) AS revision_id FROM set_versions) v
        ANTI JOIN question_revisions USING (set_id, revision_id)""",
    "anchors lie outside their document": """SELECT a.id FROM anchors a
        JOIN document_versions v ON v.id = a.version_id
        WHERE NOT (0 <= a.start AND a.start <= a.stop AND a.stop <= v.length)""",
    "answers point by contexts at missing passages": passages.MISSING,
    "answers name a revision of another question": """SELECT a.id FROM answers a
        JOIN revisions r ON r.id = a.revision_id WHERE r.question_id <> a.question_id""",
    "items differ from their answer in run or question": """SELECT i.id FROM items i
        JOIN answers a ON a.id = i.answer_id
        WHERE (i.run_id, i.question_id) <> (a.run_id, a.question_id)""",
    "items are in use twice for one answer and rubric": """SELECT max(id) FROM items
        WHERE NOT retired GROUP BY answer_id, other_answer_id, rubric HAVING count(*) > 1""",
    "verdicts have a label without being scored, or the reverse": """SELECT id FROM verdicts
        WHERE (label IS NOT NULL) <> (outcome = 'scored')""",
    "verdicts are by a judge of another rubric": """SELECT v.id FROM verdicts v
        JOIN items i ON i.id = v.item_id JOIN judges j ON j.id = v.judge_id
        WHERE i.rubric <> j.rubric""",
    "grades neither give a label nor undo one": """SELECT id FROM grades
        WHERE (label IS NULL) = (undoes IS NULL)""",
    "grades undo someone else's, or one on another item": """SELECT g.id FROM grades g
        JOIN grades undone ON undone.id = g.undoes
        WHERE (g.item_id, g.reviewer) <> (undone.item_id, undone.reviewer)""",
    "grades repeat one key press": """SELECT max(id) FROM grades
        WHERE event IS NOT NULL GROUP BY item_id, event HAVING count(*) > 1""",
    "audit_items have no probability, or are of another run": """SELECT m.id FROM audit_items m
        JOIN audits a ON a.id = m.audit_id JOIN items i ON i.id = m.item_id
        WHERE m.probability <= 0 OR m.probability > 1 OR i.run_id <> a.run_id""",
    "paired_draws repeat a question, or have no stratum": """SELECT max(d.id) FROM paired_draws d
        JOIN paired_audits p ON p.id = d.paired_audit_id
        LEFT JOIN (
            SELECT answer_id, other_run_id, rubric, stratum
            FROM paired_strata JOIN paired_audits framed ON framed.id = paired_audit_id
        ) USING (answer_id, other_run_id, rubric)
        GROUP BY answer_id, other_run_id, rubric HAVING count(stratum) <> 1""",
}


def broken_rules(sql: Sql) -> Iterator[tuple[str, list[object]]]:
    """What is wrong, each time with the ids or names of the rows that it is wrong with."""
    pointers = [(*link, archive.POINTERS[link[1]]) for link in archive.pointers(sql)]
    queries = {
        f"{table} point by {column} at missing {target}": f"""SELECT DISTINCT {column}
            FROM {table} WHERE {column} IS NOT NULL AND {column} NOT IN (SELECT id FROM {target})"""
        for table, column, target in (*pointers, *_REFERENCES)
    }
    for table, columns in (*((table, "id") for table in _tables_with_ids(sql)), *_UNIQUE):
        queries[f"{table} repeat their {columns}"] = f"""SELECT concat_ws('/', {columns})
            FROM {table} GROUP BY {columns} HAVING count(*) > 1"""
    for fault, query in (queries | _FAULTS).items():
        if found := sql.column(query):
            yield fault, sorted(found)


def labels_in_use(sql: Sql) -> list[tuple[str, str | None]]:
    """Each rubric that has items, with each label given on it and once with None."""
    return sql.rows(
        """SELECT rubric, NULL FROM items UNION SELECT rubric, label FROM items JOIN (
            SELECT item_id, label FROM verdicts UNION SELECT item_id, label FROM grades
            UNION SELECT item_id, label FROM adjudications
        ) ON item_id = items.id ORDER BY ALL"""
    )


def _tables_with_ids(sql: Sql) -> list[str]:
    return sql.column(
        """SELECT table_name FROM duckdb_tables()
        JOIN duckdb_columns() USING (table_oid, table_name) WHERE column_name = 'id' ORDER BY 1"""
    )
