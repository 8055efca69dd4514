"""Recording who has seen which verdicts, so that the app knows whether a grade is blind."""

from collections.abc import Sequence

from evalcore.runtime.caller import Caller, workflow
from evalcore.store import grades
from evalcore.workflows.review.reviewers import reviewer_name


@workflow("reviewer")
def note_shown(caller: Caller, answer_ids: Sequence[int]) -> None:
    """Call this before showing a verdict or someone's grade for these answers, on any screen."""
    if answer_ids:
        with caller.db.write("quick") as sql:
            grades.expose(sql, reviewer_name(caller), answer_ids)
