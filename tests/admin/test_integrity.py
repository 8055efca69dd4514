"""Each rule of the data is broken in turn, in a workspace that has a row in every table."""

import lzma

import pytest

from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.runtime.workspace_files import DATABASE_FILE
from evalcore.workflows.admin.integrity import check_workspace
from tests.released.contents import FOLDER


def last(table):
    return f"WHERE id = (SELECT max(id) FROM {table})"


def again(table):
    return f"INSERT INTO {table} SELECT * REPLACE (nextval('ids') AS id) FROM {table} {last(table)}"


DAMAGE = {
    "DELETE FROM answers WHERE id % 2 = 0": "items point by answer_id at missing answers",
    f"DELETE FROM judges {last('judges')}": "verdicts point by judge_id at missing judges",
    "DELETE FROM set_versions": "runs point by set_version_id",
    f"DELETE FROM revisions {last('revisions')}": "questions have no revision",
    f"DELETE FROM document_versions {last('document_versions')}": "documents have no version",
    "UPDATE document_versions SET original = 'x'": "have lost their original",
    "INSERT INTO scans VALUES ('x', 1, '{}')": "scans belong to no version",
    "INSERT INTO originals VALUES ('x', 0, '')": "originals belong to no version",
    "INSERT INTO grades FROM grades": "grades repeat their id",
    again("runs"): "runs repeat their name",
    again("answers"): "answers repeat their run_id, key",
    again("items"): "items are in use twice",
    again("grades"): "grades repeat one key press",
    "UPDATE questions SET key = 'same'": "current_questions repeat their set_id, key",
    "UPDATE set_versions SET revision_ids = [0]": "list a revision that is not of their set",
    "UPDATE revisions SET golden_answers = ['x']": "no longer match their hash",
    "UPDATE revisions SET identity = NULL": "revisions have a wrong identity",
    "UPDATE anchors SET stop = 10000000": "anchors lie outside",
    "UPDATE answers SET revision_id = (SELECT max(id) FROM revisions)": "of another question",
    "UPDATE items SET run_id = (SELECT min(id) FROM runs)": "items differ from their answer",
    "UPDATE verdicts SET outcome = 'failed'": "a label without being scored",
    "UPDATE judges SET rubric = id::VARCHAR": "by a judge of another rubric",
    "UPDATE grades SET label = NULL": "neither give a label nor undo",
    "UPDATE grades SET label = NULL, undoes = (SELECT min(id) FROM grades)": "undo someone else's",
    "UPDATE grades SET label = 'maybe'": "unknown rubric or label: correctness/maybe",
    "DELETE FROM rubrics": "unknown rubric or label: own/",
    "UPDATE audit_items SET probability = 0": "have no probability",
}


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    saved = (FOLDER / "007_leaks.duckdb.xz").read_bytes()
    (folder / DATABASE_FILE).write_bytes(lzma.decompress(saved))
    with Workspace(folder) as workspace:
        yield owner(workspace)


def test_a_sound_workspace_has_no_problem(full, admin):
    assert check_workspace(full) == check_workspace(admin) == []


@pytest.mark.parametrize("statement", DAMAGE)
def test_damage_is_named(full, statement):
    # The check joins this transaction, and the error then rolls the damage back.
    with pytest.raises(InterruptedError) as found, full.db.write() as sql:
        sql.execute(statement)
        raise InterruptedError("\n".join(check_workspace(full)))
    assert DAMAGE[statement] in str(found.value)
