"""Runs that the server itself makes. It calls only addresses that an admin has given."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from evalcore.domain.answers import Answer
from evalcore.domain.errors import InputError, NotFoundError
from evalcore.domain.jobs import JobStatus
from evalcore.domain.messages import Message
from evalcore.domain.names import checked_name
from evalcore.domain.questions import Golden, Turn
from evalcore.models.presets import checked_key
from evalcore.runtime import jobs
from evalcore.runtime.caller import Caller, workflow
from evalcore.runtime.job_runner import Progress
from evalcore.runtime.keys import key_for, key_to_keep, save_key
from evalcore.store import questions, runs, set_versions, settings
from evalcore.targets.chat import UsesLLM
from evalcore.targets.http import Http
from evalcore.targets.pasted import Pasted, read_command
from evalcore.targets.registry import KINDS, check_follow_ups, configured, described, history_fix
from evalcore.targets.remote import Remote
from evalcore.targets.samples import Sample, sample_of
from evalcore.targets.target import Resources, Target
from evalcore.workflows.documents.documents import document_texts
from evalcore.workflows.models.endpoints import endpoint_named, list_endpoints, open_llm
from evalcore.workflows.models.saved_entries import check_unchanged
from evalcore.workflows.runs import asking, recording

Description = Mapping[str, Any]


@workflow("expert")
def list_systems(caller: Caller) -> dict[str, dict[str, Any]]:
    with caller.db.read() as sql:
        return dict(settings.get(sql, "systems", {}))


@workflow("admin")
def has_key(caller: Caller, name: str) -> bool:
    address = list_systems(caller).get(name, {}).get("url")
    return bool(key_for(caller.workspace, _slot(name), address))


@workflow("admin")
def save_system(
    caller: Caller,
    name: str,
    description: Description,
    key: str = "",
    *,
    seen: Description | None = None,
    delete_key: bool = False,
) -> None:
    """Add one, or change the one that was `seen`. With no `key` it keeps its own."""
    name = checked_name(name)
    target = described({**description, "name": name})
    if not isinstance(target, Remote):
        raise InputError("Only a system with an address can be saved.")
    key = checked_key(key)
    with caller.db.write() as sql:
        now = list_systems(caller).get(name)
        check_unchanged(name, now, seen)
        if now and not (key or delete_key):
            key = key_to_keep(caller.workspace, _slot(name), target.url)
        settings.put(sql, "systems", list_systems(caller) | {name: target.config()})
        save_key(caller.workspace, _slot(name), target.url, key)


@workflow("admin")
def remove_system(caller: Caller, name: str) -> None:
    with caller.db.write() as sql:
        others = {other: each for other, each in list_systems(caller).items() if other != name}
        settings.put(sql, "systems", others)
        save_key(caller.workspace, _slot(name), None, "")


@workflow("admin")
def read_curl(caller: Caller, command: str) -> Pasted:
    return read_command(command)


@workflow("admin")
def sample_reply(
    caller: Caller, request: Description, question: str, key: str = "", saved: str | None = None
) -> Sample:
    """Ask an HTTP system that has no paths yet. With no `key`, it has the `saved` system's."""
    if not question.strip():
        raise InputError("Type a question to try.")
    target = configured(Http, {**request, "answer_path": "@"})
    if saved and not key:
        key = key_to_keep(caller.workspace, _slot(saved), target.url)
    target.check(Resources(key))
    return sample_of(target, checked_key(key), question)


@workflow("expert")
def try_question(
    caller: Caller, description: Description, question: str, history: Sequence[Turn] = ()
) -> Answer:
    """Ask one question, and save nothing."""
    if not question.strip():
        raise InputError("Type a question to try.")
    return asking.ask_one(*_trusted(caller, description), Golden(question, history=tuple(history)))


@workflow("expert")
def check_can_ask(caller: Caller, set_name: str, description: Description) -> None:
    """Raise what `start_run` would about the follow-ups of SET or SET@VERSION."""
    if not history_fix(description):
        return
    with caller.db.read() as sql:
        of, version = set_versions.named(sql, set_name)
        asked = (
            set_versions.questions_in(sql, version.id)
            if version
            else questions.in_set(sql, of.id, "approved")
        )
    check_follow_ups(description, sum(bool(each.golden.history) for each in asked))


@workflow("expert")
def start_run(caller: Caller, run_name: str, set_name: str, description: Description) -> JobStatus:
    """Start a run or, given its name and its `config`, resume one. Starting twice starts once."""
    title = Message("Running “{name}”", name=checked_name(run_name))
    target, resources = _trusted(caller, description)
    open_run = partial(recording.open_run, caller, run_name, set_name, target.config())

    def work(progress: Progress) -> list[Message]:
        # An earlier job on this run may have saved more answers since this one was started.
        plan = open_run()
        save = partial(recording.save_answers, caller, plan.run)
        asking.ask_all(target, resources, plan.questions, save, progress)
        return recording.summary(plan, recording.progress_of(caller, plan.run))

    with caller.db.write() as sql:
        running = (job.title for job in jobs.recent(caller, "run") if job.state == "running")
        run = runs.find(sql, run_name)
        if title in running and run and run.config != target.config():
            raise InputError("“{name}” is running already.", name=run_name)
        plan = open_run()
    return jobs.start(caller, "run", title, work, plan.run)


@workflow("expert")
def can_resume(caller: Caller, config: Description) -> bool:
    """Whether the server can still reach the system that a run was made with."""
    if needs_command(config):
        return False
    uses_llm = issubclass(KINDS[config["kind"]], UsesLLM)
    saved = list_endpoints(caller) if uses_llm else list_systems(caller)
    return not config.get("name") or config["name"] in saved


def needs_command(config: Description) -> bool:
    """Whether a run's code or key is one that only the command that started it has."""
    calls_out = config.get("url") or config.get("model")
    return config.get("kind") not in KINDS or bool(calls_out and not config.get("name"))


def _trusted(caller: Caller, description: Description) -> tuple[Target, Resources]:
    """The target that the description names. It gets its saved address, never the one given."""
    if needs_command(description):
        raise InputError("This run was started by a command. Run that command again to resume it.")
    name, key, opener = description.get("name"), None, None
    kind = KINDS[description["kind"]]
    if not issubclass(kind, UsesLLM):
        saved = list_systems(caller).get(name or "")
        if saved is None:
            raise NotFoundError("There is no system named “{name}”.", name=name)
        description, key = saved, key_for(caller.workspace, _slot(saved["name"]), saved["url"])
    elif name:
        llm = endpoint_named(caller, name)
        fields = {"model": llm.model, "base_url": llm.base_url, "extra_body": llm.extra_body}
        description, opener = {**description, **fields}, partial(open_llm, caller, name)
    target = described(description)
    resources = Resources(key, document_texts(caller) if target.searches_documents else {}, opener)
    target.check(resources)
    return target, resources


def _slot(name: str) -> str:
    return f"system:{name}"
