"""The workspace that --workspace or --server names. Late imports keep --help quick."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

import evalcore
from evalcore.client.console import say
from evalcore.domain.errors import InputError

if TYPE_CHECKING:
    from evalcore.client.connection import Connection
    from evalcore.runtime.caller import Caller

P = ParamSpec("P")
R = TypeVar("R")


class Chosen:
    """The options that came before the command."""

    folder: Path | None = None
    server: str | None = None


@contextmanager
def connect(folder: Path | None = None, url: str | None = None) -> Iterator["Connection"]:
    from evalcore.client import connection
    from evalcore.runtime.workspace import Server

    url = url if folder else Chosen.server
    token = os.environ.get("EVALCORE_TOKEN", "").strip()
    if url and not (token and token.isascii()):
        raise InputError("--server needs an API token in EVALCORE_TOKEN.")
    with connection.connect(Server(url, token) if url else folder or local_folder(), say) as to:
        yield to


def workspace() -> "evalcore.Workspace":
    return evalcore.Workspace("of the command", connect)


def call(workflow: "Callable[Concatenate[Caller, P], R]", /, *args: P.args, **kw: P.kwargs) -> R:
    """Call a workflow that the Python API does not offer."""
    with connect() as connection:
        return connection.call(workflow, *args, **kw)


def local_folder() -> Path:
    if Chosen.server:
        raise InputError("This command works on a workspace folder, not through --server.")
    return named_folder()


def named_folder() -> Path:
    from evalcore.runtime.workspace import default_folder

    return Chosen.folder.expanduser().resolve() if Chosen.folder else default_folder()
