"""What given distances are. Squared ones, and 1 - cos, read as half the dimension."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from intdim._data.metric import Metric
from intdim._data.points import Points
from intdim._data.precomputed import breaks_triangles
from intdim._parameters import one_of, optional
from intdim._search.foreign.given import Given
from intdim._types import Floats, Indices

#: What turns each kind into distances: a factor, and then a power.
_KINDS = {"plain": (1, 1.0), "squared": (1, 0.5), "1-cos": (2, 0.5)}
_ADVICE = (
    'kind="squared" (faiss), kind="1-cos" (the cosine metric of scikit-learn, pynndescent and '
    'Scanpy) or kind="plain"'
)
# How far given distances may be from true ones: a fraction of the list's largest, plus a fraction
# of the row's length, which is what dot products in float32 lose.
_MISMATCH = 0.01
_DOT_PRODUCT_ERROR = 2e-3
_N_CLIQUES, _LARGEST_CLIQUE = 2000, 15
#: A clique fits no Euclidean space if its Gram matrix has an eigenvalue this far under zero.
_NEGATIVE_EIGENVALUE = 0.003
#: Plain distances of few dimensions only just fit, so many cliques stop fitting at this power: at
#: least so many, and the square of what they read. Squared distances that fit give far fewer.
_TRIAL_POWER, _FEWEST_AT_THE_EDGE = 1.25, 20
#: Squares halve what the distances read, and so hide more than half of a high dimension.
_IF_SQUARED = 2.5
_LARGEST_COSINE_DISTANCE = 2.0


class Doubt(NamedTuple):
    """A reason to distrust a graph, which every result from it repeats."""

    text: str
    #: The dimension may be this many times what the graph reads.
    factor: float = 1.0
    #: Whether it is so unlikely that it is worth a note in `estimate`, but no warning.
    is_remote: bool = False


@dataclass(frozen=True)
class Kind:
    name: str
    is_told: bool
    metric: Metric

    @classmethod
    def of(cls, told: str | None, metric: Metric) -> "Kind":
        optional(one_of(*_KINDS))("kind", told)
        return cls(told or ("1-cos" if metric.normalizes else "plain"), told is not None, metric)

    def to_plain(self, given: Floats) -> Floats:
        return _to_plain(given, self.name)

    def check_against(self, given: Floats, true: Floats, points: Points) -> None:
        """With the points, any other kind shows. Once told, distances may be approximate."""
        tolerance = _MISMATCH * true.max(axis=1, keepdims=True)
        if points.has_axes and points.metric.is_round:
            rows = points.values
            lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=float))[:, None]
            # The error is in the square, so it shrinks as the distance grows.
            tolerance = tolerance + np.hypot(true, _DOT_PRODUCT_ERROR * lengths) - true
        assumed = self.to_plain(given)
        if not (is_wrong := np.abs(assumed - true) > tolerance).any():
            return
        fitting = (n for n in _KINDS if (np.abs(_to_plain(given, n) - true) <= tolerance).all())
        if name := next(fitting, None):
            source = ", as faiss returns them" if name == "squared" else ""
            advice = f'They are {name}{source}: pass kind="{name}"'
        elif self.is_told:
            return
        else:
            advice = (
                "Check the metric, the columns and the order of the rows. If the distances are "
                "approximate, say their kind"
            )
        row, column = np.argwhere(is_wrong)[0]
        raise ValueError(
            f"the distances do not match X: row {row} gives {assumed[row, column]:.6g} "
            f"where X gives {true[row, column]:.6g}. {advice}"
        )

    def doubts(self, indices: Indices, plain: Floats, given: Given) -> list[Doubt]:
        """Without the points, from the sorted lists. A short one ends in -1."""
        if indices.shape[1] < 2:  # These give no dimension.
            return []
        known = _distances_among_neighbors(indices, plain)
        if self.name != "plain":
            return self._doubt_the_root(known**2, given)
        if self.is_told or not self.metric.is_round or self.metric.period is not None:
            text = breaks_triangles(_triangles(known), "The graph")
            return [Doubt(text, _IF_SQUARED)] if text else []
        if _count_misfits(known, 1):
            text = (
                "The graph's distances fit no Euclidean space. Squared distances and 1 - cosine do "
                "that, and read as half the dimension unless their square root is taken: build "
                f"the graph with {_ADVICE}."
            )
            return [Doubt(text, _IF_SQUARED)]
        if _only_just_fit(known):
            return []
        text = (
            "The graph was not told what its distances are, and took them as plain. If they are "
            f"squared, or 1 - cos, it reads as half the dimension: build it with {_ADVICE}."
        )
        # A sparse matrix holds squared distances only if they were asked for by name.
        if given.is_matrix and known.max() > _LARGEST_COSINE_DISTANCE:
            return [Doubt(text, is_remote=True)]
        return [Doubt(text, _IF_SQUARED)]

    def _doubt_the_root(self, unrooted: Floats, given: Given) -> list[Doubt]:
        if _count_misfits(unrooted, 1) or (self.is_told and not _only_just_fit(unrooted)):
            return []
        if not (self.is_told or given.is_matrix or given.is_own.any()):
            raise ValueError(
                "cosine distances may be 1 - cos, or plain as a NeighborGraph holds them: pass "
                'kind="1-cos" or kind="plain"'
            )
        text = (
            f"The graph's distances were taken as {self.name}, but they may be plain. If so, it "
            f"reads as twice the dimension: build it with {_ADVICE}."
        )
        return [Doubt(text, 1 / _IF_SQUARED)]


def _to_plain(given: Floats, kind: str) -> Floats:
    factor, power = _KINDS[kind]
    return (factor * given) ** power


def _distances_among_neighbors(indices: Indices, distances: Floats) -> Floats:
    """For some points, a matrix over the point and its neighbours: 0 where no list tells."""
    full = np.flatnonzero(indices[:, -1] >= 0)
    centers = np.random.default_rng(0).permutation(full)[:_N_CLIQUES]
    members = np.c_[centers, indices[centers, : _LARGEST_CLIQUE - 1]]
    known = np.zeros((*members.shape, members.shape[1]))
    for rank in range(min(indices.shape[1], 2 * _LARGEST_CLIQUE)):
        is_listed = indices[members, rank][:, :, None] == members[:, None, :]
        np.copyto(known, distances[members, rank][:, :, None], where=is_listed)
    return np.maximum(known, known.swapaxes(1, 2))


def _triangles(known: Floats) -> Floats:
    """The sides of those that have a point, its nearest neighbour and one more."""
    center, third = np.nonzero(known[:, 1, 2:])
    return np.array([known[center, 0, 1], known[center, 0, third + 2], known[center, 1, third + 2]])


def _only_just_fit(known: Floats) -> bool:
    radii = known[:, 0, 1:]
    step = np.log(radii[:, -1:] / radii).sum() / max(radii[:, 1:].size, 1)
    n_misfits = _count_misfits(known, _TRIAL_POWER)
    return bool(n_misfits >= _FEWEST_AT_THE_EDGE and n_misfits * step**2 >= 1)


def _count_misfits(known: Floats, power: float) -> int:
    """The points whose clique fits no Euclidean space, once its distances are raised to `power`.

    This is Schoenberg's test. It finds far more than triangles alone do.
    """
    is_member = np.zeros(known.shape[:2], dtype=bool)
    for rank in range(known.shape[1]):
        is_member[:, rank] = ((known[:, rank] > 0) | ~is_member).all(axis=1)
    squares = (known / (known[:, 0] * is_member).max(axis=1)[:, None, None]) ** (2 * power)
    gram = (squares[:, 0, :, None] + squares[:, 0, None, :] - squares) / 2
    gram *= is_member[:, :, None] & is_member[:, None, :]
    return int(np.sum(np.linalg.eigvalsh(gram)[:, 0] < -_NEGATIVE_EIGENVALUE))
