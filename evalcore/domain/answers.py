"""What a RAG system said, and what it retrieved to say it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar

from evalcore.domain.fields import declare, fields_of
from evalcore.domain.messages import Message


@dataclass(frozen=True, slots=True)
class Context:
    ORIGINAL_FIELDS: ClassVar = ("text", "source_doc")

    text: str
    source_doc: str | None = None
    score: float | None = None
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    """A system's text or its failure.

    `text` is None when the system gave none: it failed, or it only retrieves. An empty string
    is an answer. `contexts` are in rank order, and None when they were not reported, which is
    not an empty retrieval.
    """

    ORIGINAL_FIELDS: ClassVar = (
        *("text", "contexts", "error", "model"),
        *("latency_ms", "user_rating", "metadata"),
    )

    text: str | None = declare(
        Message("The system's answer"),
        "answer",
        "model_answer system_answer generated_answer actual_answer predicted_answer "
        "rag_answer ai_answer llm_answer bot_answer model_response model_output "
        "prediction response actual_output output 模型回答 系统回答 实际回答 模型答案 系统答案 "
        "生成答案 ai回答 ai答案 rag回答 rag答案 大模型回答 机器人回答 模型回复 模型输出 "
        "回答 答案",
        header="answer",
        always_written=True,
    )
    contexts: tuple[Context, ...] | None = declare(
        Message("Retrieved contexts"),
        "contexts",
        "retrieved_contexts retrieval_context context 检索内容 检索结果 召回内容 上下文",
    )
    error: str | None = declare(Message("The system's error"), "error", "错误 错误信息")
    model: str | None = declare(Message("Model"), "name", "模型")
    latency_ms: float | None = declare(Message("Latency (ms)"), "number")
    user_rating: float | None = declare(Message("User's rating"), "rating", "用户评分")
    metadata: dict[str, Any] = declare(Message("Metadata"), "metadata")
    conversation_id: str | None = declare(Message("Conversation id"), "name", "对话编号 会话编号")
    asked_at: datetime | None = declare(Message("Asked at"), "moment", "提问时间")
    trace_url: str | None = declare(Message("Trace"), "name", "追踪链接")
    first_token_ms: float | None = declare(Message("Time to first token (ms)"), "number")


ANSWER_FIELDS = fields_of(Answer)
