"""What a RAG system said, and what it retrieved to say it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Context:
    text: str
    source_doc: str | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    """A system's text or its failure.

    `text` is None when the system gave none: it failed, or it only retrieves. An empty string
    is an answer. `contexts` are in rank order, and None when they were not reported, which is
    not an empty retrieval.
    """

    text: str | None = None
    contexts: tuple[Context, ...] | None = None
    error: str | None = None
    model: str | None = None
    latency_ms: float | None = None
    user_rating: float | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
