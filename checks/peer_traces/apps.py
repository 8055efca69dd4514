"""Small real RAG apps in LlamaIndex and LangChain. Only their models are scripted."""

from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnablePassthrough
from llama_index.core import VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import CompletionResponse, CustomLLM, LLMMetadata
from llama_index.core.llms.callbacks import llm_completion_callback
from llama_index.core.postprocessor import LLMRerank
from llama_index.core.schema import TextNode

PASSAGES = {
    "退款.md": "退款在七个工作日内原路退回。",
    "运费.md": "订单满九十九元免运费，退款时运费不退。",
    "发票.md": "发票在收货后三十天内申请。",
}
_TOPICS = ("退款", "运费", "发票")


def likeness(question: str, text: str) -> float:
    asked, found = _vector(question), _vector(text)
    return sum(a * b for a, b in zip(asked, found, strict=True)) / sum(found)


def _vector(text: str) -> list[float]:
    return [text.count(topic) + 0.01 for topic in _TOPICS]


class _Embedding(BaseEmbedding):
    def _get_text_embedding(self, text):
        return _vector(text)

    def _get_query_embedding(self, query):
        return _vector(query)

    async def _aget_query_embedding(self, query):
        return _vector(query)


class _Scripted(CustomLLM):
    reply: str

    @property
    def metadata(self):
        return LLMMetadata(model_name="scripted")

    @llm_completion_callback()
    def complete(self, prompt, formatted=False, **kwargs):
        return CompletionResponse(text=self.reply)

    @llm_completion_callback()
    def stream_complete(self, prompt, formatted=False, **kwargs):
        yield CompletionResponse(text=self.reply, delta=self.reply)


def llamaindex_index():
    nodes = [
        TextNode(text=text, id_=f"node-{n}", metadata={"file_name": name})
        for n, (name, text) in enumerate(PASSAGES.items())
    ]
    for node in nodes:
        node.excluded_embed_metadata_keys = ["file_name"]
    return VectorStoreIndex(nodes, embed_model=_Embedding())


def query_engine(index, reply: str, *, rerank: bool = False):
    """It retrieves two passages. Its reranker keeps only the second of them."""
    rerankers = [LLMRerank(llm=_Scripted(reply="Doc: 2, Relevance: 9"), top_n=1)] if rerank else []
    llm = _Scripted(reply=reply)
    return index.as_query_engine(llm=llm, similarity_top_k=2, node_postprocessors=rerankers)


def chat_engine(index, reply: str):
    llm = _Scripted(reply=reply)
    return index.as_chat_engine(chat_mode="context", llm=llm, similarity_top_k=1)


class _Retriever(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        if "故障" in query:
            raise ConnectionError("The index is down")
        best = max(PASSAGES, key=lambda name: likeness(query, PASSAGES[name]))
        return [Document(PASSAGES[best], metadata={"source": best})]


def chain(reply: str):
    prompt = ChatPromptTemplate([("system", "{context}"), ("human", "{question}")])
    found = RunnablePassthrough.assign(context=(lambda given: given["question"]) | _Retriever())
    return found | prompt | FakeListChatModel(responses=[reply]) | StrOutputParser()
