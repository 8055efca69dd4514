"""A workflow's arguments and result as JSON, for both the server and its clients."""

import base64
import functools
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, RootModel, ValidationError, create_model

from evalcore import workflows
from evalcore.client import large_files
from evalcore.domain import errors
from evalcore.domain.files import File
from evalcore.domain.integers import check_integers
from evalcore.runtime.caller import WORKFLOWS

PREFIX = "/api/v1/"
# A subclass comes before its base, because the server sends the first status that matches.
ERRORS: dict[int, type[errors.EvalcoreError]] = {
    401: errors.AuthenticationError,
    403: errors.ForbiddenError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    400: errors.InputError,
    503: errors.WorkError,
}
# With this `Prefer` header, a file in a reply has only its `content`.
MINIMAL = "return=minimal"
# A multiple of three, so that the pieces' base64 can be joined.
_PIECE = 3 << 18
_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False)


@dataclass(frozen=True, slots=True)
class RouteSchema:
    arguments: type[BaseModel]
    result: type[RootModel[Any]]
    takes_files: bool

    def write_arguments(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
        values = dict(zip(self.arguments.model_fields, args, strict=False)) | kwargs
        return self.arguments.model_construct(**values).model_dump_json(exclude_unset=True)

    def read_arguments(self, body: bytes | bytearray) -> dict[str, Any]:
        contents: dict[bytes, bytes] = {}
        if self.takes_files:
            body, contents = large_files.take_out(body)
        try:
            arguments = dict(self.arguments.model_validate_json(body or b"{}"))
        except ValidationError as error:
            # The offending value is left out, because it may be a key.
            first = error.errors()[0]
            place, why = ".".join(map(str, first["loc"])) or "body", first["msg"]
            raise errors.InputError("{place}: {problem}", place=place, problem=why) from None
        check_integers(arguments)
        return {name: large_files.put_back(value, contents) for name, value in arguments.items()}

    def write_result(self, result: Any, *, minimal: bool) -> tuple[int, Iterator[bytes]]:
        """The JSON's length and its pieces. A file is encoded as it is sent, so it blocks nobody.

        A file's `content` is URL-safe base64, as in the first release. It cannot change: strict
        decoders refuse the other alphabet, and others drop its characters. So the standard
        alphabet has a field of its own.
        """
        file = result if isinstance(result, File) else getattr(result, "file", None)
        if isinstance(file, File):
            empty = replace(file, content=b"")
            result = empty if result is file else replace(result, file=empty)
        text = self.result.__pydantic_serializer__.to_json(self.result.model_construct(result))
        if not isinstance(file, File):
            return len(text), _pieces(text, bytes)
        head, tail = text.split(b'"content":""')
        encoders: dict[bytes, Callable[[bytes], bytes]] = {b'"content":"': base64.urlsafe_b64encode}
        if not minimal:
            encoders[b'","base64":"'] = base64.b64encode

        def pieces() -> Iterator[bytes]:
            yield head
            for opening, encode in encoders.items():
                yield opening
                yield from _pieces(file.content, encode)
            yield b'"' + tail

        encoded = (len(file.content) + 2) // 3 * 4
        return len(head + b'"' + tail) + sum(len(each) + encoded for each in encoders), pieces()


def _pieces(content: bytes, encode: Callable[[bytes], bytes]) -> Iterator[bytes]:
    return (encode(content[start : start + _PIECE]) for start in range(0, len(content), _PIECE))


@functools.cache
def schema_of(workflow: Callable[..., Any]) -> RouteSchema:
    hints = get_type_hints(workflow)
    _, *parameters = inspect.signature(workflow).parameters.values()
    fields: dict[str, Any] = {
        each.name: (hints[each.name], ... if each.default is each.empty else each.default)
        for each in parameters
    }
    name = "".join(filter(str.isalnum, str(WORKFLOWS[workflow].route).title()))
    return RouteSchema(
        create_model(f"{name}Arguments", __config__=_JSON | ConfigDict(extra="forbid"), **fields),
        create_model(f"{name}Result", __base__=RootModel, __config__=_JSON, root=hints["return"]),
        any(File in (kind, *get_args(kind)) for kind, _ in fields.values()),
    )


@functools.cache
def routes() -> dict[str, Callable[..., Any]]:
    """Every workflow that has a route. Finding them imports all of them."""
    for module in pkgutil.walk_packages(workflows.__path__, f"{workflows.__name__}."):
        importlib.import_module(module.name)
    return {declared.route: function for function, declared in WORKFLOWS.items() if declared.route}
