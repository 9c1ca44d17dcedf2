import math
import os
import warnings
from functools import partial

import cloudpickle
import psutil
import pytest

from mlnotes.experiments._runner import worker

pytestmark = pytest.mark.slow


def call_with_limit(call, limit):
    return worker.call_with_limit(cloudpickle.dumps(call), limit)


def test_a_call_over_its_limit_is_killed_even_inside_c_code():
    pid = call_with_limit(os.getpid, 60)["result"]
    outcome = call_with_limit(partial(math.factorial, 10**9), 0.2)
    assert outcome["status"] == "not finished"
    assert not psutil.pid_exists(pid)


def test_a_crash_is_a_failure_and_the_next_call_runs():
    assert call_with_limit(partial(os._exit, 3), 60)["status"] == "failed"
    assert call_with_limit(partial(dict, a=1), 60)["result"] == {"a": 1}


def test_no_request_comes_through_standard_input():
    def standard_input():
        null = os.path.samestat(os.fstat(0), os.stat(os.devnull))
        return {"is null": null, "holds": os.read(0, 1) if null else None}

    outcome = call_with_limit(standard_input, 60)
    assert outcome["result"] == {"is null": True, "holds": b""}


def test_waiting_does_not_count_as_work():
    wait = partial(exec, "import time; time.sleep(0.7)")
    assert call_with_limit(wait, 0.5)["status"] == "finished"


def test_errors_and_warnings_are_reported_and_prints_do_no_harm():
    failed = call_with_limit(partial(int, "x"), 60)
    assert failed["status"] == "failed"
    assert failed["message"].startswith("ValueError: invalid literal")
    warned = call_with_limit(partial(warnings.warn, "careful"), 60)
    assert (warned["status"], warned["message"]) == ("finished", "careful")
    printed = call_with_limit(partial(print, "noise", flush=True), 60)
    assert printed["status"] == "finished"
    assert "numpy" in printed["versions"]
