"""The bounds in pyproject.toml admit what users already have."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
PROJECT = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]

# From pip-freeze.txt in googlecolab/backend-info at a724079 (Python 3.13).
# None is a package that Colab lacks, and whose own bounds admit the rest.
COLAB = {
    "charset-normalizer": "3.4.9",
    "cloudpickle": "3.1.2",
    "cvxpy": "1.6.7",
    "jinja2": "3.1.6",
    "joblib": "1.5.3",
    "matplotlib": "3.10.0",
    "networkx": "3.6.1",
    "numpy": "2.1.3",
    "openpyxl": "3.1.5",
    "pandas": "2.2.3",
    "pillow": "11.3.0",  # at 003ff57
    "pooch": "1.9.0",
    "psutil": "5.9.5",
    "requests": "2.32.4",
    "scikit-learn": "1.6.1",
    "scikit-posthocs": None,
    "scipy": "1.16.3",
    "tabulate": "0.9.0",
    "threadpoolctl": "3.6.0",
    "tqdm": "4.67.3",
}


def bounds(requirements):
    return {
        each.name: each.specifier for each in map(Requirement, requirements)
    }


def test_installing_on_colab_replaces_no_package():
    needed = bounds(PROJECT["dependencies"])
    assert needed.keys() <= COLAB.keys(), "Look the new package up."
    replaced = [n for n in needed if COLAB[n] and COLAB[n] not in needed[n]]
    assert not replaced


@pytest.mark.parametrize("version", ["0.22.2", "0.23.3"])
def test_embeddings_admit_the_tokenizers_that_transformers_takes(version):
    """Those of transformers 5.15, which Colab has, and of 5.27."""
    embed = bounds(PROJECT["optional-dependencies"]["embed"])
    assert version in embed["tokenizers"]
