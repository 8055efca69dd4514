"""Each tool's shapes of export, and what one broken trace costs."""

import csv
import gzip
import io
import json
import re

import pandas as pd
import pytest

from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.formats.traces import payloads, read_traffic, tool_of, user_ratings
from evalcore.formats.traces.traffic import Score
from tests.support.traffic import jsonl, langfuse, rows_in


def read(*files, **mapping):
    return read_traffic(files, {path: held for held, path in mapping.items()})[1]


def said(traffic):
    return {turn.key: (turn.question, turn.answer.text) for turn in traffic.turns}


def reasons(traffic):
    return [(loss.trace, loss.reason) for loss in traffic.losses]


def ratings(traffic):
    chosen = user_ratings.choose(traffic.scores, None, None).by_target
    return {target: score.value for target, score in chosen.items()}


def as_table_csv(rows):
    """Langfuse's tables write every cell as JSON, so a text has quotation marks of its own."""
    text, headers = io.StringIO(), list(dict.fromkeys(key for row in rows for key in row))
    cells = ([json.dumps("" if r.get(h) is None else r[h]) for h in headers] for r in rows)
    csv.writer(text).writerows([headers, *cells])
    return File("export.csv", text.getvalue().encode())


def as_blob(rows):
    def cell(key, value):
        if key in ("input", "output") and value is not None:
            return json.dumps(value)
        is_time = key == "timestamp" or key.endswith("Time")
        return value.replace("T", " ").replace("Z", "000") if is_time else value

    snake = [{re.sub("([A-Z])", r"_\1", k).lower(): cell(k, v) for k, v in r.items()} for r in rows]
    return File("export.jsonl.gz", gzip.compress(jsonl(snake).content))


@pytest.mark.parametrize(
    "write",
    [
        as_table_csv,
        as_blob,
        lambda rows: File("a.json", json.dumps(rows, indent=1).encode("utf-16")),
        lambda rows: File("a.json", json.dumps({"data": rows, "meta": {"page": 1}}).encode()),
        lambda rows: jsonl([{"data": rows[:2], "meta": {}}, {"data": rows[2:], "meta": {}}]),
    ],
)
def test_every_form_of_langfuses_export_reads_alike(write):
    expected = read(*langfuse())
    found = read(*(write(rows_in(file)) for file in langfuse()))
    assert (found.turns, found.losses, ratings(found)) == (expected.turns, [], {"t1": 1, "t2": 0})


def test_observations_alone_or_inside_their_trace_are_enough():
    whole, (traces, observations) = read(*langfuse()), map(rows_in, langfuse()[:2])
    assert said(read(*langfuse("observations"))) == said(whole)
    inside = [each for each in observations if each["traceId"] == "t1"]
    for one in (
        traces[-1] | {"observations": inside},
        {"trace": traces[-1], "observations": inside},
    ):
        assert read(File("t.json", json.dumps(one, indent=1).encode())).turns == whole.turns[-1:]


def test_a_column_of_scores_yields_to_their_own_export():
    traces = [
        row | {"user-feedback": [1], "toxicity": [0.1]} for row in rows_in(*langfuse("traces"))
    ]
    assert set(ratings(read(jsonl(traces))).values()) == {1}
    assert ratings(read(jsonl(traces), *langfuse("scores"))) == {"t1": 1, "t2": 0}


def test_a_broken_trace_costs_only_itself():
    lines = langfuse("observations")[0].content.splitlines()
    lines = [line for line in lines if b'"id": "t1-root"' not in line]
    lines = [line[:90] if b'"id": "t2-rank"' in line else line for line in lines]
    lines = [line.replace(b'"t3-root", "type": "RET', b'"gone", "type": "RET') for line in lines]
    found = read(File("cut.jsonl", b"\n".join(lines)))
    assert list(said(found)) == ["t4", "t5"]
    (second, invalid), first, third = reasons(found)
    assert second == "t2" and "not valid JSON" in invalid
    assert first == ("t1", "The trace's first span is not in the export.")
    assert third == ("t3", "Some of the trace's spans are not in the export.")


