"""The command that starts the app."""

import os
from typing import Annotated

import typer

from evalcore.bundle import ROOT
from evalcore.cli.terminal import local_folder

commands = typer.Typer()


@commands.command()
def serve(
    context: typer.Context,
    host: Annotated[
        str, typer.Option(metavar="H", help="Any address but loopback needs accounts.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=65535, help="Default: 8501, or the next.")
    ] = None,
    no_example: Annotated[
        bool, typer.Option("--no-example", help="Leave a new workspace empty.")
    ] = False,
) -> None:
    """Serve the app, its API and its background jobs."""
    import runpy
    import sys

    os.environ["EVALCORE_WORKSPACE"] = str(local_folder(context))
    if no_example:
        os.environ["EVALCORE_NO_EXAMPLE"] = "1"
    # The very same start as `streamlit run app.py`, so that the two cannot drift apart.
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), f"--server.address={host}"]
    if port:
        sys.argv.append(f"--server.port={port}")
    runpy.run_module("streamlit", run_name="__main__")
