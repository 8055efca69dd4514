"""The runs that a workspace holds."""

from itertools import count

from evalcore.domain.collections import Run, RunProgress
from evalcore.domain.user_ratings import RatingScale
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import answer_search, archive, run_progress, runs


@workflow("reviewer")
def list_runs(caller: Caller) -> list[Run]:
    with caller.db.read() as sql:
        return runs.listed(sql)


@workflow("reviewer")
def list_progress(caller: Caller) -> list[tuple[Run, RunProgress]]:
    """Newest first."""
    with caller.db.read() as sql:
        progress_by_run = run_progress.of_runs(sql)
        return [(run, progress_by_run[run.id]) for run in runs.listed(sql)]


@workflow("reviewer")
def rating_scale_of(caller: Caller, run: str) -> RatingScale | None:
    """None if no user has rated any of its answers."""
    with caller.db.read() as sql:
        return answer_search.rating_scale(sql, runs.named(sql, run).id)


@workflow("reviewer")
def free_name(caller: Caller, stem: str) -> str:
    """A name that no run has, archived ones included."""
    with caller.db.read() as sql:
        taken = archive.listed(sql, "run", archived=False) | archive.listed(
            sql, "run", archived=True
        )
    return next(name for n in count(1) if (name := f"{stem}-{n}") not in taken)
