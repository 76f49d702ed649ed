"""The networks' input, by name: a summary of the data, and how each candidate dimension fits it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from intdim._auto.components import Components
from intdim._auto.measurements import Measurements, Shapes
from intdim._auto.patches import Patches, Spectrum
from intdim._auto.radii import Curve, Radii
from intdim._auto.views import Split, Unbent, View
from intdim._tables.networks import OPTIONAL
from intdim._types import Floats, Indices

#: A feature is one number, or an array with a number for each candidate.
_Features: TypeAlias = Iterator[tuple[str, Any]]

#: Every whole number up to here is a candidate. Beyond it they are 5% apart.
_DENSE_CANDIDATES = 40
_GRID = np.unique(np.r_[1:_DENSE_CANDIDATES, np.geomspace(_DENSE_CANDIDATES, 2000, 81).round()])
#: The widest gaps of the whole data's spectrum are candidates wherever they lie.
_N_GAPS = 3


@dataclass(frozen=True)
class Features:
    #: The network that reads them. Each kind of input has its own.
    network: str
    candidates: Indices
    summary: dict[str, float]
    per_candidate: dict[str, Floats]

    @classmethod
    def of(cls, measurements: Measurements) -> "Features":
        candidates = _candidates(measurements)
        named = dict(_of_measurements(measurements, candidates))
        per_candidate = {name: each for name, each in named.items() if np.ndim(each)}
        summary = {name: each for name, each in named.items() if name not in per_candidate}
        return cls(measurements.basis, candidates, summary, per_candidate)

    def unevened(self) -> "Features":
        """As they would be with ``standardize=False``."""
        return replace(
            self, summary=_required(self.summary), per_candidate=_required(self.per_candidate)
        )


def _required(features: dict[str, Any]) -> dict[str, Any]:
    return {name: each for name, each in features.items() if not name.startswith(OPTIONAL)}


def _candidates(measurements: Measurements) -> Indices:
    cap, found = min(measurements.max_dimension, _GRID[-1]), [_GRID]
    if (shapes := measurements.shapes) is not None:
        for logs in (shapes.patches.spectra[-1].log_fractions, np.log(shapes.components.variances)):
            found.append(1 + np.argsort(np.diff(logs), kind="stable")[:_N_GAPS])
    return np.unique(np.minimum(np.concatenate(found), cap)).astype(np.intp)


def _within(prefix: str, features: _Features) -> _Features:
    return ((prefix + name, values) for name, values in features)


def _numbered(name: str, values: Any) -> _Features:
    return ((f"{name}{index}", each) for index, each in enumerate(values))


def _residual(dimension: Any, other: Any) -> Any:
    """The logarithm of the ratio, magnified near 0, where the decision falls."""
    return np.arcsinh(5 * np.log(dimension / other))


def _of_measurements(measurements: Measurements, candidates: Indices) -> _Features:
    n, k, cap = measurements.n_points, measurements.n_neighbors, measurements.max_dimension
    yield from {"rows": np.log(n), "neighbors": np.log(k), "listed": k / n}.items()
    yield from _numbered("overlap", measurements.overlaps)
    yield "candidate", np.log(candidates)
    yield "inverse", 1 / candidates
    yield "crowding", np.log(candidates / np.log(n) + 1)
    yield "cell", np.log(np.gradient(np.r_[0, candidates, candidates[-1] + 1])[1:-1])
    if measurements.radii is not None:
        yield from _of_radii(measurements.radii, candidates)
    if measurements.shapes is not None:
        assert measurements.radii is not None
        yield "columns", np.log(cap)
        yield "spare_columns", np.log1p(cap - candidates)
        yield "fills_columns", 1.0 * (candidates == cap)
        yield from _of_shapes(measurements.shapes, measurements.radii, candidates)


def _of_shapes(shapes: Shapes, radii: Radii, candidates: Indices) -> _Features:
    metric, pooled = shapes.metric, radii.pooled
    yield "is_round", float(metric.is_round)
    yield "is_discrete", float(metric.is_discrete)
    yield "is_periodic", float(metric.period is not None)
    yield "is_precomputed", float(metric.is_precomputed)
    yield from _within("patches.", _of_patches(shapes.patches, pooled, candidates))
    yield from _within("components.", _of_components(shapes.components, candidates))
    yield from _within("denoised.", _of_view(shapes.denoised, pooled, candidates))
    if shapes.evened is not None:
        view, split = shapes.evened
        yield OPTIONAL + "is_known", 1.0
        yield from _within(OPTIONAL, _of_view(view, pooled, candidates))
        yield from _within(OPTIONAL, _of_split(split, len(shapes.components.variances), candidates))


def _of_radii(radii: Radii, candidates: Indices) -> _Features:
    slopes = radii.curve.dimension
    yield "pooled", np.log(radii.pooled)
    yield "excess", np.arcsinh(20 * (radii.pooled - round(radii.pooled))) * (radii.pooled < 4.5)
    yield "ties", radii.tied_fraction
    yield from _numbered("slope", _residual(slopes, radii.pooled))
    yield from _numbered("quantile", _residual(radii.quantiles, radii.pooled))
    yield from _numbered("density_range", np.arcsinh(radii.density_range * radii.pooled))
    yield "fit_to_pooled", _residual(candidates, radii.pooled)
    yield "fit_to_ball", _residual(candidates, radii.corrected)
    yield "fit_to_median", _residual(candidates, radii.ball_that_reads(radii.quantiles[1]))
    yield "fit_to_last_slope", _residual(candidates, radii.ball_that_reads(slopes[-1]))


def _of_curve(curve: Curve, pooled: float, candidates: Indices) -> _Features:
    steps = np.log(curve.dimension)
    positions = [0, 1, 2.5, 0.55 * len(steps), 0.75 * len(steps)]
    slopes = np.exp(np.interp(positions, np.arange(len(steps)), steps))
    yield from _numbered("far_slope", _residual(slopes, pooled))
    yield from _numbered("fit_to_far_slope", (_residual(candidates, each) for each in slopes[1::2]))


def _of_patches(patches: Patches, pooled: float, candidates: Indices) -> _Features:
    yield from _of_curve(patches.curve, pooled, candidates)
    yield from _numbered("offset", np.arcsinh(10 * np.array(patches.offsets)))
    yield from _numbered("distortion", (patches.spectra[at].distortion for at in (1, -1)))
    yield from _of_spectra(patches.spectra, pooled, candidates)


def _of_view(view: View, pooled: float, candidates: Indices) -> _Features:
    yield "change", _residual(view.radii.pooled, pooled)
    yield from _of_radii(view.radii, candidates)
    yield from _of_curve(view.curve, view.radii.pooled, candidates)
    yield from _of_spectra(view.spectra, view.radii.pooled, candidates)
    for scale, (unbent, spectrum) in enumerate(zip(view.unbent, view.spectra, strict=True)):
        yield from _within(f"{scale}.unbent.", _of_unbent(unbent, spectrum, candidates))


def _of_split(split: Split, n_components: int, candidates: Indices) -> _Features:
    strong, weak = split.strong.corrected, split.weak.corrected
    yield "strong_filling", _residual(strong, max(split.n_strong, 1))
    yield "weak_filling", _residual(weak, max(n_components - split.n_strong, 1))
    yield "fit_to_strong", _residual(candidates, strong)
    yield "fit_to_weak", _residual(candidates, weak)
    yield "fit_to_both", _residual(candidates, strong + weak)


def _of_components(components: Components, candidates: Indices) -> _Features:
    variances, columns = components.variances, components.columns
    logs, kurtoses = np.log(variances), np.arcsinh(np.log(components.kurtoses / 3) * 4)
    yield "count", np.log(len(logs))
    yield "above_floor", np.log1p(np.count_nonzero(variances > components.floor))
    yield "floor", np.log(components.floor)
    yield "remainder", np.log(1e-6 + components.remainder / variances.sum())
    yield from _numbered("size", np.quantile(logs, [0, 0.25, 0.5, 1]))
    yield from _numbered("kurtosis", np.quantile(kurtoses, [0.1, 0.5, 0.9]))
    yield from _numbered("contrast", np.quantile(columns.log_contrasts, [0, 0.25, 0.5, 0.9, 1]))
    yield "column_scatter", np.log(0.03 + columns.log_variances.std())
    yield "fit_to_count", _residual(candidates, np.sum(variances > components.floor) + 0.25)
    yield from _of_gaps(logs, candidates)
    for name, values in {"size": logs - np.log(components.floor), "kurtosis": kurtoses}.items():
        yield f"last_{name}", _at(np.arcsinh(values), candidates)
        yield f"next_{name}", _at(np.arcsinh(values), candidates + 1)
    yield "column_gap", _at(_gaps(columns.log_variances), candidates)
    yield "column_tail", _at(_tail_unevenness(columns.log_variances), candidates)
    yield (
        "next_contrast",
        _at(np.maximum.accumulate(columns.log_contrasts[::-1])[::-1], candidates + 1),
    )


def _of_spectra(spectra: list[Spectrum], pooled: float, candidates: Indices) -> _Features:
    for scale, spectrum in enumerate(spectra):
        yield from _within(f"{scale}.", _of_spectrum(spectrum, pooled, candidates))
        if scale:
            # Tangents grow with the patch, curvature grows faster, and noise does not grow.
            smaller = spectra[scale - 1]
            growth = spectrum.log_total - smaller.log_total
            yield f"{scale}.growth", np.arcsinh(growth * min(pooled, 10))
            for name, counts in {"last": candidates, "next": candidates + 1}.items():
                change = _at(spectrum.log_fractions, counts) - _at(smaller.log_fractions, counts)
                yield f"{scale}.{name}_growth", np.arcsinh(2 * (change + growth))


def _of_spectrum(spectrum: Spectrum, pooled: float, candidates: Indices) -> _Features:
    logs = spectrum.log_fractions
    fractions = np.exp(logs) / np.exp(logs).sum()
    n_effective = 1 / np.sum(fractions**2)
    yield "effective", np.log(n_effective / pooled)
    yield "variation", np.log(0.02 + spectrum.variation)
    yield from _of_gaps(logs, candidates)
    yield "size", _at(np.arcsinh(logs + np.log(np.arange(1, len(logs) + 1))), candidates)
    yield "rest", _at(np.log(1 + 1e-6 - np.cumsum(fractions)), candidates)
    yield "votes", _at(spectrum.votes, candidates)
    yield "fit_to_effective", _residual(1 / (1 / candidates + 1 / len(logs)), n_effective)


def _of_unbent(unbent: Unbent, spectrum: Spectrum, candidates: Indices) -> _Features:
    logs = unbent.log_variances
    gaps, is_measured = _gaps(logs), candidates < len(logs)
    # The fraction of the variance beyond each count of components that they predict.
    tails = np.log(np.cumsum(np.exp(spectrum.log_fractions)[::-1])[::-1])
    predicted = np.arcsinh(4 * (_at(tails, np.arange(1, len(logs) + 1)) - unbent.log_remainders))
    yield "predicted", predicted[-1]
    yield "widest", gaps.max()
    for name, values in {
        "is_measured": np.ones(len(candidates)),
        "gap": _at(gaps, candidates),
        "gap_before": _at(np.append(0, gaps), candidates),
        "gap_after": _at(gaps, candidates + 1),
        "votes": _at(unbent.votes, candidates),
        "predicted_before": _at(predicted, candidates),
        "predicted_after": _at(predicted, candidates + 1),
        "next_size": _at(np.arcsinh(logs - logs[0]), candidates + 1),
        "spread_of_rest": _at(unbent.log_remainders - logs, candidates + 1),
    }.items():
        yield name, values * is_measured


def _of_gaps(logs: Floats, candidates: Indices) -> _Features:
    gaps = _gaps(logs)
    before, after = np.append(0, gaps[:-1]), np.append(gaps[1:], 0)
    yield "widest", gaps[: max(1, 3 * len(gaps) // 4)].max()
    for name, values in {
        "gap": gaps,
        # A gap counts for more where the spectrum around it is smooth.
        "peak": np.arcsinh(8 * (gaps - (before + after) / 2)),
        "gap_before": before,
        "gap_after": after,
        "widest_before": np.maximum.accumulate(before),
        "widest_after": np.maximum.accumulate(after[::-1])[::-1],
        "tail": _tail_unevenness(logs),
    }.items():
        yield name, _at(values, candidates)
    yield "beyond", np.tanh((candidates - len(logs) + 0.5) / 2)


def _gaps(logs: Floats) -> Floats:
    return np.asarray(np.log1p(4 * np.maximum(logs - np.append(logs[1:], logs[-1]), 0)))


def _tail_unevenness(logs: Floats) -> Floats:
    """For each count: how far the variances after so many are from level."""
    variances = np.exp(logs - logs.max())[:0:-1] + 1e-30
    ratios = np.cumsum(variances**2) * np.arange(1, len(logs)) / np.cumsum(variances) ** 2
    return np.asarray(np.log(np.append(np.log(ratios)[::-1], 0) + 0.005))


def _at(values: Floats, counts: Indices) -> Floats:
    """The value for each count, from 1. A count beyond the values reads the last."""
    return values.take(counts - 1, mode="clip")
