import typer

importing = typer.Typer()
