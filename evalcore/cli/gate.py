"""The command that stops a release, and its result for a CI server, a pull request and a chat."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated
from xml.etree import ElementTree

import typer

import evalcore
from evalcore.cli.connection import workspace
from evalcore.cli.options import Judge, Run, option
from evalcore.cli.terminal import show, write_file
from evalcore.client.console import say
from evalcore.domain.errors import InputError

commands = typer.Typer()

_MARKUP = re.compile(r"[\\`*_\[\]<>|&$~!@#]")


@commands.command()
def gate(
    run: Run,
    baseline: Annotated[
        str | None, option("--baseline NAME", "Fail if significantly worse than this run.")
    ] = None,
    at_least: Annotated[list[str] | None, option("--min METRIC=VALUE", "Repeatable.")] = None,
    at_most: Annotated[list[str] | None, option("--max METRIC=VALUE", "Repeatable.")] = None,
    judge: Judge = None,
    junit: Annotated[Path | None, option("--junit FILE", "Write JUnit XML.")] = None,
    markdown: Annotated[Path | None, option("--markdown FILE", "Write Markdown.")] = None,
    webhook: Annotated[
        str | None, option("--webhook URL", "Post here when it fails.", envvar="EVALCORE_WEBHOOK")
    ] = None,
) -> None:
    """Exit 1 if a run misses a limit, is worse than a baseline, or is too unscored to tell."""
    # Sorting keeps the stricter of two limits on one metric.
    minimums = dict(sorted(map(_limit, at_least or ())))
    maximums = dict(sorted(map(_limit, at_most or ()), reverse=True))
    if webhook and not webhook.casefold().startswith(("http://", "https://")):
        raise InputError("The webhook needs an address that starts with http:// or https://.")
    result = workspace().gate(
        run, baseline=baseline, minimums=minimums, maximums=maximums, judge=judge
    )
    show(_lines(result))
    if webhook and not result.passed:
        _alert(webhook, result)
    if junit:
        write_file(_junit(result), junit)
    if markdown:
        write_file(_markdown(result).encode(), markdown)
    if not result.passed:
        raise typer.Exit(1)


def _limit(written: str) -> tuple[str, float]:
    name, _, number = (part.strip() for part in written.rpartition("="))
    try:
        value = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not name or not math.isfinite(value):
        raise InputError("Write a limit like correctness=0.8, not “{text}”.", text=written)
    return name, value


def _lines(result: "evalcore.Gate") -> Iterator[str]:
    yield _headline(result)
    yield from (f"{word}  {name}: {reason}" for word, name, reason in _checks(result))
    yield from (f"Warning: {warning}" for warning in result.warnings)


def _junit(result: "evalcore.Gate") -> bytes:
    failures = sum(not check.passed for check in result.checks)
    counts = {"tests": str(len(result.checks)), "failures": str(failures)}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=f"evalcore gate: {result.run}")
    for check in result.checks:
        case = ElementTree.SubElement(suite, "testcase", classname="evalcore.gate", name=check.name)
        if not check.passed:
            ElementTree.SubElement(case, "failure", message=check.reason)
        ElementTree.SubElement(case, "system-out").text = check.reason
    ElementTree.indent(root)
    written: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return written


def _markdown(result: "evalcore.Gate") -> str:
    rows = [f"| {word} | {_text(name)} | {_text(why)} |" for word, name, why in _checks(result)]
    table = "\n".join(["| | check | why |", "| --- | --- | --- |", *rows])
    notes = [f"> {_text(warning)}" for warning in result.warnings]
    return "\n\n".join([f"### {_text(_headline(result))}", table, *notes]) + "\n"


def _alert(url: str, result: "evalcore.Gate") -> None:
    from evalcore.cli.alerts import deliver

    secret = os.environ.get("EVALCORE_WEBHOOK_SECRET", "").strip()
    if cause := deliver(url, str(result), asdict(result), secret):
        say(f"The alert was not delivered: {cause}")


def _headline(result: "evalcore.Gate") -> str:
    return str(result).partition("\n")[0]


def _checks(result: "evalcore.Gate") -> Iterator[tuple[str, str, str]]:
    """Each check's outcome, name and reason, with the failures first."""
    for check in sorted(result.checks, key=lambda check: check.passed):
        yield "PASS" if check.passed else "FAIL", check.name, check.reason


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
