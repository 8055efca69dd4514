"""Files on their way in or out, and the text read from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from typing import ClassVar, Literal

from evalcore.domain.messages import Message


@dataclass(frozen=True, slots=True)
class File:
    """A name with its extension, and the bytes. A document's name may hold `/`."""

    name: str
    content: bytes

    # A file in a reply has one field more, and can be sent back as it came.
    __pydantic_config__: ClassVar[dict[str, str]] = {
        "extra": "ignore",
        "ser_json_bytes": "base64",
        "val_json_bytes": "base64",
    }


@dataclass(frozen=True, slots=True)
class Unread:
    """What a file holds that its text does not. `pages` are numbered from 1; the rest are counts.

    `objects` are charts, embedded files and the like, and `sheets` are hidden sheets or slides.
    """

    pages: tuple[int, ...] = ()
    pictures: int = 0
    objects: int = 0
    struck: int = 0
    hidden: int = 0
    sheets: int = 0
    comments: int = 0

    def __bool__(self) -> bool:
        return self != Unread()

    def summary(self) -> Message:
        """Such as "Not read: 3 pictures, page 7 has no text." Something must be unread."""
        listed = reduce(lambda a, b: Message("{most}, {last}", most=a, last=b), self._parts())
        return Message("Not read: {parts}.", parts=listed)

    def _parts(self) -> Iterator[Message]:
        if self.pictures:
            yield Message("{n:,} {n:picture|pictures}", n=self.pictures)
        if self.objects:
            yield Message("{n:,} {n:chart or object|charts or objects}", n=self.objects)
        if self.struck:
            yield Message("{n:,} struck-out {n:passage|passages}", n=self.struck)
        if self.hidden:
            yield Message("{n:,} hidden {n:passage|passages}", n=self.hidden)
        if self.sheets:
            yield Message("{n:,} hidden {n:sheet or slide|sheets or slides}", n=self.sheets)
        if self.comments:
            yield Message("{n:,} {n:comment|comments}", n=self.comments)
        if self.pages:
            yield Message(
                "{n:page|pages} {numbers} {n:has|have} no text",
                n=len(self.pages),
                numbers=", ".join(_ranges(self.pages)),
            )


@dataclass(frozen=True, slots=True)
class Landmark:
    """A heading or a list item that starts at this offset, or a picture that stands before it.

    `level` counts from 1. For a picture it is the slide, or 0, and `part` is its name inside the
    original file.
    """

    kind: Literal["heading", "item", "picture"]
    at: int
    level: int = 0
    part: str = ""


@dataclass(frozen=True, slots=True)
class Extracted:
    """A document's text. `page_starts` has each page's first offset, where there are pages.

    `recognised` are the pages that OCR has been through. Those where it found no text stay unread.
    """

    text: str
    page_starts: tuple[int, ...] = ()
    unread: Unread = Unread()
    outline: tuple[Landmark, ...] = ()
    recognised: tuple[int, ...] = ()


def valid_unicode(text: str) -> str:
    """The text with `?` for each half of a surrogate pair, which cannot be encoded or saved."""
    return text.encode(errors="replace").decode()


def _ranges(numbers: tuple[int, ...]) -> Iterator[str]:
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        yield f"{first}–{rest[-1]}" if rest else str(first)
