"""What a paper's protocol consists of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mlnotes.experiments.cells import Runner
from mlnotes.experiments.data_sources import Source

Parameters = dict[str, Any]


@dataclass(frozen=True)
class Method:
    """An estimator, with its name in our tables and in the paper's.

    ``published`` is empty for a method that the paper does not have.
    """

    title: str
    published: str
    estimator: Any


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The experiments of one paper.

    Attributes
    ----------
    name : str
        The name of the paper, which is also that of its own method.
    methods, measures, data, seeds
        What a full run covers.
    quick_rows, quick_seeds
        What a quick run is cut to.
    details : str
        The part whose cells list details, which get a file of that name.
    load : callable
        ``load(name, progress=False)`` returns a named data set.
    run : callable
        ``run(runner, sources, methods, seeds, quick)`` hands the cells of
        each part to the runner.
    """

    name: str
    methods: Mapping[str, Method]
    measures: tuple[str, ...]
    data: tuple[str, ...]
    seeds: tuple[int, ...]
    quick_rows: int
    quick_seeds: tuple[int, ...]
    details: str
    load: Callable[..., Source]
    run: Callable[
        [Runner, Sequence[Source], Sequence[str], Sequence[int], bool], None
    ]
