"""The tests of a difference in dimension."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import stdtr, stdtrit

from intdim._auto.belief import quantiles
from intdim._context import Context
from intdim.explore.differences.side import Side

_TAIL = 0.025
#: Halves are made of whole blocks of rows, since adjacent rows often share a text, donor or moment.
_N_BLOCKS, _N_SPLITS = 32, 16
#: Both numbers limit how well the sampling error is known.
_DEGREES_OF_FREEDOM = 1 / (1 / _N_SPLITS + 1 / (_N_BLOCKS - 1))
#: No probability from the networks is trusted to be smaller.
_LEAST_PROBABILITY = 1e-3
#: Readings this close differ by rounding alone.
_LEAST_ERROR = 1e-4


class Verdict(NamedTuple):
    low: float
    high: float
    p_value: float
    basis: str


def judge(first: Side, second: Side, paired: bool, rng: Generator, context: Context) -> Verdict:
    if first.is_reading and second.is_reading:
        return _by_sampling(first, second, paired, rng, context)
    test = _by_probabilities(first, second)
    if test.low <= 0 <= test.high and _err_alike(first, second):
        return _sharpened(test, _by_sampling(first, second, paired, rng, context))
    return test


def _by_sampling(
    first: Side, second: Side, paired: bool, rng: Generator, context: Context
) -> Verdict:
    """Two halves are independent, and each has twice the variance of the whole."""
    n_rows, gaps = len(first.status_), np.empty((_N_SPLITS, 2))
    blocks = np.arange(n_rows) * _N_BLOCKS // n_rows
    for split in range(_N_SPLITS):
        is_in = (rng.permutation(_N_BLOCKS) < _N_BLOCKS // 2)[blocks]
        for side, fit in enumerate((first, second)):
            halves = [fit.read_half(each, context.unreported()) for each in (is_in, ~is_in)]
            gaps[split, side] = fit.reading * (halves[0] - halves[1]) / 2
        context.report(split + 1, _N_SPLITS)
    squares = np.diff(gaps) ** 2 if paired else gaps**2
    error = max(np.sqrt(squares.sum() / _N_SPLITS), _LEAST_ERROR * first.reading)
    change, reach = first.reading - second.reading, -stdtrit(_DEGREES_OF_FREEDOM, _TAIL) * error
    p_value = 2 * stdtr(_DEGREES_OF_FREEDOM, -abs(change) / error)
    basis = "the sampling of the rows" + ", in pairs" * paired
    return Verdict(float(change - reach), float(change + reach), float(p_value), basis)


def _err_alike(first: Side, second: Side) -> bool:
    """Whether probable answers differ in about the proportion in which the readings do.

    What doubt remains is then the same for both, as it is for two balls, and cancels.
    """
    of_answers = np.log(first.dimension_ / second.dimension_)
    of_readings = np.log(first.reading / second.reading)
    is_in_proportion = of_answers != 0 and 0.5 < of_readings / of_answers < 2
    return bool(is_in_proportion) and first.is_probable and second.is_probable


def _sharpened(test: Verdict, sampling: Verdict) -> Verdict:
    """The readings settle the sign of the difference, but not its size."""
    if sampling.low > 0:
        return sampling._replace(high=max(test.high, sampling.high))
    return sampling._replace(low=min(test.low, sampling.low)) if sampling.high < 0 else test


def _by_probabilities(first: Side, second: Side) -> Verdict:
    (a, of_a), (b, of_b) = first.distribution(), second.distribution()
    changes, probabilities = np.subtract.outer(a, b).ravel(), np.outer(of_a, of_b).ravel()
    tail = min(probabilities[changes <= 0].sum(), probabilities[changes >= 0].sum())
    low, high = quantiles(changes, probabilities, [_TAIL, 1 - _TAIL])
    p_value = float(np.clip(2 * tail, _LEAST_PROBABILITY, 1))
    return Verdict(low, high, p_value, "the method's bias as well as for sampling")
