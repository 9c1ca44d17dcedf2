"""Every public estimator and the command, each beside its fastest peer.

The inputs are generated, and no default was chosen on them. A peer has no NaN,
so it gets 0. A run is stopped after `LIMIT` seconds, and then counts as that.
"""

import signal
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import osqp
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

import mlnotes
from benchmarks.harness import Row, best_times
from benchmarks.rivals import narrow
from benchmarks.text import command
from mlnotes import MLLRCCV, WELL, baselines, datasets, masks
from mlnotes._typing import Array, Matrix
from mlnotes.regression.kernels import squared_distances
from mlnotes.well.objective import as_box_qp
from mlnotes.well.similarity import (
    DEFAULT_PULL,
    rbf_similarity,
    width_for_pull,
)

LIMIT = 20.0
SIZES = (400, 10), (4000, 10), (400, 100)
KINDS = "dense", "sparse", "half NaN"
ESTIMATORS = {
    **{name: getattr(baselines, name) for name in baselines.__all__},
    **{
        name: getattr(mlnotes, name)
        for name in ("MLLRC", "MLLRCCV", "WELL", "WELLCV", "LabelCompleter")
    },
}
# The others are linear, and stand beside RidgeCV.
PEER_OF = {
    **dict.fromkeys(["MLLRCCV", "KernelRidge"], "tuned KernelRidge"),
    **dict.fromkeys(["BiasedSVM", "ElkanNoto", "IterativeSVM"], "SVC"),
    **dict.fromkeys(["WELL", "WELLCV", "WELLMinus"], "OSQP"),
    **dict.fromkeys(["LabelCompleter", "the command"], "napkinXC"),
    **dict.fromkeys(["PropensityWeighted", "SinglePositive"], "napkinXC"),
}


def problem(n: int, c: int, kind: str) -> tuple[Matrix, Array]:
    """100 dense features or 2,000 sparse ones, in rows of length about 1."""
    rng = np.random.default_rng(1)
    if kind == "sparse":
        X = sparse.random_array((n, 2000), density=0.015, rng=rng).tocsr() / 3
    else:
        X = rng.normal(size=(n, 100)) / 10
    signal = X @ rng.normal(size=(X.shape[1], 8)) @ rng.normal(size=(8, c))
    signal += signal.std() / 2 * rng.normal(size=signal.shape)
    Y = 1.0 * (signal > np.quantile(signal, 0.85, axis=0))
    return X, masks.hide_cells(Y, 0.5, 0) if kind == "half NaN" else Y


def by_osqp(X: Matrix, Y: Array) -> None:
    """WELL's box QPs, without alignment and without its negligible edges."""
    width = width_for_pull(squared_distances(X), 100, DEFAULT_PULL)
    K, n = rbf_similarity(X, width), len(Y)
    K[K < 1e-7] = 0
    for y in Y.T:
        (Q, p), solver = as_box_qp(y, K, 100, 10), osqp.OSQP()
        box = sparse.identity(n, format="csc"), np.zeros(n), np.ones(n)
        solver.setup(sparse.csc_matrix(np.triu(Q)), p, *box, verbose=False)
        solver.solve(raise_error=True)


def by_napkinxc(X: Matrix, Y: Array) -> None:
    """Fit its tree of labels, and score the rows."""
    from napkinxc.models import PLT

    with tempfile.TemporaryDirectory() as folder:
        tree, X = PLT(folder, threads=1, seed=0), narrow(X)
        tree.fit(X, narrow(Y))
        tree.predict_proba(X, top_k=Y.shape[1])


_GRID = {"alpha": [0.1, 1, 10], "gamma": [0.25, 1]}
PEERS: dict[str, Callable[[Matrix, Array], Any]] = {
    "RidgeCV": RidgeCV(np.logspace(-3, 3, 13)).fit,
    "tuned KernelRidge": GridSearchCV(
        KernelRidge(kernel="rbf"), _GRID, cv=3
    ).fit,
    "SVC": lambda X, Y: OneVsRestClassifier(SVC()).fit(X, Y).predict(X),
    "OSQP": by_osqp,
    **({"napkinXC": by_napkinxc} if find_spec("napkinxc") else {}),
}


