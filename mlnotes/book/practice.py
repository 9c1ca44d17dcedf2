"""An exercise that checks itself, in a notebook and in the book's page."""

import inspect
import json
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import numpy as np

from mlnotes.book.random_cases import Draw
from mlnotes.book.verdict import Exercise, as_parts, call, check_answer

Function = Callable[..., Any]


class Practice:
    """CVXPY's answers to some cases, and those of the usual slips.

    Parameters
    ----------
    name : str
        The name of the function that the reader writes.
    reference : callable
        Takes the same arguments, and solves the problem with CVXPY. It
        returns a number, an array or a tuple of those.
    cases : sequence of tuples
        The arguments of each call: numbers and small arrays. A reader who
        is wrong sees the first failing case, so put the smallest first.
        Arrays become floats, unless they are Boolean.
    random_case : callable, optional
        Takes a `Draw`, and returns the arguments of one more call.
    n_random : int
        How many such cases follow the written ones.
    slips : sequence of callables
        Wrong answers, in NumPy alone. The docstring of each is the hint
        for a reader whose results equal its own.
    tolerance : float
        The absolute and the relative error that still counts as equal.
    """

    def __init__(
        self,
        name: str,
        reference: Function,
        *,
        cases: Sequence[tuple[Any, ...]],
        slips: Sequence[Function],
        random_case: Callable[[Draw], tuple[Any, ...]] | None = None,
        n_random: int = 20,
        tolerance: float = 1e-3,
    ) -> None:
        if random_case:
            draw = Draw()
            cases = [*cases, *(random_case(draw) for _ in range(n_random))]
        plain = [list(map(_plain, case)) for case in cases]

        def results(function: Function) -> list[Any]:
            return [
                [part.tolist() for part in as_parts(call(function, case))]
                for case in plain
            ]

        self.exercise: Exercise = {
            "name": name,
            "arguments": list(inspect.signature(reference).parameters),
            "cases": plain,
            "answers": results(reference),
            "tolerance": tolerance,
            "slips": [
                {"hint": _hint(slip), "results": results(slip)}
                for slip in slips
            ],
        }
        self.slips = slips

    def passes(self, function: Function) -> bool:
        """Whether the function matches CVXPY on every case."""
        return check_answer(function, self.exercise)[0]

    def check(self, function: Function) -> None:
        """Print whether the function is right, with a hint if there is one."""
        print(check_answer(function, self.exercise)[1])

    def publish(self) -> None:
        """Put the exercise into the page, unseen, for its Check button."""
        from IPython.display import display

        for slip in self.slips:
            if check_answer(slip, self.exercise)[1].count("Hint:") != 1:
                raise ValueError(
                    f"No case tells the slip {slip.__name__} from the right "
                    "answer, or from another slip."
                )
        # The browser test submits each slip, under the exercise's name.
        sources = [
            f"{inspect.getsource(slip)}\n{self.exercise['name']} = "
            f"{slip.__name__}"
            for slip in self.slips
        ]
        html = (
            '<div class="practice-data" hidden '
            f'data-name="{escape(self.exercise["name"])}" '
            f'data-exercise="{escape(json.dumps(self.exercise))}" '
            f'data-slips="{escape(json.dumps(sources))}"></div>'
        )
        display({"text/html": html, "text/plain": ""}, raw=True)


def _plain(argument: Any) -> Any:
    """Return lists of floats, which a reader may update in place."""
    array = np.asarray(argument)
    if array.ndim and array.dtype != bool:
        array = array.astype(float)
    return array.tolist()


def _hint(slip: Function) -> str:
    if not slip.__doc__:
        raise ValueError(f"The slip {slip.__name__} has no hint as docstring.")
    return " ".join(slip.__doc__.split())
