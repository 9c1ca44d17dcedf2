"""``mlnotes complete`` on text: the cooking questions, and ten times the rows.

Run it alone with ``python -m benchmarks.text``.
"""

import contextlib
import io
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge

from benchmarks.harness import Row, Run, in_child
from mlnotes import baselines, datasets
from mlnotes._typing import Array, Matrix
from mlnotes.cli import main
from mlnotes.features import TableFeatures
from mlnotes.suggestions.ranking import rank

LARGE = 150_000


def measure() -> list[Row]:
    """Measure accuracy, time and memory through the command itself."""
    with tempfile.TemporaryDirectory() as folder:
        return cooking(Path(folder)) + growth(Path(folder))


def cooking(folder: Path) -> list[Row]:
    """Hide a tag of each question that has two or more, and look for it."""
    data = datasets.load("cooking", progress=False)
    Y, names = np.array(data.Y), np.array(data.label_names)
    rng = np.random.default_rng(0)
    rows = np.flatnonzero(Y.sum(axis=1) >= 2)
    hidden = np.array([rng.choice(np.flatnonzero(Y[i])) for i in rows])
    Y[rows, hidden] = 0
    tags = [";".join(names[y == 1]) for y in Y]
    run = _complete(data.X.assign(tags=tags), folder)

    out = pd.read_csv(folder / "out.csv", keep_default_na=False)
    five = out.groupby("item").head(5)
    offered = set(zip(five["item"] - 1, five["tag"], strict=True))
    wanted = set(zip(rows, names[hidden], strict=True))

    def found_by(scores: Array) -> float:
        observed = sparse.csr_array(Y)
        best = rank(scores, observed, 0 * observed, top=5)
        pairs = set(zip(best.rows, names[best.tags], strict=True))
        return len(wanted & pairs) / len(wanted)

    frequency = found_by(np.broadcast_to(Y.mean(axis=0), Y.shape))
    X = TableFeatures().fit_transform(data.X)
    # Ranking loss looks at all 736 tags, and this measure only at the top.
    ridge, by_squares = (
        found_by(_tuned_ridge(X, Y, criterion))
        for criterion in ("ranking_loss", "squared_error")
    )
    share = "hidden tag in the first five"
    return [
        Row(
            f"complete: {share}",
            "cooking",
            len(wanted & offered) / len(wanted),
            at_least=0.70,
        ),
        Row(f"tuned ridge: {share}", "cooking", ridge),
        Row(f"ridge for squared error: {share}", "cooking", by_squares),
        Row(f"tag frequency: {share}", "cooking", frequency),
        Row("complete: time", "cooking", run.seconds, "s"),
        Row("complete: CPU time", "cooking", run.value, "s"),
        Row("complete: peak memory", "cooking", run.peak_gb, "GB", at_most=3),
    ]


def growth(folder: Path) -> list[Row]:
    """Compare 150,000 generated rows with the first tenth of them."""
    posts = make_posts(LARGE)
    small = _complete(posts[: LARGE // 10], folder)
    large = _complete(posts, folder)
    name = f"{LARGE:,} generated texts, 500 tags"
    return [
        Row("complete: time", name, large.seconds, "s"),
        Row("complete: CPU time", name, large.value, "s"),
        Row(
            "complete: CPU time against a tenth of the rows",
            name,
            large.value / small.value,
            "times",
            at_most=15,
        ),
        Row("complete: peak memory", name, large.peak_gb, "GB", at_most=6),
    ]


def make_posts(n: int, n_tags: int = 500) -> pd.DataFrame:
    """Texts of 20 words out of 30,000, of which six depend on the tags.

    Words and tags follow Zipf's law. A text has up to four tags, and each
    is kept with probability 0.7.
    """
    rng = np.random.default_rng(0)
    syllables = [c + v for c in "bcdfghklmnprstvz" for v in "aeiou"]
    sizes = rng.integers(2, 5, size=30_000)
    words = np.array(["".join(rng.choice(syllables, k)) for k in sizes])

    def zipf(size: int, *shape: int) -> Array:
        weights = 1 / np.arange(5, size + 5)
        return rng.choice(size, shape, p=weights / weights.sum())

    topics = rng.integers(len(words), size=(n_tags, 30))
    tags, counts = zipf(n_tags, n, 4), rng.integers(1, 5, size=(n, 1))
    sources = np.take_along_axis(tags, rng.integers(counts, size=(n, 6)), 1)
    texts = np.hstack([topics[sources, zipf(30, n, 6)], zipf(30_000, n, 14)])
    kept = (np.arange(4) < counts) & (rng.random((n, 4)) < 0.7)
    return pd.DataFrame(
        {
            "text": [" ".join(words[row]) for row in texts],
            "tags": [
                ";".join(f"tag{k}" for k in row[keep])
                for row, keep in zip(tags, kept, strict=True)
            ],
        }
    )


def _tuned_ridge(X: Matrix, Y: Array, criterion: str) -> Array:
    """Tuned ridge's scores, its penalty chosen on the first 4,000 rows.

    All the rows are too many for its dense decomposition. Leaving a row out
    would divide the scores of all its absent tags by one number, so these
    rank them as leave-one-out scores would.
    """
    tuned = baselines.Ridge(criterion=criterion).fit(X[:4000], Y[:4000])
    return Ridge(tuned.penalty_, tol=1e-3).fit(X, Y).predict(X)


def _complete(table: pd.DataFrame, folder: Path) -> Run:
    table.to_csv(folder / "in.csv", index=False)
    return in_child(_command, str(folder / "in.csv"), str(folder / "out.csv"))


def _command(source: str, output: str) -> float:
    """Run the command, and return the CPU seconds that it took."""
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        if main(["complete", source, "-o", output, "--quiet"]):
            raise RuntimeError("mlnotes complete failed.")
    return time.process_time() - start


if __name__ == "__main__":
    for row in measure():
        print(row.measure, row.data, f"{row.value:.3g} {row.unit}", sep=" | ")
