"""Pictures of a benchmark's results."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from intdim._docstrings import documented
from intdim._parameters import one_of
from intdim.plot._canvas import GUIDE, axes, draw_dots, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from intdim.benchmark import Ranking, Results, Row

#: What a sweep can vary: the field of a row, and its label.
_SWEPT = {
    "n_neighbors": ("n_neighbors", "neighbours"),
    "n_samples": ("n_samples", "rows"),
    "dimension": ("low", "true dimension"),
    "noise": ("noise", "noise"),
}
_LARGEST_ERROR = 50
_DASHES = ("-", "--", ":", "-.")


@documented
def benchmark_errors(results: Results, *, ax: Axes | None = None) -> Axes:
    """Each estimator's mean estimate on each data set, coloured by its error.

    The least mean percentage error comes first. A cross marks a cell with a failed fit.
    """
    scores = results.scores()
    errors = np.full((len(results.datasets), len(scores)), np.nan)
    ax = axes(ax)
    for row, column in np.ndindex(errors.shape):
        cell = results.cells[results.datasets[row], scores[column].estimator]
        text = "\N{MULTIPLICATION SIGN}" * bool(cell.n_failed)
        if cell.mean is not None:
            errors[row, column] = np.copysign(cell.error, cell.mean - cell.rows[0].low)
            text = f"{cell.mean:.1f}{text}"
        color = "white" if abs(errors[row, column]) > 0.6 * _LARGEST_ERROR else "black"
        ax.text(column, row, text, ha="center", va="center", size="x-small", color=color)
    image = ax.imshow(
        errors, cmap="RdBu_r", vmin=-_LARGEST_ERROR, vmax=_LARGEST_ERROR, aspect="auto"
    )
    ax.figure.colorbar(image, ax=ax, label="error (%)", extend="both")
    columns = [f"{plain(score.estimator)} ({score.mpe:.1f})" for score in scores]
    rows = [
        f"{plain(name)} ({results.cells[name, scores[0].estimator].truth})"
        for name in results.datasets
    ]
    ax.set_xticks(
        range(len(columns)), columns, size="small", rotation=35, ha="right", rotation_mode="anchor"
    )
    ax.set_yticks(range(len(rows)), rows, size="small")
    ax.set(xlabel="estimator (mean percentage error)", ylabel="data set (true dimension)")
    return ax


@documented
def sweep(results: Results, over: str, *, ax: Axes | None = None) -> Axes:
    """The mean estimates of a sweep, with a gap where a fit failed.

    `over` is ``"n_neighbors"``, ``"n_samples"``, ``"dimension"`` or ``"noise"``. Each estimator has
    a colour. If the sweep varies something else too, each value of that has a line.
    """
    one_of(*_SWEPT)("over", over)
    field, label = _SWEPT[over]
    fields = [name for name, _ in _SWEPT.values()]
    varied = [name for name in fields if len({getattr(row, name) for row in results.rows}) > 1]
    if field not in varied:
        raise ValueError(f"these results do not vary in {over}")
    others = {name: title for name, title in _SWEPT.values() if name in varied and name != field}

    def setting(row: Row) -> str:
        return ", ".join(f"{title}: {getattr(row, name)}" for name, title in others.items())

    lines: dict[tuple[str, str], dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in results.rows:
        estimate = np.nan if row.estimate is None else row.estimate
        lines[row.estimator, setting(row)][getattr(row, field)].append(estimate)
    colors = {name: f"C{at}" for at, name in enumerate(dict.fromkeys(name for name, _ in lines))}
    settings = dict.fromkeys(setting for _, setting in lines)
    dashes = {setting: _DASHES[at % len(_DASHES)] for at, setting in enumerate(settings)}

    ax = axes(ax)
    for (name, other), points in lines.items():
        x = sorted(points)
        y = [np.mean(points[value]) for value in x]
        ax.plot(x, y, marker="o", markersize=3, color=colors[name], linestyle=dashes[other])
    truths = sorted({(getattr(row, field), (row.low + row.high) / 2) for row in results.rows})
    if field == "low" or "low" not in varied:
        ax.plot(*np.transpose(truths), color="0.8", linewidth=4, zorder=0, label="truth")
    for name, color in colors.items():
        ax.plot([], [], color=color, label=plain(name))
    for other in dashes if others else ():
        ax.plot([], [], color="black", linestyle=dashes[other], label=other)
    ax.set(xlabel=label, ylabel="estimate")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    return ax


@documented
def critical_difference(
    ranking: Ranking, control: str | None = None, *, alpha: float = 0.05, ax: Axes | None = None
) -> Axes:
    """The mean ranks of ``results.friedman()``, and Bonferroni and Dunn's critical difference.

    Parameters
    ----------
    ranking : Ranking
        The ranks to draw.
    control : str or None, default=None
        Estimators outside the band differ significantly from this one. None means the best.
    alpha : float, default=0.05
        The family-wise error rate.
    {ax}
    """
    ranks = ranking.mean_ranks
    control = next(iter(ranks)) if control is None else control
    one_of(*ranks)("control", control)
    difference = ranking.critical_difference(alpha)
    ax = axes(ax)
    label = f"within {difference:.2f} of {plain(control)}: not significant at {alpha:g}"
    ax.axvspan(ranks[control] - difference, ranks[control] + difference, alpha=0.15, label=label)
    ax.axvline(ranks[control], **GUIDE)
    draw_dots(ax, dict(ranks))
    ax.set(xlabel=f"mean rank on {ranking.n_datasets} data sets", xlim=(0.8, len(ranks) + 0.5))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False)
    return ax
