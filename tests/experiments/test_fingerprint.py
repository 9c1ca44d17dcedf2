"""A fingerprint follows the code, and nothing else."""

import functools
import os
import subprocess
import sys

import pytest

from mlnotes.experiments._runner.fingerprint import fingerprint

CELL = """
import dataclasses, enum, functools, logging
import numpy as np, pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import RandomForestClassifier
WORDS, TABLE, LOG = {"a", "b", "c"}, np.arange(1), logging.getLogger("x")
FRAME, GRAPH = pd.DataFrame({"a": ["x2"]}), sparse.eye_array(3).tocsr()
@dataclasses.dataclass
class Settings:
    depth: int = 4
class Kind(enum.Enum):
    ONE = 5
@functools.cache
def cached(n):
    return n and cached(n - 6)
def make(k):
    return lambda x, by=7: x * k * by
scale = make(8)
class Base(BaseEstimator):
    @staticmethod
    def step(x):
        return x in {"p", "q9"}
class Mine(TransformerMixin, Base):
    def __init__(self, inner=RandomForestClassifier(10)):
        super().__init__()
        self.inner = inner
    @property
    def size(self):
        return 11
    def transform(self, X):
        return [(WORDS, TABLE, LOG, FRAME, GRAPH, Settings(), Kind) for _ in X]
    def fit(self, X, Y, sample_weight=None):
        return np.tanh(scale(cached(12)))
"""


def of(cell):
    names = {"__name__": "__main__"}
    exec(cell, names)
    return fingerprint(names["Mine"]())


@pytest.mark.parametrize(
    "old",
    [
        "(1)",
        "x2",
        "(3)",
        "= 4",
        "= 5",
        "- 6",
        "=7",
        "(8)",
        "q9",
        "(10)",
        "n 11",
    ],
)
def test_a_change_anywhere_within_reach_changes_it(old):
    new = "".join("2" if old != "x2" and c.isdigit() else c for c in old)
    assert CELL.count(old) == 1
    assert of(CELL.replace(old, new.replace("x2", "x3"))) != of(CELL)


def test_an_environment_variable_that_it_names_changes_it(monkeypatch):
    cell = CELL.replace("return 11", "return os.getenv('MY_SIZE')")
    before = of(cell)
    monkeypatch.setenv("MY_OTHER", "1")
    assert of(cell) == before
    monkeypatch.setenv("MY_SIZE", "1")
    assert of(cell) != before


def test_comments_and_unused_code_do_not():
    assert of(f"# a comment\n\n{CELL}\nunused = 3\n") == of(CELL)


@pytest.mark.slow
def test_it_is_the_same_in_another_process_and_after_pickling():
    code = CELL + (
        "import cloudpickle\n"
        "from mlnotes.experiments._runner.fingerprint import fingerprint\n"
        "print(fingerprint(Mine()).digest)\n"
        "cloudpickle.dumps(Mine()), Mine().get_params(), repr(FRAME)\n"
        "print(fingerprint(Mine()).digest)\n"
    )
    found = [
        subprocess.check_output(
            [sys.executable, "-c", code],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    ]
    assert len(set(b"".join(found).split())) == 1


def test_a_wrapper_counts_by_its_own_state():
    def wrapped(digits):
        return functools.update_wrapper(
            functools.partial(round, ndigits=digits), round
        )

    assert fingerprint(wrapped(1)) == fingerprint(wrapped(1))
    assert fingerprint(wrapped(1)) != fingerprint(wrapped(2))
