"""Where an LLM is, and how to call it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Endpoint:
    """An OpenAI-compatible server and one of its models. Its key is kept apart, never here.

    Prices are per million tokens, in whatever currency the user pays in.
    """

    model: str
    base_url: str | None = None
    extra_body: dict[str, Any] = field(default_factory=dict)
    timeout: float = 120.0
    input_price: float | None = None
    output_price: float | None = None
