"""The parts of the screens that run a system, show its results and compare runs."""
