"""Real LlamaIndex and LangChain systems, with those frameworks' stand-ins for the models."""

from langchain_classic.chains import RetrievalQA, create_retrieval_chain
from langchain_classic.chains.combine_documents import create_stuff_documents_chain
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import FakeListChatModel
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import Document as LlamaDocument
from llama_index.core import VectorStoreIndex
from llama_index.core.base.llms.types import CompletionResponse, LLMMetadata
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import CustomLLM

ANSWER = "十天"
DOCUMENTS = {"报销.md": "差旅发票须在当月报销。", "请假.md": "员工每年有十天年假。"}


def vector(text):
    return [0.1, float("年假" in text), float("报销" in text)]


class LlamaEmbedding(BaseEmbedding):
    def _get_text_embedding(self, text):
        return vector(text)

    def _get_query_embedding(self, query):
        return vector(query)

    async def _aget_query_embedding(self, query):
        return vector(query)


class LlamaModel(CustomLLM):
    @property
    def metadata(self):
        return LLMMetadata()

    def complete(self, prompt, **_):
        return CompletionResponse(text=ANSWER)

    def stream_complete(self, prompt, **_):
        return (CompletionResponse(text=ANSWER, delta=piece) for piece in ANSWER)


class ChainEmbeddings(Embeddings):
    def embed_documents(self, texts):
        return [vector(text) for text in texts]

    def embed_query(self, text):
        return vector(text)


index = VectorStoreIndex.from_documents(
    [LlamaDocument(text=text, metadata={"file_name": name}) for name, text in DOCUMENTS.items()],
    embed_model=LlamaEmbedding(),
)
engine = index.as_query_engine(llm=LlamaModel())
streaming_engine = index.as_query_engine(llm=LlamaModel(), streaming=True)
llama_retriever = index.as_retriever()

model = FakeListChatModel(responses=[ANSWER])
store = InMemoryVectorStore.from_documents(
    [Document(text, metadata={"source": f"docs/{name}"}) for name, text in DOCUMENTS.items()],
    ChainEmbeddings(),
)
retriever = store.as_retriever()
qa = RetrievalQA.from_chain_type(model, retriever=retriever, return_source_documents=True)
prompt = ChatPromptTemplate.from_template("{context}\n\n{input}")
chain = create_retrieval_chain(retriever, create_stuff_documents_chain(model, prompt))


async def ask_chain(question):
    return await chain.ainvoke({"input": question})


def stream_chain(question):
    yield from chain.stream({"input": question})


def astream_chain(question):
    return chain.astream({"input": question})


def stream_chat(question):
    return index.as_chat_engine("context", llm=LlamaModel()).stream_chat(question)


async def astream_chat(question):
    return await index.as_chat_engine("context", llm=LlamaModel()).astream_chat(question)
