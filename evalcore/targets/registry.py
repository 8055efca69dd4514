"""Every kind of target that a description may name."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from evalcore.domain.errors import InputError
from evalcore.domain.messages import Message
from evalcore.targets.baseline import Baseline
from evalcore.targets.chat import Chat
from evalcore.targets.dify import Dify
from evalcore.targets.http import Http
from evalcore.targets.ragflow import Ragflow
from evalcore.targets.target import Target

_T = TypeVar("_T", bound=Target)

KINDS: dict[str, type[Target]] = {
    "baseline": Baseline,
    "http": Http,
    "dify": Dify,
    "ragflow": Ragflow,
    "chat": Chat,
}


def described(description: Mapping[str, Any]) -> Target:
    """A description is only data: it cannot name code to import or a variable to read."""
    kind = KINDS.get(str(description.get("kind")).casefold())
    if kind is None:
        raise InputError("A target's “kind” is one of: {kinds}.", kinds=", ".join(KINDS))
    return configured(kind, {name: value for name, value in description.items() if name != "kind"})


def history_fix(config: Mapping[str, Any]) -> Message | None:
    """What to change so that the target with this `config` can take a history, if it cannot."""
    if config.get("kind") == "python" and not config.get("history"):
        return Message("Give the function a parameter named history.")
    if config.get("kind") == "http":
        target = described(config)
        if isinstance(target, Http) and not target.sends_history:
            return Message(
                "Put {history} or {messages} in its request.",
                history="{{ history }}",
                messages="{{ messages }}",
            )
    return None


def check_follow_ups(config: Mapping[str, Any], count: int) -> None:
    """Refuse to ask follow-ups without their history, as the system would be blamed for it."""
    if count and (fix := history_fix(config)):
        raise InputError(
            "This system cannot be given a conversation's history, which {count:,} "
            "{count:follow-up needs|follow-ups need}. {fix} Or ask only questions that have no "
            "history.",
            count=count,
            fix=fix,
        )


def configured(kind: type[_T], settings: Mapping[str, Any]) -> _T:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        # A misspelt name is also a missing one, and the misspelling is the better thing to say.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        name = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            raise InputError(
                "This target has no setting “{name}”. It has: {names}.",
                name=name,
                names=", ".join(n for n, field in kind.model_fields.items() if not field.exclude),
            ) from None
        if problem["type"] == "missing":
            raise InputError("The target needs “{name}”.", name=name) from None
        raise InputError(
            "The target's “{name}” is not valid: {cause}.", name=name, cause=problem["msg"]
        ) from None
