"""Vet golden questions, check the LLM judge against people, and gate RAG releases."""
