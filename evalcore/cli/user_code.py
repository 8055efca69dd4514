"""Loading a user's Python function. Only commands do, so a server never imports a user's code."""

import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evalcore.domain.errors import InputError


def load_function(reference: str) -> Callable[[Any], object]:
    """`module:function` from the current folder or the environment, or `path/file.py:function`."""
    module, _, name = reference.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        found: object = pkgutil.resolve_name(f"{module}:{name}")
    except Exception as error:
        raise InputError(
            "{reference} cannot be loaded: {cause}",
            reference=reference,
            cause=f"{type(error).__name__}: {error}",
        ) from error
    if not callable(found):
        raise InputError("{reference} is not a function.", reference=reference)
    return found
