"""Ending a command in the same way for Ctrl-C, for SIGTERM and for a terminal that is closed."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from evalcore.client.console import if_stopped
from evalcore.domain.errors import EvalcoreError, WorkError

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


@contextmanager
def stopping_cleanly(outcome: str) -> Iterator[None]:
    """`outcome` is what to say of a stop, until the work has something else to say."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        # A closing terminal or a CI service sends several signals, which must not cut short the
        # stopping of a job. Only a person's second Ctrl-C does.
        if len(received) == 1 or number == signal.SIGINT:
            raise KeyboardInterrupt

    with ExitStack() as handling:
        handling.callback(if_stopped.reset, if_stopped.set(outcome))
        for number in (getattr(signal, name) for name in _NAMES if hasattr(signal, name)):
            # Under nohup, for example, a signal is meant to be ignored.
            if signal.getsignal(number) != signal.SIG_IGN:
                handling.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        except (KeyboardInterrupt, Exception) as error:
            # DuckDB turns the interruption of a query into an error of its own.
            if not received or isinstance(error, EvalcoreError):
                raise
            raise WorkError("{text}", text=if_stopped.get()) from None
