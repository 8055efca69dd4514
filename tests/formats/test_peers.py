"""Other tools' formats. checks/peer_formats runs the exports through the tools themselves."""

import io
import json
import zipfile
from collections import Counter

import pytest

from evalcore.domain.answers import Answer, Context
from evalcore.domain.errors import InputError
from evalcore.domain.files import File
from evalcore.domain.questions import Evidence, Golden, Turn
from evalcore.domain.ratings import Verdict
from evalcore.domain.rows import AnswerRow, QuestionRow, RecordedGrade, RecordedVerdict
from evalcore.formats.reading import read_answers, read_mapped, read_questions
from evalcore.formats.writing import write_answers, write_questions

GOLDEN = Golden(
    "年假几天？", ("5 天", "五天"), ("手册.md",), (Evidence("年假 | 5 天", "手册.md"),), ("假",)
)
QUESTION = QuestionRow(GOLDEN, "q1", "approved")
ANSWER = AnswerRow(
    GOLDEN,
    Answer("十天", (Context("a|b", "手册.md"), Context("c"))),
    verdicts=(RecordedVerdict("judge", "correctness", Verdict("fail", "wrong number")),),
    grades=(RecordedGrade("reviewer-1", "correctness", "fail"),),
)


def jsonl(*rows):
    return File("rows.jsonl", "\n".join(map(json.dumps, rows)).encode())


def load(path):
    return File(path.name, path.read_bytes())


@pytest.mark.parametrize(
    ("format", "answers", "quotes", "sources", "lost"),
    [
        ("llamaindex", 1, 1, 0, "id, source_doc, category, status"),
        ("langchain", 1, 0, 0, "id, source_doc, evidence, category, status"),
        ("ragas", 1, 1, 0, "id, source_doc, category, status"),
        ("deepeval", 1, 1, 1, "id, category, status"),
        ("promptfoo", 1, 1, 1, "status"),
        ("openai-evals", 2, 0, 0, "id, source_doc, evidence, category, status"),
        ("beir", 0, 1, 1, "golden_answer, evidence, category, status"),
    ],
)
def test_questions_out_and_in(format, answers, quotes, sources, lost):
    written = write_questions([QUESTION], format, "set")
    golden = read_questions(written.file)[0].golden
    assert golden.golden_answers == GOLDEN.golden_answers[:answers]
    assert [each.quote for each in golden.evidence] == ["年假 | 5 天"] * quotes
    assert golden.source_docs == GOLDEN.source_docs[:sources]
    assert written.left_out[0] == f"This format has no place for: {lost}."
    assert any("Only the first" in each for each in written.left_out) == (answers == 1)


@pytest.mark.parametrize(
    ("format", "tool", "golden", "contexts", "labels"),
    [
        ("llamaindex", "LlamaIndex", (), True, ["fail"]),
        ("langchain", "LangChain", ("5 天",), False, ["fail"]),
        ("ragas", "Ragas", ("5 天",), True, []),
        ("deepeval", "DeepEval", ("5 天",), True, []),
        ("promptfoo", "promptfoo", ("5 天",), False, []),
    ],
)
def test_answers_out_and_in(format, tool, golden, contexts, labels):
    written = write_answers([ANSWER], format, "run")
    row = read_answers(written.file)[0]
    assert read_mapped(written.file, "answers").peer.title == tool
    assert (row.answer.text, row.golden.golden_answers) == ("十天", golden)
    assert row.answer.contexts == ((Context("a|b"), Context("c")) if contexts else None)
    assert [each.verdict.label for each in row.verdicts] == labels
    assert "grades" in written.left_out[0]


def test_a_format_without_answers_says_so():
    with pytest.raises(InputError, match="cannot be exported as “beir”"):
        write_answers([ANSWER], "beir", "run")


def test_langchain_pairs_and_grades():
    pair = read_questions(jsonl({"qa_pairs": {"query": "q", "answer": "a"}}))[0]
    assert pair.golden == Golden("q", ("a",))
    replies = ["GRADE: INCORRECT", " CORRECT", "I cannot say if it is correct"]
    rows = read_answers(jsonl(*({"query": "q", "result": "r", "results": r} for r in replies)))
    assert [row.verdicts[0].verdict.label for row in rows] == ["fail", "pass", None]


def test_llamaindex_says_who_wrote_the_question():
    rows = read_questions(
        jsonl(*({"query": "q", "query_by": {"type": t}} for t in ("AI", "human")))
    )
    assert [row.golden.origin for row in rows] == ["generated", "expert"]


def test_an_invalid_llamaindex_result_is_unscored():
    result = {"query": "q", "response": "r", "passing": True, "invalid_result": True, "score": 4.0}
    row = read_answers(jsonl(result))[0]
    assert (row.verdicts[0].verdict.label, row.answer.metadata) == (None, {"score": 4.0})


def test_old_ragas_csv():
    text = 'question,ground_truth,answer,contexts\nq,golden,said,"[\'a\', ""b\'s""]"\n'
    row = read_answers(File("a.csv", text.encode()))[0]
    assert row.golden == Golden("q", ("golden",))
    assert row.answer == Answer("said", (Context("a"), Context("b's")))


def test_deepeval_joins_contexts_with_a_bar():
    case = {"input": "q", "actual_output": "a", "context": "x|y", "retrieval_context": "y|z"}
    row = read_answers(jsonl(case))[0]
    assert row.golden.evidence == (Evidence("x"), Evidence("y"))
    assert row.answer.contexts == (Context("y"), Context("z"))


