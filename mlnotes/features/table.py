"""A table's columns to a feature matrix."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mlnotes._typing import Array, Matrix, MatrixLike
from mlnotes.features.scaling import BESIDE_WORDS, mean_and_deviation
from mlnotes.features.text import TextWeights

_MAX_CATEGORIES = 1000
_DENSE_CATEGORIES = 200
_MAX_DEVIATIONS = 6


class TableFeatures(TransformerMixin, BaseEstimator):
    """Turn text, numbers and categories, with gaps, into features.

    The type of a column decides what is done with it.

    - Numbers are standardised and cut off at six standard deviations; a 0/1
      column stays as it is. A gap becomes the column's mean, and a column
      with gaps gains a 0/1 column that marks them.
    - A ``category`` column gives a 0/1 column for each of its thousand
      commonest values.
    - Any other column is text, in any script. It gives tf-idf weights of
      words and of their runs of four characters. All text columns share
      one vocabulary and weigh the same.

    With text the result is a CSR array, in which a row's text has length 1
    and its numbers and its categories about 0.5 each. Otherwise it is a
    dense array, unless there are more than 200 categories. A sparse matrix
    stays as it is, with 0 in its gaps.

    Examples
    --------
    >>> TableFeatures().fit_transform([[1.0], [3.0], [np.nan]])
    array([[-1.,  0.],
           [ 1.,  0.],
           [ 0.,  1.]])
    >>> frame = pd.DataFrame({"title": ["rye bread", "bread", "soup"]})
    >>> TableFeatures().fit(frame).get_feature_names_out()[:2].tolist()
    ['word=bread', 'piece= bre']
    """

    def fit(self, X: MatrixLike, y: Any = None) -> Self:
        """Learn the scales, the categories and the vocabulary from X."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: MatrixLike, y: Any = None) -> Matrix:
        """Learn from X, of shape (n, d), and return its features."""
        X = self._validate(X, reset=True)
        self._sparse = sparse.issparse(X)
        if self._sparse:
            return _without_gaps(X)
        self._numeric, self._texts, self._categories = [], [], {}
        for j, dtype in enumerate(X.dtypes):
            if isinstance(dtype, pd.CategoricalDtype):
                counts = X.iloc[:, j].value_counts(sort=False)
                counts = counts.sort_values(ascending=False, kind="stable")
                common = counts[counts > 0].index[:_MAX_CATEGORIES]
                self._categories[j] = pd.Index(list(common))
            elif pd.api.types.is_numeric_dtype(dtype):
                self._numeric.append(j)
            else:
                self._texts.append(j)
        self._fit_numbers(self._numbers(X))
        self._words = TextWeights()
        return self._combine(X, self._words.fit_transform(self._documents(X)))

    def transform(self, X: MatrixLike) -> Matrix:
        """Return the features of rows with the same columns."""
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        if self._sparse:
            return _without_gaps(X)
        if sparse.issparse(X):
            X = pd.DataFrame(X.toarray())
        return self._combine(X, self._words.transform(self._documents(X)))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the name of each feature."""
        check_is_fitted(self)
        if input_features is None:
            numbered = [f"x{j}" for j in range(self.n_features_in_)]
            input_features = getattr(self, "feature_names_in_", numbered)
        given = np.asarray(input_features, dtype=object)
        if self._sparse:
            return given
        names = list(given[self._numeric])
        names += [f"{n} is missing" for n in given[self._numeric][self._gappy]]
        for j, values in self._categories.items():
            names += [f"{given[j]}={value}" for value in values]
        return np.array(names + self._words.names, dtype=object)

    def _validate(self, X: MatrixLike, *, reset: bool) -> Any:
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return X.infer_objects()
        X = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=np.float64,
            ensure_all_finite="allow-nan",
            ensure_min_features=0,
        )
        return X if sparse.issparse(X) else pd.DataFrame(X)

    def _numbers(self, X: pd.DataFrame) -> Array:
        values = X.iloc[:, self._numeric].to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    def _documents(self, X: pd.DataFrame) -> list[str]:
        """Return the cells of the text columns, one column after another."""
        cells = X.iloc[:, self._texts].astype("string").fillna("")
        return cells.to_numpy(object).ravel(order="F").tolist()

    def _whole_texts(self, X: pd.DataFrame) -> list[str] | None:
        """Return each row's text columns as one text, if there are any."""
        if not self._texts:
            return None
        cells = np.reshape(np.array(self._documents(X), object), (-1, len(X)))
        return ["\n".join(filter(None, row)) for row in cells.T]

    def _fit_numbers(self, values: Array) -> None:
        gaps = np.isnan(values)
        binary = (gaps | (values == 0) | (values == 1)).all(axis=0)
        self._fill, self._scale = mean_and_deviation(values)
        self._centre = np.where(binary, 0, self._fill)
        self._scale[binary] = 1
        self._gappy = gaps.any(axis=0)

    def _combine(self, X: pd.DataFrame, words: Matrix) -> Matrix:
        n, values = len(X), self._numbers(X)
        gaps = np.isnan(values)
        values = (
            np.where(gaps, self._fill, values) - self._centre
        ) / self._scale
        values = values.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)
        numbers = np.hstack([values, gaps[:, self._gappy]])
        categories = [
            _one_hot(
                known.get_indexer(X.iloc[:, j].astype(object)), len(known)
            )
            for j, known in self._categories.items()
        ]
        if not words.shape[1] and not categories:
            return numbers
        if not words.shape[1]:
            X = sparse.hstack([sparse.csr_array(numbers), *categories], "csr")
            is_wide = X.shape[1] - numbers.shape[1] > _DENSE_CATEGORIES
            return X if is_wide else X.toarray()
        text = sum(words[k * n : (k + 1) * n] for k in range(len(self._texts)))
        numbers *= BESIDE_WORDS / np.sqrt(max(len(self._numeric), 1))
        blocks = [
            sparse.csr_array(numbers),
            *(c * BESIDE_WORDS / np.sqrt(len(categories)) for c in categories),
            sparse.csr_array(normalize(text)),
        ]
        return sparse.hstack(blocks, format="csr")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


def _without_gaps(X: MatrixLike) -> Matrix:
    X = sparse.csr_array(X, dtype=float, copy=True)
    X.data[np.isnan(X.data)] = 0
    return X


def _one_hot(codes: Array, width: int) -> Matrix:
    rows = np.flatnonzero(codes >= 0).astype(np.int32)
    cells = np.ones(len(rows)), (rows, codes[rows].astype(np.int32))
    return sparse.csr_array(cells, shape=(len(codes), width))


def is_numeric(X: Matrix) -> bool:
    """Whether X holds only numbers, with no gap."""
    if isinstance(X, pd.DataFrame):
        return X.select_dtypes(["number", "bool"]).dropna().shape == X.shape
    return not np.isnan(X.data if sparse.issparse(X) else X).any()
