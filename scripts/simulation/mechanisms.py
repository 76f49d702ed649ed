"""Things that move, and what an instrument sees of them.

Each function draws a map from the latent variables to the columns. A step of 1 in a variable turns
its tangent by about a radian.
"""

from collections.abc import Callable

import numpy as np
from numpy import cos, pi, sin
from numpy.random import Generator
from scipy.special import expit

from simulation.basics import directions, log_uniform, orthonormal, pick

Mechanism = Callable[[np.ndarray], np.ndarray]

#: Functions of the squared distance from the middle of a shape, in units of its size.
_PROFILES = (
    lambda s: np.exp(-s / 2),
    lambda s: np.exp(-s / 2),
    lambda s: 1 / (1 + s),
    lambda s: expit(3 * (2 - np.sqrt(s))),
    lambda s: np.exp(-((np.sqrt(s) - 1.5) ** 2)),
    lambda s: cos(1.5 * np.sqrt(s)) * np.exp(-s / 12),
)
_STEP = 1e-5


def weakest_direction(mechanism: Mechanism, Z: np.ndarray) -> float:
    """The least singular value of the Jacobian over the greatest, at a few of the rows."""
    d, ratios = Z.shape[1], []
    for row in Z[:3]:
        moved = mechanism(row + _STEP * np.eye(d + 1, d, -1))
        sizes = np.linalg.svd(moved[1:] - moved[0], compute_uv=False)
        ratios.append(sizes[d - 1] / (sizes[0] + 1e-300) if len(sizes) >= d else 0)
    return float(np.median(ratios))


def _pixels(n_axes: int, count: int) -> np.ndarray:
    """About so many places on a grid from 0 to 1, with a row for each axis."""
    side = np.linspace(0, 1, round(count ** (1 / n_axes)), dtype=np.float32)
    return np.reshape(np.meshgrid(*[side] * n_axes), (n_axes, -1))


def _exposure(rng: Generator) -> Mechanism:
    """As it comes, saturated, or with each row brought to one size."""
    gain = log_uniform(rng, 0.5, 2)
    return pick(
        rng,
        {
            np.asarray: 6,
            lambda X: np.tanh(gain * X / 2): 1.5,
            lambda X: np.arcsinh(10 * gain * X): 1,
            lambda X: X / (np.linalg.norm(X, axis=1, keepdims=True) + 1e-6): 0.7,
            lambda X: X / (np.abs(X).max(axis=1, keepdims=True) + 1e-6): 0.8,
        },
    )


def shapes(rng: Generator, d: int, n_columns: int) -> Mechanism:
    """Shapes on a line or a plane, of which the variables move, turn, widen or brighten each."""
    n_axes = pick(rng, {1: 2 * (d < 30), 2: 3})
    pixels, n_traits = _pixels(n_axes, n_columns), 1 + 2 * n_axes
    varies = rng.permutation(n_traits)[: rng.integers(1, n_traits + 1)]
    is_shared = d < 16 and rng.random() < 0.35
    count = int(np.ceil(d / len(varies))) + is_shared * rng.integers(1, 8)
    # The traits are the height, the size, the place along each axis, and in a plane the angle.
    slots = (n_traits * np.arange(count)[:, None] + varies).ravel()
    weights = np.zeros((d, count * n_traits))
    if is_shared:
        weights[:, slots] = directions(rng, len(slots), d).T
    else:
        weights[np.arange(d), rng.permutation(slots)[:d]] = rng.lognormal(0, 0.2, d)

    pixel = pixels.shape[1] ** (-1 / n_axes)
    size = max(1.2 * pixel, log_uniform(rng, 0.15, 0.7) / (count + 3) ** (1 / n_axes))
    places, angles = rng.uniform(0.15, 0.85, (count, n_axes)), rng.uniform(0, pi, count)
    heights, aspects = rng.lognormal(0, 0.3, count), log_uniform(rng, 1.3, 2.5, count)
    profile, exposure = _PROFILES[rng.integers(len(_PROFILES))], _exposure(rng)
    is_opaque, fading = rng.random() < 0.2, rng.choice([0, 0, 1, n_axes])

    def render(Z: np.ndarray) -> np.ndarray:
        traits = (Z @ weights).reshape(len(Z), count, n_traits, 1).astype(Z.dtype)
        X = np.zeros((len(Z), pixels.shape[1]), Z.dtype)
        for at in range(count):
            height, growth = np.exp(0.9 * np.tanh(traits[:, at, :2] / 1.3)).swapaxes(0, 1)
            reach = float(max(0.25, 2 * size))
            shifts = reach * np.tanh(float(size) * traits[:, at, 2 : 2 + n_axes] / reach)
            offsets = (pixels - places[at, :, None]).astype(Z.dtype) - shifts
            squares = offsets[:, 0] ** 2
            if n_axes == 2:
                angle, (x, y) = traits[:, at, -1] + float(angles[at]), offsets.swapaxes(0, 1)
                along, across = x * cos(angle) + y * sin(angle), y * cos(angle) - x * sin(angle)
                squares = along**2 / float(aspects[at]) + across**2 * float(aspects[at])
            layer = profile(squares / (float(size) * growth) ** 2) * height / growth**fading
            X += float(heights[at]) * layer * (np.exp(-2 * np.abs(X)) if is_opaque else 1)
        return exposure(X)

    return render


