"""MATLAB and NumPy files with a matrix of features and one of labels."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mlnotes._checks import check_choice
from mlnotes._typing import Matrix
from mlnotes.datasets.dataset import Dataset
from mlnotes.datasets.formats.matlab_file import list_variables, load_variables
from mlnotes.datasets.formats.matrices import binary_labels, stack_rows
from mlnotes.datasets.formats.npz import is_npz, list_arrays, load_arrays
from mlnotes.datasets.input_file import InputFile, inner_suffix
from mlnotes.datasets.limits import MAX_DENSE_CELLS, check_limit

_ROLES = ("x|data|features?|fea", "y|targets?|labels?|gnd")
_PARTS = ("", "train(ing)?|trn?|app", "test(ing)?|te?|tst|ts|gen")
_LABEL_NAMES = ("label_names", "class_names", "class_name")
# Whether the features, and whether the labels, have a column for each item.
_TRANSPOSE = {
    "none": (False, False),
    "labels": (False, True),
    "features": (True, False),
    "both": (True, True),
}


def read_named_arrays(
    parts: list[InputFile],
    *,
    variables: Sequence[str] | None = None,
    transpose: str | None = None,
) -> Dataset:
    """Read a MATLAB or NumPy file, or a training file and a test file."""
    if transpose is not None:
        check_choice(transpose, "transpose", _TRANSPOSE)
    pairs = []
    for part in parts:
        is_numpy = is_npz(part) or inner_suffix(part.path) == ".npz"
        shapes = (list_arrays if is_numpy else list_variables)(part)
        names = _choose(part, list(shapes), variables)
        for name in names:
            _check_shape(part, name, *shapes[name])
        load = load_arrays if is_numpy else load_variables
        found = load(part, [*names, *_LABEL_NAMES, "feature_names"])
        pairs += [
            (part, y, _matrix(part, x, found[x]), _matrix(part, y, found[y]))
            for x, y in zip(names[::2], names[1::2], strict=True)
        ]
    if len(pairs) > 2:
        raise parts[0].error("test= cannot add to a file with a test part.")
    flip_x, flip_y = _orientation(
        parts[0], [(X.shape, Y.shape) for _, _, X, Y in pairs], transpose
    )
    X = stack_rows([X.T if flip_x else X for _, _, X, _ in pairs])
    labels = [_labels(part, y, Y) for part, y, _, Y in pairs]
    Y = stack_rows([Y.T if flip_y else Y for Y in labels])
    (n, d), c = X.shape, Y.shape[1]
    parts[0].check_size(rows=n, columns=max(d, c))
    return Dataset(
        X=X,
        Y=Y,
        label_names=_names(found, _LABEL_NAMES, "Class", c),
        feature_names=_names(found, ["feature_names"], "Att", d),
        n_train=labels[0].shape[flip_y] if labels[1:] else 0,
    )


def _choose(
    source: InputFile, names: list[str], variables: Sequence[str] | None
) -> list[str]:
    """Return the names of X and Y, then those of the test part if any."""
    if variables is not None:
        chosen = [variables] if isinstance(variables, str) else list(variables)
        if len(chosen) in (2, 4) and set(chosen) <= set(names):
            return chosen
    else:
        found = [
            [
                name
                for name in names
                if re.fullmatch(
                    f"({role})({part})|({part})({role})",
                    name.replace("_", "").lower(),
                )
            ]
            for part in _PARTS
            for role in _ROLES
        ]
        counts = "".join(str(len(matches)) for matches in found)
        # One pair, or a pair for training and a pair for testing.
        if counts in ("110000", "001100", "000011", "001111", "110011"):
            return [matches[0] for matches in found if matches]
    raise source.error(
        "cannot tell the features and the labels among the variables "
        f"{', '.join(names[:12]) or '(none)'}. Pass variables=(features, "
        "labels), followed by the test part's two names if there is one."
    )


def _check_shape(
    source: InputFile, name: str, shape: tuple[int, ...], kind: str
) -> None:
    if kind in ("cell", "struct", "char", "object") or len(shape) != 2:
        raise source.error(
            f"{name} is a {kind} array of shape {shape}, not a matrix of "
            "numbers; variables= chooses others."
        )
    if 0 in shape:
        raise source.error(f"{name} is empty.")
    source.check_size(rows=max(shape))
    # A sparse matrix of booleans is listed as logical.
    if kind not in ("sparse", "logical"):
        _check_cells(source, name, shape)


def _check_cells(source: InputFile, name: str, shape: tuple[int, ...]) -> None:
    cells = int(shape[0]) * int(shape[1])
    check_limit(source.path, cells, MAX_DENSE_CELLS, f"dense cells of {name}")


def _matrix(source: InputFile, name: str, value: Matrix) -> Matrix:
    if value.dtype.kind not in "biuf":
        raise source.error(f"{name} does not hold real numbers.")
    if sparse.issparse(value):
        value = sparse.csc_array(value)
        try:
            value.check_format(full_check=True)
        except ValueError as error:
            raise source.error(f"{name} is damaged ({error}).") from None
    else:
        _check_cells(source, name, value.shape)
    if np.isinf(value.data if sparse.issparse(value) else value).any():
        raise source.error(f"{name} holds Inf; write NaN for a missing value.")
    return value.astype(float, copy=False)


def _labels(source: InputFile, name: str, values: Matrix) -> Matrix:
    return binary_labels(
        values,
        lambda i, j, cause: source.error(
            f"{name}[{i}, {j}] {cause}"
            if is_npz(source)
            else f"{name}({i + 1},{j + 1}) {cause}"
        ),
    )


def _orientation(
    source: InputFile,
    shapes: list[tuple[tuple[int, int], tuple[int, int]]],
    transpose: str | None,
) -> tuple[bool, bool]:
    """Find the one way in which all the matrices agree on their rows."""
    fitting = [
        choice
        for choice, (fx, fy) in _TRANSPOSE.items()
        if transpose in (None, choice)
        and all(x[fx] == y[fy] for x, y in shapes)
        and len({(x[not fx], y[not fy]) for x, y in shapes}) == 1
    ]
    # Features have a row for each item wherever the shapes allow it.
    fitting = [c for c in fitting if not _TRANSPOSE[c][0]] or fitting
    if len(fitting) == 1:
        return _TRANSPOSE[fitting[0]]
    sizes = "; ".join(f"features {x}, labels {y}" for x, y in shapes)
    if not fitting:
        raise source.error(f"the shapes do not fit together: {sizes}.")
    raise source.error(
        f"either orientation fits the shapes ({sizes}). Pass "
        f"transpose={fitting[0]!r} if the labels have a row for each item, "
        f"or transpose={fitting[1]!r} if they have a column."
    )


def _names(
    found: dict[str, Any], keys: Sequence[str], prefix: str, count: int
) -> list[str]:
    """Return names from a cell or char array, or else number the columns."""
    for key in keys:
        value = found.get(key)
        if isinstance(value, np.ndarray) and value.size == count:
            value = (
                np.char.decode(value, errors="replace")
                if value.dtype.kind == "S"
                else value
            )
            items = [np.ravel(item) for item in value.ravel()]
            if all(i.size == 1 and i.dtype.kind == "U" for i in items):
                return [str(item[0]).strip() for item in items]
    return [f"{prefix}{k + 1}" for k in range(count)]
