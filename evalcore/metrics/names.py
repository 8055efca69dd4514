"""Documents' names, as different systems write them."""

import re
from functools import lru_cache

from evalcore.domain import limits
from evalcore.domain.text import normalise

_SUFFIX = re.compile(r"\.(?:txt|md|markdown|docx?|pdf|html?|xlsx?|csv|pptx?|json|rst)$")


def is_file_name(text: str) -> bool:
    name = text.strip()
    return (
        len(name) <= limits.NAME_CHARACTERS
        and "\n" not in name
        and _SUFFIX.search(name.casefold()) is not None
    )


def stem(name: str) -> str:
    """The name without its folders and extension, normalised."""
    return _parts(name)[0][-1]


def same_document(one: str, other: str) -> bool:
    """Ignoring case and width, and folders or an extension that only one of them gives."""
    (path, suffix), (other_path, other_suffix) = _parts(one), _parts(other)
    depth = min(len(path), len(other_path))
    return path[-depth:] == other_path[-depth:] and (
        suffix == other_suffix or not suffix or not other_suffix
    )


@lru_cache(maxsize=4096)
def _parts(name: str) -> tuple[list[str], str]:
    path = normalise(name).replace("\\", "/").removeprefix("./").strip("/")
    suffix = _SUFFIX.search(path)
    return (path[: suffix.start()].split("/"), suffix[0]) if suffix else (path.split("/"), "")
