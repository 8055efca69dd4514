"""Models that the other layers call: LLMs behind an endpoint, and local ones."""
