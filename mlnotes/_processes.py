"""Watch what a process and its descendants use, and end them all."""

from collections.abc import Iterable
from contextlib import suppress

import psutil


class ProcessFamily:
    """A process with its descendants, also those that have ended.

    On Windows even a virtual environment's python is only a launcher.
    """

    def __init__(self, root: psutil.Process) -> None:
        self.root, self._members, self._readings = root, [root], 0
        self._seconds: dict[psutil.Process, float] = {}

    def usage(self) -> tuple[float, int]:
        """Return the CPU seconds so far, and the bytes of memory now."""
        if self._readings % 5 == 0:  # this reads the whole table of processes
            self._members = descendants(self.root)
        self._readings, memory = self._readings + 1, 0
        for process in self._members:
            with suppress(psutil.Error):
                self._seconds[process] = sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        return sum(self._seconds.values()), memory

    def kill(self) -> None:
        """End every member."""
        kill([self.root, *self._seconds])


def descendants(process: psutil.Process) -> list[psutil.Process]:
    """Return a process and its descendants; none if it has ended."""
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def kill(processes: Iterable[psutil.Process]) -> None:
    """Kill processes and their descendants, freezing them first."""
    frozen: set[psutil.Process] = set()
    found = set(processes)
    while found:
        for process in found:
            with suppress(psutil.Error):
                process.suspend()
        frozen |= found
        found = {
            kin for process in found for kin in descendants(process)
        } - frozen
    for process in frozen:
        with suppress(psutil.Error):
            process.kill()
