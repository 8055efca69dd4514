"""Real traffic on its way into a run, and what the rest of the product makes of that run."""

import json
from datetime import datetime

import pandas as pd
import pytest

import evalcore
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.store import integrity, overview, question_lists, runs, sets
from evalcore.workflows.admin import archive
from evalcore.workflows.transfer import trace_import
from evalcore.workflows.transfer.answer_import import import_answers
from evalcore.workflows.transfer.exports import export_reviews
from evalcore.workflows.transfer.question_import import import_questions
from evalcore.workflows.transfer.trace_import import import_traces
from evalcore.workflows.transfer.trace_reading import Options
from tests.support.traffic import FOLDER, jsonl, langfuse, rows_in, sample, turns


def texts(row):
    return [each["text"] for each in row["contexts"]] if "contexts" in row else None


def test_langfuses_three_exports_become_turns(admin):
    done = import_traces(admin, langfuse(), "live", address="https://lf.example/project/p1/x?y=1")
    assert (done.added, done.left_out, done.score) == (5, 0, "user-feedback")
    assert done.masked == {"phone": 2, "email": 1}
    t1, t2, t3, t4, t5 = turns(admin).values()
    assert t1["question"] == "退款多久到账？订单号13912345670，手机[PHONE]"
    assert t1["contexts"][0] == {
        "text": "退款在七个工作日内原路退回。",
        "source_doc": "退款.md",
        "id": "c1",
    }
    assert (t1["asked_at"], t1["latency_ms"], t1["first_token_ms"], t1["model"]) == (
        *("2026-11-03T09:12:00Z", 2000, 920, "qwen-plus"),
    )
    assert t1["trace_url"] == "https://lf.example/project/p1/traces/t1"
    assert t1["metadata"].pop("user_id") == t2["metadata"]["user_id"]
    assert t1["metadata"] == {
        "channel": "web",
        "tags": ["prod"],
        "trace_name": "chat",
        "environment": "production",
        "release": "1.4",
    }
    assert [each["content"] for each in t2["history"]] == [t1["question"], t1["answer"]]
    assert [texts(each) for each in (t2, t3, t4)] == [["退款时运费不退。"], [], None]
    assert [each.get("user_rating") for each in (t1, t2, t3, t4)] == [1, 0, None, None]
    assert t2["metadata"]["user_comment"] == "答错了，回电 [PHONE]"
    assert [each["content"] for each in t4["history"]] == ["Can I get an invoice?", "Yes."]
    assert (t5["answer"], t5["error"]) == (None, "Rate limit reached")
    whole = json.dumps(turns(admin))
    assert not any(each in whole for each in ("13812345678", "13700001111", "buyer@"))


def test_files_imported_one_by_one_give_the_same_run(admin):
    import_traces(admin, langfuse(), "together", address="https://lf.example")
    oldest = rows_in(*langfuse("traces"))[-1:]
    import_traces(admin, [jsonl(oldest)], "live")
    second = import_traces(
        admin, langfuse("traces", "observations"), "live", address="https://lf.example"
    )
    assert (second.added, second.known) == (4, 1)
    assert import_traces(admin, langfuse("scores"), "live").rated == 2
    assert turns(admin) == turns(admin, "together")
    again = import_traces(admin, langfuse(), "live")
    assert (again.added, again.known, again.rated) == (0, 5, 0)


def test_a_changed_rating_is_updated(admin):
    import_traces(admin, langfuse("traces", "scores"), "live")
    score = {"traceId": "t1", "name": "user-feedback", "source": "API", "value": 0}
    changed = jsonl([score, score | {"traceId": "elsewhere"}])
    done = import_traces(admin, [changed], "live")
    assert (done.rated, turns(admin)["t1"]["user_rating"]) == (1, 0)
    assert "Ratings of turns that are in neither the files nor the run: 1." in done.messages


def test_contexts_are_not_added_under_a_grade(admin):
    import_traces(admin, langfuse("traces"), "live")
    grade = {"answer_id": "t1", "grade": "pass", "reviewer": "r1"}
    import_answers(admin, jsonl([grade]), "live")
    done = import_traces(admin, langfuse(), "live")
    assert any("stay without contexts" in each for each in done.messages)
    assert texts(turns(admin)["t1"]) is None and turns(admin)["t1"]["grades"]


