"""The kinds of data set. Each function draws one of about n rows, with its right answer."""

import numpy as np
from numpy.random import Generator
from scipy.fft import dct

from simulation import endless, fractals, latents, maps, mechanisms, noise, responses
from simulation.basics import (
    directions,
    log_uniform,
    orthonormal,
    pick,
    principal_scores,
    spacing,
    standardized,
)
from simulation.draft import (
    MOST_VALUES,
    Draft,
    add_noise,
    bend,
    latent,
    random_dimension,
    reduce,
    respond,
    turning_frequency,
)

_WEAKEST_DIRECTION = 0.004


def geometric(rng: Generator, n: int) -> Draft:
    """A bent manifold in few columns, with little noise."""
    draft = latent(rng, n, random_dimension(rng, n))
    may_wrap = draft.recipe in (["independent"], ["modes"]) and draft.X.size < 50_000
    if may_wrap and rng.random() < 0.14:
        draft.X = (draft.X - draft.X.min(axis=0)) / np.ptp(draft.X, axis=0)
        draft.search["period"] = rng.uniform(0.9, 1.3)
        return draft
    bend(rng, draft, pick(rng, {0: 12, 1: 68, 2: 20}))
    if rng.random() < 0.4:
        draft.add(noise.slight(rng, draft.X))
    return draft


def coiled(rng: Generator, n: int) -> Draft:
    """Many dimensions, bent so hard that no spectrum has a gap."""
    d = int(log_uniform(rng, 6, 80))
    distribution = pick(rng, {latents.independent: 60, latents.radial: 22, latents.closed: 18})
    draft = Draft(standardized(distribution(rng, n, d)), d, [distribution.__name__])
    if rng.random() < 0.25:
        bend(rng, draft, 1)
        draft.X = standardized(draft.X)
    width, frequency = draft.X.shape[1], rng.uniform(0.5, 1.7)
    if rng.random() < 0.3:
        draft.apply(pick(rng, {maps.twists: 2, maps.products: 1}), rng, frequency)
    else:
        count = int(width * log_uniform(rng, 2, 5)) + rng.integers(3, 15)
        phases = frequency * draft.X @ rng.normal(0, width**-0.5, (width, count))
        draft.X = np.sin(phases + rng.uniform(0, 2 * np.pi, count))
    return draft


def homogeneous(rng: Generator, n: int) -> Draft:
    """A closed manifold that is alike everywhere, and spreads evenly over many more directions."""
    d, distribution = (
        int(log_uniform(rng, 2, 34)),
        pick(rng, {latents.variety: 1, latents.tensors: 1}),
    )
    draft = Draft(distribution(rng, n, d), d, [distribution.__name__])
    if rng.random() < 0.25 and len(draft.X):
        draft.X = draft.X * rng.lognormal(0, log_uniform(rng, 0.1, 0.5), (len(draft.X), 1))
        draft.dimension += 1
    if rng.random() < 0.2 and len(draft.X):
        draft.add(noise.slight(rng, draft.X))
    return draft


def measured(rng: Generator, n: int) -> Draft:
    """Many responses to a few variables, often under wide noise."""
    d = min(random_dimension(rng, n), int(log_uniform(rng, 40, 125)))
    draft = latent(rng, n, d)
    respond(rng, draft, d)
    if rng.random() < 0.04 and draft.X.size < 150_000:
        draft.X = log_uniform(rng, 0.3, 1.5) * standardized(draft.X)
        if rng.random() < 0.7:
            draft.add(noise.additive(rng, draft.X, d, 0))
        draft.X = draft.X + rng.uniform(0, 2 * np.pi, draft.X.shape[1])
        draft.search["period"] = 2 * np.pi
    elif rng.random() < 0.66 and n > 8 * d:
        if rng.random() < 0.22 and d < 12:
            draft.apply(noise.nuisance, rng, d)
        add_noise(rng, draft, d)
    elif rng.random() < 0.2 and "linear" not in draft.recipe and "polynomials" not in draft.recipe:
        draft.X = draft.X + draft.X.std() * rng.standard_normal(draft.X.shape[1])
        draft.search["metric"] = "cosine"
    return draft


