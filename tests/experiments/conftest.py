import pytest

from mlnotes import datasets
from mlnotes.experiments import reproduction, timed_process


@pytest.fixture(scope="session", autouse=True)
def _no_process_is_left():
    yield
    timed_process.stop_idle_workers()


@pytest.fixture(autouse=True)
def _one_process_serves_every_run(monkeypatch):
    monkeypatch.setattr(reproduction, "stop_idle_workers", lambda: None)


@pytest.fixture
def groups():
    return datasets.make_label_groups(60, 5, 2, 2, flip=0.1, random_state=0)[0]
