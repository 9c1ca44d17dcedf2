"""The scaling that both protocols state. Neither looks at a label."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from mlnotes._typing import Matrix
from mlnotes.features.scaling import Scaler
from mlnotes.features.table import TableFeatures


def feature_kind(X: Any) -> str:
    """``"binary"``, ``"numeric"``, or ``"mixed"`` for text or gaps."""
    if isinstance(X, pd.DataFrame):
        return "mixed"
    values = X.data if sparse.issparse(X) else X
    if np.isnan(values).any():
        return "mixed"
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
