"""Noise and rounding. They may hide the neighbours, but never the whole shape."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from simulation.basics import directions, log_uniform, orthonormal, pick, spacing, standardized


@dataclass
class Noisy:
    X: np.ndarray
    #: The typical length of a row's noise, over the spacing of the rows without it.
    level: float
    kind: str


def thickness(rng: Generator, X: np.ndarray, d: int) -> float:
    """The standard deviation along the weakest of d directions, in a large but flat patch."""
    n, sizes = len(X), []
    for center in X[rng.integers(n, size=2)]:
        order = np.argsort(np.sum((X - center) ** 2, axis=1))
        for fraction in (2, 4, 8, 16, 32) if d <= 6 else (2,):
            rows = order[: max(n // fraction, min(n, 3 * d + 5))]
            patch = X[rows[:: 1 + len(rows) // (60 + 4 * d)]].astype(float)
            patch -= patch.mean(axis=0)
            variances = np.linalg.eigvalsh(patch @ patch.T / len(patch))[::-1]
            if variances[:d].sum() > 0.65 * variances.sum():
                break
        sizes.append(max(variances[min(d, len(patch) - 1) - 1], 1e-12 * variances[0]))
    return float(np.prod(sizes) ** 0.25)


def _deviation(rng: Generator, X: np.ndarray, d: int, width: int) -> float:
    """A size of noise, in each of `width` columns, above which the signal can still be seen."""
    ratio = log_uniform(rng, 1.7, 14) if rng.random() < 0.75 else log_uniform(rng, 10, 100)
    return thickness(rng, X, d) / ratio / max(1, 1.3 * (width / len(X)) ** 0.25)


def _level(X: np.ndarray, noise: np.ndarray) -> float:
    return float(np.median(np.linalg.norm(noise, axis=1)) / spacing(X))


def slight(rng: Generator, X: np.ndarray) -> Noisy:
    """Noise that is narrower than the neighbourhoods, perhaps in further columns too."""
    width = X.shape[1]
    n_more = pick(rng, {0: 60, rng.integers(1, 4): 20, int(log_uniform(rng, 4, 100)): 20})
    X = np.pad(standardized(X), [(0, 0), (0, n_more)])
    level = rng.uniform(0.01, 0.5) if rng.random() < 0.85 else log_uniform(rng, 1e-4, 0.05)
    sigma = level * spacing(X[:, :width]) / np.sqrt(X.shape[1])
    if rng.random() < 0.15:
        X = X[:, :width] @ orthonormal(rng, X.shape[1], width).T if n_more else X
        return Noisy(np.round(X / (sigma * 12**0.5)), level, "rounded")
    return Noisy(X + sigma * rng.standard_normal(X.shape), level, "slight")


def nuisance(rng: Generator, X: np.ndarray, d: int) -> np.ndarray:
    """With faint further causes, which all columns share."""
    n, width = X.shape
    count = rng.integers(3, 20)
    sizes = thickness(rng, X, d) * rng.uniform(0.08, 0.3) / np.sqrt(np.arange(1, count + 1))
    shared = rng.standard_normal((n, count)) * sizes @ directions(rng, count, width)
    if X.min() < 0:
        return X + shared
    return X * np.exp(np.clip(shared / np.sqrt(np.mean(X**2)), -1, 1))


def additive(rng: Generator, X: np.ndarray, d: int, memory: float) -> Noisy:
    """Noise of any width. `memory` is the number of rows over which it stays alike."""
    noise = rng.standard_normal(X.shape, dtype=np.float32)
    n, width = X.shape
    kinds = {"even": 46, "unequal": 26, "growing": 12, "heavy": 6, "shared": 8 * (width > 30)}
    kind = pick(rng, kinds)
    if kind == "unequal":
        noise *= rng.lognormal(0, rng.uniform(0.15, 0.9), width)
    elif kind == "growing":
        sizes = X - X.min(axis=0) if rng.random() < 0.5 else np.abs(X)
        noise *= (sizes / sizes.mean() + log_uniform(rng, 0.05, 1)) ** rng.uniform(0.5, 1)
    elif kind == "heavy":
        noise = rng.standard_t(rng.uniform(3.5, 8), X.shape)
    elif kind == "shared":
        noise = gaussian_filter1d(noise, rng.uniform(0.4, 1.5), axis=1)
    if rng.random() < 0.25:
        noise *= rng.lognormal(0, rng.uniform(0.05, 0.35), (n, 1))
    if memory:
        noise = gaussian_filter1d(noise, memory, axis=0)
    loudest = np.sqrt(np.quantile(np.mean(noise**2, axis=0), 0.8))
    noise *= _deviation(rng, X, d, width) / loudest / (1.4 if kind == "shared" else 1)
    return Noisy(X + noise, _level(X, noise), kind)


def coarse(rng: Generator, X: np.ndarray, d: int, kind: str = "") -> Noisy:
    """Rounding to even steps or to a few digits, or noisy ratings on a short scale."""
    kind = kind or pick(rng, {"steps": 3, "digits": 2, "ratings": 5 * (X.shape[1] > 2.5 * d)})
    sigma = _deviation(rng, X, d, X.shape[1])
    if kind == "steps":
        step = min(sigma * 12**0.5, X.std(axis=0).max())
        rounded = step * np.round(X / step)
    elif kind == "digits":
        X = X + log_uniform(rng, 0.1, 10) * X.std() * rng.standard_normal(X.shape[1])
        mantissas, exponents = np.frexp(X)
        steps = 2.0 ** max(3, np.ceil(np.log2(X.std() / sigma / 3)))
        rounded = np.ldexp(np.round(mantissas * steps) / steps, exponents)
    else:
        top = pick(rng, {1: 1.5, 3: 1, 4: 4, 6: 3, 10: 1})
        X = standardized(X / (X.std(axis=0) + 0.3 * X.std()))
        sigma = min(_deviation(rng, X, d, X.shape[1]) * 1.3, 1.5)
        gain = top * rng.uniform(0.2, 0.35) / np.hypot(1, sigma)
        X = top / 2 + gain * (X + rng.normal(0, 0.5, X.shape[1]))
        noise = gain * sigma * rng.lognormal(0, 0.2, X.shape[1]) * rng.standard_normal(X.shape)
        ratings = np.clip(np.round(X + noise), 0, top)
        return Noisy(1 + ratings, _level(X, ratings - X), kind)
    return Noisy(rounded, _level(X, rounded - X), kind)


def counted(rng: Generator, X: np.ndarray, d: int, memory: float, kind: str = "") -> Noisy:
    """Counts, as they come or transformed, at rates that follow X."""
    n, width = X.shape
    rates = X.astype(float)
    if X.min() < 0:
        rates = np.exp(np.clip(log_uniform(rng, 0.2, 1.2) * standardized(rates), -6, 4))
    rates = rates / rates.mean() + log_uniform(rng, 0.005, 0.5)
    rates *= rng.lognormal(0, rng.uniform(0, 1.5), width)
    kind = kind or pick(
        rng, {"counts": 4, "roots": 2, "logs": 1.5, "normalised": 4 * (width > 40 + d)}
    )
    if kind == "normalised":
        rates /= rates.mean(axis=1, keepdims=True)
    # The square root of a count has the standard deviation 1/2.
    gain = (0.5 / _deviation(rng, np.sqrt(rates), d, width)) ** 2
    rates *= np.clip(gain * rates.mean(), max(0.05, 8 / width), 1e5) / rates.mean()
    depths = np.ones((n, 1))
    if kind == "normalised":
        depths = rng.lognormal(0, rng.uniform(0, 0.65), (n, 1))
    drawn = rates * depths
    if rng.random() < 0.5:
        shape = log_uniform(rng, 2, 30) * max(1, rates.mean() / 2)
        drawn *= rng.gamma(shape, 1 / shape, X.shape)
    counts = rng.poisson(drawn).astype(float)
    if kind == "normalised":
        total = rates[0].sum() * pick(rng, {1: 2, log_uniform(rng, 0.5, 8): 1})
        counts, rates = (total * Y / (Y.sum(axis=1, keepdims=True) + 1) for Y in (counts, rates))
    transform = {"counts": np.asarray, "roots": np.sqrt}.get(kind, np.log1p)
    Y, X = transform(counts), transform(rates)
    if memory:
        Y, X = (gaussian_filter1d(each, memory, axis=0) for each in (Y, X))
    return Noisy(Y, _level(X, Y - X), kind)
