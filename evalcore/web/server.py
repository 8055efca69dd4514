"""The parts of the `st.App`, and the server's start and end."""

import gc
import importlib
import logging
import os
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from evalcore.domain.errors import EvalcoreError, InputError
from evalcore.domain.hosts import is_loopback
from evalcore.runtime.caller import owner
from evalcore.runtime.workspace import Server, Workspace, default_folder
from evalcore.web import api, guard, host
from evalcore.web.accounts import sign_in_routes
from evalcore.web.components import cards
from evalcore.web.i18n import t
from evalcore.workflows.accounts import identity
from evalcore.workflows.admin import daily_backups, example
from evalcore.workflows.reports import measuring_ahead

# With `pages/` beside the main script, Streamlit would run a deep link without the shell, and so
# without sign-in. That is why the shell lives here.
SHELL = Path(__file__).with_name("shell.py")
ROUTES = [*api.ROUTES, *sign_in_routes.ROUTES, cards.ROUTE]
MIDDLEWARE = [Middleware(guard.Guard)]

_WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
# These are loaded at the start, so that no screen's first view waits for them.
_SLOW_IMPORTS = ("altair", "pandas", "scipy.special")
_log = logging.getLogger(__name__)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    with ExitStack() as running:
        try:
            workspace = running.enter_context(Workspace(default_folder(), wait=2))
            _start(workspace)
        except EvalcoreError as error:
            running.close()
            print(error.message, file=sys.stderr, flush=True)
            # Any exception from here would be printed with its traceback.
            os._exit(2 if isinstance(error, InputError) else 1)
        running.enter_context(host.serving(workspace))
        yield


def show_error(error: Exception) -> bool:
    """End a page with a sentence in place of a traceback."""
    if isinstance(error, EvalcoreError):
        st.error(t(error.message))
    else:
        _log.error("A page failed", exc_info=error)
        st.error(t("Something went wrong in Evalcore. Your saved work is safe."))
    return True


def _start(workspace: Workspace) -> None:
    address = st.get_option("server.address") or "0.0.0.0"
    if not is_loopback(address) and not identity.has_accounts(workspace):
        raise InputError(guard.NEEDS_ACCOUNTS)
    if not os.environ.get("EVALCORE_NO_EXAMPLE"):
        example.load_if_new(owner(workspace))
    address = _WILDCARDS.get(address, address)
    url = f"http://{f'[{address}]' if ':' in address else address}:{st.get_option('server.port')}"
    workspace.announce(Server(url, host.OWNER_TOKEN))
    daily_backups.keep(workspace)
    measuring_ahead.keep(workspace)
    for name in _SLOW_IMPORTS:
        importlib.import_module(name)
    # What is loaded by now is never freed, so later garbage collections can skip it.
    gc.freeze()
    # A grade gives up the interpreter at each query, and a busy job keeps it for this long.
    sys.setswitchinterval(0.0003)
    print(
        f"Evalcore is at {url} with the workspace {workspace.folder}", file=sys.stderr, flush=True
    )
