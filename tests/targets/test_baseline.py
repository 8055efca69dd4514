import pytest

from benchmarks.baseline import hit_rates
from evalcore.domain.errors import InputError, WorkError
from evalcore.domain.refusals import is_refusal
from evalcore.targets.baseline import Baseline
from evalcore.targets.retrieval import Index, chunks_of
from tests.support.asking import ask
from tests.support.llm_server import LLMServer

DOCUMENTS = {
    "请假.md": "😀员工每年有十天年假。病假须提交医院的诊断证明。事假须提前一天申请。",
    "travel.md": "Book trains through the portal. Hotels cost at most 120 euros a night.",
}


def test_chunks_know_their_place():
    chunks = chunks_of(DOCUMENTS, 20, overlap=5)
    assert len(chunks) > 4
    for chunk in chunks:
        assert DOCUMENTS[chunk.document][chunk.start : chunk.end] == chunk.text
        assert len(chunk.text) <= 20


def test_an_index_of_nothing_finds_nothing():
    assert Index([]).search("年假") == Index(chunks_of({"a": "?!"}, 20)).search("年假") == []
    assert Index(chunks_of(DOCUMENTS, 20)).search("?") == []


def test_without_a_model_the_answer_is_the_best_sentence():
    answer = ask({"kind": "baseline"}, "病假需要什么证明？", documents=DOCUMENTS)
    assert answer.text == "病假须提交医院的诊断证明。"
    assert [context.source_doc for context in answer.contexts] == ["请假.md"]


@pytest.mark.parametrize("question", ["Wifi password?", "停车费？"])
def test_it_refuses_when_it_finds_nothing(question):
    answer = ask({"kind": "baseline"}, question, documents=DOCUMENTS)
    assert answer.contexts == ()
    assert is_refusal(answer.text)


def test_it_needs_documents():
    with pytest.raises(InputError, match="Import some first"):
        ask({"kind": "baseline"})


def test_a_model_sees_the_passages_only_in_the_baseline():
    with LLMServer(lambda request: "<think>嗯</think>诊断证明[1]", key="sk-right") as server:
        settings = {"model": "scripted", "base_url": server.url}
        with_passages = ask({"kind": "baseline", **settings}, key="sk-right", documents=DOCUMENTS)
        alone = ask({"kind": "chat", **settings}, key="sk-right")
        with pytest.raises(WorkError, match="key"):
            ask({"kind": "chat", **settings}, key="sk-wrong")
    assert (with_passages.text, with_passages.model) == ("诊断证明[1]", "scripted")
    assert f"[1] 请假.md\n{DOCUMENTS['请假.md']}" in server.requests[0].prompt
    assert (alone.contexts, server.requests[1].prompt) == (None, "病假需要什么证明？")


@pytest.mark.models
@pytest.mark.parametrize("settings", [{"method": "embeddings"}, {"method": "both", "rerank": True}])
def test_embeddings_find_what_shares_no_word(settings):
    answer = ask({"kind": "baseline", **settings}, "住酒店每晚最多多少钱？", documents=DOCUMENTS)
    assert answer.contexts[0].source_doc == "travel.md"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_bm25_finds_xquads_documents(public_data, language):
    by_document, _ = hit_rates(public_data / "xquad", language, Baseline())
    assert by_document >= 0.97
