"""The command that asks a system. It asks from its own process, and the workspace only records."""

from typing import Annotated

import typer

from evalcore.cli.connection import connect, workspace
from evalcore.cli.options import option
from evalcore.cli.terminal import show
from evalcore.client.console import say
from evalcore.domain.answers import Answer
from evalcore.domain.errors import InputError, WorkError
from evalcore.domain.questions import Golden, Turn

commands = typer.Typer()


@commands.command()
def run(
    context: typer.Context,
    target: Annotated[str, option("--target TARGET", "baseline, module:function or a TOML file.")],
    set_name: Annotated[str | None, option("--set NAME[@VERSION]", "The questions.")] = None,
    run_name: Annotated[str | None, option("--run NAME", "The run to make or resume.")] = None,
    question: Annotated[
        str | None, option("--try QUESTION", "Ask this only. Save nothing.")
    ] = None,
    follow_ups: Annotated[
        list[str] | None, option("--then QUESTION", "With --try: a follow-up. Repeatable.")
    ] = None,
    concurrency: Annotated[int | None, option("--concurrency N", "Questions at a time.")] = None,
    timeout: Annotated[
        float | None, option("--timeout SECONDS", "For each question. Default: 120.")
    ] = None,
    api_key_env: Annotated[
        str | None, option("--api-key-env VAR", "The variable that holds the key.")
    ] = None,
    method: Annotated[
        str | None, option("--method HOW", "Baseline: bm25, embeddings or both.")
    ] = None,
    chunk_size: Annotated[
        int | None, option("--chunk-size N", "Baseline: characters. Default: 500.")
    ] = None,
    overlap: Annotated[int | None, option("--overlap N", "Baseline: characters.")] = None,
    top_k: Annotated[int | None, option("--top-k N", "Baseline: default 5.")] = None,
    rerank: Annotated[bool | None, option("--rerank", "Baseline: rerank.")] = None,
    model: Annotated[str | None, option("--model M", "The LLM that writes the answers.")] = None,
    base_url: Annotated[
        str | None, option("--base-url URL", "Its address. Default: $OPENAI_BASE_URL.")
    ] = None,
) -> None:
    """Ask a system a set's questions. Run it again to ask what is missing or failed."""
    # Every option after --then is a setting of the target.
    chosen = ("target", "set_name", "run_name", "question", "follow_ups")
    settings = {name: value for name, value in context.params.items() if name not in chosen}
    if question:
        _try(target, settings, [question, *(follow_ups or ())])
    elif follow_ups:
        raise InputError("--then follows up the question of --try. Give that too.")
    elif set_name and run_name:
        workspace().run(run_name, set_name, target, settings=settings)
    else:
        raise InputError("Give --set and --run, or --try with one question.")


def _try(target: str, settings: dict[str, object], questions: list[str]) -> None:
    from evalcore.client.targets import chosen_target, resources_for
    from evalcore.targets.registry import check_follow_ups
    from evalcore.workflows.runs.asking import ask_one, history_after

    system, key = chosen_target(target, settings)
    check_follow_ups(system.config(), len(questions) - 1)
    with connect() as connection:
        resources = resources_for(connection, system, key)
    history: tuple[Turn, ...] = ()
    for question in questions:
        if history:
            show([f"\n> {question}"])
        golden = Golden(question, history=history)
        answer = ask_one(system, resources, golden)
        _show(answer)
        history = history_after(golden, answer)


def _show(answer: Answer) -> None:
    if answer.error is not None:
        raise WorkError("The system gave no answer: {cause}", cause=answer.error)
    contexts = enumerate(answer.contexts or (), 1)
    show([answer.text or "", *(f"\n[{n}] {c.source_doc or ''}\n{c.text}" for n, c in contexts)])
    say(f"Answered in {answer.latency_ms:,.0f} ms.")
    if answer.first_token_ms is not None:
        say(f"The first token came in {answer.first_token_ms:,.0f} ms.")
    if answer.contexts is None:
        say("No contexts were reported, so retrieval cannot be measured.")
