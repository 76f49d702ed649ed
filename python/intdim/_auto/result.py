"""The recommended answer."""

from dataclasses import dataclass, fields
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from intdim._auto.belief import Kind
from intdim._auto.fit import AutoFit
from intdim._auto.radii import Curve
from intdim._auto.units import Standardize
from intdim._context import Context
from intdim._docstrings import documented, documented_class
from intdim._search.search import open_input
from intdim._text import abridge, rounded
from intdim._types import Indices, Mask, Seed

_KINDS = {
    "manifold": "it has a clear dimension",
    "noisy": "this is the dimension of the signal",
    "fractal": "it is self-similar or layered",
    "effective": "it has ever weaker directions, so the dimension depends on the scale",
}


@documented_class
@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """A dimension, how sure it is, and the evidence.

    Attributes
    ----------
    dimension : float
        The degrees of freedom of the signal. ``float(result)`` gives it too.
    {kind, interval, notes, noise_size, small_scale_dimension, scale, curve, is_denoised, plateau}
    {basis, n_points, n_duplicates, n_near_duplicates, n_outliers, status, representative}
    n_queries : int or None
        The number of rows that were sampled as queries, if any were. `status` and `representative`
        then cover those rows alone, and the counts are estimates for all of X.
    query_rows : ndarray or None
        Those rows.
    key : str or None
        The matrix that was read from an AnnData or a file of arrays, such as ``"obsm/X_pca"``.
    """

    dimension: float
    kind: Kind
    interval: tuple[float, float]
    notes: tuple[str, ...]
    noise_size: float | None
    small_scale_dimension: float | None
    scale: float | None
    curve: Curve | None
    is_denoised: Mask | None
    plateau: tuple[float, float] | None
    basis: str
    n_points: int
    n_duplicates: int
    n_near_duplicates: int
    n_outliers: int
    n_queries: int | None
    status: NDArray[np.object_]
    representative: Indices
    query_rows: Indices | None
    key: str | None

    @classmethod
    def _of(cls, fit: AutoFit) -> "Estimate":
        return cls(**{field.name: getattr(fit, f"{field.name}_") for field in fields(cls)})

    def __float__(self) -> float:
        return self.dimension

    def to_dict(self) -> dict[str, Any]:
        """Every field as numbers, text, lists and dicts, which `json.dumps` takes."""
        return {field.name: _plain(getattr(self, field.name)) for field in fields(self)}

    def __repr__(self) -> str:
        return "\n  ".join(self._lines())

    def _repr_html_(self) -> str:
        headline, *details = map(escape, self._lines())
        return f"<p><strong>{headline}</strong><br>{'<br>'.join(details)}</p>"

    def _lines(self) -> list[str]:
        dimension, low, high = map(rounded, (self.dimension, *self.interval))
        matrix = f" of {abridge([self.key])}" if self.key else ""
        source = f"from {self.n_points} rows{matrix} and {self.basis}"
        if self.scale is not None:
            source += f", at a scale of {self.scale:.3g}"
        lines = [f"dimension {dimension} (90% interval {low} to {high})", source]
        lines.append(f"kind: {self.kind} ({_KINDS[self.kind]})")
        if self.n_queries is not None:
            lines.append(f"sampled: {self.n_queries} queries, each searched against all the rows")
        counts = {
            "duplicate": self.n_duplicates,
            "near-duplicate": self.n_near_duplicates,
            "outlier": self.n_outliers,
        }
        if set_aside := [f"{n} {kind}{'s' * (n > 1)}" for kind, n in counts.items() if n]:
            lines.append(f"rows set aside: {', '.join(set_aside)}")
        return lines + [f"note: {note}" for note in self.notes]


def _plain(value: Any) -> Any:
    if isinstance(value, Curve):
        return {name: _plain(each) for name, each in value._asdict().items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


@documented
def estimate(
    X: Any,
    *,
    key: str | None = None,
    metric: str = "euclidean",
    period: Any = None,
    theiler: int = 0,
    method: str = "exact",
    clean: str = "auto",
    standardize: Standardize = "auto",
    n_queries: int | None = None,
    device: Any = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Estimate:
    """The intrinsic dimension of `X`, with an interval, and notes where one number misleads.

    It is the number of degrees of freedom of the signal: noise, units and a few strange rows do
    not count. Small networks, trained on random data sets, weigh each candidate dimension by the
    growth of neighbourhoods and their principal components. Suspicious data gets a note, not a
    warning. `Auto` is the same method as a class.

    Parameters
    ----------
    {X}
        It needs at least 21 distinct rows, or as a graph at least 4 neighbours for each point.
    {key, metric, period, theiler, method, clean, standardize, n_queries}
        With None, 2000 are sampled where a whole graph would be slow.
    {device, n_jobs}
    random_state : int, Generator or None, default=0
        The seed that breaks ties between rows, and picks any sampled queries.

    Examples
    --------
    >>> from intdim import datasets
    >>> result = estimate(datasets.make("sphere", dimension=7, n_features=30).X)
    >>> result.dimension, result.kind, result.interval, result.notes
    (7.0, 'manifold', (7.0, 7.0), ())
    """
    fit = AutoFit(
        metric=metric,
        period=period,
        theiler=theiler,
        method=method,
        clean=clean,
        standardize=standardize,
        n_queries=n_queries,
        device=device,
        n_jobs=n_jobs,
        random_state=random_state,
    )
    X = open_input(X, key)
    with Context(n_jobs, "Estimate") as context:
        return Estimate._of(fit._fit_flexibly(X, context))
