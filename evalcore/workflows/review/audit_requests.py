"""Asking for an audit of either kind, and for its progress, from a command or another program."""

from dataclasses import dataclass, replace
from urllib.parse import urlencode

from evalcore.domain.errors import InputError
from evalcore.runtime.caller import Caller, workflow
from evalcore.workflows.review.audits import checked_seed, draw_audits
from evalcore.workflows.review.labels import latest_label_table
from evalcore.workflows.review.paired_audits import draw_paired_audit, paired_progress


@dataclass(frozen=True, slots=True)
class RubricAudit:
    """Counts of questions in a paired audit, and otherwise of answers.

    `added` of the `drawn` are from this request. People grade them at `path`, in the app.
    """

    added: int
    drawn: int
    finished: int
    path: str


@dataclass(frozen=True, slots=True)
class Audit:
    """A random sample for people to grade: of one run, or of two `against` each other.

    `seed` is that of the draw, and None where nothing was drawn.
    """

    run: str
    against: str | None
    seed: int | None
    rubrics: dict[str, RubricAudit]


@workflow("reviewer", route="audits/progress")
def audit_progress(
    caller: Caller, run_name: str, against: str | None = None, rubrics: list[str] | None = None
) -> Audit:
    """How much of a run's audit is graded, or of its paired audit `against` another run."""
    found = {}
    for rubric in rubrics or ["correctness"]:
        if against is None:
            table = latest_label_table(caller, run_name, rubric)
            members = table.audit.index.intersection(table.applicable.index)
            counts = len(members), int(members.isin(table.audit_votes()["item_id"]).sum())
            query = {"run": run_name, "mode": "audit"}
        else:
            progress = paired_progress(caller, run_name, against, rubric)
            counts = progress.drawn, progress.finished
            query = {"run": run_name, "against": against, "mode": "paired"}
        found[rubric] = RubricAudit(0, *counts, f"/review?{urlencode(query | {'rubric': rubric})}")
    return Audit(run_name, against, None, found)


@workflow("expert", route="audits/draw")
def request_audit(
    caller: Caller,
    run_name: str,
    size: int,
    against: str | None = None,
    rubrics: list[str] | None = None,
    seed: int | None = None,
) -> Audit:
    """Draw an audit of a run, or a paired one `against` another, or add to the one that it has."""
    seed, names = checked_seed(size, seed), list(dict.fromkeys(rubrics or ["correctness"]))
    with caller.db.write():
        before = audit_progress(caller, run_name, against, names).rubrics
        if against is None:
            draw_audits(caller, run_name, size, names, seed=seed)
        elif not sum(draw_paired_audit(caller, run_name, against, size, r, seed) for r in names):
            raise InputError(
                "There is nothing left to draw: each shared question is in the audit already, or "
                "has the same answer in both runs."
            )
        after = audit_progress(caller, run_name, against, names).rubrics
    counts = {r: replace(each, added=each.drawn - before[r].drawn) for r, each in after.items()}
    return Audit(run_name, against, seed, counts)
