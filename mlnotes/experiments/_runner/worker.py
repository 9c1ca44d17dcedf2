"""Call a function in another process, so that it can really be stopped.

A thread cannot be interrupted inside LAPACK or libSVM, and a Dask worker
may not start ``multiprocessing`` children. A plain subprocess has neither
limit. It is kept for the next call, since its imports take seconds.
"""

import os
import pickle
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

import psutil

from mlnotes import __version__
from mlnotes._processes import ProcessFamily
from mlnotes.experiments._runner import by_value
from mlnotes.experiments._runner.inputs import watch_files
from mlnotes.experiments._runner.store import Record

FINISHED, NOT_FINISHED, FAILED = "finished", "not finished", "failed"

# A call that uses no CPU is stopped after this many times its limit.
_PATIENCE = 20
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_idle: SimpleQueue["_Worker"] = SimpleQueue()
_expected_code = ""


def call_with_limit(call: bytes, limit: float, owner: str = "") -> Record:
    """Run the pickled ``call()`` on one thread, for ``limit`` CPU seconds.

    A process that has read files may hold on to their contents, so from then
    on it serves only calls with the same ``owner``.

    Returns its ``status``, ``result``, ``cpu_seconds``, a ``message`` with
    any error or warnings, the ``versions`` of the packages, and the ``files``
    that the process has used, as `inputs.watch_files` reports them.
    """
    worker = _take_worker(owner)
    worker.owner = owner
    try:
        outcome = worker.run(call, limit) | {"files": dict(worker.files)}
    except BaseException:
        worker.stop()
        raise
    if worker.process.poll() is None:
        _idle.put(worker)
    return outcome


def stop_idle_workers() -> None:
    """End the processes that are waiting for a call."""
    with suppress(Empty):
        while True:
            _idle.get_nowait().stop()


def expect_code(fingerprint: str) -> None:
    """End the waiting processes if they may have imported older code.

    On a Dask worker they outlive the run that started them.
    """
    global _expected_code
    if fingerprint != _expected_code:
        _expected_code = fingerprint
        stop_idle_workers()


def _take_worker(owner: str) -> "_Worker":
    with suppress(Empty):
        while not (worker := _idle.get_nowait()).can_serve(owner):
            worker.stop()
        return worker
    return _Worker()


class _Worker:
    def __init__(self) -> None:
        environment = os.environ | dict.fromkeys(_THREADS, "1")
        environment["PYTHONPATH"] = os.pathsep.join(map(str, sys.path))
        self.process = psutil.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as w; w.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self.family = ProcessFamily(self.process)
        self.replies = _listen(self.process.stdout, lambda: None)
        self.owner = ""
        self.files: dict[str, str] = {}

    def can_serve(self, owner: str) -> bool:
        alive = self.process.poll() is None
        return alive and (owner == self.owner or not self.files)

    def run(self, call: bytes, limit: float) -> Record:
        with suppress(BrokenPipeError):
            _send(call, self.process.stdin)
        reply = self._reply(None)  # "started": imports are not timed
        cpu, began, used = self.family.usage()[0], time.monotonic(), 0.0
        while reply == "started":
            try:
                reply = self._reply(timeout=0.1)
            except Empty:
                used = self.family.usage()[0] - cpu
                waited = time.monotonic() - began
                if used > limit or waited > _PATIENCE * limit:
                    self.stop()
                    message = f"Stopped at the limit of {limit:g} seconds."
                    return _outcome(NOT_FINISHED, used, message)
        if reply is None:
            self.stop()
            message = "The process died, perhaps for lack of memory."
            return _outcome(FAILED, used, message)
        return reply

    def _reply(self, timeout: float | None) -> Any:
        """The next that is not about a file. Raises Empty after a timeout."""
        began = time.monotonic()
        while isinstance(reply := self.replies.get(timeout=timeout), tuple):
            self.files.update([reply])
            if timeout and time.monotonic() - began > timeout:
                raise Empty
        return reply

    def stop(self) -> None:
        self.family.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


def serve() -> None:
    """The other process: answer calls until the parent goes."""
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, a library that inspects stdin as it loads would wait behind
    # the thread that reads the requests (numpy/numpy#24290).
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)  # a stray print must not end up among the replies
    requests = _listen(incoming, lambda: os._exit(0))
    _versions()  # what this reads is no input of a call
    watch_files(lambda *file: _send(file, replies))
    while (request := requests.get()) is not None:
        by_value.forget_modules()
        began = time.process_time()
        try:
            call = pickle.loads(request)
            _send("started", replies)
            began = time.process_time()
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                status, result = FINISHED, call()
            message = " ".join({str(w.message): 0 for w in caught})
        except Exception as error:
            status, result = FAILED, None
            message = f"{type(error).__name__}: {error}"
        used = time.process_time() - began
        _send(_outcome(status, used, message, result), replies)


def _outcome(
    status: str, used: float, message: str, result: Any = None
) -> Record:
    return {
        "status": status,
        "result": result or {},
        "cpu_seconds": round(used, 3),
        "message": message,
        "versions": _versions(),
    }


@cache
def _versions() -> str:
    packages = ("numpy", "scipy", "scikit-learn")
    # An editable install's metadata can be older than its code.
    found = [f"mlnotes {__version__}"]
    found += [f"{name} {version(name)}" for name in packages]
    return "; ".join([f"python {sys.version.split()[0]}", *found])


def _send(message: Any, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message))  # whole, whichever thread sends it
    stream.flush()


def _listen(stream: IO[bytes], at_end: Callable[[], None]) -> SimpleQueue:
    """Queue the messages of a stream, and then None."""
    messages: SimpleQueue = SimpleQueue()

    def read() -> None:
        try:
            with stream, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    messages.put(pickle.load(stream))
        finally:
            at_end()
            messages.put(None)

    Thread(target=read, daemon=True).start()
    return messages
