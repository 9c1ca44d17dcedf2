"""Which 0s of a file's label columns mean "no", and so never become 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mlnotes._typing import Array, Matrix
from mlnotes.suggestions.collection import Collection

# If this share of its rows has both 0 and unknown, a file marks its unknowns.
_MIXED = 0.1


@dataclass(frozen=True)
class Zeros:
    """How the 0s of some items are read.

    Attributes
    ----------
    rule : {"auto", "absent", "unobserved"}
        As the completers' ``zeros``.
    is_given : bool
        Whether the user chose it.
    strict : ndarray of shape (n,)
        True for the rows whose 0s mean no.
    unknown : CSR array, shaped like ``observed``
        The unknown entries.
    mixed, blank : int
        The number of rows with both 0 and unknown, and with only unknown.
    """

    rule: str
    is_given: bool
    strict: Array
    unknown: Matrix
    mixed: int
    blank: int

    @cached_property
    def is_open(self) -> Array:
        """Mark the entries that are not a no."""
        return ~self.strict[:, None] | self.unknown.toarray()

    def labels(self, ones: Matrix, rule: str) -> Matrix:
        """Add NaN to 0/1 labels, so that ``rule`` reads them as this does."""
        unknown = self.unknown
        if rule == "absent" and not self.strict.all():
            unknown = sparse.csr_array(self.is_open)
        gaps = sparse.csr_array(unknown > (ones > 0), dtype=np.float32)
        return ones + gaps * np.nan if gaps.nnz else ones


def read_zeros(
    items: Collection, given: str | None, first: Zeros | None = None
) -> Zeros:
    """Choose the rule for some items. New ones may follow the ``first``."""
    Y = items.data.Y
    n, c = Y.shape
    marks = np.isnan(Y.data), Y.indices, Y.indptr
    unknown = sparse.csr_array(marks, shape=Y.shape, copy=True)
    unknown.eliminate_zeros()
    gaps, tags = np.diff(unknown.indptr), np.diff(items.all_tags.indptr)
    mixed = int(np.sum((gaps > 0) & (gaps + tags < c)))
    blank = int(np.sum(gaps == c))
    is_marked = mixed >= max(_MIXED * (n - blank), 1)
    is_marked |= bool(first and first.rule == "absent" and unknown.nnz)
    rule = given or ("absent" if is_marked else "auto")
    if first and not (unknown.nnz or tags.any()):
        rule = "auto"  # new items may come with no labels at all
    strict = (gaps > 0) & (rule == "auto") | (rule == "absent")
    return Zeros(
        rule, rule == given, strict, unknown[:, items.kept], mixed, blank
    )