def test_the_rating_can_be_chosen_but_is_never_an_evaluators(admin):
    with pytest.raises(InputError, match="an evaluator's score"):
        import_traces(admin, langfuse(), "live", score="helpfulness")
    import_traces(admin, langfuse(), "live")
    assert (
        import_traces(admin, langfuse("traces", "scores"), "live", score="reviewed").score
        == "reviewed"
    )
    assert import_traces(admin, langfuse(), "live").score == "reviewed"
    assert {key for key, row in turns(admin).items() if "user_rating" in row} == {"t4"}


def test_masking_can_be_turned_off_and_the_preview_saves_nothing(admin):
    shown = trace_import.preview(admin, langfuse(), "live", Options())
    assert ("Send it to buyer@example.com", "Send it to [EMAIL]") in shown.examples
    assert (shown.added, list(shown.scores)) == (5, ["user-feedback", "faithfulness", "reviewed"])
    with admin.db.read() as sql:
        assert runs.listed(sql) == []
    import_traces(admin, langfuse(), "live", mask=False)
    assert turns(admin)["t4"]["question"] == "Send it to buyer@example.com"


def test_users_who_are_known_by_their_phones_stay_apart(admin):
    rows = [{"session_id": f"1381234567{n}", "question": "在吗", "answer": "在"} for n in (1, 2, 1)]
    import_traces(admin, [jsonl(rows)], "live")
    first, other, again = turns(admin).values()
    assert first["conversation_id"] == again["conversation_id"] != other["conversation_id"]
    assert ("history" in other, "history" in again) == (False, True)
    assert "1381234567" not in json.dumps(turns(admin))


@pytest.mark.parametrize("address", ["javascript:alert(1)", "lf.example", "https://a:b@lf.example"])
def test_an_address_is_a_web_link_without_a_password(admin, address):
    with pytest.raises(InputError, match="must start with http"):
        import_traces(admin, langfuse(), "live", address=address)


def test_traffic_is_no_golden_set_and_goes_with_its_run(admin):
    for name in ("live", "older"):
        import_traces(admin, langfuse(), name)
    import_questions(admin, jsonl([{"question": "转人工"}]), "live")
    with admin.db.read() as sql:
        assert [each.name for each in sets.listed(sql)] == ["live"]
        assert [(each.name, each.drafts) for each in overview.sets(sql)] == [("live", 1)]
        assert question_lists.waiting_counts(sql, "anyone") == {"draft": [("live", 1)]}
        assert list(integrity.broken_rules(sql)) == []
    assert archive.names(admin, "set", archived=False) == ["live"]
    archive.set_archived(admin, "run", "live", archived=True)
    archive.purge(admin, "run", "live")
    with admin.db.read() as sql:
        assert sql.value("SELECT count(*) FROM revisions") == 5 + 1
        assert list(integrity.broken_rules(sql)) == []


def test_traffic_and_answers_to_a_set_never_share_a_run(admin):
    answers = jsonl([{"question": "在吗", "answer": "在"}])
    import_answers(admin, answers, "v1")
    with pytest.raises(InputError, match="Choose another name for traffic"):
        import_traces(admin, langfuse(), "v1")
    import_traces(admin, langfuse(), "live")
    with pytest.raises(InputError, match="Row 1 is not one of the answers"):
        import_answers(admin, answers, "live")


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx"])
def test_an_exported_run_comes_back_with_its_grades(admin, format):
    import_traces(admin, langfuse(), "live", address="https://lf.example")
    import_answers(admin, jsonl([{"answer_id": "t2", "grade": "fail", "reviewer": "r1"}]), "live")
    file, before = export_reviews(admin, "live", format).file, turns(admin)
    archive.set_archived(admin, "run", "live", archived=True)
    archive.purge(admin, "run", "live")
    import_traces(admin, [file], "copy")
    assert import_answers(admin, file, "copy").grades == 1
    assert turns(admin, "copy") == before


