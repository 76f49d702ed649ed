"""Whether two data sets differ in dimension."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import stdtr, stdtrit

from intdim._auto.analysis import Analysis
from intdim._auto.belief import quantiles
from intdim._auto.fit import AutoFit
from intdim._auto.radii import Radii
from intdim._auto.result import Estimate
from intdim._auto.units import Standardize
from intdim._context import Context
from intdim._docstrings import documented, documented_class
from intdim._io.objects import key_for
from intdim._parameters import as_seed, boolean, integer, optional
from intdim._search.search import open_input
from intdim._text import rounded
from intdim._types import Floats, Indices, Seed
from intdim.explore.rows import Rows

#: More rows would take long, and only sharpen a difference that is too small to matter.
_MOST_ROWS = 10_000
_TAIL = 0.025
#: The random splits into halves, and so the degrees of freedom of the sampling error.
_N_SPLITS = 16
#: Where notes widen an interval, this much of the probability is spread over all of it.
_DOUBT, _N_DOUBTED_VALUES = 0.5, 33
#: No probability from the networks is trusted to be smaller.
_LEAST_PROBABILITY = 1e-3
#: An answer is probable if it is twice as likely as all others together.
_PROBABLE = 2 / 3
#: Readings this close differ by rounding alone.
_LEAST_ERROR = 1e-4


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

    Both are read at one size, since bias depends on the number of rows. An effective dimension is
    what the neighbourhoods read, so two of them differ by sampling error alone. That is measured
    on random halves of the rows, for a t-test. Any other dimension is inferred from those readings,
    so the test takes `estimate`'s probability of each candidate. Two shapes, or two levels of
    noise, therefore do not differ if their dimension is the same. Where two probable answers
    differ in the proportion in which their readings do, the t-test decides again.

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
    with Context(n_jobs, "Difference") as context:
        both = [Rows(X, metric, context) for X in inputs]
        draws = _draw([len(rows) for rows in both], n_rows, paired, rng)
        fits = []
        for name, rows, draw in zip("AB", both, draws, strict=True):
            fit = _Fit(
                metric=metric,
                period=period,
                theiler=theiler,
                clean=clean,
                standardize=standardize,
                device=device,
                random_state=seed,
            )
            try:
                with rows.taking(draw) as X:
                    fits.append(fit._fit(X, context.for_worker()))
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from error
        first, second = fits
        change = first.dimension_ - second.dimension_
        if first.dimension_ == first.reading and second.dimension_ == second.reading:
            test = _by_sampling(first, second, paired, rng, context)
        else:
            test = _by_probabilities(first, second)
            if test.low <= 0 <= test.high and _err_alike(first, second):
                test = _sharpened(test, _by_sampling(first, second, paired, rng, context))
    interval = min(test.low, change), max(test.high, change)
    estimates = Estimate._of(first), Estimate._of(second)
    return Difference(change, interval, test.p_value, estimates, len(draws[0]), test.basis)


class _Test(NamedTuple):
    low: float
    high: float
    p_value: float
    basis: str


class _Fit(AutoFit):
    """It keeps what the tests need."""

    def _report(self, analysis: Analysis) -> float:
        self.analysis = analysis
        return super()._report(analysis)

    @property
    def reading(self) -> float:
        """What the neighbourhoods read, which an effective dimension is. NaN for a sample."""
        radii = self.analysis.measurements.radii
        is_whole = self.analysis.neighborhoods.query_rows is None
        return radii.corrected if is_whole and radii is not None else np.nan

    @property
    def is_probable(self) -> bool:
        values, probabilities = self.distribution()
        return bool(probabilities[values == self.dimension_].sum() > _PROBABLE)

    def read_half(self, is_in: Any, context: Context) -> float:
        """The logarithm of that reading, among some of the rows."""
        neighborhoods, sample = self.analysis.neighborhoods, self.analysis.sample
        assert sample is not None
        queries, among = (
            points[is_in[neighborhoods.graph.rows[points]]]
            for points in (np.sort(sample.typical), neighborhoods.used)
        )
        k = min(neighborhoods.n_neighbors, len(among) - 1 - 2 * neighborhoods.theiler)
        if k < 4 or not len(queries):
            raise ValueError("the data has too few distinct rows to measure its sampling error")
        distances = neighborhoods.search(queries, among, k, context)[1]
        return float(np.log(Radii.of(distances, len(among)).corrected))

    def distribution(self) -> tuple[Floats, Floats]:
        """The dimensions that the data may have, and their probabilities."""
        belief, cap = self.analysis.belief, self.analysis.measurements.max_dimension
        values, probabilities = np.minimum(belief.values, cap), belief.probabilities
        if self.interval_ == tuple(np.minimum(belief.interval, cap)) and belief.unresolved is None:
            return values, probabilities
        doubted = np.geomspace(*self.interval_, _N_DOUBTED_VALUES)
        spread = np.full(_N_DOUBTED_VALUES, _DOUBT / _N_DOUBTED_VALUES)
        return np.r_[values, doubted], np.r_[(1 - _DOUBT) * probabilities, spread]


def _draw(sizes: list[int], n_rows: int | None, paired: bool, rng: Generator) -> list[Indices]:
    if paired and sizes[0] != sizes[1]:
        raise ValueError(f"paired data has the same rows, but A has {sizes[0]} and B {sizes[1]}")
    size = n_rows or min(*sizes, _MOST_ROWS)
    if size > min(sizes):
        raise ValueError(f"n_rows is {size}, but A has {sizes[0]} rows and B {sizes[1]}")
    first, second = (np.sort(rng.choice(each, size, replace=False)) for each in sizes)
    return [first, first if paired else second]


def _by_sampling(
    first: _Fit, second: _Fit, paired: bool, rng: Generator, context: Context
) -> _Test:
    """Two halves are independent, and each has twice the variance of the whole."""
    n_rows, gaps = len(first.status_), np.empty((_N_SPLITS, 2))
    for split in range(_N_SPLITS):
        is_in = rng.permutation(n_rows) < n_rows // 2
        for side, fit in enumerate((first, second)):
            halves = [fit.read_half(each, context.unreported()) for each in (is_in, ~is_in)]
            gaps[split, side] = fit.reading * (halves[0] - halves[1]) / 2
        context.report(split + 1, _N_SPLITS)
    squares = np.diff(gaps) ** 2 if paired else gaps**2
    error = max(np.sqrt(squares.sum() / _N_SPLITS), _LEAST_ERROR * first.reading)
    change, reach = first.reading - second.reading, -stdtrit(_N_SPLITS, _TAIL) * error
    p_value = 2 * stdtr(_N_SPLITS, -abs(change) / error)
    basis = "the sampling of the rows" + ", in pairs" * paired
    return _Test(float(change - reach), float(change + reach), float(p_value), basis)


def _err_alike(first: _Fit, second: _Fit) -> bool:
    """Whether probable answers differ in about the proportion in which the readings do.

    What doubt remains is then the same for both, as it is for two balls, and cancels.
    """
    of_answers = np.log(first.dimension_ / second.dimension_)
    of_readings = np.log(first.reading / second.reading)
    is_in_proportion = of_answers != 0 and 0.5 < of_readings / of_answers < 2
    return bool(is_in_proportion) and first.is_probable and second.is_probable


def _sharpened(test: _Test, sampling: _Test) -> _Test:
    """The readings settle the sign of the difference, but not its size."""
    if sampling.low > 0:
        return sampling._replace(high=max(test.high, sampling.high))
    return sampling._replace(low=min(test.low, sampling.low)) if sampling.high < 0 else test


def _by_probabilities(first: _Fit, second: _Fit) -> _Test:
    (a, of_a), (b, of_b) = first.distribution(), second.distribution()
    changes, probabilities = np.subtract.outer(a, b).ravel(), np.outer(of_a, of_b).ravel()
    tail = min(probabilities[changes <= 0].sum(), probabilities[changes >= 0].sum())
    low, high = quantiles(changes, probabilities, [_TAIL, 1 - _TAIL])
    p_value = float(np.clip(2 * tail, _LEAST_PROBABILITY, 1))
    return _Test(low, high, p_value, "the method's bias as well as for sampling")
