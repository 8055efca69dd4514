"""Automatic raters: rubrics, prompts, reply reading, and the LLM and local judges."""
