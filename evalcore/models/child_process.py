"""A process at low priority, for a model's libraries or a long sum that would slow the server."""

import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any


class ChildProcess:
    """It starts at the first request, and never outlives this process. One thread may use it.

    `script` is a file with the function `reply`. A bare name means one in this folder.
    """

    def __init__(self, script: str) -> None:
        self._files = [Path(__file__).parent / name for name in ("child_main.py", script)]
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, *request: object) -> Any:
        """Raises `ChildProcessError` if the child ends before it replies."""
        try:
            if not self._process or self._process.poll() is not None:
                self.stop()
                # Not multiprocessing, which would import `__main__` again: that may be Streamlit's.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", *self._files],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
                )
            assert self._process.stdin and self._process.stdout
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.stop()
            raise ChildProcessError from error

    def stop(self) -> None:
        if self._process:
            process, self._process = self._process, None
            # Leaving the block closes the pipes, which ends the child, and waits for it.
            with suppress(OSError), process:
                pass
