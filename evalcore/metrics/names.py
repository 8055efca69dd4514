"""Documents' names, as different systems write them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from evalcore.domain import limits
from evalcore.domain.answers import Context
from evalcore.domain.questions import Evidence
from evalcore.domain.ratings import Case
from evalcore.domain.text import normalise

_Sourced = TypeVar("_Sourced", Context, Evidence)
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


@lru_cache(maxsize=4096)
def same_document(one: str, other: str) -> bool:
    """Ignoring case and width, and folders or an extension that only one of them gives."""
    (path, suffix), (other_path, other_suffix) = _parts(one), _parts(other)
    depth = min(len(path), len(other_path))
    return path[-depth:] == other_path[-depth:] and (
        suffix == other_suffix or not suffix or not other_suffix
    )


def renamed(case: Case, names: Mapping[str, str]) -> Case:
    """With documents under their new names. A question keeps the name it was written with."""
    if not names:
        return case
    golden, contexts = case.golden, case.answer.contexts

    def moved(item: _Sourced) -> _Sourced:
        return replace(item, source_doc=names.get(item.source_doc or "", item.source_doc))

    return Case(
        replace(
            golden,
            source_docs=tuple(names.get(name, name) for name in golden.source_docs),
            evidence=tuple(map(moved, golden.evidence)),
        ),
        replace(case.answer, contexts=contexts and tuple(map(moved, contexts))),
    )


@lru_cache(maxsize=4096)
def _parts(name: str) -> tuple[list[str], str]:
    path = normalise(name).replace("\\", "/").removeprefix("./").strip("/")
    suffix = _SUFFIX.search(path)
    return (path[: suffix.start()].split("/"), suffix[0]) if suffix else (path.split("/"), "")
