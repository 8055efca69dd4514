"""Words for people, which any layer can write and the screens can translate."""

from typing import Any, Self


class Message(str):
    """English text that remembers its template, so that a screen can say it in Chinese.

    The template must be a literal: a test collects them all and checks the catalogues.
    A value that is itself a `Message` is translated too.
    """

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> Self:
        message = super().__new__(cls, template.format(**values))
        message.template = template
        message.values = values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.values
