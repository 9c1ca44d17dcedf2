import sys

import psutil
import pytest

from assignments.tooling.limits import Limits, run_limited


def run(code, **limits):
    return run_limited([sys.executable, "-c", code], Limits(**limits))


def test_a_quick_command_passes_no_limit():
    assert run("pass") is None


@pytest.mark.parametrize("code", ["while 1: 0", "import time; time.sleep(60)"])
def test_loops_and_sleepers_run_out_of_time(code):
    assert run(code, seconds=0.1)[0] == "time limit"


@pytest.mark.skipif(sys.platform != "linux", reason="adoption needs Linux")
def test_an_orphan_is_counted_and_ended(tmp_path):
    code = f"""
import os, pathlib, time
from assignments.tooling.limits import adopt_orphans
adopt_orphans()
if not os.fork():
    if os.fork():
        os._exit(0)
    os.setsid()
    pathlib.Path({str(tmp_path / "pid")!r}).write_text(str(os.getpid()))
    heap = b"x" * 200_000_000
time.sleep(60)
"""
    assert run(code, megabytes=150)[0] == "memory limit"
    pid = int((tmp_path / "pid").read_text())
    with pytest.raises(psutil.NoSuchProcess):
        orphan = psutil.Process(pid)
        for _ in range(200):
            if orphan.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(pid)
            psutil.wait_procs([orphan], timeout=0.1)