class _Stopped(BaseException):
    """No handler of the code under test catches this."""


def seconds(job: Callable[[], Any]) -> float:
    """The CPU time: the best of three if it is short, and at most `LIMIT`."""

    def stop(*_: Any) -> None:
        raise _Stopped

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, LIMIT)
    try:
        with warnings.catch_warnings(action="ignore"):
            (first,) = best_times(job, repeats=1)
            return min(first, *best_times(job, repeats=2 * (first < 1)))
    except _Stopped:
        return LIMIT
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def of_the_command(X: Matrix, Y: Array) -> float:
    """From a file to suggestions, with the self-check."""
    with tempfile.TemporaryDirectory() as folder:
        if sparse.issparse(X):
            source, options = Path(folder, "in.svm"), []
            dump_svmlight_file(narrow(X), Y, str(source), multilabel=True)
        else:
            source, options = Path(folder, "in.csv"), ["--labels", "tag*"]
            tags = pd.DataFrame(Y).astype("Int64").add_prefix("tag")
            table = pd.DataFrame(X).add_prefix("x").join(tags)
            table.to_csv(source, index=False)
        output = str(Path(folder, "out.csv"))
        return seconds(partial(command, str(source), output, *options))


def one_input(size: tuple[int, int], kind: str) -> list[Row]:
    """The time of each peer and estimator, and their ratios."""
    X, Y = problem(*size, kind)
    if sparse.issparse(X):
        X = narrow(X).astype(float)
    zeros, data = np.nan_to_num(Y), "{:,} x {}, {}".format(*size, kind)
    peers = {k: seconds(partial(fit, X, zeros)) for k, fit in PEERS.items()}
    ours = {
        name: seconds(partial(make().fit, X, Y))
        for name, make in ESTIMATORS.items()
        if make.accepts_unknown or kind != "half NaN"
    }
    ours["the command"] = of_the_command(X, Y)
    rows = [Row(f"peer {k}: time", data, t, "s") for k, t in peers.items()]
    for name, time in ours.items():
        rows.append(Row(f"{name}: time", data, time, "s"))
        if (peer := PEER_OF.get(name, "RidgeCV")) in peers:
            rows.append(Row(f"{name} / {peer}", data, time / peers[peer]))
    return rows


def ratios() -> Iterator[Row]:
    """Paths that should cost about as much as a neighbouring one."""

    def ratio(*fits: tuple[Any, Matrix, Array]) -> float:
        jobs = [partial(model.fit, X, Y) for model, X, Y in fits]
        slow, fast = best_times(*jobs, repeats=2)
        return slow / fast

    whole, holed = (problem(1000, 200, kind) for kind in KINDS[::2])
    value = ratio((MLLRCCV(), *holed), (MLLRCCV(), *whole))
    yield Row("MLLRCCV: half NaN / none", "1,000 x 200", value, at_most=3)
    X, Y = problem(1000, 20, "dense")
    data = X, masks.keep_at_random(Y, 0.5, 0)
    value = ratio((WELL(), *data), (baselines.WELLMinus(), *data))
    yield Row("WELL / WELLMinus", "1,000 x 20", value, at_most=2)
    data = problem(12_000, 20, "dense")
    value = ratio((baselines.KernelRidge(), *data), (MLLRCCV(), *data))
    yield Row("KernelRidge / MLLRCCV", "12,000 x 20", value, at_most=1.2)
    tmc = datasets.load("tmc2007_500", progress=False)
    for name, data in {
        "3,000 of tmc2007_500": (tmc.X[:3000], tmc.Y[:3000]),
        "3,000 x 20, sparse": problem(3000, 20, "sparse"),
    }.items():
        value = ratio((baselines.GLOCAL(), *data), (baselines.MAXIDE(), *data))
        yield Row("GLOCAL / MAXIDE", name, value, at_most=10)


def measure() -> Iterator[Row]:
    """The table, and then the targets."""
    inputs = product(SIZES, KINDS)
    for rows in Parallel(-1)(delayed(one_input)(*each) for each in inputs):
        yield from rows
    yield from ratios()
