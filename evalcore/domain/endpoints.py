"""Where an LLM is, and how to call it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Endpoint:
    """An OpenAI-compatible server and one of its models. Its key is kept apart, never here.

    `per_minute` limits the calls. Prices are per million tokens, in the user's own currency.
    """

    model: str
    base_url: str | None = None
    extra_body: dict[str, Any] = field(default_factory=dict)
    timeout: float = 120.0
    per_minute: float | None = None
    input_price: float | None = None
    output_price: float | None = None

    def cost(self, tokens_in: int, tokens_out: int) -> float | None:
        if self.input_price is None and self.output_price is None:
            return None
        return (tokens_in * (self.input_price or 0) + tokens_out * (self.output_price or 0)) / 1e6
