"""Whether two data sets differ in dimension."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from intdim._auto.result import Estimate
from intdim._auto.units import Standardize
from intdim._context import Context
from intdim._docstrings import documented, documented_class
from intdim._io.objects import key_for
from intdim._parameters import as_seed, boolean, integer, optional
from intdim._search.search import open_input
from intdim._text import rounded
from intdim._types import Indices, Seed
from intdim.explore.differences.side import Side
from intdim.explore.differences.significance import judge
from intdim.explore.rows import Rows

#: More rows would take long, and only sharpen a difference that is too small to matter.
_MOST_ROWS = 10_000
#: Numbers of rows within this factor give the same bias, to a small part of the sampling error.
_EQUAL_SIZES = 1.02


@documented_class
@dataclass(frozen=True, eq=False, repr=False)
class Difference:
    """What `difference` returns.

    Attributes
    ----------
    difference : float
        The dimension of A less that of B. ``float(result)`` gives it too.
    interval : (float, float)
        A 95% interval, ends included.
    p_value : float
        Two-sided, against no difference. It is under 0.05 where the interval leaves out 0.
    estimates : (Estimate, Estimate)
        Those of the rows of A and of B that were compared, with their notes.
    n_rows : int
        The number of rows of each.
    basis : str
        What the interval allows for.
    """

    difference: float
    interval: tuple[float, float]
    p_value: float
    estimates: tuple[Estimate, Estimate]
    n_rows: int
    basis: str

    def __float__(self) -> float:
        return self.difference

    def __repr__(self) -> str:
        change, low, high = (f"{round(x, 2) + 0:g}" for x in (self.difference, *self.interval))
        sides = dict(zip("AB", self.estimates, strict=True))
        each = (f"{name} reads {rounded(e.dimension)} ({e.kind})" for name, e in sides.items())
        return "\n  ".join(
            [
                f"A - B = {change} (95% interval {low} to {high}), p = {self.p_value:.2g}",
                f"{' and '.join(each)}, on {self.n_rows} rows each",
                f"the interval allows for {self.basis}",
                *(f"note on {name}: {note}" for name, e in sides.items() for note in e.notes),
            ]
        )


@documented
def difference(
    A: Any,
    B: Any,
    paired: bool = False,
    *,
    n_rows: int | None = None,
    key: str | None = None,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    clean: str = "auto",
    standardize: Standardize = "auto",
    device: Any = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Difference:
    """Whether `estimate` finds A and B to differ in dimension by more than its own error.

    Both are read at one number of distinct rows, since bias depends on that. An effective dimension
    is what the neighbourhoods read, so two of them differ by sampling error alone. That is measured
    on random halves of the rows, for a t-test. Any other dimension is inferred from those readings,
    so the test takes `estimate`'s probability of each candidate. Two shapes, or two levels of
    noise, therefore do not differ if their dimension is the same. Where two probable answers
    differ in the proportion in which their readings do, the t-test decides again.

    The halves are made of 32 blocks of adjacent rows. So rows that depend on each other, such as
    the tokens of a text or the cells of a donor, must lie together, in runs no longer than a block.

    Parameters
    ----------
    A : array, list, data frame, tensor, sparse matrix, AnnData or `open_rows` result
        The first data set.
    B : the same
        The second. It may have other columns.
    paired : bool, default=False
        Whether row i of A and of B is the same sample, as under two models. Both then keep the
        same rows, and sampling error that they share cancels.
    n_rows : int or None, default=None
        The rows to draw from each. None means as many as the smaller has, up to 10,000.
    random_state : int, Generator or None, default=0
        The seed of the rows and of the halves.
    {parameters}

    Examples
    --------
    >>> from intdim import datasets
    >>> A, B = (datasets.make("sphere", dimension=d, n_features=30).X for d in (11, 10))
    >>> result = difference(A, B)
    >>> result.difference, result.p_value < 0.05
    (1.0, True)
    """
    boolean("paired", paired)
    optional(integer(1))("n_rows", n_rows)
    seed = as_seed(random_state)
    rng = np.random.default_rng(seed)
    takes_key = key_for(A, key) or key_for(B, key)
    inputs = [open_input(X, key_for(X, key) if takes_key else key) for X in (A, B)]
    new_side = partial(
        Side,
        metric=metric,
        period=period,
        theiler=theiler,
        clean=clean,
        standardize=standardize,
        device=device,
        random_state=seed,
    )
    with Context(n_jobs, "Difference") as context:
        both = [Rows(X, metric, context) for X in inputs]

        def fit(draws: list[Indices]) -> list[Side]:
            each = zip("AB", both, draws, strict=True)
            return [_fitted(new_side(), name, rows, draw, context) for name, rows, draw in each]

        draws = _draw([np.arange(len(rows)) for rows in both], n_rows, paired, rng)
        sides = fit(draws)
        counts = [side.n_points_ for side in sides]
        if max(counts) > _EQUAL_SIZES * min(counts):
            draws = _draw(_used(draws, sides, paired), None, paired, rng)
            sides = fit(draws)
        first, second = sides
        verdict = judge(first, second, paired, rng, context)
    change = first.dimension_ - second.dimension_
    interval = min(verdict.low, change), max(verdict.high, change)
    estimates = Estimate._of(first), Estimate._of(second)
    return Difference(change, interval, verdict.p_value, estimates, len(draws[0]), verdict.basis)


def _fitted(side: Side, name: str, rows: Rows, draw: Indices, context: Context) -> Side:
    try:
        with rows.taking(draw) as X:
            return side._fit(X, context.for_worker())
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error


def _draw(rows: list[Indices], n_rows: int | None, paired: bool, rng: Generator) -> list[Indices]:
    sizes = [len(each) for each in rows]
    if paired and sizes[0] != sizes[1]:
        raise ValueError(f"paired data has the same rows, but A has {sizes[0]} and B {sizes[1]}")
    size = n_rows or min(*sizes, _MOST_ROWS)
    if size > min(sizes):
        raise ValueError(f"n_rows is {size}, but A has {sizes[0]} rows and B {sizes[1]}")
    first, second = (np.sort(rng.choice(each, size, replace=False)) for each in rows)
    return [first, first if paired else second]


def _used(draws: list[Indices], sides: list[Side], paired: bool) -> list[Indices]:
    """The rows that were not set aside. A sampled fit does not know them, so it keeps all."""
    used = [
        draw[side.status_ == "used"] if side.query_rows_ is None else draw
        for draw, side in zip(draws, sides, strict=True)
    ]
    return [np.intersect1d(used[0], used[1])] * 2 if paired else used
