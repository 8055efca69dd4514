"""Commands that import documents, questions, answers and traces, and export what was vetted."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from evalcore.cli.connection import call, workspace
from evalcore.cli.options import Run, SetName, argument, option
from evalcore.cli.terminal import write_file
from evalcore.client.console import say

importing = typer.Typer(
    help="Bring documents, questions, answers or traces in.", no_args_is_help=True
)
exporting = typer.Typer(help="Write questions or reviewed answers out.", no_args_is_help=True)

Source = Annotated[Path, argument("FILE", "JSONL, JSON, CSV, TSV, xlsx or another tool's file.")]
Format = Annotated[
    str | None,
    option(
        "--format F",
        "jsonl, csv, xlsx, llamaindex, langchain, ragas, deepeval, promptfoo, openai-evals or "
        "beir. Default: csv or xlsx if --output ends so, else jsonl.",
    ),
]
Output = Annotated[Path | None, option("--output FILE", "Default: standard output.")]
Columns = Annotated[
    list[str] | None,
    option("--map COLUMN=FIELD", "Read a column, or a JMESPath, as this field. Repeatable."),
]
HeaderRow = Annotated[
    int | None, option("--header-row N", "The header's row, or 0 for none. Default: it is found.")
]
Sheets = Annotated[
    list[str] | None,
    option("--sheet NAME", "Read this sheet. Repeatable. Default: those that hold the questions."),
]


@importing.command("documents")
def import_documents(
    paths: Annotated[
        list[Path],
        argument("PATH...", "Files or folders: docx, pptx, pdf, html, xlsx, csv, md, txt, images."),
    ],
    replaces: Annotated[
        str | None, option("--replaces NAME", "The document that the file replaces.")
    ] = None,
) -> None:
    """Add documents. A known name gets a new version, which may make questions stale."""
    imported = workspace().import_documents(*paths, replaces=replaces)
    if imported.refused:
        raise typer.Exit(1 if imported.added or imported.updated or imported.unchanged else 2)


@importing.command("questions")
def import_questions(
    file: Source,
    set_name: SetName,
    approve: Annotated[bool, option("--approve", "Approve them at once.")] = False,
    columns: Columns = None,
    header_row: HeaderRow = None,
    sheets: Sheets = None,
) -> None:
    """Add golden questions to a set, as drafts unless the file gives a status."""
    workspace().import_questions(
        file,
        set_name,
        approve=approve,
        mapping=_mapping(columns),
        header_row=header_row,
        sheets=sheets or (),
    )


@importing.command("answers")
def import_answers(
    file: Source,
    run_name: Run,
    set_name: Annotated[str | None, option("--set NAME", "Default: the run's name.")] = None,
    random_sample: Annotated[
        bool, option("--random-sample", "The graded rows are a random sample of the file.")
    ] = False,
    columns: Columns = None,
    replace: Annotated[
        bool, option("--replace", "A changed answer takes the place of the run's earlier one.")
    ] = False,
    header_row: HeaderRow = None,
    sheets: Sheets = None,
) -> None:
    """Add a system's answers to a run, with any verdicts and grades."""
    workspace().import_answers(
        file,
        run_name,
        set_name,
        random_sample=random_sample,
        mapping=_mapping(columns),
        replace=replace,
        header_row=header_row,
        sheets=sheets or (),
    )


@importing.command("traces")
def import_traces(
    files: Annotated[
        list[Path], argument("FILE...", "Exports of Langfuse, Phoenix or Dify, or logs of chats.")
    ],
    run_name: Run,
    no_mask: Annotated[
        bool, option("--no-mask", "Keep phone, ID and card numbers and email addresses.")
    ] = False,
    score: Annotated[
        str | None, option("--score NAME", "The score that is the users' rating.")
    ] = None,
    address: Annotated[
        str | None, option("--address URL", "The tool's address, for links to its traces.")
    ] = None,
    columns: Columns = None,
) -> None:
    """Add real users' turns to a run of traffic, and update their ratings."""
    workspace().import_traces(
        files, run_name, mask=not no_mask, score=score, address=address, mapping=_mapping(columns)
    )


@exporting.command("questions")
def export_questions(
    set_name: Annotated[str, option("--set NAME[@VERSION]", "The set, or a version of it.")],
    status: Annotated[
        Literal["draft", "approved", "rejected", "stale", "all"],
        option("--status", "Which questions to write."),
    ] = "approved",
    format: Format = None,
    output: Output = None,
    held_out: Annotated[bool, option("--held-out", "Include held-out questions.")] = False,
) -> None:
    """Write a set's vetted questions."""
    from evalcore.workflows.transfer import exports

    exported = call(exports.export_questions, set_name, status, _format(format, output), held_out)
    write_file(exported.file.content, output)
    say(f"Exported {exported.rows} questions.", *exported.messages)


@exporting.command("reviews")
def export_reviews(run_name: Run, format: Format = None, output: Output = None) -> None:
    """Write every answer of a run, with its verdicts, grades and final labels."""
    from evalcore.workflows.transfer import exports

    exported = call(exports.export_reviews, run_name, _format(format, output))
    write_file(exported.file.content, output)
    say(f"Exported {exported.rows} answers.", *exported.messages)


def _mapping(columns: list[str] | None) -> dict[str, str]:
    pairs = [column.rpartition("=") for column in columns or ()]
    if not all(column for column, _, _ in pairs):
        raise typer.BadParameter("Write it as COLUMN=FIELD.", param_hint="--map")
    return {column: field for column, _, field in pairs}


def _format(given: str | None, output: Path | None) -> str:
    suffix = output.suffix.lower() if output else ""
    format = given.lower() if given else suffix[1:] if suffix in (".csv", ".xlsx") else "jsonl"
    if format in ("xlsx", "beir") and output is None and sys.stdout.isatty():
        raise typer.BadParameter("This format is not text. Name a file.", param_hint="--output")
    return format