def test_a_real_phoenix_export_and_its_later_annotations(admin):
    done = import_traces(
        admin, [sample("phoenix-spans.csv")], "live", address="http://px:6006/projects/a"
    )
    assert (done.added, done.left_out) == (4, 1)
    assert import_traces(admin, [sample("phoenix-annotations.csv")], "live").rated == 2
    found = turns(admin)
    assert [
        ([c["source_doc"] for c in r["contexts"]], r.get("user_rating")) for r in found.values()
    ] == [
        *((["退款.md", "运费.md"], 1), (["运费.md"], 0), (["发票.md"], None), (["运费.md"], None)),
    ]
    assert all(
        row["trace_url"] == f"http://px:6006/redirects/traces/{k}" for k, row in found.items()
    )


def test_the_command_and_python_import_several_files(command, tmp_path):
    paths = sorted(FOLDER.glob("langfuse-*"))
    said = command("import", "traces", *paths, "--run", "live", "--no-mask").stderr
    assert "5 added" in said and "Masking is off" in said
    assert json.loads(command("report", "--run", "live", "--json").stdout)["run"] == "live"
    with evalcore.open(tmp_path / "served") as workspace:
        assert workspace.import_traces(paths, "live").known == 5
        assert workspace.import_traces([{"question": "在吗", "answer": "在"}], "live").added == 1
    hint = command("import", "answers", FOLDER / "phoenix-annotations.csv", "--run", "x", expect=2)
    assert "import traces" in hint.stderr


def test_the_new_fields_of_an_answer_stay_metadata_where_they_are_a_teams_own(admin):
    file = File(
        "answers.csv",
        "question,answer,answer_id,asked_at,trace_url,first_token_ms\n"
        "a,b,1,2026-11-03 17:12+08:00,https://lf.example/t/1,420 ms\n"
        "c,d,2,门店,javascript:alert(1),fast\n"
        "e,f,3,0001-01-01T00:00+08:00,,\n".encode(),
    )
    import_answers(admin, file, "v1")
    right, own, early = turns(admin, "v1").values()
    names = ("asked_at", "trace_url", "first_token_ms")
    assert [right[name] for name in names] == [
        "2026-11-03T09:12:00Z",
        "https://lf.example/t/1",
        420,
    ]
    assert own["metadata"] == dict(zip(names, ("门店", "javascript:alert(1)", "fast"), strict=True))
    assert own.keys().isdisjoint(names) and "asked_at" in early["metadata"]


def test_a_metric_of_your_own_and_a_frame_have_the_new_fields(tmp_path):
    def is_whole(row):
        asked = datetime.fromisoformat(row["asked_at"])
        return (asked.hour, row["trace_url"], row["first_token_ms"]) == (
            9,
            "https://a.example",
            420,
        )

    given = {
        "question": "a",
        "answer": "b",
        "trace_url": "https://a.example",
        "first_token_ms": 420,
    }
    with evalcore.open(tmp_path) as workspace:
        frame = pd.DataFrame([given | {"asked_at": pd.Timestamp("2026-11-03 17:12+08:00")}])
        workspace.import_answers(frame, "v1")
        workspace.import_answers(workspace.reviews("v1"), "v2")
        assert workspace.report("v2", metrics=[is_whole]).metrics["is_whole"].value == 1


def test_a_log_that_repeats_its_earlier_turns_keeps_their_ratings(admin):
    said = [{"role": ("user", "assistant")[n % 2], "content": str(n)} for n in range(4)]
    rows = [{"session_id": "s", "messages": said[:n], "rating": r} for n, r in ((2, -1), (4, 1))]
    import_traces(admin, [jsonl(rows)], "live")
    assert [row["user_rating"] for row in turns(admin).values()] == [0, 1]


def test_a_regenerated_answer_does_not_follow_the_one_that_it_replaced(admin):
    common = {"conversation_id": "c", "inputs": {}}
    rows = [
        common | {"id": id_, "query": "q", "answer": id_, "parent_message_id": parent}
        for id_, parent in (("a", None), ("b", "a"), ("again", "a"), ("c", "again"))
    ]
    import_traces(admin, [jsonl(rows)], "live", address="https://dify.example/app/1/overview")
    last = turns(admin)["c"]
    assert [each["content"] for each in last["history"][1::2]] == ["a", "again"]
    assert last["trace_url"] == "https://dify.example/app/1/logs?conversation_id=c"
