"""The command that draws a random sample for people to grade."""

from typing import Annotated

import typer

from evalcore.cli.connection import workspace
from evalcore.cli.options import Run, option
from evalcore.cli.terminal import show

commands = typer.Typer()


@commands.command()
def audit(
    run: Run,
    size: Annotated[int, option("--size N", "How many to draw, or to add.", min=1)],
    against: Annotated[
        str | None, option("--against BASE", "Draw questions to grade in both runs.")
    ] = None,
    rubric: Annotated[
        list[str] | None, option("--rubric R", "Repeatable. Default: correctness.")
    ] = None,
    seed: Annotated[int | None, option("--seed N", "The same seed draws the same sample.")] = None,
) -> None:
    """Draw a random sample for people to grade blind: of one run, or of two side by side."""
    drawn = workspace().audit(run, size, against=against, rubrics=rubric, seed=seed)
    unit = "questions" if against else "answers"
    show(
        f"{name}: drew {each.added:,} with seed {drawn.seed}. {each.finished:,} of the audit's "
        f"{each.drawn:,} {unit} are graded. Grade them in the app, at {each.path}"
        for name, each in drawn.rubrics.items()
    )
