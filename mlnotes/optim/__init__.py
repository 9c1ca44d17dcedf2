"""The optimisation toolkit of the book. It knows nothing of labels."""

from mlnotes.optim.box_qp import solve_box_qp
from mlnotes.optim.prox import project_simplex, shrink_columns, svt
from mlnotes.optim.result import Result
from mlnotes.optim.smo import solve_smo

__all__ = [
    "Result",
    "project_simplex",
    "shrink_columns",
    "solve_box_qp",
    "solve_smo",
    "svt",
]
