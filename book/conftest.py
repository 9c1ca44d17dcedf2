"""Run the chapters with warnings as errors, and report their time."""

import pytest

collect_ignore = ["_ext"]
FATAL = "error::UserWarning,error::RuntimeWarning"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    # A notebook's kernel starts here. It is another process, which
    # pytest's own warning filters do not reach.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONWARNINGS", FATAL)
        return (yield)


def pytest_terminal_summary(terminalreporter):
    seconds = {}
    for reports in terminalreporter.stats.values():
        for report in reports:
            name = getattr(report, "nodeid", None) or ""
            name = name.partition("::")[0]
            if name.startswith("book/") and name.endswith(".ipynb"):
                spent = getattr(report, "duration", 0)
                seconds[name] = seconds.get(name, 0) + spent
    if seconds:
        terminalreporter.section("time to execute the chapters")
        seconds["total"] = sum(seconds.values())
        for name in sorted(seconds):
            terminalreporter.line(f"{seconds[name]:6.1f} s  {name}")
