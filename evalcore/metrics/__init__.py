"""Per-answer measures of retrieval and of text. None means that one does not apply."""
