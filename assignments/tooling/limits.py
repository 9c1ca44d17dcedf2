"""Run a command within limits, and end every process that it starts."""

import ctypes
import math
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from mlnotes._processes import ProcessFamily

# Processor time is fair on a busy machine. The clock catches sleepers.
CLOCK_FACTOR = 10
PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Limits:
    """What a command and its descendants may use between them.

    ``seconds`` are the processor's, and ``clock`` is in seconds too.
    """

    seconds: float = 60
    megabytes: float = 2000
    clock: float = math.inf


def run_limited(
    command: list[str],
    limits: Limits,
    step: Callable[[], tuple[Any, Limits]] | None = None,
    **options: Any,
) -> tuple[str, str] | None:
    """Return the limit that was passed and a sentence on it, or None.

    ``step()`` names what the command is doing, and gives that its own limits.
    """
    silent = subprocess.DEVNULL
    child = psutil.Popen(
        command, stdin=silent, stdout=silent, stderr=silent, **options
    )
    family, doing = ProcessFamily(child), object()
    try:
        while child.poll() is None:
            used, memory = family.usage()
            now, allowed = step() if step else (None, limits)
            if now != doing:
                start, spent, doing, its = time.monotonic(), used, now, allowed
            clock = time.monotonic() - start
            if passed := _passed(its, memory, used - spent, clock):
                return passed
            time.sleep(0.1)
        return None
    finally:
        family.kill()
        child.wait()


def adopt_orphans() -> None:
    """On Linux, stay the ancestor of descendants whose parent has ended."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def cap_memory(megabytes: float) -> None:
    """On Linux, make this process's allocations fail beyond that much.

    `run_limited` looks ten times a second, and one array can fill a small
    container between two looks.
    """
    if sys.platform == "linux":
        most = int(megabytes * 1e6)
        with suppress(ValueError):  # a lower cap is in force
            psutil.Process().rlimit(psutil.RLIMIT_DATA, (most, most))


def _passed(
    limits: Limits, memory: int, seconds: float, clock: float
) -> tuple[str, str] | None:
    if memory > limits.megabytes * 1e6:
        return "memory limit", f"It used more than {limits.megabytes:g} MB."
    if seconds > limits.seconds:
        return "time limit", (
            f"It computed for more than {limits.seconds:g} s. "
            "Look for an endless loop."
        )
    if clock > (longest := min(limits.clock, CLOCK_FACTOR * limits.seconds)):
        return "time limit", f"It had not finished after {longest:.0f} s."
    return None
