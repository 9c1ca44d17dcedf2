"""What a paper's protocol consists of, and the scaling that both state."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from mlnotes._typing import Matrix
from mlnotes.experiments._runner.source import Source
from mlnotes.features.scaling import Scaler
from mlnotes.features.table import TableFeatures, is_numeric
from mlnotes.metrics import Measure

Parameters = dict[str, Any]


@dataclass(frozen=True)
class Method:
    """An estimator, with its name in our tables and in the paper's.

    ``published`` is empty for a method that the paper does not have.
    ``tuning`` holds its candidates, in the protocol's own form. ``scaled``
    says whether its features are scaled, and ``parts`` where it takes part.
    """

    title: str
    published: str
    estimator: Any
    tuning: Any = ()
    scaled: bool = True
    parts: tuple[str, ...] = ("tables", "curves")


@dataclass(frozen=True)
class PaperData(Source):
    """A data set, and the published rows to set beside its results.

    ``published`` is the paper's name for those rows, or empty. ``stand_in``
    says that the paper's data was different, and ``own`` that it is a user's.
    """

    published: str = ""
    stand_in: bool = False
    own: bool = False


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The experiments of one paper.

    Attributes
    ----------
    name : str
        The name of the paper, which is also that of its own method.
    methods, measures, data, seeds
        What a full run covers.
    quick_rows, quick_seeds
        What a quick run is cut to.
    details : str
        The part whose cells list details, which get a file of that name.
    load : callable
        ``load(name, progress=False)`` returns a named data set.
    run : callable
        ``run(runner, sources, methods, seeds, quick)`` hands the cells of
        each part to the runner.
    """

    name: str
    methods: Mapping[str, Method]
    measures: Mapping[str, Measure]
    data: tuple[str, ...]
    seeds: tuple[int, ...]
    quick_rows: int
    quick_seeds: tuple[int, ...]
    details: str
    load: Callable[..., PaperData]
    run: Callable[..., None]


def feature_kind(X: Any) -> str:
    """``"binary"``, ``"numeric"``, or ``"mixed"`` for text or gaps."""
    if isinstance(X, pd.DataFrame) or not is_numeric(X):
        return "mixed"
    values = X.data if sparse.issparse(X) else X
    return "binary" if np.isin(values, (0, 1)).all() else "numeric"


def scaler_for(X: Any) -> Any:
    """Tf-idf for binary features, standardising for dense numbers."""
    kind = feature_kind(X)
    if kind == "mixed":
        return TableFeatures()
    if kind == "binary":
        return Scaler("tf-idf")
    return Scaler() if sparse.issparse(X) else Scaler("standard", np.inf)


def unit_rows(X: Any) -> Matrix:
    """Scale X and give its rows length 1, unless they have it already.

    Yeast comes that way, and a kernel width of 1 needs some such scale.
    """
    if feature_kind(X) != "mixed" and np.allclose(row_norms(X), 1, atol=1e-3):
        return X
    return normalize(scaler_for(X).fit_transform(X))
