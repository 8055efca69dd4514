"""Scoring runs before a report: on a user's functions here, and on the other metrics in a job."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from evalcore.client.connection import Connection
from evalcore.client.user_code import Code, load_function, metric_name
from evalcore.metrics.custom import measure_with
from evalcore.workflows.reports.measuring import cases_of, save_scores, start_measuring
from evalcore.workflows.reports.scope import default_names

_HOW_TO_SKIP = (
    "Semantic similarity embeds every answer with the local model, which can take minutes. To skip "
    "it, stop this and add --no-similarity (in Python, similarity=False). What is done is kept."
)


def score(
    connection: Connection,
    runs: Sequence[str],
    ks: list[int],
    metrics: Sequence[Code],
    *,
    similarity: bool = True,
) -> list[str] | None:
    """Returns the names of the metrics, or None for the default ones."""
    names = list(map(metric_name, metrics))
    for run in runs:
        for code in (each for each in metrics if each not in names):
            values: dict[int, float | None] = {}
            with redirect_stdout(sys.stderr):  # What a user's code prints is no part of a report.
                function = load_function(code)
                while cases := connection.call(cases_of, run, len(values)):
                    values |= {key: measure_with(function, case) for key, case in cases.items()}
            connection.call(save_scores, run, metric_name(code), values)
        if job := connection.call(start_measuring, run, names or default_names(ks)):
            connection.follow(job)
        with_model = default_names(ks, models=True) if similarity and not names else []
        if with_model and (job := connection.call(start_measuring, run, with_model)):
            connection.follow(job, _HOW_TO_SKIP)
    return names or None
