"""Commands that import and export questions and answers."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from evalcore.cli.terminal import connected, read_file, say, write_file

importing = typer.Typer()
exporting = typer.Typer(help="Write questions or reviewed answers out.", no_args_is_help=True)

Source = Annotated[Path, typer.Argument(metavar="FILE", help="JSONL, JSON, CSV, TSV or xlsx.")]
SetName = Annotated[str, typer.Option("--set", metavar="NAME", help="The set.")]
RunName = Annotated[str, typer.Option("--run", metavar="NAME", help="The run.")]
Format = Annotated[str, typer.Option(metavar="F", help="jsonl, csv, xlsx or another tool's.")]
Output = Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")]


@importing.command("questions")
def import_questions(
    context: typer.Context,
    file: Source,
    set_name: SetName,
    approve: Annotated[bool, typer.Option("--approve", help="Approve them at once.")] = False,
) -> None:
    """Add golden questions to a set, as drafts unless the file gives a status."""
    from evalcore.workflows import question_import

    content = read_file(file)
    with connected(context) as connection:
        say(*connection.call(question_import.import_questions, content, set_name, approve).messages)


@importing.command("answers")
def import_answers(
    context: typer.Context,
    file: Source,
    run_name: RunName,
    set_name: Annotated[
        str | None, typer.Option("--set", metavar="NAME", help="Default: the run's name.")
    ] = None,
    random_sample: Annotated[
        bool,
        typer.Option("--random-sample", help="The graded rows are a random sample of the file."),
    ] = False,
) -> None:
    """Add a system's answers to a run, with any verdicts and grades."""
    from evalcore.workflows import answer_import

    content = read_file(file)
    with connected(context) as connection:
        imported = connection.call(
            answer_import.import_answers, content, run_name, set_name, random_sample
        )
    say(*imported.messages)


@exporting.command("questions")
def export_questions(
    context: typer.Context,
    set_name: SetName,
    status: Annotated[
        Literal["draft", "approved", "rejected", "stale", "all"],
        typer.Option(help="Which questions to write."),
    ] = "approved",
    format: Format = "jsonl",
    output: Output = None,
) -> None:
    """Write a set's vetted questions."""
    from evalcore.workflows import exports

    with connected(context) as connection:
        exported = connection.call(exports.export_questions, set_name, status, format)
    write_file(exported.file.content, output)
    say(f"Exported {exported.rows} questions.", *exported.messages)


@exporting.command("reviews")
def export_reviews(
    context: typer.Context, run_name: RunName, format: Format = "jsonl", output: Output = None
) -> None:
    """Write every answer of a run, with its verdicts, grades and final labels."""
    from evalcore.workflows import exports

    with connected(context) as connection:
        exported = connection.call(exports.export_reviews, run_name, format)
    write_file(exported.file.content, output)
    say(f"Exported {exported.rows} answers.", *exported.messages)
