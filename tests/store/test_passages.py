import json

import pytest

from evalcore.domain.answers import Answer, Context
from evalcore.domain.hashes import hash_of
from evalcore.store import grades, migrate, passages, runs
from evalcore.workflows.admin import archive
from evalcore.workflows.admin.integrity import check_workspace
from tests.support.review_samples import exported, grades_of, load, row
from tests.support.row_counts import rows_by_table

LONG = [f"第{n}条：“年假”\n" + 'Ten days, {"passage": 1} \\ 🙂. ' * 20 for n in range(4)]


def retrieved(*numbers):
    return [{"text": LONG[n], "source_doc": f"{n}.md"} for n in numbers]


def saved(admin):
    return rows_by_table(admin.db).get("passages", 0)


def purge(admin, name):
    archive.set_archived(admin, "run", name, archived=True)
    archive.purge(admin, "run", name)


def test_a_long_context_is_saved_once_and_comes_back_whole(admin):
    short = {"text": '{"passage": 999999}', "source_doc": "short.md"}
    ranked = [retrieved(1)[0] | {"score": 0.5, "id": "c1"}, short, *retrieved(0, 0)]
    load(admin, [row(0, contexts=ranked), row(1, contexts=retrieved(0, 2))])
    load(admin, [row(0, contexts=retrieved(2, 1))], "second")
    assert saved(admin) == 3
    assert exported(admin)["a0"]["contexts"] == ranked
    assert exported(admin, "second")["a0"]["contexts"] == retrieved(2, 1)


def test_grades_carry_over_from_answers_that_hold_their_contexts_whole(admin, monkeypatch):
    """Earlier releases saved them so."""
    answer = row(0, rubric="faithfulness", contexts=retrieved(0, 1))
    grade = {"reviewer": "one", "rubric": "faithfulness", "label": "fail", "blind": True}
    with monkeypatch.context() as before:
        before.setattr(passages, "_LEAST_CHARACTERS", 10**6)
        load(admin, [answer | {"grades": [grade]}], set_name="set")
    assert saved(admin) == 0
    load(admin, [answer], "second", set_name="set")
    assert saved(admin) == 2
    assert grades_of(exported(admin, "second")["a0"]) == [("one", "fail", True)]


def test_a_purge_deletes_only_the_passages_that_nothing_else_has(admin):
    load(admin, [row(0, contexts=retrieved(0, 1))])
    load(admin, [row(0, contexts=[*retrieved(2), "Short."]), row(1)], "second")
    load(admin, [row(0, contexts=retrieved(1))], "second", replace=True)
    purge(admin, "run")
    assert (saved(admin), check_workspace(admin)) == (2, [])
    assert exported(admin, "second")["a0"]["contexts"] == retrieved(1)
    purge(admin, "second")
    assert saved(admin) == 0


def test_a_missing_passage_is_a_fault(admin):
    load(admin, [row(0, contexts=retrieved(0))])
    with admin.db.write() as sql:
        sql.execute("DELETE FROM passages")
    assert "missing passages" in json.dumps(check_workspace(admin))


@pytest.mark.parametrize("contexts", [None, (), (Context(LONG[0], "a.md"), Context("b"))])
def test_an_answers_hash_is_that_of_its_content(contexts):
    answer = Answer("十天]", contexts)
    assert runs.content_hash_of(answer, "b") == hash_of(*runs.content_of(answer, "b"))[:32]


def test_who_saw_a_retrieval_before_the_migration_is_not_blind_to_it_in_a_later_run(admin):
    only_retrieves = {"question": "How long?", "contexts": ["Ten days."]}
    for run in ("run", "second"):
        load(admin, [only_retrieves], run, set_name="set")
    migration = (migrate.FOLDER / "016_passages.sql").read_text(encoding="utf-8")
    with admin.db.write() as sql:
        first, second = sql.column("SELECT id FROM answers ORDER BY id")
        sql.execute(
            f"""INSERT INTO exposures BY NAME SELECT 'one' AS reviewer, id AS answer_id,
            md5(json_array('How long?', contexts::VARCHAR, second_text)) AS reply_hash
            FROM answers WHERE id = {first}"""
        )
        assert not grades.is_exposed(sql, "one", second)
        sql.execute(f"DROP TABLE passages; {migration}")
        assert grades.is_exposed(sql, "one", second)
