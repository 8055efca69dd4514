"""The loop of a `ChildProcess`, which runs this file with another's path as its argument.

That file's `reply` is called with each tuple that is pickled on standard input, and its result is
pickled on standard output.
"""

import os
import pickle
import queue
import runpy
import signal
import sys
import threading
from pathlib import Path
from typing import Any, BinaryIO


def _serve(path: str) -> None:
    # The pipes get descriptors of their own, where no library prints to them or waits on them.
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        os.nice(10)

    sys.path.append(str(Path(__file__).parents[2]))  # Evalcore may be run without installing it.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(source, requests), daemon=True).start()
    reply = runpy.run_path(path)["reply"]
    while True:
        pickle.dump(reply(*requests.get()), sink)
        sink.flush()


def _listen(source: BinaryIO, requests: queue.SimpleQueue[Any]) -> None:
    """However the parent ends, its pipe closes, and that ends this process even mid-request."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])
