"""Who is calling, and the one place where roles are enforced."""

import functools
import getpass
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

from evalcore.domain.errors import ForbiddenError
from evalcore.domain.messages import Message
from evalcore.domain.roles import Role, covers
from evalcore.runtime.workspace import Workspace
from evalcore.store import tasks
from evalcore.store.database import Database

P = ParamSpec("P")
R = TypeVar("R")

ROLE_NAMES: dict[Role, Message] = {
    "reviewer": Message("Reviewer"),
    "expert": Message("Expert"),
    "admin": Message("Admin"),
}


@dataclass(frozen=True, slots=True)
class Caller:
    """A person at work in a workspace. One who has not signed in has no role."""

    workspace: Workspace
    name: str
    role: Role | None

    @property
    def db(self) -> Database:
        return self.workspace.db

    def can(self, role: Role) -> bool:
        return self.role is not None and covers(self.role, role)

    def require(self, role: Role) -> None:
        if self.role is None:
            raise ForbiddenError("Sign in to do this.")
        if not self.can(role):
            raise ForbiddenError("This needs the role “{role}”.", role=ROLE_NAMES[role])

    def is_asked_to_vet(self, question_id: int | None = None) -> bool:
        """Whether an open task names this person to vet that question, or else any question."""
        if self.role is None:
            return False
        with self.db.read() as sql:
            lent = tasks.questions_lent(sql, self.name)
        return bool(lent) if question_id is None else question_id in lent


@dataclass(frozen=True, slots=True)
class Declared:
    role: Role
    route: str | None


WORKFLOWS: dict[Callable[..., Any], Declared] = {}


def workflow(
    role: Role, *, route: str | None = None, for_vetting: bool = False
) -> Callable[[Callable[Concatenate[Caller, P], R]], Callable[Concatenate[Caller, P], R]]:
    """Declare a use case and the least role that may call it.

    With a `route` it is also `POST /api/v1/ROUTE`, which is how a command reaches it in a
    running server. A route, its arguments and its result are then public for good.

    One that is `for_vetting` also admits a reviewer who has a task to vet questions. If its first
    argument is a `question_id`, that must be one of them.
    """

    def declare(
        function: Callable[Concatenate[Caller, P], R],
    ) -> Callable[Concatenate[Caller, P], R]:
        names_question = function.__code__.co_varnames[1:2] == ("question_id",)

        @functools.wraps(function)
        def guarded(caller: Caller, /, *args: P.args, **kwargs: P.kwargs) -> R:
            asked: Any = next(iter(args), kwargs.get("question_id", 0)) if names_question else None
            if not (for_vetting and not caller.can(role) and caller.is_asked_to_vet(asked)):
                caller.require(role)
            return function(caller, *args, **kwargs)

        WORKFLOWS[guarded] = Declared(role, route)
        return guarded

    return declare


def owner(workspace: Workspace) -> Caller:
    """Whoever can open the workspace's folder is its admin, under their system name."""
    try:
        name = getpass.getuser()
    except (KeyError, OSError):
        name = "admin"
    return Caller(workspace, name, "admin")
