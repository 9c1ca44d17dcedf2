"""What the NaN of a label matrix imply for its rows and its 0s."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from mlnotes._blocks import row_blocks
from mlnotes._checks import check_choice
from mlnotes._labels import as_labels, as_observed_csr, has_unknown
from mlnotes._typing import Array, Matrix, MatrixLike

_AS_ZERO = (
    "To read NaN as 0 on purpose, pass Y == 1 in place of Y, and give "
    "keep_rate where there is one."
)


@dataclass(frozen=True)
class LabelEntries:
    """The 1s and the NaN of a label matrix, each as a CSR array."""

    ones: Matrix
    unknown: Matrix

    @classmethod
    def of(cls, Y: MatrixLike) -> Self:
        """Read Y. A sparse one is not densified."""
        ones = as_observed_csr(Y)
        if not has_unknown(Y):
            return cls(ones, sparse.csr_array(ones.shape, dtype=bool))
        if not sparse.issparse(Y) or Y.ndim != 2:
            return cls(ones, sparse.csr_array(np.isnan(as_labels(Y))))
        unknown = sparse.csr_array(Y, copy=True)
        unknown.sum_duplicates()
        unknown.data = np.isnan(unknown.data)
        unknown.eliminate_zeros()
        return cls(ones, unknown)

    def __getitem__(self, rows: Array | slice) -> "LabelEntries":
        return LabelEntries(self.ones[rows], self.unknown[rows])

    @property
    def has_zero(self) -> bool:
        """Whether any entry is 0."""
        n, c = self.ones.shape
        return bool(self.ones.nnz + self.unknown.nnz < n * c)

    @property
    def all_unknown(self) -> Array:
        """True for the rows that hold only NaN."""
        return np.diff(self.unknown.indptr) == self.unknown.shape[1]

    def rows_to_complete_from(self) -> Array:
        """True for the rows that a completer learns from.

        Rows of only NaN are not among them, unless the others hold only 1s,
        as with a single label: NaN is then how "not observed" was written.
        """
        kept = ~self.all_unknown
        only_ones = self.ones.nnz == kept.sum() * self.ones.shape[1]
        return kept | only_ones

    def known_absent(
        self, zeros: str, labels: Array | slice = slice(None)
    ) -> Array:
        """Mark the 0s that mean "no", in the columns of these ``labels``.

        Examples
        --------
        >>> entries = LabelEntries.of([[1, 0, np.nan], [1, 0, 0]])
        >>> entries.known_absent("auto") * 1
        array([[0, 1, 0],
               [0, 0, 0]])
        """
        check_zeros(zeros)
        has_gaps = np.diff(self.unknown.indptr) > 0
        rows = np.flatnonzero(
            has_gaps & (zeros == "auto") | (zeros == "absent")
        )
        others = (self.ones.astype(bool) + self.unknown)[:, labels]
        absent = np.zeros(others.shape, dtype=bool)
        absent[rows] = ~others[rows].toarray()
        return absent


def check_zeros(zeros: str) -> None:
    """Require one of the readings of a 0."""
    check_choice(zeros, "zeros", ["auto", "absent", "unobserved"])


def refuse_partly_known_rows(entries: LabelEntries, method: str) -> None:
    """Refuse NaN, except in rows that hold nothing else."""
    if entries[~entries.all_unknown].unknown.nnz:
        raise ValueError(
            f"{method} cannot leave unknown entries (NaN) out of its loss. "
            "MLLRC.fit on rows in memory can, as can MLLRCCV and every other "
            f"estimator whose accepts_unknown is True. {_AS_ZERO}"
        )


def only_ones_and_unknown() -> ValueError:
    """The error for labels that would teach a model to predict everything."""
    return ValueError(
        "Y has unknown entries (NaN) and no 0, so nothing shows where a label "
        "is absent. If NaN means that a label was not observed, use "
        f"LabelCompleter. {_AS_ZERO}"
    )


def condition_on_absences(P: Array, absent: Array) -> Array:
    """Correct the probabilities P in place for the entries known to be absent.

    P took every entry below 1 to be merely unobserved. But a hidden label is
    never marked absent, while a false one escapes the mark only as often as
    the row's other entries do. Bayes's rule divides the odds by that share.

    Examples
    --------
    >>> P = np.array([[1, 0.2, 0.2, 0.2, 0.2]])
    >>> condition_on_absences(P, np.array([[0, 1, 1, 1, 0]]) > 0).round(2)
    array([[1.  , 0.  , 0.  , 0.  , 0.56]])
    """
    marked = np.flatnonzero(absent.any(axis=1))
    for block in row_blocks(len(marked), P.shape[1]):
        p, no = P[marked[block]], absent[marked[block]]
        unmarked = np.sum((p < 1) & ~no, axis=1, keepdims=True).clip(1)
        # Laplace's rule of succession, over the entries other than this one.
        share = unmarked / (unmarked + no.sum(axis=1, keepdims=True) + 1)
        P[marked[block]] = ~no * p / (p + (1 - p) * share)
    return P