def moving(rng: Generator, n: int) -> Draft:
    """Shapes or bodies that the variables move, often under wide noise."""
    kind, weakest = pick(rng, {mechanisms.shapes: 5, mechanisms.bodies: 4}), 0.0
    # A variable that hardly moves the data is no degree of freedom of it.
    while weakest < _WEAKEST_DIRECTION:
        ranges = {(1, 6): 45, (3, 14): 35, (10, 36): 16, (30, 130): 6 * (kind is mechanisms.shapes)}
        d = int(log_uniform(rng, *pick(rng, ranges)))
        n_columns = int(log_uniform(rng, 60 + 5 * d, max(61 + 5 * d, min(1000, MOST_VALUES / n))))
        distributions = {latents.independent: 8, latents.dependent: 1, latents.modes: d < 30}
        Z = standardized(pick(rng, distributions)(rng, n, d))
        Z *= turning_frequency(rng, Z, log_uniform(rng, 0.3, 1.9), log_uniform(rng, 0.6, 3))
        mechanism = kind(rng, d, n_columns)
        weakest = mechanisms.weakest_direction(mechanism, Z)
    draft = Draft(mechanism(Z.astype(np.float32)), d, [kind.__name__])
    if rng.random() < 0.5 and n > 8 * d and draft.X.shape[1] > 2 * d:
        add_noise(rng, draft, d)
    return draft


def spanned(rng: Generator, n: int) -> Draft:
    """A manifold that spans few more directions, so that the widest gap is not its dimension."""
    d = int(log_uniform(rng, 2, 20) if rng.random() < 0.6 else log_uniform(rng, 12, 60))
    distribution = pick(rng, {latents.independent: 6, latents.dependent: 2, latents.closed: 1})
    draft = Draft(standardized(distribution(rng, n, d)), d, [distribution.__name__])
    Z, frequency = draft.X, log_uniform(rng, 0.5, 2)
    if rng.random() < 0.35 and d < 20:
        draft.apply(pick(rng, {maps.twists: 2, maps.coils: 1}), rng, frequency)
    else:
        draft.apply(maps.lifts, rng, frequency)
    if rng.random() < 0.5:
        fainter = maps.lifts(rng, Z, 1.5 * frequency)[:, Z.shape[1] :]
        draft.X = np.hstack([draft.X, log_uniform(rng, 0.02, 0.4) * fainter])
    width = draft.X.shape[1]
    draft.X = draft.X @ orthonormal(rng, int(width * log_uniform(rng, 1, 4)), width).T
    if (chance := rng.random()) < 0.4:
        draft.add(noise.slight(rng, draft.X))
    elif chance < 0.6 and draft.X.shape[1] > width + 3:
        draft.add(noise.additive(rng, draft.X, d, 0))
    return draft


def composition(rng: Generator, n: int) -> Draft:
    """Counts at uneven depth, divided by their sum, as logarithms."""
    d = int(log_uniform(rng, 1, 16))
    draft = latent(rng, n, d)
    draft.X = standardized(draft.X).astype(np.float32)
    count = int(log_uniform(rng, 150, min(1500, 1.5 * MOST_VALUES / n)))
    kinds = {responses.linear: 5, responses.monotone: 3, responses.fields: 1.5, responses.waves: 1}
    draft.apply(pick(rng, kinds), rng, log_uniform(rng, 0.5, 1.5), count)
    draft.add(noise.counted(rng, draft.X, d, 0, "normalised"))
    reduce(rng, draft, d)
    return draft


def rated(rng: Generator, n: int) -> Draft:
    """Noisy ratings, in groups that each follow one of some related variables."""
    d = int(log_uniform(rng, 1, 20))
    Z = standardized(pick(rng, {latents.independent: 1, latents.dependent: 2})(rng, n, d))
    count = int(d * log_uniform(rng, 4, 14)) + rng.integers(3, 12)
    weights = rng.normal(0, rng.uniform(0, 0.3) / d**0.5, (d, count))
    weights[np.arange(count) % d, np.arange(count)] += rng.uniform(0.5, 1, count)
    draft = Draft(Z @ weights * rng.choice([-1, 1], count), d, [])
    draft.add(noise.coarse(rng, draft.X, d, "ratings"))
    return draft


