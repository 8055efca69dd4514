"""A set's runs over time, and the one that the team measures the others against."""

from evalcore.domain.collections import Run
from evalcore.domain.errors import ConflictError
from evalcore.runtime.caller import Caller, workflow
from evalcore.store import runs, settings

_MOST_RUNS = 20


@workflow("expert")
def pin_baseline(caller: Caller, set_id: int, run_name: str, seen: str | None = None) -> None:
    """`seen` names the run that the screen showed as pinned, and is empty if it showed none."""
    with caller.db.write() as sql:
        now = pinned_baseline(caller, set_id)
        if seen is not None and now and now.name not in (seen, run_name):
            raise ConflictError(
                "Someone has just pinned “{name}”. Pin again to replace it.", name=now.name
            )
        settings.put(sql, f"set/{set_id}/baseline", runs.named(sql, run_name).id)


@workflow("reviewer")
def pinned_baseline(caller: Caller, set_id: int) -> Run | None:
    with caller.db.read() as sql:
        pinned = settings.get(sql, f"set/{set_id}/baseline")
        return next((run for run in runs.listed(sql) if run.id == pinned), None)


@workflow("reviewer")
def usual_baseline(caller: Caller, run_name: str) -> Run | None:
    """The set's pinned run, or else its run before this one."""
    with caller.db.read() as sql:
        run = runs.named(sql, run_name)
        earlier = [e for e in runs.listed(sql) if e.set_id == run.set_id and e.id < run.id]
    pinned = pinned_baseline(caller, run.set_id)
    return pinned if pinned and pinned.id != run.id else next(iter(earlier), None)


@workflow("reviewer")
def history(caller: Caller, base: Run, new: Run) -> list[Run]:
    """The last runs on the sets of these two, and the two themselves, oldest first."""
    with caller.db.read() as sql:
        related = [run for run in runs.listed(sql) if run.set_id in (base.set_id, new.set_id)]
    kept = {run.id: run for run in (*related[:_MOST_RUNS], base, new)}
    return [kept[run_id] for run_id in sorted(kept)]
