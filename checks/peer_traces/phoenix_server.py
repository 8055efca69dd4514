"""A real Phoenix that listens only on loopback, and sends nothing anywhere."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SETTINGS = {
    "PHOENIX_HOST": "127.0.0.1",
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
    "PHOENIX_ENABLE_MCP_SERVER": "false",
    "PHOENIX_ALLOWED_SANDBOX_PROVIDERS": "NONE",
}


@contextmanager
def running(folder: Path) -> Iterator[str]:
    """Its address, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = _SETTINGS | {"PHOENIX_PORT": str(port), "PHOENIX_WORKING_DIR": str(folder)}
    address, log = f"http://127.0.0.1:{port}", folder / "phoenix.log"
    with log.open("w") as output:
        command = [sys.executable, __file__, "serve"]
        server = subprocess.Popen(command, env=os.environ | settings, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 300
        while not _answers(address):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"Phoenix did not start:\n{log.read_text()}")
            time.sleep(1)
        yield address
    finally:
        server.kill()
        server.wait()


def _answers(address: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(f"{address}/healthz", timeout=5):
        return True
    return False


if __name__ == "__main__":
    from phoenix.server import app, main

    # Its gRPC port would listen on every interface, and no setting narrows that. Spans go by HTTP.
    grpc_server = app.GrpcServer
    app.GrpcServer = lambda *given, **named: grpc_server(*given, **named | {"disabled": True})
    main.main()
