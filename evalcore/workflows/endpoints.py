"""The LLM endpoints that an admin has saved, their keys, and the names of the local models.

Keys are in an owner-only file beside the database. Each is filed with the address that it was
typed for, and is sent to no other, whatever later happens to the endpoint.
"""

import json
from dataclasses import asdict, replace

from evalcore.domain.endpoints import Endpoint
from evalcore.domain.errors import InputError, NotFoundError, WorkError
from evalcore.domain.messages import Message
from evalcore.domain.names import checked_name
from evalcore.models import local
from evalcore.models.llm import LLM
from evalcore.models.presets import checked_endpoint, checked_key
from evalcore.store import settings
from evalcore.workflows.caller import Caller, workflow
from evalcore.workflows.workspace import write_private

KEYS_FILE = "keys.json"


@workflow("expert")
def list_endpoints(caller: Caller) -> dict[str, Endpoint]:
    with caller.db.read() as sql:
        saved = settings.get(sql, "endpoints", {})
    return {name: Endpoint(**fields) for name, fields in saved.items()}


@workflow("expert")
def endpoint_named(caller: Caller, name: str) -> Endpoint:
    known = list_endpoints(caller)
    if name not in known:
        raise NotFoundError(
            "There is no endpoint named “{name}”. Endpoints: {known}",
            name=name,
            known=", ".join(known) or "–",
        )
    return known[name]


@workflow("expert")
def open_llm(caller: Caller, name: str, per_minute: float | None = None) -> LLM:
    """A client for a saved endpoint, with its saved key. Use it in a `with` block."""
    endpoint = endpoint_named(caller, name)
    if per_minute is not None:
        endpoint = checked_endpoint(replace(endpoint, per_minute=per_minute))
    return LLM(endpoint, _key_for(caller, name, endpoint))


@workflow("admin")
def has_key(caller: Caller, name: str) -> bool:
    return bool(_key_for(caller, name, endpoint_named(caller, name)))


@workflow("admin")
def save_endpoint(caller: Caller, name: str, endpoint: Endpoint, key: str = "") -> None:
    """Add or replace one. With no `key` it keeps its own, unless its address has changed."""
    name, endpoint = checked_name(name), checked_endpoint(endpoint)
    key = checked_key(key) or _key_for(caller, name, endpoint)
    with caller.db.write() as sql:
        saved = settings.get(sql, "endpoints", {})
        settings.put(sql, "endpoints", saved | {name: asdict(endpoint)})
        _file_key(caller, name, {"address": endpoint.base_url or "", "key": key} if key else None)


@workflow("admin")
def remove_endpoint(caller: Caller, name: str) -> None:
    with caller.db.write() as sql:
        saved = settings.get(sql, "endpoints", {})
        saved.pop(name, None)
        settings.put(sql, "endpoints", saved)
        _file_key(caller, name, None)


@workflow("admin")
def try_endpoint(caller: Caller, name: str, endpoint: Endpoint, key: str = "") -> list[Message]:
    """Make one small call with what is typed so far, and say how it went."""
    endpoint = checked_endpoint(endpoint)
    with LLM(endpoint, key.strip() or _key_for(caller, name, endpoint), patient=False) as llm:
        call = llm.chat('Reply with this JSON: {"ok": true}', system="Be brief.", json=True)
    seconds = (call.milliseconds or 0) / 1000
    said = [
        Message("It works: {model} replied in {seconds:.1f} s.", model=call.model, seconds=seconds)
    ]
    if llm.refused:
        said.append(
            Message(
                "The server does not take {names}, so Evalcore leaves that out.",
                names=", ".join(llm.refused),
            )
        )
    return said


@workflow("admin")
def local_models(caller: Caller) -> dict[local.Task, str]:
    """The names that an admin has given. A task without one uses the default."""
    with caller.db.read() as sql:
        return dict(settings.get(sql, "local_models", {}))


@workflow("admin")
def name_local_models(caller: Caller, names: dict[local.Task, str]) -> None:
    if any(job.state == "running" for job in caller.workspace.jobs.statuses()):
        raise InputError("A job is running, and may be using the models. Try again when it ends.")
    names = {task: name.strip() for task, name in names.items() if name.strip()}
    with caller.db.write() as sql:
        settings.put(sql, "local_models", names)
    local.use(names)


def _keys(caller: Caller) -> dict[str, dict[str, str]]:
    try:
        return dict(json.loads((caller.workspace.folder / KEYS_FILE).read_text(encoding="utf-8")))
    except FileNotFoundError:
        return {}


def _key_for(caller: Caller, name: str, endpoint: Endpoint) -> str:
    filed = _keys(caller).get(name)
    return filed["key"] if filed and filed["address"] == endpoint.base_url else ""


def _file_key(caller: Caller, name: str, entry: dict[str, str] | None) -> None:
    """Called inside a write, whose lock keeps two admins from losing each other's keys."""
    others = {other: filed for other, filed in _keys(caller).items() if other != name}
    try:
        text = json.dumps(others | ({name: entry} if entry else {}))
        write_private(caller.workspace.folder / KEYS_FILE, text)
    except OSError as error:
        raise WorkError("The key could not be saved: {cause}", cause=error.strerror) from error