def test_deepevals_source_marker_names_the_document():
    marked = "deepeval_source=手册.pdf,deepeval_context=甲,\n乙"
    for written in ([marked, "丙"], f"{marked}|丙"):
        case = {"input": "q", "actual_output": "a", "retrieval_context": written}
        contexts = read_answers(jsonl(case))[0].answer.contexts
        assert contexts == (Context("甲,\n乙", "手册.pdf"), Context("丙"))


def test_only_a_promptfoo_assertions_whole_answer_is_golden():
    rules = [
        {"type": "contains", "value": "十"},
        {"type": "equals", "value": "file://expected.txt"},
        {"type": "similar", "value": "{{ missing }}"},
        {"type": "factuality", "value": "It is {{ answer | upper }}"},
    ]
    checks = [{"type": "factuality", "value": "{{answer}}"}, *rules]
    case = {"vars": {"question": "q", "answer": "十天"}, "assert": checks}
    golden = read_questions(jsonl(case))[0].golden
    assert golden == Golden("q", ("十天",), metadata={"assert": rules})


def test_promptfoo_configuration():
    text = """
prompts: ['{{question}}']
providers: [{id: echo}]
tests:
  - vars: {question: "Extension?"}
    assert: [{type: equals, value: 007}, {type: llm-rubric, value: is polite}]
"""
    golden = read_questions(File("promptfooconfig.yaml", text.encode()))[0].golden
    rules = [{"type": "llm-rubric", "value": "is polite"}]
    assert golden == Golden("Extension?", ("007",), metadata={"assert": rules})


def test_promptfoo_is_not_handed_a_file_or_a_template():
    rows = [QuestionRow(Golden("file://notes.txt", ("{{ env.NAME }}",)))]
    written = write_questions(rows, "promptfoo", "set")
    test = json.loads(written.file.content)[0]
    assert not test["vars"]["question"].startswith("file://")
    assert "{{" not in test["assert"][0]["value"]
    assert "invisible space" in written.left_out[0]
    assert read_questions(written.file) == rows


def test_openai_evals_has_the_history_in_its_input():
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "q"}]
    row = read_questions(jsonl({"input": chat, "ideal": ["a", "b"]}))[0]
    assert row.golden == Golden("q", ("a", "b"), history=(Turn("system", "Be brief."),))


def test_beir_holds_every_document():
    documents = {"手册.md": "全文", "other.md": "unasked"}
    written = write_questions([QUESTION, QuestionRow(Golden("q"))], "beir", "set", documents)
    archive = zipfile.ZipFile(io.BytesIO(written.file.content))
    corpus = map(json.loads, archive.read("corpus.jsonl").splitlines())
    assert {entry["_id"]: entry["text"] for entry in corpus} == documents
    assert archive.read("qrels/test.tsv").decode() == "query-id\tcorpus-id\tscore\nq1\t手册.md\t1\n"
    assert written.left_out[-1] == "BEIR skips questions that have no source document: 1."


def test_beir_qrels_without_a_header_lose_no_row_silently():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("set/queries.jsonl", '{"_id": "1", "text": "q"}')
        archive.writestr("set/qrels/test.tsv", "q1\td\t1\n")
    with pytest.raises(InputError, match="needs the header line"):
        read_questions(File("set.zip", content.getvalue()))


@pytest.mark.parametrize(
    ("name", "count", "with_evidence"),
    [
        ("deepeval_goldens.csv", 4, 4),
        ("llamaindex_rag_dataset.json", 91, 91),
        ("ragas_testset.csv", 12, 12),
    ],
)
def test_files_that_their_users_saved(public_data, name, count, with_evidence):
    found = [row.golden for row in read_questions(load(public_data / "peer_files" / name))]
    assert [len(golden.golden_answers) for golden in found] == [1] * count
    assert sum(bool(golden.evidence) for golden in found) == with_evidence
    assert not any(each.quote.startswith("['") for golden in found for each in golden.evidence)


def test_a_file_with_one_broken_row_is_read_with_a_warning(public_data):
    file = load(public_data / "peer_files/ragas_doc_qa.csv")
    assert len(read_questions(file)) == 66
    assert [each[:7] for each in read_mapped(file, "questions").table.warnings] == ["Row 52 "]


def test_nq301_as_published(public_data):
    raw = public_data / "nq301/raw"
    clean = read_answers(load(public_data / "nq301/answers.jsonl"))
    people = {f"annotator{n}": "grade" for n in (1, 2, 3)}
    graded = read_answers(load(raw / "NQ301_human.tsv"), people)
    assert Counter(g.reviewer for row in graded for g in row.grades) == Counter(
        g.reviewer for row in clean for g in row.grades
    )
    judged = read_answers(load(raw / "NQ301_gpt-4.tsv"), {"Acceptable?": "verdict"})
    assert Counter(v.verdict.label for row in judged for v in row.verdicts) == {
        "Yes": 768,
        "No": 720,
    }
    for path in raw.glob("*.jsonl"):
        rows = read_answers(load(path))
        assert sum(bool(row.golden.golden_answers and row.answer.text) for row in rows) == 301
    with pytest.raises(InputError, match="Row 2: It has 4 cells under 5 headers"):
        read_answers(load(raw / "NQ301_text-davinci-003.tsv"))
