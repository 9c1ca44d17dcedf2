"""WELL: its accuracy, its box QP, and what blocks cost and buy."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row, best_times, in_child
from mlnotes import WELL, LabelCompleter, datasets, masks, metrics
from mlnotes._typing import Array, Matrix
from mlnotes.experiments.controls import Control
from mlnotes.experiments.papers.published import published
from mlnotes.features.scaling import Scaler
from mlnotes.optim import solve_box_qp
from mlnotes.well import alignment
from mlnotes.well.objective import as_box_qp
from mlnotes.well.reference import box_qp_by_cvxpy
from mlnotes.well.similarity import rbf_similarity


def measure() -> Iterator[Row]:
    yeast = datasets.load("yeast")
    X, Y = yeast.X[:1500], yeast.Y[:1500]
    yield from against_the_paper(X, Y)
    yield from box_qps(X, masks.keep_per_row(Y, 0.3, 0))
    yield from cost_of_blocks(X, Y)
    yield from at_scale()


def against_the_paper(X: Array, Y: Array) -> Iterator[Row]:
    """The mean of five masks against the 15 cells of the paper's Table 1."""
    paper = published("well").query("dataset == 'yeast' and method == 'WELL'")
    paper = paper.set_index(["ratio", "measure"])["mean"]
    shortfalls = []
    for ratio in 0.2, 0.3, 0.4, 0.5, 0.6:
        found = []
        for seed in range(5):
            observed = masks.keep_per_row(Y, ratio, seed)
            F = WELL().fit(X, observed).transduction_
            f1 = [metrics.f1(Y, F, kind) for kind in ("samples", "micro")]
            found.append([metrics.hamming_loss(Y, F), *f1])
        theirs = paper[ratio][
            ["hamming_loss", "macro_f1_as_printed", "micro_f1"]
        ]
        shortfalls += list((np.mean(found, axis=0) - theirs) * [1, -1, -1])
    worst = max(shortfalls)
    yield Row("largest shortfall in 15 cells", "yeast", worst, at_most=0.002)


def box_qps(X: Array, observed: Array) -> Iterator[Row]:
    """The 14 box QPs of a default fit, by both solvers."""
    model = WELL().fit(X, observed)
    eta, V = alignment.spectrum(rbf_similarity(X, model.width_))
    times, error = np.zeros(2), 0.0
    for y in observed.T:
        u = (V.T @ y) ** 2
        mu = alignment.align_by_projection(eta, u, model.gamma_).solution
        K = alignment.aligned_similarity(V, mu)
        spent, difference = _race(*as_box_qp(y, K, model.alpha, model.beta))
        times, error = times + spent, max(error, difference)
    yield Row("active set time", "yeast", times[0], "s")
    yield Row("CVXPY time", "yeast", times[1], "s")
    yield Row("active set / CVXPY", "yeast", times[0] / times[1], at_most=0.1)
    yield Row("active set error against CVXPY", "yeast", error, at_most=1e-6)


def _race(Q: Array, p: Array) -> tuple[list[float], float]:
    values: list[float] = []
    times = best_times(
        lambda: values.append(solve_box_qp(Q, p).objective),
        lambda: values.append(box_qp_by_cvxpy(Q, p).objective),
        repeats=1,
    )
    return times, abs(values[0] / values[1] - 1)


def cost_of_blocks(X: Array, Y: Array) -> Iterator[Row]:
    """The mean over three masks at 30%."""
    masked = [masks.keep_per_row(Y, 0.3, seed) for seed in range(3)]
    completed = {
        f"{k} block{'s' * (k > 1)}": [
            WELL(block_size=-(-len(Y) // k)).fit(X, M).transduction_
            for M in masked
        ]
        for k in (1, 2, 4, 8, 16)
    }
    for M in masked:
        for method, F in controls(X, M).items():
            completed.setdefault(method, []).append(F)
    for method, results in completed.items():
        hamming = np.mean([metrics.hamming_loss(Y, F) for F in results])
        f1 = np.mean([metrics.f1(Y, F) for F in results])
        yield Row(f"Hamming loss: {method}", "yeast", hamming)
        yield Row(f"micro-F1: {method}", "yeast", f1)


def controls(X: Matrix, observed: Array) -> dict[str, Array]:
    """What the controls complete, with the completer's keep rate."""
    rate = LabelCompleter().fit(X, observed).keep_rate_
    found, X = {"do nothing": observed}, Scaler().fit_transform(X)
    for name in "label frequency", "tuned ridge":
        control = Control(name, rate).fit(X, observed)
        found[f"{name}, cut at 1/2"] = control.probabilities_ > 0.5
        found[f"{name}, cut for F1"] = control.transduction_
    return found


def at_scale() -> Iterator[Row]:
    name = "tmc2007_500"
    whole = in_child(complete_tmc, 28_596, "auto")
    seconds, loss = whole.value
    yield Row("time", name, seconds, "s")
    yield Row("peak memory", name, whole.peak_gb, "GB", at_most=3)
    # By default a tenth of the rows is one block, and so relatively slow.
    for label, size in ("a tenth", "auto"), ("a tenth in blocks", 1500):
        tenth, its_loss = in_child(complete_tmc, 2860, size).value
        yield Row(f"time / {label}", name, seconds / tenth, at_most=15)
        yield from _loss_rows(label, 2860, its_loss)
    yield from _loss_rows(name, 28_596, loss)


def _loss_rows(data: str, n: int, well: float) -> Iterator[Row]:
    X, Y, observed = masked_tmc(n)
    yield Row("Hamming loss: WELL", data, well)
    for method, F in controls(X, observed).items():
        yield Row(f"Hamming loss: {method}", data, metrics.hamming_loss(Y, F))


def masked_tmc(n: int) -> tuple[Matrix, Array, Array]:
    data = datasets.load("tmc2007_500")
    return data.X[:n], data.Y[:n], masks.keep_per_row(data.Y[:n], 0.3, 0)


def complete_tmc(n: int, block_size: int | str) -> tuple[float, float]:
    X, Y, observed = masked_tmc(n)
    model = WELL(block_size=block_size)
    (seconds,) = best_times(lambda: model.fit(X, observed), repeats=1)
    return seconds, metrics.hamming_loss(Y, model.transduction_)
