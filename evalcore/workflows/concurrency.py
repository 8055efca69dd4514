"""Running a job's slow calls side by side, so that a kill repeats only those in flight."""

import queue
import threading
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

from evalcore.domain.errors import WorkError
from evalcore.workflows.runner import Progress

T = TypeVar("T")

MOST = 256
_LOOK_UP_SECONDS = 0.2


def concurrently(
    tasks: Iterable[Callable[[], T]],
    save: Callable[[list[T]], None],
    limit: int,
    progress: Progress,
    stop: Callable[[], None],
) -> None:
    """Run at most `limit` tasks at a time, and start another only when one's result is saved.

    Results that arrive together are saved together, on the calling thread. After an error or a
    cancellation `stop` is called, and what is in flight is still saved, as it is paid for.
    """
    waiting = iter(tasks)
    arrived: queue.SimpleQueue[T | Exception] = queue.SimpleQueue()
    errors: list[Exception] = []
    running = 0

    def run(task: Callable[[], T]) -> None:
        try:
            arrived.put(task())
        except Exception as error:
            arrived.put(error)

    while True:
        if errors or progress.cancelled:
            stop()
        else:
            for task in islice(waiting, limit - running):
                # Not a pool's threads, which would keep the process alive after Ctrl-C.
                threading.Thread(target=run, args=(task,), daemon=True).start()
                running += 1
        if not running:
            break
        try:
            ended = [arrived.get(timeout=_LOOK_UP_SECONDS)]
        except queue.Empty:
            continue
        ended += [arrived.get() for _ in range(arrived.qsize())]
        running -= len(ended)
        errors += (each for each in ended if isinstance(each, Exception))
        if results := [each for each in ended if not isinstance(each, Exception)]:
            save(results)
    if errors and not (progress.cancelled and isinstance(errors[0], WorkError)):
        raise errors[0]
