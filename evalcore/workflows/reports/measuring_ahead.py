"""The server measures a large new run unasked, so that Results need not wait for it."""

from contextlib import suppress

from evalcore.domain.errors import EvalcoreError
from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Workspace
from evalcore.store import runs
from evalcore.workflows.reports.measuring import start_measuring
from evalcore.workflows.reports.report import report_on
from evalcore.workflows.reports.scope import default_names, overall_scope

_LOOK_SECONDS = 1


class Lookout:
    """Measures the run that last gained an answer, once it has stopped growing.

    It starts each job once, so one that somebody stops stays stopped.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._seen: tuple[int, str] | None = None
        self._started: tuple[int, str] | None = None

    def look(self) -> None:
        with suppress(EvalcoreError):  # Results says what is wrong, to someone who wants to know.
            with self._workspace.db.read() as sql:
                last = runs.last_answered(sql)
            if last and last == self._seen and last != self._started:
                self._started = last
                caller, run = owner(self._workspace), last[1]
                if start_measuring(caller, run, default_names()):
                    report_on(caller, overall_scope(caller, run, None))  # The headline's figures.
            self._seen = last


def keep(workspace: Workspace) -> None:
    workspace.repeat(Lookout(workspace).look, _LOOK_SECONDS)
