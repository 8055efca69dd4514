"""Commands that run a judge, and measure it against people."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

import evalcore
from evalcore.cli.connection import connect, workspace
from evalcore.cli.options import Json, Rubric, Run, argument, option
from evalcore.cli.terminal import show, show_json
from evalcore.client.console import say
from evalcore.client.files import read_file
from evalcore.domain.errors import InputError
from evalcore.domain.hashes import hash_of

commands = typer.Typer()

Local = Annotated[bool, option("--local", "Use the local judge, which needs no key.")]
Model = Annotated[str | None, option("--model M", "Use this LLM, with your own key.")]
Saved = Annotated[
    str | None, option("--endpoint NAME", "Use an endpoint and key saved in the app.")
]
BaseUrl = Annotated[
    str | None,
    option(
        "--base-url URL",
        "The model's address, or openai, dashscope, deepseek, ollama or vllm.",
        envvar="OPENAI_BASE_URL",
    ),
]
KeyEnv = Annotated[
    str | None, option("--api-key-env VAR", "The key's variable. Default: OPENAI_API_KEY.")
]
ExtraBody = Annotated[str, option("--extra-body JSON", "Fields to add to each request.")]
Timeout = Annotated[float, option("--timeout SECONDS", "How long to wait for a reply.")]
Price = Annotated[float | None, typer.Option(metavar="P", help="Price per million tokens.")]
Name = Annotated[str | None, option("--name JUDGE", "Default: the model, or local.")]
Concurrency = Annotated[int, option("--concurrency N", "Calls at a time.")]
PerMinute = Annotated[float | None, option("--per-minute N", "The most calls a minute.")]


@commands.command()
def judge(
    run: Run,
    rubric: Annotated[
        list[str] | None, option("--rubric R", "Repeatable. Default: correctness.")
    ] = None,
    local: Local = False,
    model: Model = None,
    saved: Saved = None,
    base_url: BaseUrl = None,
    api_key_env: KeyEnv = None,
    extra_body: ExtraBody = "",
    timeout: Timeout = 120,
    input_price: Price = None,
    output_price: Price = None,
    name: Name = None,
    concurrency: Concurrency = 8,
    per_minute: PerMinute = None,
    against: Annotated[str | None, option("--against RUN", "The second run, for pairwise.")] = None,
    dry_run: Annotated[bool, option("--dry-run", "Only say what it would take.")] = False,
    new_prompt: Annotated[
        bool, option("--new-prompt", "Move a model from the first built-in prompt to the new one.")
    ] = False,
    sample: Annotated[
        int | None, option("--sample N", "Judge only a random sample of this many answers.")
    ] = None,
) -> None:
    """Judge a run's answers. Run it again to do only what is missing."""
    from evalcore.client.providers import chosen_judge, key_in, run_batch
    from evalcore.workflows.judging import batches

    key, prices = key_in(api_key_env) if model else "", (input_price, output_price)
    chosen = chosen_judge(local, saved, model, base_url, key, extra_body, timeout, prices)
    rubrics = tuple(rubric or ["pairwise" if against else "correctness"])
    batch = batches.Batch(
        run, chosen, rubrics, name, against, concurrency, per_minute, key, new_prompt, sample
    )
    with connect() as connection:
        if dry_run:
            preview = connection.call(batches.preview, batch)
            show([*preview.messages, *preview.warnings])
        else:
            run_batch(connection, batch)


@commands.command()
def measure(
    file: Annotated[Path, argument("FILE", "Answers with people's grades.")],
    rubric: Rubric = "correctness",
    run: Annotated[str | None, option("--run NAME", "Default: named after the file.")] = None,
    local: Local = False,
    model: Model = None,
    saved: Saved = None,
    base_url: BaseUrl = None,
    api_key_env: KeyEnv = None,
    extra_body: ExtraBody = "",
    timeout: Timeout = 120,
    name: Name = None,
    concurrency: Concurrency = 8,
    per_minute: PerMinute = None,
    as_json: Json = False,
) -> None:
    """Measure a judge on a labelled file: import it, judge it, and report the agreement."""
    from evalcore.client.providers import chosen_judge, key_in, run_batch
    from evalcore.formats.reading import read_answers
    from evalcore.workflows.judging import batches
    from evalcore.workflows.transfer.answer_import import import_answers

    key = key_in(api_key_env) if model else ""
    chosen = chosen_judge(local, saved, model, base_url, key, extra_body, timeout)
    content = read_file(file)
    if not any(grade.rubric == rubric for row in read_answers(content) for grade in row.grades):
        raise InputError("No row of the file has a grade on {rubric}.", rubric=rubric)
    run = run or f"{file.stem}-{hash_of(content.content.hex())[:8]}"
    name = name or model or saved or "local"
    batch = batches.Batch(run, chosen, (rubric,), name, None, concurrency, per_minute, key)
    with connect() as connection:
        say(*connection.call(import_answers, content, run).messages)
        run_batch(connection, batch)
    agreement(run, rubric, name, as_json)


@commands.command()
def agreement(
    run: Run,
    rubric: Rubric = "correctness",
    judge: Annotated[
        str | None, option("--judge JUDGE", "Needed when the run has several.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure a judge against people, and people against each other."""
    report = workspace().agreement(run, rubric, judge=judge)
    if as_json:
        show_json(report)
    else:
        show(_lines(report))


def _lines(report: "evalcore.Agreement") -> Iterator[str]:
    from evalcore.workflows.agreement import sentences

    yield sentences.headline(report)
    yield " ".join(sentences.caveats(report))
    if report.judge:
        yield " ".join(sentences.advice(report.conclusion))
    if report.pass_rate:
        yield " ".join(sentences.true_rate(report.pass_rate))
    figures = {
        "accuracy": report.accuracy,
        "Cohen's kappa": report.cohen_kappa,
        "weighted kappa": report.weighted_kappa,
        "rank correlation": report.rank_correlation,
        "Gwet's AC1": report.gwet_ac1,
        "false-pass rate": report.false_pass_rate,
        "false-fail rate": report.false_fail_rate,
        **{f"recall of {label}": each for label, each in report.recall.items()},
        "people: Krippendorff's alpha": report.humans.krippendorff_alpha,
        **{f"kappa, {' and '.join(p.reviewers)}": p.cohen_kappa for p in report.humans.pairs},
        **{f"accuracy in {name}": each.accuracy for name, each in report.by_category.items()},
    }
    yield ""
    width = max(map(len, figures))
    yield from (f"{name:{width}}  {figure(each)}" for name, each in figures.items() if each)
    yield ""
    width = max(len("people \\ judge"), *map(len, report.confusion))
    rows = [["people \\ judge", *report.confusion]]
    rows += [[human, *map(str, row.values())] for human, row in report.confusion.items()]
    yield from (f"{name:{width}}" + "".join(f" {c:>9}" for c in cells) for name, *cells in rows)


def figure(estimate: evalcore.Estimate) -> str:
    if estimate.value is None:
        return f"undefined: {estimate.reason}"
    if estimate.low is None:
        return f"{estimate.value:.4f}  n={estimate.n}  {estimate.reason}"
    return f"{estimate.value:.4f}  [{estimate.low:.4f}, {estimate.high:.4f}]  n={estimate.n}"