def test_an_input_of_a_teams_own_shape_is_reached_by_its_path():
    trace = rows_in(*langfuse("traces"))[-1] | {"input": {"form": {"body": "在吗"}, "shop": "a"}}
    lost = read(jsonl([trace]))
    assert "No question was found" in lost.losses[0].reason and "input.form.body" in lost.fields
    assert read(jsonl([trace]), question="input.form.body").turns[0].question == "在吗"


def span(id_, parent, kind, second, attributes):
    times = {"start_time": "2026-11-03T09:00:00Z", "end_time": f"2026-11-03T09:00:0{second}Z"}
    place = {"context": {"trace_id": "t", "span_id": id_}, "parent_id": parent}
    return {"name": id_, "span_kind": kind, **place, **times, "attributes": attributes}


@pytest.mark.parametrize(
    "kept",
    [
        {"reranker.output_documents.0.document.content": "乙"},
        {"reranker.output_documents": [{"document.content": "乙"}]},
        {"reranker": {"output_documents": [{"document": {"content": "乙"}}]}},
    ],
)
def test_openinference_flat_or_nested_under_a_web_servers_span(kept):
    first = {"name": "First Token Stream Event", "timestamp": "2026-11-03T09:00:03.5Z"}
    reply = {"llm.output_messages.0.message.content": "在", "input.value": "A long prompt"}
    spans = [
        span("llm", "app", "LLM", 4, reply) | {"events": [first]},
        span("rank", "app", "RERANKER", 3, kept),
        span("find", "app", "RETRIEVER", 2, {"retrieval.documents.0.document.content": "甲"}),
        span("app", "http", "CHAIN", 5, {"input": {"value": "在吗"}, "session": {"id": "s"}}),
        span("http", None, "UNKNOWN", 6, {"http.method": "POST"}),
    ]
    frame = pd.json_normalize(spans, max_level=1)
    for file in (jsonl(spans), File("spans.parquet", frame.to_parquet())):
        (turn,) = read(file).turns
        answer = turn.answer
        assert (turn.question, answer.text, answer.contexts[0].text) == ("在吗", "在", "乙")
        assert (answer.latency_ms, answer.first_token_ms, answer.conversation_id) == (
            6000,
            3500,
            "s",
        )


def test_a_retriever_whose_documents_were_hidden_reports_none():
    root = span("app", None, "CHAIN", 5, {"input.value": "在吗", "output.value": "在"})
    for attributes, contexts in (({}, None), ({"output.value": '{"documents": []}'}, ())):
        found = read(jsonl([root, span("find", "app", "RETRIEVER", 2, attributes)]))
        assert found.turns[0].answer.contexts == contexts


def test_difys_api_console_and_export():
    passage = {"document_name": "退款.md", "content": "七天", "score": 0.8, "segment_id": "c1"}
    message = {"conversation_id": "c", "inputs": {"shop": "a"}, "query": "多久？", "answer": "七天"}
    by_user, by_admin = (
        {"from_source": s, "rating": r} for s, r in (("user", "dislike"), ("admin", "like"))
    )
    api = message | {"id": "m1", "feedback": {"rating": "like"}, "retriever_resources": [passage]}
    console = message | {"id": "m2", "feedbacks": [by_user, by_admin], "created_at": 1793697120}
    console |= {"metadata": {"retriever_resources": [passage]}, "provider_response_latency": 1.5}
    exported = message | {"message_id": "m3", "feedback": [by_user], "retriever_resources": []}
    page = File("page.json", json.dumps({"limit": 20, "has_more": False, "data": [api]}).encode())
    found = read(page, jsonl([console]), jsonl([exported]))
    first, second, third = (turn.answer for turn in found.turns)
    assert ratings(found) == {"m1": 1, "m2": 0, "m3": 0}
    assert first.contexts == second.contexts and first.contexts[0].source_doc == "退款.md"
    assert (second.asked_at.isoformat(), second.latency_ms) == ("2026-11-03T09:12:00+00:00", 1500)
    assert third.contexts == () and read(jsonl([exported])).turns[0].answer.contexts is None


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def test_a_conversation_gives_each_answer_and_keeps_its_keys_as_it_grows():
    row = {"session_id": "s", "log": {"turns": chat("a", "b", "c", "d", "e")}, "rating": "👎"}
    found = read(
        jsonl([row, {"session_id": "x", "log": {"turns": chat("a")}}]), messages="log.turns"
    )
    first, second = found.turns
    assert list(said(found).values()) == [("a", "b"), ("c", "d")] and len(second.history) == 2
    assert (first.answer.user_rating, second.answer.user_rating) == (None, 0)
    assert second.answer.metadata == {} and len(found.losses) == 1
    assert read(jsonl([{"session_id": "s", "messages": chat("a", "b")}])).turns[0].key == first.key


