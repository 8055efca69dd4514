"""Hiding runs, sets and documents, and deleting them for good."""

from collections.abc import Iterable
from typing import Literal

from evalcore.store import grades, labels, originals, passages, scans
from evalcore.store.sql import Sql

Kind = Literal["run", "set", "document"]
# This is the order of purging, because a set can be deleted only after its runs.
KINDS: tuple[Kind, ...] = ("run", "set", "document")

_TABLES: dict[Kind, str] = {"run": "runs", "set": "sets", "document": "documents"}
# With no foreign keys, a column's name says which table's rows it points at.
POINTERS = {
    "run_id": "runs",
    "selection_id": "selections",
    "set_id": "sets",
    "document_id": "documents",
    "version_id": "document_versions",
    "question_id": "questions",
    "revision_id": "revisions",
    "answer_id": "answers",
    "other_answer_id": "answers",
    "item_id": "items",
    "audit_id": "audits",
    "other_run_id": "runs",
    "paired_audit_id": "paired_audits",
}


def listed(sql: Sql, kind: Kind, *, archived: bool) -> dict[str, int]:
    """Ids by name, newest first."""
    query = f"""SELECT name, id FROM {_TABLES[kind]}
        WHERE archived = $archived {"AND NOT traffic" * (kind == "set")} ORDER BY id DESC"""
    return dict(sql.rows(query, archived=archived))


def mark(sql: Sql, kind: Kind, row_id: int, *, archived: bool) -> None:
    sql.update(_TABLES[kind], row_id, archived=archived)


def runs_on(sql: Sql, set_id: int) -> list[str]:
    """The runs that would lose answers with the set, archived or not."""
    return sql.column(
        """SELECT name FROM runs WHERE set_id = $set OR id IN (
            SELECT a.run_id FROM answers a JOIN questions q ON q.id = a.question_id
            WHERE q.set_id = $set
        ) ORDER BY id""",
        set=set_id,
    )


def items_of(sql: Sql, run_id: int) -> set[int]:
    """The items that go with the run: its own, and other runs' pairs with it."""
    query = """SELECT id FROM items
        WHERE run_id = $run OR other_answer_id IN (SELECT id FROM answers WHERE run_id = $run)"""
    return set(sql.column(query, run=run_id))


def heirs(sql: Sql, run_id: int) -> dict[int, int]:
    """For each item that goes with the run, the first item left that carries its grades over."""
    going, found = items_of(sql, run_id), dict[int, int]()
    for other_id in sql.column("SELECT id FROM runs WHERE id <> $run ORDER BY id", run=run_id):
        for item_id, sources in labels.twins(sql, other_id).items():
            for source in going.intersection(sources) if item_id not in going else ():
                found.setdefault(source, item_id)
    return found


def ratings_by_run(sql: Sql, item_ids: Iterable[int]) -> list[tuple[str, int, int]]:
    """Each run that has any of these items, with how many are judged and how many grades."""
    return sql.rows(
        """SELECT r.name, count(DISTINCT i.id) FILTER (i.id IN (SELECT item_id FROM verdicts)),
            count(DISTINCT (i.id, g.reviewer)) FILTER (g.id IS NOT NULL)
        FROM items i JOIN runs r ON r.id = i.run_id LEFT JOIN standing_grades g ON g.item_id = i.id
        WHERE i.id IN (SELECT unnest($ids::BIGINT[])) GROUP BY r.id, r.name ORDER BY r.id""",
        ids=list(item_ids),
    )


def has_work_after(sql: Sql, last_id: int) -> bool:
    """Whether people have since added to any run, question or document from before that id."""
    work = {
        "grades": "item_id IN (SELECT id FROM items WHERE run_id <= $id)",
        "adjudications": "item_id IN (SELECT id FROM items WHERE run_id <= $id)",
        "verdicts": "item_id IN (SELECT id FROM items WHERE run_id <= $id)",
        "answers": "run_id <= $id OR question_id <= $id",
        "questions": "set_id <= $id",
        "revisions": "question_id <= $id",
        "proposals": "question_id <= $id",
        "decisions": "revision_id <= $id",
        "anchors": "version_id <= $id",
    }
    later = (f"EXISTS (FROM {table} WHERE id > $id AND ({on}))" for table, on in work.items())
    return bool(sql.value(f"SELECT {' OR '.join(later)}", id=last_id))


def documents_changed_after(sql: Sql, last_id: int) -> set[int]:
    return set(sql.column("SELECT document_id FROM document_versions WHERE id > $id", id=last_id))


def pointers(sql: Sql) -> list[tuple[str, str]]:
    """Each table and column that is one of `POINTERS`."""
    return sql.rows(
        """SELECT table_name, column_name FROM duckdb_columns()
        WHERE list_contains($names, column_name) AND database_name = current_database()
            AND table_name IN (SELECT table_name FROM duckdb_tables())""",
        names=list(POINTERS),
    )


def purge(sql: Sql, kind: Kind, row_id: int) -> None:
    """Delete the row, then every row that is left pointing at nothing."""
    if kind == "run":
        _hand_on(sql, row_id)
    sql.execute(f"DELETE FROM {_TABLES[kind]} WHERE id = $id", id=row_id)
    # These are only caches, but they were made from the text.
    sql.execute("DELETE FROM embeddings; DELETE FROM reports")
    sql.execute("DELETE FROM settings WHERE starts_with(name, $own)", own=f"{kind}/{row_id}/")
    links, thinned = pointers(sql), [_TABLES[kind]]
    # What users asked goes with the run of their traffic.
    if sql.value("DELETE FROM sets WHERE traffic AND id NOT IN (SELECT set_id FROM runs)"):
        thinned.append("sets")
    while thinned:
        target = thinned.pop()
        for table, column in links:
            if POINTERS[column] == target and sql.value(
                f"""DELETE FROM {table}
                WHERE {column} IS NOT NULL AND {column} NOT IN (SELECT id FROM {target})"""
            ):
                thinned.append(table)
    originals.delete_unused(sql)
    scans.delete_unused(sql)
    passages.delete_unused(sql)
    sql.execute(
        "DELETE FROM judges WHERE kind = 'recorded' AND id NOT IN (SELECT judge_id FROM verdicts)"
    )


def _hand_on(sql: Sql, run_id: int) -> None:
    """Give later runs the grades and rulings that they carry over. Their ids keep their order."""
    moves = heirs(sql, run_id)
    # A grade was not given in its new run, so it is no part of that run's audit, pace or undo.
    as_carried = ", event = NULL, seconds = NULL, mode = replace(mode, 'audit', 'spot')"
    for table, changes in (("grades", as_carried), ("adjudications", "")):
        sql.execute(
            f"""UPDATE {table} SET item_id = heir {changes}
            FROM (SELECT unnest($sources::BIGINT[]) AS source, unnest($heirs::BIGINT[]) AS heir)
            WHERE item_id = source""",
            sources=list(moves),
            heirs=list(moves.values()),
        )
    grades.hand_on_exposures(sql, run_id)