def flat(rng: Generator, n: int) -> Draft:
    """A distribution that fills its columns, or some of many, and may be far from round."""
    d = random_dimension(rng, n)
    draft = latent(rng, n, d)
    kind = pick(
        rng, {"full": 36, "embedded": 22, "padded": 16, "beside noise": 28 * (d < 60 and n > 8 * d)}
    )
    if kind == "padded":
        draft.X = np.pad(draft.X, [(0, 0), (0, pick(rng, {1: 3, 2: 1, 3: 1}))])
        draft.add(noise.slight(rng, draft.X))
        return draft
    if kind != "beside noise" and rng.random() < 0.45:
        largest = 1000 if d < 25 else 150 if kind == "embedded" else 5
        draft.apply(latents.stretched, rng, largest)
    width = draft.X.shape[1]
    if kind != "full":
        n_more = int(log_uniform(rng, 2, 60 if n > 4000 else 200)) + width * rng.integers(3) * (
            width < 150
        )
        draft.X = np.pad(draft.X, [(0, 0), (0, n_more + width // 3 * (kind == "embedded"))])
    if rng.random() < (0.9 if kind == "embedded" else 0.45):
        draft.X = draft.X[:, :width] @ orthonormal(rng, draft.X.shape[1], width).T
    if kind == "beside noise":
        draft.add(noise.additive(rng, draft.X, d, 0))
    elif kind == "embedded" and rng.random() < 0.3:
        draft.X = standardized(draft.X)
        draft.X += log_uniform(rng, 0.02, 0.5) * np.tanh(draft.X[:, :1]) * draft.X
    draft.recipe.append(kind)
    return draft


def product(rng: Generator, n: int) -> Draft:
    """Two manifolds of unequal size, side by side."""
    factors = [latent(rng, n, int(log_uniform(rng, 1, high))) for high in (9, 14)]
    for factor in factors:
        if rng.random() < 0.5:
            distribution = pick(rng, {latents.variety: 2, latents.tensors: 1})
            factor.X = distribution(rng, n, factor.dimension)
        elif rng.random() < 0.5:
            bend(rng, factor, 1)
        elif rng.random() < 0.6:
            X = standardized(factor.X)
            factor.X = responses.polynomials(rng, X, 1, int(X.shape[1] * rng.uniform(2, 4)) + 3)
    size = min(len(factor.X) for factor in factors)
    first, second = (standardized(rng.permutation(factor.X)[:size]) for factor in factors)
    first *= log_uniform(rng, 1, 6) * np.sqrt(second.shape[1] / first.shape[1])
    draft = Draft(np.hstack([first, second]), sum(factor.dimension for factor in factors), [])
    if rng.random() < 0.25:
        draft.add(noise.additive(rng, draft.X, draft.dimension, 0))
    return draft


def factors(rng: Generator, n: int) -> Draft:
    """Two or three plain manifolds side by side, round or flat, and of unequal size."""
    parts, total, size = [], 0, 1.0
    for _ in range(pick(rng, {2: 3, 3: 1})):
        d = int(log_uniform(rng, 1.5, 12))
        shapes = {latents.closed: 5, latents.independent: 2, latents.tensors: 4 * (d < 7)}
        part = rng.permutation(pick(rng, shapes)(rng, n, d))
        parts.append(size * standardized(part) * np.sqrt(d / part.shape[1]))
        total, size = total + d, size / log_uniform(rng, 1, 7)
    count = min(len(part) for part in parts)
    return Draft(np.hstack([part[:count] for part in parts]), total, [])


def wound(rng: Generator, n: int) -> Draft:
    """A manifold that spreads evenly over about twice its dimension, above a floor of noise."""
    d = int(log_uniform(rng, 2, 16))
    Z = standardized(latents.independent(rng, n, d))
    X = maps.twists(rng, Z, log_uniform(rng, 1, 2.5))
    if rng.random() < 0.4:
        X = maps.products(rng, Z, log_uniform(rng, 1, 2))
    X = X @ orthonormal(rng, int(X.shape[1] * log_uniform(rng, 1.3, 4)) + 2, X.shape[1]).T
    draft = Draft(X, d, [])
    if rng.random() < 0.8:
        draft.add(noise.slight(rng, draft.X))
    return draft


def regimes(rng: Generator, n: int) -> Draft:
    """A few separate pieces, each with a shape and with directions of noise of its own."""
    d, count = int(log_uniform(rng, 1, 8)), rng.integers(2, 9)
    width = int(log_uniform(rng, 2 * d + 4, 6 * d + 30))
    drive, labels = standardized(latents.independent(rng, n, d)), rng.integers(count, size=n)
    X = log_uniform(rng, 0.3, 4) * rng.standard_normal((count, width))[labels]
    sigma, rank = log_uniform(rng, 0.02, 0.25), rng.integers(d + 3, width + 1)
    clean = X.copy()
    for label in range(count):
        rows = labels == label
        response = pick(rng, {responses.linear: 1, responses.monotone: 1})
        basis = orthonormal(rng, width, rank).T
        piece = standardized(response(rng, drive[rows], 0.6, rank)) * np.sqrt(d / rank)
        clean[rows] += piece @ basis
        X[rows] += (piece + sigma * rng.standard_normal(piece.shape)) @ basis
    return Draft(X, d, [], sigma * rank**0.5 / spacing(clean))


def table(rng: Generator, n: int) -> Draft:
    """A few dependent, skewed columns over overlapping classes. Many such columns are endless."""
    width, n_classes = int(log_uniform(rng, 3, 45)), rng.integers(1, 6)
    scales = np.arange(1, width + 1) ** -rng.uniform(0.4, 1.3)
    centers = rng.uniform(0, 2) * rng.standard_normal((n_classes, width))
    Z = standardized(latents.independent(rng, n, width)) + centers[rng.integers(n_classes, size=n)]
    X = standardized(Z * scales @ orthonormal(rng, width, width))
    X = np.exp(np.clip(X * log_uniform(rng, 0.03, 0.6, width), -4, 4))
    X *= (rng.lognormal(0, 2.5, width) if rng.random() < 0.5 else 1) / X.std(axis=0)
    return Draft(X, width if width < rng.uniform(10, 18) else None, [])


def drowned(rng: Generator, n: int) -> Draft:
    """Ever weaker directions, of which only the first few rise above the noise of many columns."""
    kind = pick(rng, {endless.decaying: 3, endless.nested: 1})
    Z = standardized(kind(rng, n, rng.integers(30, 60))).astype(np.float32)
    response = pick(rng, {responses.linear: 1, responses.monotone: 2, responses.layers: 1})
    X = response(
        rng, Z, rng.uniform(0.4, 1.2), int(log_uniform(rng, 100, min(1000, MOST_VALUES / n)))
    )
    draft = Draft(X, None, [kind.__name__, response.__name__])
    add_noise(rng, draft, rng.integers(2, 12))
    return draft


def types(rng: Generator, n: int) -> Draft:
    """Counts from a mixture of related types, which has no one dimension."""
    Z = standardized(endless.lineages(rng, n, rng.integers(30, 60))).astype(np.float32)
    count = int(log_uniform(rng, 200, min(1200, 1.5 * MOST_VALUES / n)))
    draft = Draft(responses.monotone(rng, Z, rng.uniform(0.6, 1.5), count), None, [])
    # Shallow counts leave only a few directions clear of the noise.
    d = int(log_uniform(rng, 1, 10))
    draft.add(noise.counted(rng, draft.X, d, 0, pick(rng, {"normalised": 4, "counts": 1})))
    if rng.random() < 0.4:
        draft.X = np.minimum((draft.X - draft.X.mean(axis=0)) / (draft.X.std(axis=0) + 1e-9), 10)
    reduce(rng, draft, d)
    return draft


def effective(rng: Generator, n: int) -> Draft:
    """Ever weaker directions, perhaps bent, and perhaps sinking under noise."""
    is_bent = rng.random() < 0.4
    width = int(
        log_uniform(rng, 30, 110)
        if is_bent
        else log_uniform(rng, 40, min(1100, 1.4 * MOST_VALUES / n))
    )
    kind = pick(rng, {endless.decaying: 62, endless.nested: 20, endless.sparse_sums: 18})
    draft = Draft(kind(rng, n, width), None, [kind.__name__])
    if is_bent:
        respond(rng, draft, width)
    elif rng.random() < 0.65:
        draft.X = dct(draft.X[:, rng.permutation(width)], norm="ortho")
    if rng.random() < 0.18 and n > 200:
        add_noise(rng, draft, rng.integers(5, 20))
    elif rng.random() < 0.15 and min(draft.X.shape) > 120:
        draft.X = principal_scores(draft.X, rng.integers(40, 100))
    elif rng.random() < 0.4:
        draft.search["metric"] = "cosine"
    return draft


def items(rng: Generator, n: int) -> Draft:
    """Ever weaker directions among things that come in families, as words and recordings do."""
    width = int(log_uniform(rng, 50, min(700, MOST_VALUES / n)))
    kind = pick(rng, {endless.edited: 4, endless.in_context: 3, endless.crossed: 3})
    draft = Draft(dct(standardized(kind(rng, n, width)), norm="ortho"), None, [kind.__name__])
    if rng.random() < 0.5:
        draft.X = draft.X.astype(np.float32)
        response = pick(rng, {responses.monotone: 1, responses.stream: width < 200})
        draft.apply(response, rng, rng.uniform(0.5, 1.5), width)
    if rng.random() < 0.3:
        draft.search["metric"] = "cosine"
    return draft


def deep(rng: Generator, n: int) -> Draft:
    """A few variables after many layers, which bend them and leave them of very unequal size."""
    d = int(log_uniform(rng, 2, 42))
    draft = Draft(latents.independent(rng, n, d), d, [])
    if rng.random() < 0.4:
        draft.apply(latents.stretched, rng, 5)
    draft.X = standardized(draft.X).astype(np.float32)
    width = int(log_uniform(rng, 50, 170)) + 2 * d
    draft.apply(responses.stream, rng, log_uniform(rng, 0.06, 2), width)
    if rng.random() < 0.15:
        draft.add(noise.slight(rng, draft.X))
    return draft


def generated(rng: Generator, n: int) -> Draft:
    """Layers that widen, as in a decoder. Their outputs are smooth, so the spectrum decays."""
    d = int(log_uniform(rng, 3, min(70, n / 15)))
    draft = Draft(standardized(latents.independent(rng, n, d)).astype(np.float32), d, [])
    count = int(log_uniform(rng, 4 * d + 20, max(4 * d + 21, min(800, MOST_VALUES / n))))
    draft.apply(responses.layers, rng, log_uniform(rng, 0.7, 2.5), count)
    if rng.random() < 0.6:
        gains = (np.arange(count) + log_uniform(rng, 2, 20)) ** -rng.uniform(0.3, 1.5)
        draft.X = standardized(dct(draft.X * gains.astype(np.float32), norm="ortho"))
        draft.X = np.tanh(log_uniform(rng, 0.2, 1.2) * draft.X)
    if rng.random() < 0.45:
        add_noise(rng, draft, d)
    return draft


def crumpled(rng: Generator, n: int) -> Draft:
    """A few variables of unequal effect, with wrinkles down to the spacing of the rows or under."""
    d = int(log_uniform(rng, 1.5, 9))
    X = standardized(
        latents.independent(rng, n, d) * log_uniform(rng, 1, log_uniform(rng, 1.2, 8), d)
    )
    count, longest = int(log_uniform(rng, 120, 400)), log_uniform(rng, 0.2, 0.8)
    shortest = max(log_uniform(rng, 1.5, 20) * d**0.5 / spacing(X), 3 * longest)
    rates = log_uniform(rng, longest, shortest, count)
    phases = X @ directions(rng, count, d).T * rates + rng.uniform(0, 2 * np.pi, count)
    waves = np.sin(phases.astype(np.float32)) * rates ** -log_uniform(rng, 0.15, 1)
    return Draft(dct(waves, norm="ortho"), d, [])


def wells(rng: Generator, n: int) -> Draft:
    """Columns that each have a few modes, perhaps as angles."""
    d = int(log_uniform(rng, 3, 40))
    X = latents.modes(rng, n, d)
    angles = (X - X.min(axis=0)) / (np.ptp(X, axis=0) + rng.uniform(0, 0.6))
    form = pick(rng, {"periodic": 4, "circles": 2, "plain": 2, "rotated": 2})
    if form == "periodic":
        return Draft((angles + rng.random(d)) % 1, d, [form], search={"period": 1.0})
    if form == "circles":
        X = np.hstack([wave(2 * np.pi * angles) for wave in (np.cos, np.sin)])
    elif form == "rotated":
        X = X @ orthonormal(rng, d + rng.integers(2 * d), d).T
    return Draft(X, d, [form])


def fractal(rng: Generator, n: int) -> Draft:
    kind = pick(rng, {fractals.self_similar: 4, fractals.attractor: 6})
    draft = Draft(*kind(rng, n), [kind.__name__])
    if rng.random() < 0.4:
        draft.X = standardized(draft.X)
        frequency = log_uniform(rng, 0.3, 1.5)
        draft.apply(
            responses.waves if rng.random() < 0.3 else responses.monotone,
            rng,
            frequency,
            rng.integers(8, 40),
        )
    if rng.random() < 0.25:
        X = standardized(draft.X)
        draft.X = X + rng.normal(0, rng.uniform(0, 0.12) * spacing(X) / X.shape[1] ** 0.5, X.shape)
    return draft


def two_parts(rng: Generator, n: int) -> Draft:
    """Parts of two dimensions. The answer is that of the larger part."""
    dimensions = log_uniform(rng, 1, 25, 2).astype(int)
    labels = (np.arange(n) > n * rng.uniform(0.5, 0.95)).astype(int)
    width = dimensions.max() + rng.integers(0, 10)
    X = rng.normal(0, log_uniform(rng, 0.3, 5), (2, width))[labels]
    for label, d in enumerate(dimensions):
        part = standardized(latents.independent(rng, np.sum(labels == label), d))
        X[labels == label] += part @ orthonormal(rng, width, d).T
    return Draft(X, dimensions[0], [])


def unrelated(rng: Generator, n: int) -> Draft:
    """Counts, flags, ratings or plain noise, in columns that have nothing to do with each other."""
    d = int(log_uniform(rng, 4, min(500, n / 2)))
    shape, gains = (n, d), rng.lognormal(0, pick(rng, {0: 1, rng.uniform(0, 1): 1}), d)
    kind = pick(rng, {"counts": 5, "flags": 2.5 * (d > 15), "ratings": 1, "normal": 2.5})
    rates = log_uniform(rng, max(0.03, 2 / d), 0.5 if kind == "flags" else 8) * gains
    if kind == "counts":
        bursts = rng.gamma(2, 0.5, shape) if rng.random() < 0.3 else 1
        transform = pick(rng, {np.asarray: 3, np.sqrt: 1, np.log1p: 1})
        X = transform(rng.poisson(rates * bursts, shape))
    elif kind == "flags":
        X = rng.random(shape) < np.minimum(rates, 0.7)
    else:
        X = rng.standard_normal(shape) * gains**0.3
    if kind == "ratings":
        X = np.clip(np.round(X + rng.normal(0, 0.5, d)), -2, rng.integers(1, 5)) + 3
    search = {"metric": "hamming"} if kind == "flags" and rng.random() < 0.6 else {}
    return Draft(X.astype(float), np.count_nonzero(X.std(axis=0)), [kind], search=search)


def discrete(rng: Generator, n: int) -> Draft:
    """Symbols under Hamming's distance: independent ones, or coarse views of a few variables."""
    n_symbols = pick(rng, {2: 3, rng.integers(3, 21): 1})
    if rng.random() < 0.55:
        d = int(log_uniform(rng, 14, 300))
        X = np.floor(n_symbols * rng.random((n, d)) ** log_uniform(rng, 1, rng.uniform(1, 3), d))
        X = np.repeat(X, pick(rng, {1: 3, 2: 1}), axis=1)
    else:
        d = int(log_uniform(rng, 2, 25))
        X = responses.linear(
            rng,
            standardized(latents.independent(rng, n, d)),
            1,
            int(log_uniform(rng, 8 * d + 30, 400)),
        )
        X = np.clip(
            np.floor(n_symbols * (0.5 + (X + rng.normal(0, 0.7, X.shape[1])) / 4)), 0, n_symbols - 1
        )
    return Draft(X, d, [], search={"metric": "hamming"})