def test_conversations_that_open_alike_are_still_two():
    turns = read(jsonl([{"messages": chat("a", "b", last, "d")} for last in "xy"])).turns
    assert len({turn.key for turn in turns}) == 4
    assert len({turn.answer.conversation_id for turn in turns}) == 2


def test_a_logged_request_gives_only_its_own_answer():
    reply = {"choices": [{"message": {"role": "assistant", "content": "d"}}]}
    found = read(jsonl([{"messages": chat("a", "b", "c"), "response": reply}]))
    assert list(said(found).values()) == [("c", "d")]


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ("[1] 七天", "[1] 七天"),
        ("[1]", "[1]"),
        (["七", "天"], "七天"),
        (
            {"messages": [{"type": "human", "content": "q"}, {"type": "ai", "content": "七天"}]},
            "七天",
        ),
        ({"messages": [{"type": "human", "content": "q"}]}, None),
        ({"content": [{"type": "text", "text": "七天"}], "role": "assistant"}, "七天"),
        ({"status": "ok", "took": 3}, None),
    ],
)
def test_answers_in_outputs(output, answer):
    assert payloads.answer_in(output) == answer


@pytest.mark.parametrize(
    ("name", "source", "taken"),
    [
        *(("user_feedback", "unknown", True), ("用户评分", "app", True), ("feedback", "app", True)),
        *(("feedback", "unknown", False), ("user_frustration", "app", False)),
        *(("user_feedback", "evaluator", False), ("user_feedback", "staff", False)),
    ],
)
def test_only_a_score_that_says_it_is_the_users_is_taken(name, source, taken):
    scores = [Score(name, source, "up", 1), Score(name, source, "down", -1)]
    chosen = user_ratings.choose(scores, None, None).by_target
    assert {k: each.value for k, each in chosen.items()} == ({"up": 1, "down": 0} if taken else {})


def test_files_of_two_tools_are_refused_and_a_file_of_answers_is_no_tools():
    answers = jsonl([{"id": 1, "timestamp": "2026-11-03", "input": "a", "output": "b"}])
    assert tool_of(answers) is None
    with pytest.raises(InputError, match=r"rows\.jsonl: It is not from the same tool"):
        read(*langfuse(), answers)


def test_an_empty_file_is_passed_over_but_an_unreadable_one_is_not():
    assert len(read(File("a.jsonl", b""), File("b.json", b"[]"), *langfuse()).turns) == 5
    with pytest.raises(InputError, match=r"b\.json: Row 1: It should be an object"):
        read(*langfuse(), File("b.json", b'["a"]'))


def test_a_request_and_its_reply_nested_in_a_log():
    row = {"id": 7, "input": {"messages": chat("a", "b", "c")}, "output": {"content": "d"}}
    for found in (read(jsonl([row])), read(jsonl([row]), messages="input.messages")):
        assert [(t.question, t.answer.text, len(t.history)) for t in found.turns] == [("c", "d", 2)]


def test_a_first_line_that_is_cut_costs_one_row():
    whole = langfuse("traces")[0].content
    for content in (whole[30:], whole[:30] + whole[whole.index(b"\n") :]):
        found = read(File("cut.jsonl", content))
        assert (len(found.turns), [loss.place.line for loss in found.losses]) == (4, [1])
