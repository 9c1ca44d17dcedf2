"""Models that earlier releases pickled still open and score alike.

``python tests/stored/test_stored.py`` stores the current release's. A file
that is here already is never rewritten.
"""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import mlnotes
from mlnotes import MLLRC, MLLRCCV, WELL, LabelCompleter, baselines, datasets

HERE = Path(__file__).parent
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning"
)


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("*.pickle.gz")), ids=lambda path: path.name
)
def test_stored_models_score_as_they_did(path):
    stored = pickle.loads(gzip.decompress(path.read_bytes()))
    assert len(stored) > 15
    for model, X, scores in stored:
        assert_allclose(model.decision_function(X), scores, atol=1e-4)


def store():
    data, _ = datasets.make_label_groups(40, 4, 2, 2, random_state=0)
    counts = np.random.default_rng(0).poisson(0.1, size=(40, 100))
    models = [
        MLLRC(),
        MLLRC(kernel="rbf"),
        MLLRCCV(),
        MLLRCCV(kernel="rbf", max_exact_rows=20),
        WELL(),
        LabelCompleter(),
        *(getattr(baselines, name)() for name in baselines.__all__),
    ]
    cases = [(model, data.X) for model in models] + [
        (model, sparse.csr_array(counts))
        for model in (MLLRCCV(), LabelCompleter())
    ]
    stored = [
        (model.fit(X, data.Y), X[:5], model.decision_function(X[:5]))
        for model, X in cases
    ]
    with gzip.open(HERE / f"{mlnotes.__version__}.pickle.gz", "xb") as file:
        pickle.dump(stored, file)


if __name__ == "__main__":
    store()
