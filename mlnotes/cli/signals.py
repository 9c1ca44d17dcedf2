"""Let a command clean up when it is told to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Make SIGTERM and SIGHUP raise SystemExit, so that cleaning up runs."""
    fatal = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(number) == signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]

    def handle(handler: Any) -> None:
        for number in fatal:
            signal.signal(number, handler)

    def stop(number: int, frame: object) -> None:
        handle(signal.SIG_IGN)
        raise SystemExit(128 + number)

    handle(stop)
    try:
        yield
    finally:
        handle(signal.SIG_DFL)
