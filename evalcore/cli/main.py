"""The entry point: global options, the table of commands, the server's start, and exit codes."""

import io
import os
import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

from evalcore.bundle import ROOT
from evalcore.cli import admin, audits, files, gate, improvement, judging, reports, runs, versions
from evalcore.cli.connection import Chosen, local_folder
from evalcore.cli.options import option
from evalcore.cli.signals import stopping_cleanly
from evalcore.client.console import NOTHING_IMPORTED, RESUMABLE, say
from evalcore.domain.errors import EvalcoreError, InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (judging, audits, improvement, runs, reports, gate, versions, admin):
    app.add_typer(module.commands)
app.add_typer(files.importing, name="import")
app.add_typer(files.exporting, name="export")


@app.callback()
def _options(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        option("--workspace DIR", "The workspace. Default: $EVALCORE_WORKSPACE, else ~/.evalcore."),
    ] = None,
    server: Annotated[
        str | None, option("--server URL", "Use this server, with the token in $EVALCORE_TOKEN.")
    ] = None,
) -> None:
    """Vet golden questions, check the LLM judge against people, and gate RAG releases."""
    if workspace and server:
        raise typer.BadParameter("Give --workspace or --server, not both.")
    Chosen.folder, Chosen.server = workspace, server
    # The server has handlers of its own.
    if (command := context.invoked_subcommand) != "serve":
        context.with_resource(
            stopping_cleanly(NOTHING_IMPORTED if command == "import" else RESUMABLE)
        )


@app.command()
def serve(
    host: Annotated[
        str, option("--host H", "Any address but loopback needs accounts.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, option("--port N", "Default: 8501, or the next.", min=1, max=65535)
    ] = None,
    no_example: Annotated[bool, option("--no-example", "Leave a new workspace empty.")] = False,
) -> None:
    """Serve the app, its API and its background jobs."""
    os.environ["EVALCORE_WORKSPACE"] = str(local_folder())
    if no_example:
        os.environ["EVALCORE_NO_EXAMPLE"] = "1"
    # This runs `streamlit run app.py` itself, so that the two ways to start cannot differ.
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), f"--server.address={host}"]
    if port:
        sys.argv.append(f"--server.port={port}")
    runpy.run_module("streamlit", run_name="__main__")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="evalcore")
    except EvalcoreError as error:
        say(error.message)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except Exception as error:
        if os.environ.get("EVALCORE_DEBUG"):
            raise
        say(f"Something went wrong in Evalcore: {error!r}", "Set EVALCORE_DEBUG=1 to see where.")
        sys.exit(1)
