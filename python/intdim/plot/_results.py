"""Pictures of what intdim finds in one data set."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

import intdim
from intdim._auto.radii import AGREEMENT
from intdim._data.arrays import as_floats, as_table, is_sparse
from intdim._docstrings import documented
from intdim._io.objects import in_memory, open_object
from intdim._text import rounded
from intdim.plot._canvas import GUIDE, axes, draw_dots, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from intdim._auto.result import Estimate
    from intdim.explore.compare import Comparison
    from intdim.explore.scale import ScaleCurve

_NOTE_WIDTH = 90


@documented
def estimate(result: Estimate, *, ax: Axes | None = None) -> Axes:
    """The result of `intdim.estimate` and its notes, over the dimension at each scale."""
    if (curve := result.curve) is None:
        raise ValueError("an estimate from ranks alone has no scales to draw")
    ax = axes(ax)
    (line,) = ax.plot(
        curve.radius, curve.dimension, "o-", markersize=4, label="at each scale, uncorrected"
    )
    _mark_denoised(ax, line, result.is_denoised, "along the signal")
    ax.axhline(
        result.dimension, label=f"estimate: {rounded(result.dimension)} ({result.kind})", **GUIDE
    )
    ax.axhspan(*result.interval, color=GUIDE["color"], alpha=0.15, lw=0, label="its 90% interval")
    if result.noise_size is not None:
        is_noise = np.logical_and.accumulate(curve.dimension > AGREEMENT * result.dimension)
        end = result.plateau[0] if result.plateau else curve.radius[is_noise].max(initial=0)
        label = f"noise of size {result.noise_size:.2g}"
        ax.axvspan(
            curve.radius[0], max(end, curve.radius[0]), color="C3", alpha=0.12, lw=0, label=label
        )
    if result.plateau is not None:
        ax.axvspan(*result.plateau, color="C2", alpha=0.15, lw=0, label="plateau")
    _label_scales(ax)
    ax.legend()
    if result.notes:
        text = "\n".join(fill(plain(note), _NOTE_WIDTH) for note in result.notes)
        ax.annotate(
            text,
            (0, 0),
            (0, -6),
            ("axes fraction", ax.xaxis.label),
            "offset points",
            va="top",
            size="small",
        )
    return ax


@documented
def scale_curve(curve: ScaleCurve, *, ax: Axes | None = None, label: str | None = None) -> Axes:
    """The result of `intdim.scale_curve`, with its band.

    Parameters
    ----------
    curve : ScaleCurve
        The curve to draw.
    label : str or None, default=None
        Its name in the legend, to tell several curves apart. With None there is no legend.
    {ax}
    """
    ax = axes(ax)
    (line,) = ax.plot(curve.scales, curve.dimensions, "o-", markersize=4, label=label)
    ax.fill_between(curve.scales, curve.lower, curve.upper, color=line.get_color(), alpha=0.2, lw=0)
    _mark_denoised(ax, line, curve.is_denoised)
    _label_scales(ax)
    if label is not None:
        ax.legend()
    return ax


@documented
def divergence(fit: Any, *, ax: Axes | None = None) -> Axes:
    """The divergence of each candidate dimension, for a fitted DANCo, FastDANCo or MiND_KL."""
    check_is_fitted(fit, "dimension_")
    if not hasattr(fit, "divergences_"):
        raise TypeError(f"{type(fit).__name__} has no divergences: fit DANCo, FastDANCo or MiND_KL")
    ax = axes(ax)
    # FastDANCo tries up to 2000 candidates, which would squeeze the minimum against the axis.
    shown = fit.candidates_ <= 3 * fit.dimension_ + 5
    ax.plot(fit.candidates_[shown], fit.divergences_[shown], "o-", markersize=3)
    ax.axvline(fit.dimension_, label=f"{type(fit).__name__}: {fit.dimension_:.3g}", **GUIDE)
    ax.set(xlabel="candidate dimension", ylabel="divergence from the ball")
    ax.set_yscale("log" if (fit.divergences_[shown] > 0).all() else "linear")
    ax.locator_params("x", integer=True)
    ax.legend()
    return ax


@documented
def slope(fit: Any, *, ax: Axes | None = None) -> Axes:
    """The points and the line behind a fitted TwoNN or CorrInt. A bend shows a poor fit."""
    check_is_fitted(fit, "dimension_")
    if not isinstance(fit, intdim.TwoNN | intdim.CorrInt):
        raise TypeError(f"{type(fit).__name__} has no slope to show: fit TwoNN or CorrInt")
    ax = axes(ax)
    if isinstance(fit, intdim.TwoNN):
        x, y, intercept = fit.log_ratios_, fit.log_survivals_, 0.0
        ax.set(xlabel="log(r₂ / r₁)", ylabel="-log(1 - F)")
    else:
        x, y = np.log(fit.radii_), np.log(fit.integrals_)
        intercept = float(np.mean(y - fit.dimension_ * x))
        ax.set(xlabel="log r", ylabel="log C(r)")
    ax.plot(x, y, "o", markersize=4 if len(x) < 100 else 2)
    ends, label = x[[0, -1]], f"{type(fit).__name__}: slope {fit.dimension_:.3g}"
    ax.plot(ends, intercept + fit.dimension_ * ends, label=label, **GUIDE)
    ax.legend(loc="upper left")
    return ax


@documented
def local_dimension(X: Any, values: Any, *, key: str | None = None, ax: Axes | None = None) -> Axes:
    """The rows of X, coloured by the `values` of `intdim.local_dimension`.

    Two columns, such as an embedding's, are drawn as they are. More are projected onto the first
    two principal axes.
    """
    X = in_memory(open_object(X, key))
    view: Any = X.astype(float) if is_sparse(X) else as_table(X)
    values = as_floats(values)
    if values.shape != view.shape[:1]:
        raise ValueError(
            f"X has {view.shape[0]} rows, but the values have the shape {values.shape}"
        )
    labels = ("column 1", "column 2")
    if view.shape[1] > 2:
        from sklearn.decomposition import PCA

        view = PCA(2, random_state=0).fit_transform(view)
        labels = ("principal axis 1", "principal axis 2")
    elif is_sparse(view):
        view = view.toarray()
    if view.shape[1] == 1:
        view, labels = np.column_stack([np.arange(len(view)), view]), ("row", "value")
    # Whole numbers as limits keep small scatter from looking like structure.
    low, high = np.round(np.quantile(values, [0.01, 0.99])) + np.array([-0.5, 0.5])
    ax = axes(ax)
    size = np.clip(20_000 / len(view), 1, 20)
    x, y = view.T
    dots = ax.scatter(x, y, c=values, s=size, vmin=low, vmax=high, lw=0, rasterized=True)
    ax.figure.colorbar(dots, ax=ax, label="local dimension")
    ax.set(xlabel=labels[0], ylabel=labels[1])
    return ax


@documented
def comparison(table: Comparison, *, ax: Axes | None = None) -> Axes:
    """The result of `intdim.compare`, in order of dimension. Those with no answer come last."""
    entries = sorted(table, key=lambda entry: entry.dimension or np.inf)
    ax = axes(ax)
    draw_dots(ax, {entry.estimator: entry.dimension for entry in entries})
    ax.set(xlabel="dimension")
    return ax


def _mark_denoised(ax: Axes, line: Any, is_denoised: Any, label: str | None = None) -> None:
    """Open markers tell the steps along the signal from those of plain distances."""
    if is_denoised.any():
        x, y = line.get_xydata()[is_denoised].T
        ax.plot(x, y, "o", markersize=6, color=line.get_color(), mfc="white", label=label)


def _label_scales(ax: Axes) -> None:
    from matplotlib.ticker import LogLocator, NullFormatter

    ax.set(xscale="log", xlabel="scale (distance to the neighbours)", ylabel="dimension")
    low, high = ax.get_xlim()
    ticks = LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5))
    ax.xaxis.set(major_locator=ticks, minor_formatter=NullFormatter())
    ax.xaxis.set_major_formatter("{x:g}")
    ax.update_datalim([(np.sqrt(low * high), 0)], updatex=False)
    ax.autoscale(axis="y")
    ax.grid(alpha=0.3)
