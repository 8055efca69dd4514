"""`POST /api/v1/ROUTE` calls the workflow with that route. Arguments and result are JSON."""

import functools
import inspect
import logging
import secrets
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

from pydantic import create_model
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from evalcore.client.route_schemas import ERRORS, MINIMAL, PREFIX, routes, schema_of
from evalcore.client.stopping import CALL_HEADER, run_call
from evalcore.domain import errors, limits
from evalcore.runtime.caller import WORKFLOWS, Caller, owner
from evalcore.web import host
from evalcore.web.request_body import bounded_body
from evalcore.workflows.accounts import identity

# Room for the largest file in base64.
_BODY_BYTES = limits.FILE_BYTES * 3 // 2
_log = logging.getLogger(__name__)


async def _respond(request: Request) -> Response:
    try:
        caller = await run_in_threadpool(_caller, request.headers.get("authorization", ""))
        if caller.role is None:
            return _error(401, "This needs a valid API token: Authorization: Bearer TOKEN")
        workflow = (await run_in_threadpool(routes)).get(request.path_params["route"])
        if workflow is None:
            return _error(404, "There is no such route.")
        if request.method != "POST":
            return _error(405, "Every route takes POST.")
        caller.require(WORKFLOWS[workflow].role)
        body = await bounded_body(request, _BODY_BYTES)
        length, pieces = await run_in_threadpool(_call, workflow, caller, body, request.headers)
        headers = {"Content-Length": str(length)}
        return StreamingResponse(pieces, headers=headers, media_type="application/json")
    except ClientDisconnect:
        raise
    except errors.EvalcoreError as error:
        statuses = (code for code, kind in ERRORS.items() if isinstance(error, kind))
        return _error(next(statuses, 503), error.message)
    except Exception:
        _log.exception("A request to %s failed", request.url.path)
        return _error(500, "Something went wrong in Evalcore. Your saved work is safe.")


def _caller(authorization: str) -> Caller:
    scheme, _, token = authorization.partition(" ")
    token = token.strip() if scheme.lower() == "bearer" else ""
    if secrets.compare_digest(token.encode(), host.OWNER_TOKEN.encode()):
        return owner(host.workspace())
    return identity.holder_of(host.workspace(), "token", token)


def _call(
    workflow: Callable[..., Any], caller: Caller, body: bytearray, headers: Headers
) -> tuple[int, Iterator[bytes]]:
    schema = schema_of(workflow)
    arguments = schema.read_arguments(body)
    body.clear()
    result = run_call(workflow, caller, headers.get(CALL_HEADER), **arguments)
    return schema.write_result(result, minimal=MINIMAL in headers.get("prefer", ""))


@functools.cache
def _openapi() -> dict[str, Any]:
    """FastAPI only describes the routes. Serving them, it would read a body before the token."""
    from fastapi import Depends, FastAPI
    from fastapi.security import HTTPBearer

    error = create_model("Error", error=str)
    failures: dict[int | str, dict[str, Any]] = {
        status: {"model": error, "description": kind.__doc__}
        for status, kind in sorted(ERRORS.items())
    }
    # Without a default, FastAPI would list its own status 422, which is never sent.
    failures["default"] = {"model": error, "description": "Any other failure."}
    app = FastAPI(title="Evalcore", version=version("evalcore"), responses=failures)
    for route, workflow in sorted(routes().items()):
        schema, role = schema_of(workflow), WORKFLOWS[workflow].role

        def endpoint(arguments: Any) -> None: ...

        endpoint.__annotations__ = {"arguments": schema.arguments}
        app.post(
            PREFIX + route,
            name=route,
            operation_id=route.replace("/", "_").replace("-", "_"),
            description=f"{inspect.getdoc(workflow)}\n\nLeast role: {role}.",
            response_model=schema.result,
            dependencies=[Depends(HTTPBearer())],
            openapi_extra={"x-least-role": role},
        )(endpoint)
    document = app.openapi()
    file = document["components"]["schemas"]["File"]["properties"]
    file["content"]["description"] = "URL-safe base64. In an argument, standard base64 will do too."
    file["base64"] = {
        "type": "string",
        "contentEncoding": "base64",
        "readOnly": True,
        "description": "The same bytes in standard base64.",
    }
    return document


def _error(status: int, text: str) -> Response:
    return JSONResponse({"error": text}, status)


ROUTES = [
    Route(PREFIX + "openapi.json", lambda _: JSONResponse(_openapi())),
    Route(PREFIX + "{route:path}", _respond, methods=["GET", "POST", "PUT", "DELETE"]),
]
