"""What --target names, with the key for it from the command's own environment."""

import os
import tomllib
from pathlib import Path
from typing import Any

from evalcore.cli.terminal import read_file
from evalcore.cli.user_code import load_function
from evalcore.domain.errors import InputError
from evalcore.formats.decoding import open_text
from evalcore.models.presets import PRESETS, checked_key
from evalcore.targets.function import Function
from evalcore.targets.table import configured, described
from evalcore.targets.target import Target


def chosen_target(reference: str, options: dict[str, Any]) -> tuple[Target, str]:
    """The target and its key. Options that are not None override a file's settings."""
    given = {name: value for name, value in options.items() if value is not None}
    if ":" in reference and not reference.casefold().endswith(".toml"):
        code = {"function": reference, "call": load_function(reference)}
        return configured(Function, given | code), ""
    settings = ({"kind": reference} if reference == "baseline" else _read(Path(reference))) | given
    variable = settings.pop("api_key_env", None)
    if settings.get("model"):
        settings |= _endpoint(settings)
    target = described(settings)
    key = os.environ.get(str(variable or target.key_variable or ""), "")
    if variable and not key:
        # Never the name itself: people put the key there by mistake.
        raise InputError("api_key_env takes the name of a variable, and that one is not set.")
    return target, checked_key(key)


def _read(path: Path) -> dict[str, Any]:
    if path.suffix.casefold() != ".toml":
        raise InputError("The target is baseline, module:function, or a .toml file.")
    with open_text(read_file(path).content) as text:
        try:
            settings = tomllib.loads(text.read())
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(
                "{path} is not valid TOML: {cause}", path=str(path), cause=str(error)
            ) from None
    settings = {name.casefold().replace("-", "_"): value for name, value in settings.items()}
    if settings.keys() & {"key", "api_key", "token"}:
        raise InputError(
            "Keep the key out of the file: put it in an environment variable, and give that "
            "variable's name as api_key_env."
        )
    return settings


def _endpoint(settings: dict[str, Any]) -> dict[str, Any]:
    address = settings.get("base_url") or os.environ.get("OPENAI_BASE_URL")
    if not address:
        raise InputError(
            "Say where {model} is, with --base-url or OPENAI_BASE_URL: an address, or one of "
            "{names}.",
            model=settings["model"],
            names=", ".join(PRESETS),
        )
    if preset := PRESETS.get(str(address).casefold()):
        return {
            "base_url": preset.base_url,
            "extra_body": settings.get("extra_body", preset.extra_body),
        }
    return {"base_url": address}
