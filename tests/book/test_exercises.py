"""The chapters' exercises tell right answers from nearly right ones."""

import tomllib
import warnings
from functools import cache
from pathlib import Path

import cvxpy as cp
import numpy as np
import pytest

from mlnotes.book import Practice
from mlnotes.book.verdict import agree, as_parts, call, check_source
from tests.book.chapters import BOOK, read, tags
from tests.book.mutations import mutants

pytestmark = pytest.mark.slow


def find_exercises():
    """Map "chapter.number" to the cells that make it, and its solution."""
    for path in sorted(BOOK.glob("[0-9]*.ipynb")):
        cells = [cell for cell in read(path).cells if cell.cell_type == "code"]
        sources = []
        for k, cell in enumerate(cells):
            if "practice-answers" in tags(cell):
                sources = [*sources, cell.source]
                solution = next(c for c in cells[k:] if not tags(c)).source
                name = f"{int(path.name[:2])}.{len(sources)}"
                yield name, (sources, solution)


EXERCISES = dict(find_exercises())
EQUIVALENT = tomllib.loads(
    Path(__file__).with_name("equivalent_mutants.toml").read_text("utf-8")
)


@cache
def run(*sources):
    """Run the cells of a chapter's answers, and none of its others."""
    *earlier, source = sources
    modules = {"np": np, "cp": cp, "Practice": Practice}
    space = dict(run(*earlier) if earlier else modules)
    code, _, last_line = source.rpartition("\n")
    exec(code, space)
    return space | {"practice": space[last_line.removesuffix(".publish()")]}


def load(name):
    sources, solution = EXERCISES[name]
    return run(*sources)["practice"].exercise, solution


def passes(source, exercise):
    """The verdict, but without the work of explaining a failure."""
    space = {"np": np}
    try:
        exec(source, space)
        return all(
            agree(
                as_parts(call(space[exercise["name"]], case), len(answer)),
                answer,
                exercise["tolerance"],
            )
            for case, answer in zip(
                exercise["cases"], exercise["answers"], strict=True
            )
        )
    except Exception:
        return False


@pytest.mark.parametrize("name", EXERCISES)
def test_every_mutant_of_the_solution_fails_unless_it_is_equivalent(name):
    exercise, solution = load(name)
    assert passes(solution, exercise)
    all_mutants = mutants(solution)
    with warnings.catch_warnings(action="ignore"):
        passing = {
            line
            for source, line in all_mutants.items()
            if passes(source, exercise)
        }
    reasons = EQUIVALENT.get(name, {})
    assert passing == {line for lines in reasons.values() for line in lines}
    assert len(all_mutants) > 100


def verdict(name, old, new):
    exercise, solution = load(name)
    assert solution.count(old) == 1, "The solution changed: update this test."
    return check_source(solution.replace(old, new), exercise)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("3.1", "maximum(length, tau)", "maximum(length, 1)"),
        ("3.1", "np.maximum(length, tau)", "(length + 0.01)"),
        ("9.1", "-slope / curvature", "-slope / Q[i, i]"),
        ("9.1", "2 * Q[i, j]", "2 * abs(Q[i, j])"),
        ("10.1", "z[j] if a[j] > 0 else psi[j] - z[j]", "psi[j] - z[j]"),
        ("10.1", "else z[i]", "else np.inf"),
        ("10.1", "z[j] if a[j] > 0", "z[j] if a[j] > 0 and a[i] > 0"),
    ],
)
def test_a_plausible_wrong_answer_fails(name, old, new):
    passed, message = verdict(name, old, new)
    assert not passed and "differ from CVXPY" in message


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (
            "1.1",
            "Xc, Yc = X - x_mean, Y - y_mean",
            "X -= x_mean; Y -= y_mean; Xc, Yc = X, Y",
        ),
        ("1.1", "return W, b", "return [W, b]"),
        ("1.2", "return y - residuals", "y -= residuals; return y"),
        ("2.1", "gradient = Q @ z + p", "p += Q @ z; gradient = p"),
        ("2.2", "np.maximum(gradient, 0)", "np.where(z == 0, gradient, 0)"),
        ("2.2", "np.maximum(-gradient, 0)", "-gradient * (z > 1 - 1e-6)"),
        ("3.1", "np.maximum(length, tau)", "(length + 1e-12)"),
        ("3.1", "return A * new_length", "A *= new_length; return A"),
        ("3.2", "U @ np.diag(sigma)", "(U * sigma)"),
        ("4.1", "Lambda = Lambda + rho", "Lambda += rho"),
        (
            "5.1",
            "fit = np.sum((X @ W - Y @ S) ** 2)",
            "R = X @ W; R -= Y @ S; fit = np.vdot(R, R)",
        ),
        (
            "6.1",
            "(2 + rho) * Y.T @ Y + rho * np.eye(len(Z))",
            "2 * Y.T @ Y; left += rho * Y.T @ Y; left += rho * np.eye(len(Z))",
        ),
        ("7.1", "np.linalg.solve(M, N) / 2", "np.linalg.inv(2 * M) @ N"),
        ("7.2", "system = 2 * M +", "system = M; system += M +"),
        ("8.1", "np.zeros(len(p))", "np.zeros_like(p)"),
        (
            "9.1",
            "min(-slope / curvature, 1 - z[i], z[j])",
            "np.clip(-slope / curvature, 0, min(1 - z[i], z[j]))",
        ),
        ("10.1", "z.astype(float)", "z"),
        (
            "11.1",
            "N = np.linalg.inv(G + lam * np.eye(len(G)))",
            "G[np.diag_indices_from(G)] += lam; N = np.linalg.inv(G)",
        ),
        ("12.1", "E = known * (b - Y)", "Y -= b; known *= -Y; E = known"),
        (
            "13.1",
            "np.log(unbiased_odds), np.log(bound_odds)",
            "np.log([unbiased_odds, bound_odds])",
        ),
    ],
)
def test_a_right_answer_in_other_words_passes(name, old, new):
    passed, message = verdict(name, old, new)
    assert passed, message


@pytest.mark.parametrize("name", EXERCISES)
def test_no_array_of_a_case_holds_integers(name):
    for case in load(name)[0]["cases"]:
        arrays = call(lambda *arguments: arguments, case)
        assert all(x.dtype.kind in "fb" for x in arrays if np.ndim(x))
