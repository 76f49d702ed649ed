"""The dimension of all that a training loop has seen."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from intdim._auto.result import Estimate, estimate
from intdim._data.arrays import as_floats, as_table, is_tensor
from intdim._data.metric import Metric
from intdim._data.tokens import POOLS, as_mask, pooled
from intdim._errors import DataWarning
from intdim._parameters import as_seed, integer, one_of
from intdim._types import AnyFloats, Indices, Seed


class Monitor:
    """A reservoir of the rows of many batches: each row is equally likely to be in it.

    It holds copies in the computer's memory, and no gradients. It draws none of PyTorch's random
    numbers, so training runs just as it would without it.

    Parameters
    ----------
    size : int, default=4096
        The most rows to keep. Estimates depend on it, so compare only monitors of one size.
    pool : {"tokens", "first", "last", "mean", "flatten"}, default="tokens"
        How a batch of three axes becomes rows, as in `intdim.profile`. More axes are flattened.
    metric : str, default="euclidean"
        As for `intdim.estimate`.
    random_state : int, Generator or None, default=0
        The seed that chooses the rows.

    Attributes
    ----------
    n_seen : int
        The number of rows that were offered since the last `reset`.

    Examples
    --------
    >>> import torch
    >>> monitor, generator = Monitor(size=1000), torch.Generator().manual_seed(0)
    >>> weights = torch.randn(4, 64, generator=generator)
    >>> for _ in range(50):
    ...     monitor.update(torch.randn(128, 4, generator=generator) @ weights)
    >>> float(monitor.compute()), monitor.n_seen
    (4.0, 6400)
    """

    def __init__(
        self,
        size: int = 4096,
        *,
        pool: str = "tokens",
        metric: str = "euclidean",
        random_state: Seed = 0,
    ) -> None:
        integer(1)("size", size)
        one_of(*POOLS)("pool", pool)
        Metric.named(metric)
        self.size, self.pool, self.metric = size, pool, metric
        self._seed = as_seed(random_state)
        self.reset()

    def reset(self) -> None:
        """Forget all rows, as at the start of an epoch."""
        self.n_seen = 0
        self._rows: NDArray[Any] = np.empty((0, 0), np.float32)
        self._rng = np.random.default_rng(self._seed)

    def update(self, batch: Any, mask: Any = None) -> None:
        """Offer the rows of a batch. `mask` is 1 for the tokens that count, and 0 for padding."""
        rows: Any = batch.detach() if is_tensor(batch) else as_floats(batch)
        if rows.ndim > 2:
            rows = pooled(rows, None if mask is None else as_mask(mask), self.pool).rows
        elif rows.ndim < 2 or mask is not None:
            needed = "a row for each sample" if mask is None else "three axes to take a mask"
            raise ValueError(f"a batch must have {needed}, but its shape is {tuple(rows.shape)}")
        if self.n_seen and rows.shape[1] != self._rows.shape[1]:
            raise ValueError(
                f"this batch has {rows.shape[1]} features, but earlier ones had "
                f"{self._rows.shape[1]}"
            )
        is_finite = (rows.isfinite() if is_tensor(rows) else np.isfinite(rows)).all(1)
        if not is_finite.all():
            # Mixed precision overflows now and then, and training goes on.
            warnings.warn("Rows with NaN or infinity were left out.", DataWarning, stacklevel=2)
            rows = rows[is_finite]
        slots, chosen = self._draw(len(rows))
        if len(chosen):
            values = as_table(rows[chosen])
            if not self.n_seen:
                self._rows = np.empty((self.size, values.shape[1]), values.dtype)
            self._rows = self._rows.astype(np.result_type(self._rows, values), copy=False)
            self._rows[slots] = values
        self.n_seen += len(rows)

    @property
    def rows(self) -> AnyFloats:
        """A copy of the rows that are kept, in no order. Any estimator takes them."""
        # Successive rows may be alike, which `estimate` would take for a time series.
        order = np.random.default_rng(self._seed).permutation(min(self.n_seen, self.size))
        return self._rows[order]

    def compute(self) -> Estimate:
        """`intdim.estimate` of the rows that are kept. ``float(result)`` is the number to log.

        Too few distinct rows, as after a complete collapse, raise a `ValueError`.
        """
        if not self.n_seen:
            raise ValueError("the monitor has no rows yet: call update first")
        return estimate(self.rows, metric=self.metric)

    def _draw(self, n_rows: int) -> tuple[Indices, Indices]:
        """Vitter's algorithm R: the slots to fill, and the row of the batch that each gets."""
        seen = self.n_seen + np.arange(n_rows)
        slots = np.where(seen < self.size, seen, self._rng.integers(seen + 1))
        # Of several rows that draw one slot, the last stays.
        chosen = np.flatnonzero(slots < self.size)[::-1]
        slots, first = np.unique(slots[chosen], return_index=True)
        return slots, chosen[first]