def bodies(rng: Generator, d: int, n_columns: int) -> Mechanism:
    """Points on jointed limbs, seen as coordinates, as distances, or through a camera."""
    view = pick(rng, {_coordinates: 4, _distances: 3, _camera: 5 * (d < 12)})
    is_rigid = view is not _distances and 2 < d < 30 and rng.random() < (0.6 if d < 7 else 0.25)
    n_axes = max(3, int(np.ceil(0.5 + np.sqrt(2 * d + 0.25)))) if is_rigid else 3
    per_joint = rng.integers(1, 4)
    n_points = n_axes + rng.integers(6) if is_rigid else per_joint * d + rng.integers(3, 8)
    rest = directions(rng, n_points, n_axes)
    rest = rest if is_rigid else np.cumsum(rest, axis=0)
    rest -= rest.mean(axis=0)
    firsts = np.zeros(d, int) if is_rigid else n_points - per_joint * np.arange(1, d + 1)
    planes = [orthonormal(rng, n_axes, 2) for _ in range(d)]
    see = view(rng, rest, n_columns)

    def move(Z: np.ndarray) -> np.ndarray:
        points = np.tile(rest, (len(Z), 1, 1))
        for angles, first, plane in zip(Z.T, firsts, planes, strict=True):
            within = (points[:, first:] - (rest[first - 1] if first else 0)) @ plane @ [1, 1j]
            change = within * np.expm1(1j * angles[:, None])
            points[:, first:] += np.stack([change.real, change.imag], axis=-1) @ plane.T
        return see(points.astype(Z.dtype))

    return move


def _coordinates(rng: Generator, rest: np.ndarray, n_columns: int) -> Mechanism:
    centering = rng.integers(2)
    return lambda points: (points - centering * points.mean(axis=1, keepdims=True)).reshape(
        len(points), -1
    )


def _distances(rng: Generator, rest: np.ndarray, n_columns: int) -> Mechanism:
    first, second = rng.permutation(np.triu_indices(len(rest), 2), axis=1)[:, :n_columns]
    transform = pick(rng, {np.asarray: 2, lambda r: 1 / (1 + r): 1, lambda r: expit(3 - r): 1})
    return lambda points: transform(np.linalg.norm(points[:, first] - points[:, second], axis=2))


def _camera(rng: Generator, rest: np.ndarray, n_columns: int) -> Mechanism:
    reach = 1.3 * np.linalg.norm(rest, axis=1).max()
    side = np.linspace(-reach, reach, round(n_columns**0.5), dtype=np.float32)
    size = float(max(side[1] - side[0], reach * log_uniform(rng, 0.14, 0.4)))
    heights, exposure = rng.lognormal(0, 0.4, len(rest)).astype(np.float32), _exposure(rng)
    shading = float(rng.uniform(0, 1.2) * (rng.random() < 0.7) / reach)

    def render(points: np.ndarray) -> np.ndarray:
        down, across = (np.exp(-(((points[..., [at]] - side) / size) ** 2) / 2) for at in (0, 1))
        down *= (heights * np.exp(shading * points[..., 2]))[..., None]
        return exposure((down.swapaxes(1, 2) @ across).reshape(len(points), -1))

    return render
