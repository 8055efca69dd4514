"""The Python API. Each method imports its own workflows, so that a command starts quickly."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from evalcore.client import connection as connections
from evalcore.client import console, files, frames
from evalcore.client.connection import Connection
from evalcore.client.user_code import Code, metric_name
from evalcore.domain.errors import AuthenticationError, InputError
from evalcore.runtime.workspace import Server, default_folder

if TYPE_CHECKING:
    from datetime import date

    import pandas as pd

    from evalcore.client.results import Comparison, Gate, Report
    from evalcore.domain.answers import Answer
    from evalcore.domain.collections import RunProgress
    from evalcore.domain.jobs import JobStatus
    from evalcore.workflows.agreement.report_card import Agreement
    from evalcore.workflows.documents.documents import ImportedDocuments
    from evalcore.workflows.review.audit_requests import Audit
    from evalcore.workflows.tasks.api import TaskStatus
    from evalcore.workflows.transfer.answer_import import ImportedAnswers
    from evalcore.workflows.transfer.question_import import ImportedQuestions
    from evalcore.workflows.transfer.trace_import import ImportedTraces

T = TypeVar("T")


def open(folder: str | os.PathLike[str] | None = None) -> Workspace:
    """The workspace in a folder, made if it is new, and reached through its server if one runs.

    The default is `$EVALCORE_WORKSPACE`, else `~/.evalcore`.
    """
    path = default_folder() if folder is None else Path(folder).expanduser().resolve()
    with connections.connect(path, _say):
        return Workspace(str(path), lambda: connections.connect(path, _say))


def connect(url: str, token: str | None = None) -> Workspace:
    """The workspace of a server. The default token is `$EVALCORE_TOKEN`."""
    token = (os.environ.get("EVALCORE_TOKEN", "") if token is None else token).strip()
    if not (token and token.isascii() and token.isprintable()):
        raise AuthenticationError("Give an API token, as token= or in EVALCORE_TOKEN.")
    server = Server(url, token)
    return Workspace(url, lambda: connections.connect(server, _say))


class Workspace:
    """A team's questions, runs and grades. Get one from `evalcore.open` or `evalcore.connect`.

    It holds the folder only while a method runs, so the app and the commands can use it between.
    """

    def __init__(self, place: str, reach: Callable[[], AbstractContextManager[Connection]]) -> None:
        self._place = place
        self._reach = reach
        self._closed = False

    def import_documents(
        self, *paths: str | os.PathLike[str], replaces: str | None = None
    ) -> ImportedDocuments:
        """Add files or folders. A bad file is named in `refused`, and does not stop the rest.

        It waits while OCR reads any scanned pages. If that is stopped, import the files again.
        """
        from evalcore.runtime import jobs
        from evalcore.workflows.documents.documents import ImportedDocuments, import_documents

        found = sorted(each for p in paths for each in files.documents_at(Path(p).expanduser()))
        if replaces is not None and len(found) != 1:
            raise InputError("A document is replaced by exactly one file.")
        parts, unread = [], dict[str, str]()
        with self._connect() as connection:

            def refuse(name: str, why: str) -> None:
                unread[name] = why
                connection.say(why)

            for batch in files.in_batches(found, refuse):
                parts.append(part := connection.call(import_documents, batch, replaces))
                remarks = (*part.refused.items(), *part.unread.items())
                connection.say(*(f"{name}: {said}" for name, said in remarks), *part.messages)
                for new, old in part.lookalikes.items():
                    hint = f'If so, import it with --replaces "{old}".'
                    connection.say(f"{new} looks like a new version. {hint}")
                if part.ocr_job:
                    read = connection.follow(connection.call(jobs.status, part.ocr_job))
                    parts[-1] = replace(part, messages=part.messages + read.messages)
        return ImportedDocuments(
            added=tuple(name for part in parts for name in part.added),
            updated=tuple(name for part in parts for name in part.updated),
            unchanged=tuple(name for part in parts for name in part.unchanged),
            refused=unread | {name: why for part in parts for name, why in part.refused.items()},
            lookalikes={new: old for part in parts for new, old in part.lookalikes.items()},
            stale=sum(part.stale for part in parts),
            messages=tuple(message for part in parts for message in part.messages),
            unread={name: said for part in parts for name, said in part.unread.items()},
        )

    def import_questions(
        self,
        rows: frames.Rows,
        set_name: str,
        *,
        approve: bool = False,
        mapping: Mapping[str, str] | None = None,
        header_row: int | None = None,
        sheets: str | Sequence[str] = (),
    ) -> ImportedQuestions:
        """Add questions to a set, all or none.

        `mapping` gives the field for a column's name or for a JMESPath. The `header_row` and the
        `sheets` of a spreadsheet are found, unless they are given.
        """
        from evalcore.workflows.transfer.question_import import import_questions

        file, columns = frames.file_of(rows, mapping or {}), dict(mapping or {})
        with self._connect() as connection:
            imported = connection.call(
                import_questions, file, set_name, approve, columns, header_row, _names(sheets)
            )
        connection.say(*imported.messages)
        return imported

    def import_answers(
        self,
        rows: frames.Rows,
        run_name: str,
        set_name: str | None = None,
        *,
        random_sample: bool = False,
        mapping: Mapping[str, str] | None = None,
        replace: bool = False,
        header_row: int | None = None,
        sheets: str | Sequence[str] = (),
    ) -> ImportedAnswers:
        """Add a system's answers to a run, with any verdicts and grades, all or none.

        With `replace`, a changed answer takes the place of the run's earlier one.
        """
        from evalcore.workflows.transfer.answer_import import import_answers

        file, columns = frames.file_of(rows, mapping or {}), dict(mapping or {})
        with self._connect() as connection:
            options = random_sample, columns, replace, header_row, _names(sheets)
            done = connection.call(import_answers, file, run_name, set_name, *options)
        connection.say(*done.messages)
        return done

    def import_traces(
        self,
        rows: frames.Rows | Sequence[frames.Rows],
        run_name: str,
        *,
        mask: bool = True,
        score: str | None = None,
        address: str | None = None,
        mapping: Mapping[str, str] | None = None,
    ) -> ImportedTraces:
        """Add real users' turns to a run, from one export or a list of a tool's exports.

        `score` names the users' rating, and `address` is the tool's, for links to its traces.
        """
        from evalcore.workflows.transfer.trace_import import import_traces

        exports, columns = frames.files_of(rows), dict(mapping or {})
        with self._connect() as connection:
            done = connection.call(import_traces, exports, run_name, mask, score, address, columns)
        connection.say(*done.messages)
        return done

    def questions(
        self,
        set_name: str,
        *,
        status: Literal["draft", "approved", "rejected", "stale", "all"] = "approved",
        held_out: bool = False,
    ) -> pd.DataFrame:
        """The questions of a set, or of its version `NAME@2`, as `export questions` gives them."""
        from evalcore.workflows.transfer.exports import export_questions

        with self._connect() as connection:
            exported = connection.call(export_questions, set_name, status, "jsonl", held_out)
        connection.say(*exported.messages)
        return frames.frame_of(exported.file)

    def reviews(self, run_name: str) -> pd.DataFrame:
        """Every answer of a run, with its verdicts, grades and final labels."""
        from evalcore.workflows.transfer.exports import export_reviews

        with self._connect() as connection:
            exported = connection.call(export_reviews, run_name)
        connection.say(*exported.messages)
        return frames.frame_of(exported.file)

    def run(
        self,
        run_name: str,
        set_name: str,
        target: Callable[..., object] | str | os.PathLike[str],
        *,
        concurrency: int | None = None,
        timeout: float | None = None,
        settings: Mapping[str, object] | None = None,
    ) -> RunProgress:
        """Ask a system a set's questions from this process. Call it again to ask what is missing.

        The target is a function of the question, or what `--target` takes. `settings` override
        those of the baseline or of a target's file.
        """
        from evalcore.client.targets import chosen_target, resources_for
        from evalcore.workflows.runs import asking, recording

        given = {"concurrency": concurrency, "timeout": timeout, **(settings or {})}
        system, key = chosen_target(target if callable(target) else str(target), given)
        with self._connect() as connection:
            resources = resources_for(connection, system, key)
            plan = connection.call(recording.open_run, run_name, set_name, system.config())
            with console.progress_bar(len(plan.questions)) as update:

                def save(answers: dict[int, Answer]) -> None:
                    connection.call(recording.save_answers, plan.run, answers)
                    update(advance=len(answers))

                asking.ask_all(system, resources, plan.questions, save)
            progress = connection.call(recording.progress_of, plan.run)
        connection.say(*recording.summary(plan, progress))
        return progress

    def judge(
        self,
        run_name: str,
        rubrics: Sequence[str] | None = None,
        *,
        local: bool = False,
        endpoint: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        extra_body: Mapping[str, Any] | None = None,
        timeout: float = 120,
        name: str | None = None,
        against: str | None = None,
        concurrency: int = 8,
        per_minute: float | None = None,
        new_prompt: bool = False,
        sample: int | None = None,
    ) -> JobStatus:
        """Judge the answers that lack a verdict: locally, by a saved endpoint, or by a model.

        A model's default key is `$OPENAI_API_KEY`, and its default address `$OPENAI_BASE_URL`.
        With `sample`, only a random sample of that many answers is judged.
        """
        from evalcore.client.providers import chosen_judge, key_in, run_batch
        from evalcore.workflows.judging.batches import Batch

        if [local, model is not None, endpoint is not None].count(True) != 1:
            raise InputError("Choose one judge: local=True, model= or endpoint=.")
        if model is None and (base_url or api_key or extra_body):
            raise InputError("base_url, api_key and extra_body go with model=.")
        key = "" if model is None else key_in(None) if api_key is None else api_key
        extra = json.dumps(dict(extra_body)) if extra_body else ""
        judge = chosen_judge(local, endpoint, model, base_url, key, extra, timeout)
        asked = tuple(_listed(rubrics) or ["pairwise" if against else "correctness"])
        batch = Batch(
            run_name, judge, asked, name, against, concurrency, per_minute, key, new_prompt, sample
        )
        with self._connect() as connection:
            return run_batch(connection, batch)

    def add_task(
        self,
        kind: Literal["vet", "audit", "grade", "adjudicate"],
        name: str,
        people: str | Sequence[str],
        *,
        ids: Sequence[str] | None = None,
        rubrics: Sequence[str] | None = None,
        against: str | None = None,
        instruction: str = "",
        due: date | None = None,
        reviewers: int = 1,
    ) -> TaskStatus:
        """Ask people to vet the set of that name, or to audit, grade or adjudicate that run.

        `ids` narrows it to those questions or answers. `against` names a paired audit's baseline.
        """
        from evalcore.workflows.tasks.api import add_task

        if ids is not None and not len(ids):
            raise InputError("ids is empty. Leave it out to ask for all of them.")
        what = () if ids is None else _names(ids), _names(rubrics or ()), against
        with self._connect() as connection:
            return connection.call(
                add_task, kind, name, _names(people), *what, instruction, due, reviewers
            )

    def tasks(self, *, closed: bool = False) -> list[TaskStatus]:
        """The open tasks, or else the closed ones, each with its progress."""
        from evalcore.workflows.tasks.api import list_tasks

        with self._connect() as connection:
            return connection.call(list_tasks, closed)

    def close_task(self, task_id: int) -> None:
        """Take a task off people's lists. What they have done stays."""
        from evalcore.workflows.tasks.giving import close_task

        with self._connect() as connection:
            connection.call(close_task, task_id)

    def audit(
        self,
        run_name: str,
        size: int | None = None,
        *,
        against: str | None = None,
        rubrics: Sequence[str] | None = None,
        seed: int | None = None,
    ) -> Audit:
        """Draw a sample for people to grade: of one run, or of it `against` another, side by side.

        With no `size` it draws nothing, and says how much of the audit is graded.
        """
        from evalcore.workflows.review.audit_requests import audit_progress, request_audit

        with self._connect() as connection:
            if size is None:
                return connection.call(audit_progress, run_name, against, _listed(rubrics))
            return connection.call(request_audit, run_name, size, against, _listed(rubrics), seed)

    def agreement(
        self, run_name: str, rubric: str = "correctness", *, judge: str | None = None
    ) -> Agreement:
        """Measure a judge against people, and people against each other."""
        from evalcore.workflows.agreement.report_card import measure_agreement

        with self._connect() as connection:
            return connection.call(measure_agreement, run_name, rubric, judge)

    def report(
        self,
        run_name: str,
        *,
        metrics: Sequence[Code] | None = None,
        k: int | Sequence[int] | None = None,
        judge: str | None = None,
        breakdowns: bool = True,
        similarity: bool = True,
    ) -> Report:
        """A run's metrics. One in `metrics` is a name, or your own function of a row."""
        from evalcore.client.results import Report
        from evalcore.client.scoring import score
        from evalcore.workflows.reports.report import report_run
        from evalcore.workflows.reports.wording import DIMENSIONS

        ks, by = _listed(k), list(DIMENSIONS) if breakdowns else []
        with self._connect() as connection:
            names = score(connection, [run_name], ks, _listed(metrics), similarity=similarity)
            return Report._of(connection.call(report_run, run_name, ks or None, names, judge, by))

    def compare(
        self,
        base: str,
        new: str,
        *,
        metrics: Sequence[Code] | None = None,
        k: int | Sequence[int] | None = None,
        judge: str | None = None,
        breakdowns: bool = True,
        similarity: bool = True,
    ) -> Comparison:
        """How `new` differs from `base`, on the questions that they share."""
        from evalcore.client.results import Comparison
        from evalcore.client.scoring import score
        from evalcore.workflows.reports.report import compare_runs

        ks = _listed(k)
        with self._connect() as connection:
            names = score(connection, [base, new], ks, _listed(metrics), similarity=similarity)
            found = connection.call(compare_runs, base, new, ks or None, names, judge, breakdowns)
        return Comparison._of(found)

    def gate(
        self,
        run_name: str,
        *,
        baseline: str | None = None,
        minimums: Mapping[Any, float] | None = None,
        maximums: Mapping[Any, float] | None = None,
        judge: str | None = None,
    ) -> Gate:
        """Check a run against limits and a baseline. A limit's key is a name or your function."""
        from evalcore.client.results import Gate
        from evalcore.client.scoring import score
        from evalcore.workflows.reports.gate import gate_run

        minimums, maximums = minimums or {}, maximums or {}
        if not all(map(math.isfinite, [*minimums.values(), *maximums.values()])):
            raise InputError("A limit must be a finite number.")
        # Sorting keeps the stricter limit where two keys name one metric.
        low = dict(sorted((metric_name(m), float(x)) for m, x in minimums.items()))
        high = dict(sorted(((metric_name(m), float(x)) for m, x in maximums.items()), reverse=True))
        with self._connect() as connection:
            if metrics := [*minimums, *maximums]:
                score(connection, [run_name, baseline] if baseline else [run_name], [], metrics)
            return Gate._of(connection.call(gate_run, run_name, baseline, low, high, judge))

    def close(self) -> None:
        """Refuse any further call. Everything is already saved."""
        self._closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<evalcore.Workspace {self._place}{' (closed)' if self._closed else ''}>"

    def _connect(self) -> AbstractContextManager[Connection]:
        if self._closed:
            raise InputError("This workspace is closed. Open it or connect to it again.")
        return self._reach()


def _listed(given: T | Sequence[T] | None) -> list[T]:
    """One value stands for a list of one, so that a name is never read letter by letter."""
    one = isinstance(given, str | int) or callable(given)
    return [] if given is None else [given] if one else list(given)  # type: ignore[list-item,arg-type]


def _say(*messages: str) -> None:
    if console.is_watched():
        console.say(*messages)


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
