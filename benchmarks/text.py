"""Completing tags on text: accuracy, time and memory.

Three parts need more than the book does, and are skipped with a warning
without it: embeddings need the extra ``embed``, the race needs ``napkinxc``,
and Debian's tags need ``apt-cache``.
"""

import contextlib
import io
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Iterator
from email.parser import HeaderParser
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.cases import SEEDS
from benchmarks.harness import Row, Run, best_times, in_child
from benchmarks.rivals import narrow
from mlnotes import LabelCompleter, baselines, datasets, metrics
from mlnotes._typing import Array, Matrix
from mlnotes.cli import main
from mlnotes.features import TableFeatures
from mlnotes.features.embeddings import EXAMPLE_MODEL

LARGE = 150_000
# For so many questions, the targets without embeddings and with them.
FIRST_FIVE = {500: (0.44, 0.52), 2000: (0.62, 0.69), 15_404: (0.745, 0.77)}
SECTIONS = "games sound mail editors graphics video science math hamradio"


def measure() -> Iterator[Row]:
    """Accuracy through the estimator, and costs through the command."""
    data = datasets.load("cooking", progress=False)
    for n in FIRST_FIVE:
        yield from cooking(data, n)
    if _has(shutil.which("apt-cache"), "apt-cache"):
        yield from debian()
    if _has(find_spec("napkinxc"), "napkinxc"):
        yield from new_questions(data)
    with tempfile.TemporaryDirectory() as folder:
        yield from many_tags(Path(folder))
        yield from growth(Path(folder))


def cooking(data: datasets.Dataset, n: int) -> Iterator[Row]:
    """Hide a tag of each question that has two or more, and look for it."""
    table, names = data.X[:n], data.label_names
    X, found = TableFeatures().fit_transform(table), {}
    variants = {
        "completer": (names, None),
        "completer, no names": (None, None),
    }
    if _has(find_spec("onnxruntime"), "the extra embed"):
        variants["completer, embeddings"] = names, EXAMPLE_MODEL
    for seed in SEEDS:
        Y, rng = np.array(data.Y[:n]), np.random.default_rng(seed)
        rows = np.flatnonzero(Y.sum(axis=1) >= 2)
        hidden = np.array([rng.choice(np.flatnonzero(Y[i])) for i in rows])
        Y[rows, hidden] = 0
        scores = {"tag frequency": Y.mean(axis=0), "ridge": _ridge(X, Y)}
        for method, (given, encoder) in variants.items():
            model = LabelCompleter(encoder=encoder, self_check=False)
            scores[method] = model.fit(table, Y, label_names=given).scores_
        for method, S in scores.items():
            S = np.where(Y == 1, -np.inf, S)[rows]
            # A tie counts against the hidden tag.
            places = np.sum(S[np.arange(len(rows)), hidden, None] <= S, axis=1)
            found.setdefault(method, []).append(np.mean(places <= 5))
    plain, embedded = FIRST_FIVE[n]
    least = {"completer": plain, "completer, embeddings": embedded}
    for method, shares in found.items():
        yield Row(
            f"{method}: hidden tag in the first five",
            f"{n:,} questions",
            np.mean(shares),
            at_least=least.get(method),
        )


