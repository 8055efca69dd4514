"""Ways to ask a RAG system a question."""
