"""Stopping a call that saves or starts something, so that the caller learns how it ended.

The client names such a call, and `jobs/cancel` takes that name as it takes a job's id.
"""

from collections.abc import Callable
from typing import Any

from evalcore.client.console import NOTHING_IMPORTED
from evalcore.domain.errors import WorkError
from evalcore.runtime.caller import WORKFLOWS, Caller
from evalcore.runtime.job_runner import Stopped

CALL_HEADER = "Evalcore-Call"


class NoAnswerError(WorkError):
    """The server did not answer, so it is not known what became of the call."""


def is_import(workflow: Callable[..., Any]) -> bool:
    return str(WORKFLOWS[workflow].route).endswith("/import")


def starts_job(workflow: Callable[..., Any]) -> bool:
    returns_job = "JobStatus" in str(workflow.__annotations__["return"])
    return returns_job and WORKFLOWS[workflow].route != "jobs/status"


def run_call(
    workflow: Callable[..., Any], caller: Caller, name: str | None, /, *args: Any, **kwargs: Any
) -> Any:
    """Call a workflow in the process that owns the workspace."""
    if not (name and is_import(workflow)):
        return workflow(caller, *args, **kwargs)
    from evalcore.workflows.transfer import import_job

    with caller.workspace.jobs.stoppable(name) as progress, import_job.reporting_to(progress):
        try:
            return workflow(caller, *args, **kwargs)
        except Stopped:
            raise WorkError(NOTHING_IMPORTED) from None
