"""A data set in memory."""

from dataclasses import dataclass, field

from mlnotes._typing import Matrix


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Dataset:
    """Features and labels, with their names.

    Attributes
    ----------
    X : ndarray, CSR array or data frame of shape (n, d)
        The features. A table with text or categories gives a data frame.
    Y : ndarray or CSR array of shape (n, c)
        The labels: 1 present, 0 absent, NaN unknown.
    Y_later : ndarray, CSR array or None
        For a history, the labels that a later release gives the same rows.
    label_names, feature_names : list of str
        The names of the columns of ``Y`` and ``X``.
    ids : list of str or None
        The rows' identifiers, if the source has any.
    n_train : int
        The rows of the published training part, which come first; 0 if
        there is no such split.
    name, citation, licence : str
        What the data is, whom to credit and on what terms it comes.
    roles : dict of str to str
        For a table, what each of its columns was taken to be.
    """

    X: Matrix
    Y: Matrix
    Y_later: Matrix | None = None
    label_names: list[str]
    feature_names: list[str]
    ids: list[str] | None = None
    n_train: int = 0
    name: str = ""
    citation: str = ""
    licence: str = ""
    roles: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        (n, d), c = self.X.shape, self.Y.shape[1]
        return f"Dataset({self.name!r}: {n} rows, {d} features, {c} labels)"
