"""Every workflow and every route, as each role and as nobody."""

import inspect
import sys

import httpx2
import pytest

from evalcore.client import route_schemas
from evalcore.domain.errors import ForbiddenError
from evalcore.domain.roles import ROLES
from evalcore.runtime.caller import WORKFLOWS, Caller
from tests.support import manual

# The policy, stated apart from the decorators. Any other workflow that writes is for experts.
REVIEWERS_WRITE = {
    "accounts.change_password",
    "accounts.end_sessions",
    "blindness.note_shown",
    "filtering.save_selection",
    "follow_up.flag_golden",
    "grading.add_cause",
    "grading.calls_behind",
    "grading.card_of",
    "grading.save_grade",
    "grading.undo_grade",
    "queues.table_to_review",
    "scope.cached_result",
}
ADMINS_ONLY = {
    "accounts.add_account",
    "accounts.change_account",
    "accounts.invite",
    "accounts.list_accounts",
    "archive.purge",
    "backups.back_up",
    "daily_backups.back_up_to",
    "daily_backups.standing",
    "endpoints.has_key",
    "endpoints.local_models",
    "endpoints.name_local_models",
    "endpoints.remove_endpoint",
    "endpoints.save_endpoint",
    "endpoints.try_endpoint",
    "example.load_if_new",
    "example.remove",
    "integrity.check_workspace",
    "systems.has_key",
    "systems.read_curl",
    "systems.remove_system",
    "systems.sample_reply",
    "systems.save_system",
}


@pytest.fixture(scope="module", autouse=True)
def _all_workflows_are_imported():
    route_schemas.routes()


def name_of(workflow):
    return f"{workflow.__module__.rpartition('.')[2]}.{workflow.__name__}"


def admits(workflow, caller):
    """An argument too many stops a call that gets past the guard before it does anything."""
    with pytest.raises((ForbiddenError, TypeError)) as raised:
        workflow(caller, no_such_argument=True)
    return raised.type is TypeError


def test_no_use_case_is_left_unguarded():
    unguarded = [
        name_of(function)
        for name, module in sys.modules.items()
        if name.startswith("evalcore.workflows.")
        for function in vars(module).values()
        if inspect.isfunction(function)
        and not function.__name__.startswith("_")
        and next(iter(inspect.signature(function).parameters), None) == "caller"
        and function not in WORKFLOWS
    ]
    assert unguarded == []


def test_every_workflow_admits_the_roles_of_the_policy(workspace):
    def admitted(role):
        return {each for each in WORKFLOWS if admits(each, Caller(workspace, "someone", role))}

    writers = {each for each in WORKFLOWS if ".db.write(" in inspect.getsource(each)}
    assert admitted(None) == set()
    assert set(map(name_of, admitted("reviewer") & writers)) == REVIEWERS_WRITE
    assert set(map(name_of, WORKFLOWS.keys() - admitted("expert"))) == ADMINS_ONLY
    assert admitted("admin") == WORKFLOWS.keys()


def test_every_route_admits_the_roles_that_the_manual_gives(product, command):
    tokens = {role: command("token", "add", role, "--role", role).stdout.strip() for role in ROLES}
    with httpx2.Client(base_url=product.serve() + route_schemas.PREFIX, trust_env=False) as client:

        def status(route, token):
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            return client.post(route, json={"no_such_argument": 1}, headers=headers).status_code

        for route in route_schemas.routes():
            least = ROLES.index(manual.routes()[route][0])
            found = [status(route, token) for token in (None, "made-up", *tokens.values())]
            assert found == [401, 401, *[403] * least, *[400] * (3 - least)], route
