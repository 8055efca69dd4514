"""How a field of a question or of an answer is declared.

`Golden` and `Answer` `declare` each of their attributes. Headers, reading, writing, storing,
comparing and hashing all follow from those declarations.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any, Literal

from evalcore.domain import limits
from evalcore.domain.messages import Message
from evalcore.domain.rubrics import Part

# The formats have a reader and a writer for each shape, and the store has a kind of column.
Shape = (
    Literal["text", "texts", "name", "names", "choice", "flag", "number", "day", "metadata"]
    | Literal["turns", "lines", "evidence", "contexts", "answer", "error", "rating", "moment"]
)

_EMPTY: dict[Shape, Any] = {"flag": False, "metadata": {}}
_EMPTY |= dict.fromkeys(("texts", "names", "lines", "turns", "evidence"), ())


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Field:
    title: Message
    shape: Shape
    # The other headers that people give it, separated by spaces, with the likeliest first.
    aliases: str = ""
    # Its name in files, where that is not the attribute's name.
    header: str = ""
    # Each known value with its other spellings. A "choice" takes no other value; a "name" does.
    choices: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # The most characters in one of its texts.
    limit: int = limits.FIELD_CHARACTERS
    # Two questions are the same question when all such fields match.
    identity: bool = False
    # An approval vouches for it, so a change needs vetting again.
    vetted: bool = False
    # A rubric that sees this part sees this field, so a change needs judging again.
    seen_as: Part | Literal["every_part"] | None = None
    # An export has it even when it is at its default.
    always_written: bool = False
    default: Any = None
    name: str = ""  # `fields_of` fills this in from the dataclass.


def declare(title: Message, shape: Shape, aliases: str = "", **options: Any) -> Any:
    """A dataclass attribute with a `Field`. Unless one is given, its default is an empty value."""
    options.setdefault("default", _EMPTY.get(shape))
    declared = Field(title, shape, aliases, **options)
    if shape == "metadata":
        return dataclasses.field(default_factory=dict, metadata={"field": declared})
    return dataclasses.field(default=declared.default, metadata={"field": declared})


def fields_of(record: type[Any]) -> tuple[Field, ...]:
    """The declarations of a dataclass's fields, in their order."""
    found = ((each.name, each.metadata["field"]) for each in dataclasses.fields(record))
    return tuple(dataclasses.replace(f, name=name, header=f.header or name) for name, f in found)
