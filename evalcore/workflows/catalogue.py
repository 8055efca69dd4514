"""What a workspace holds, by name."""

from evalcore.domain.collections import QuestionSet, Run
from evalcore.domain.errors import NotFoundError
from evalcore.domain.rubrics import Rubric
from evalcore.judges.rubrics import BUILT_IN
from evalcore.store import rubrics, runs, sets
from evalcore.workflows.caller import Caller, workflow


@workflow("reviewer")
def list_sets(caller: Caller) -> list[QuestionSet]:
    with caller.db.read() as sql:
        return sets.listed(sql)


@workflow("reviewer")
def list_runs(caller: Caller) -> list[Run]:
    with caller.db.read() as sql:
        return runs.listed(sql)


@workflow("reviewer")
def list_rubrics(caller: Caller) -> dict[str, Rubric]:
    """The built-in rubrics as the team has changed them, then the team's own."""
    with caller.db.read() as sql:
        return BUILT_IN | rubrics.saved(sql)


@workflow("reviewer")
def rubric_named(caller: Caller, name: str) -> Rubric:
    known = list_rubrics(caller)
    if name not in known:
        raise NotFoundError(
            "There is no rubric named “{name}”. Rubrics: {known}", name=name, known=", ".join(known)
        )
    return known[name]
