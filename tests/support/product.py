"""Evalcore as its users run it: the command and the server, each in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx2


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def answers(url):
    try:
        return httpx2.get(url, trust_env=False, timeout=5).status_code < 500
    except httpx2.TransportError:
        return False


class Product:
    def __init__(self, folder, program=(sys.executable, "-m", "evalcore")):
        self.folder = Path(folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.words = [*map(str, program), "--workspace", str(folder)]
        self.server = None
        self._log = self.folder.with_name(f"{self.folder.name}.log")

    @property
    def log(self):
        """All that the server has printed."""
        return self._log.read_text(encoding="utf-8") if self._log.exists() else ""

    def run(self, *arguments, expect=0, env=None, **options):
        result = subprocess.run(
            [*self.words, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            check=False,
            timeout=600,
            **options,
        )
        assert result.returncode == expect, result.stderr
        return result

    def serve(self, *, example=False, env=None, cwd=None):
        """Start the server, on the same port each time, and return its address."""
        flags = [] if example else ["--no-example"]
        with self._log.open("ab") as log:
            self.server = subprocess.Popen(
                [*self.words, "serve", "--port", str(self.port), *flags],
                stdout=log,
                stderr=log,
                env=os.environ | (env or {}),
                cwd=cwd,
            )
        wait_for(lambda: self.server.poll() is not None or answers(f"{self.url}/_stcore/health"))
        assert self.server.poll() is None, self.log
        return self.url

    def kill(self):
        """As `kill -9` does."""
        if self.server:
            self.server.kill()
            self.server.wait()
            self.server = None

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        self.kill()
        assert kind or "Traceback" not in self.log, self.log
