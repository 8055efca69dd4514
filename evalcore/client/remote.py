"""Calling workflows through a server's API."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import httpx2

from evalcore.client.route_schemas import ERRORS, MINIMAL, PREFIX, schema_of
from evalcore.client.stopping import CALL_HEADER, NoAnswerError
from evalcore.domain.errors import InputError, WorkError
from evalcore.domain.hosts import is_loopback
from evalcore.runtime.caller import WORKFLOWS
from evalcore.runtime.workspace import Server


class Remote(httpx2.Client):
    def __init__(self, server: Server, *, use_proxies: bool) -> None:
        headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
        # Compressing a large export takes the server longer than making it.
        headers["Accept-Encoding"] = "identity"
        headers["Prefer"] = MINIMAL
        timeout = httpx2.Timeout(None, connect=10)
        use_proxies = use_proxies and not is_loopback(urlsplit(server.url).hostname or "")
        super().__init__(headers=headers, timeout=timeout, trust_env=use_proxies)
        self._url = server.url.rstrip("/")

    def call(
        self, workflow: Callable[..., Any], name: str | None, /, *args: Any, **kwargs: Any
    ) -> Any:
        schema = schema_of(workflow)
        url = f"{self._url}{PREFIX}{WORKFLOWS[workflow].route}"
        try:
            body = schema.write_arguments(args, kwargs)
            reply = self.post(url, content=body, headers={CALL_HEADER: name} if name else None)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise NoAnswerError(
                "The server at {url} did not answer: {cause}", url=self._url, cause=str(error)
            ) from error
        if reply.headers.get("content-type") != "application/json":
            raise NoAnswerError(
                "{url} answered with status {status}, and not as an Evalcore server does.",
                url=self._url,
                status=reply.status_code,
            )
        if reply.is_error:
            kind = ERRORS.get(reply.status_code, InputError if reply.is_client_error else WorkError)
            raise kind("{text}", text=reply.json().get("error", reply.text))
        return schema.result.model_validate_json(reply.content).root