def debian() -> Iterator[Row]:
    """Blank the tags of the packages from "m" on, and restore them."""
    listing = ["apt-cache", "dumpavail"]
    text = subprocess.run(listing, capture_output=True, text=True, check=True)
    records = map(HeaderParser().parsestr, text.stdout.split("\n\n"))
    table = pd.DataFrame(
        dict(each) for each in records if each["Section"] in SECTIONS.split()
    ).drop_duplicates("Package")
    tags = table["Tag"].fillna("").str.findall(r"[^\s,]+")
    encoder = MultiLabelBinarizer()
    truth = encoder.fit_transform(tags)
    X = table[["Section", "Description", "Depends"]]
    X = X.astype({"Section": "category"})
    late = (table["Package"] >= "m").to_numpy() & truth.any(axis=1)
    Y = truth * ~late[:, None]

    def f1(P: Array) -> float:
        return metrics.f1(truth[late], np.broadcast_to(P, Y.shape)[late] > 0.5)

    models = (LabelCompleter(self_check=False, random_state=s) for s in SEEDS)
    names = list(encoder.classes_)
    ours = [f1(m.fit(X, Y, label_names=names).scores_) for m in models]
    tagged, features = Y.any(axis=1), TableFeatures().fit_transform(X)
    ridge = baselines.Ridge().fit(features[tagged], Y[tagged])
    yield Row("completer: F1", "Debian", np.mean(ours), at_least=0.55)
    yield Row(
        "ridge on the tagged: F1",
        "Debian",
        metrics.f1(truth[late], ridge.predict(features[late])),
    )
    yield Row("tag frequency: F1", "Debian", f1(Y[tagged].mean(axis=0)))


def new_questions(data: datasets.Dataset) -> Iterator[Row]:
    """Learn from all but the last 3,000 questions, and tag those."""
    from napkinxc.models import PLT

    features = TableFeatures().fit(data.X[:-3000])
    X, Y = narrow(features.transform(data.X)), narrow(data.Y)
    first = {}

    def ours() -> None:
        model = LabelCompleter(self_check=False).fit(X[:-3000], Y[:-3000])
        first["completer"] = model.predict_proba(X[-3000:]).argmax(axis=1)

    def theirs() -> None:
        with tempfile.TemporaryDirectory() as folder:
            tree = PLT(folder, threads=1, seed=0)
            tree.fit(X[:-3000], Y[:-3000])
            first["napkinXC"] = np.ravel(tree.predict(X[-3000:], top_k=1))

    times, name = best_times(ours, theirs, repeats=2), "3,000 new questions"
    right = {k: Y[-3000:][np.arange(3000), v].mean() for k, v in first.items()}
    yield Row(
        "completer / napkinXC: time", name, times[0] / times[1], at_most=1.5
    )
    yield Row("napkinXC: first is right", name, right["napkinXC"])
    yield Row(
        "completer: first is right",
        name,
        right["completer"],
        at_least=round(right["napkinXC"], 4),
    )


def many_tags(folder: Path) -> Iterator[Row]:
    """1,000 texts with eight tags each, and every tag in use."""
    runs, rng = [], np.random.default_rng(0)
    for c in 500, 5000:
        tags = rng.permutation(np.arange(8000) % c).reshape(1000, 8)
        cells = [";".join(f"tag{k}" for k in row) for row in tags]
        runs.append(_complete(make_posts(1000).assign(tags=cells), folder))
    few, many = runs
    name, ratio = "1,000 texts, 5,000 tags", many.value / few.value
    yield Row("complete: CPU time against 500 tags", name, ratio, "times", 5)
    yield Row("complete: peak memory", name, many.peak_gb, "GB", at_most=1.5)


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


def _has(found: object, name: str) -> bool:
    if not found:
        warnings.warn(f"A part is skipped: it needs {name}.", stacklevel=2)
    return bool(found)


def _ridge(X: Matrix, Y: Array) -> Array:
    """Ridge's scores, its penalty tuned for squared error on 2,000 rows.

    All the rows are too many for its dense decomposition. Leaving a row out
    would divide the scores of all its absent tags by one number, so these
    rank them as leave-one-out scores would.
    """
    tuned = baselines.Ridge(criterion="squared_error").fit(X[:2000], Y[:2000])
    return Ridge(tuned.penalty_, tol=1e-3).fit(X, Y).predict(X)


def _complete(table: pd.DataFrame, folder: Path) -> Run:
    table.to_csv(folder / "in.csv", index=False)
    return in_child(command, str(folder / "in.csv"), str(folder / "out.csv"))


def command(source: str, output: str, *options: str) -> float:
    """Run the command, and return the CPU seconds that it took."""
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        if main(["complete", source, "-o", output, "--quiet", *options]):
            raise RuntimeError("mlnotes complete failed.")
    return time.process_time() - start
