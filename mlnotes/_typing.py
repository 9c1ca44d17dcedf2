"""Type names shared by the package."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A dense array or a SciPy sparse matrix, already validated.
Matrix: TypeAlias = Any
# What a user may pass: an array, nested lists, a frame, a sparse matrix.
MatrixLike: TypeAlias = Any
Seed: TypeAlias = int | np.random.Generator | None


PathLike: TypeAlias = str | os.PathLike[str]
