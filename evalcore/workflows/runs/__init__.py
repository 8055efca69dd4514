"""Asking a system, measuring its answers, comparing runs, and gating a release."""
