"""The back end in PyTorch, for rows that lie on a GPU.

Rows are centred and rounded to bfloat16, but multiplied as float32. Their products are then exact
under every precision that PyTorch may be set to, TF32 included, and only the sums are rounded.
Each row's rounding is measured, so the triangle inequality tells which rows can be neighbours.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from intdim._data.arrays import is_on_cuda
from intdim._data.metric import EUCLIDEAN
from intdim._data.points import Points
from intdim._extras import import_extra
from intdim._types import Indices

#: The rows that meet a packet of queries at a time, and the values that are uploaded at a time.
_BLOCK_ROWS, _UPLOADED_VALUES = 1 << 15, 1 << 22
#: A shortlist holds twice the rows that are wanted, and so many more.
_SPARE_ROWS = 32
#: The relative error of one float32 operation, even on hardware that truncates.
_ROUNDOFF = 2.0**-23
#: More than a length can lose to underflow, where all coordinates are within 2.
_UNDERFLOW = 1e-15


def choose_device(X: Any, device: Any) -> Any:
    """The PyTorch device to search on: the one that is named, or a CUDA tensor's. Or else None."""
    if device is None:
        return X.device if is_on_cuda(X) else None
    torch = import_extra("torch", "torch")
    try:
        # "cuda" means the calling thread's current device, and the search runs on another thread.
        trial = torch.zeros(1, device=device)
        trial.cpu()
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise ValueError(f"PyTorch cannot use device={device!r}: {reason}") from None
    return trial.device


@dataclass(frozen=True)
class OnDevice:
    device: Any

    def build(self, points: Points, rows: Indices) -> "_Index | _LeftToCore":
        is_flat = points.has_axes and points.metric.norm == EUCLIDEAN.norm
        return _Index(points.values, rows, self.device) if is_flat else _LeftToCore()


class _LeftToCore:
    def query(self, points: Points, queries: Indices, n_nearest: int) -> Indices:
        return np.full((len(queries), 1), -1)


class _Codes(NamedTuple):
    values: Any
    squares: Any
    #: How far encoding can have moved each row.
    errors: Any


class _Index:
    def __init__(self, values: Any, rows: Indices, device: Any) -> None:
        self._torch = torch = import_extra("torch", "torch")
        self._device, width = device, values.shape[1]
        # A power of two scales exactly. This one brings every coordinate within 1.
        self._exponent = -int(np.frexp(max(values.max(), -values.min()))[1])
        sample = np.ldexp(values[rows[:: 1 + len(rows) // 64]], self._exponent)
        self._center = np.median(sample, axis=0)
        #: The relative error of a sum over the columns, in any order.
        self._slack = 2 * (width + 8) * _ROUNDOFF

        shapes = (len(rows), width), len(rows), len(rows)
        self._rows = _Codes(*(torch.empty(s, dtype=torch.float32, device=device) for s in shapes))
        step = 1 + _UPLOADED_VALUES // width
        for first in range(0, len(rows), step):
            block = self._encode(values, rows[first : first + step])
            for whole, part in zip(self._rows, block, strict=True):
                whole[first : first + step] = part
        relative = (self._rows.errors - _UNDERFLOW) / self._rows.squares.sqrt().clamp(min=1e-30)
        #: A row's error is at most this fraction of its length, besides underflow.
        self._relative_error = 1.01 * min(float(relative.max()), 2.0**-8 * (1 + self._slack) ** 2)

    def query(self, points: Points, queries: Indices, n_nearest: int) -> Indices:
        """A query gets no candidates if its shortlist may lack one."""
        torch, rows, own = self._torch, self._rows, self._encode(points.values, queries)
        squares, found = self._shortlists(own, min(2 * n_nearest + _SPARE_ROWS, len(rows.values)))
        length, error = own.squares.sqrt()[:, None], own.errors[:, None]

        # So many rows are surely within `reach`.
        nearest = found[:, :n_nearest]
        doubts = self._slack * (length + rows.squares[nearest].sqrt()) ** 2
        uppers = (squares[:, :n_nearest] + doubts).clamp(min=0).sqrt() + rows.errors[nearest]
        reach = uppers.amax(dim=1, keepdim=True) + error
        # No row within that reach is longer than this, which bounds its error.
        longest = length + error + reach
        limit = (reach + error + self._relative_error * longest + _UNDERFLOW) ** 2
        limit = (1 + self._slack) * limit + self._slack * (length + 1.01 * longest) ** 2

        is_complete = (squares[:, -1:] > limit) | (found.shape[1] == len(rows.values))
        is_candidate = (squares <= limit) & is_complete & torch.isfinite(limit)
        return np.asarray(torch.where(is_candidate, found, -1).cpu().numpy(), dtype=np.intp)

    def _encode(self, values: Any, rows: Indices) -> _Codes:
        # A query that overflows has no finite limit, and is left to the core.
        with np.errstate(over="ignore"):
            offsets = (np.ldexp(values[rows], self._exponent) - self._center).astype(np.float32)
        exact = self._torch.from_numpy(offsets).to(self._device)
        rounded = exact.bfloat16().float()
        squares = (rounded * rounded).sum(dim=1)
        lost = (exact - rounded).norm(dim=1) + 2 * _ROUNDOFF * squares.sqrt()
        return _Codes(rounded, squares, (1 + self._slack) * lost + _UNDERFLOW)

    def _shortlists(self, queries: _Codes, length: int) -> tuple[Any, Any]:
        """The squared distances to each query's nearest codes, ascending, and their positions."""
        torch, rows, best = self._torch, self._rows, None
        for first in range(0, len(rows.values), _BLOCK_ROWS):
            block = slice(first, first + _BLOCK_ROWS)
            scores = torch.addmm(
                rows.squares[block], queries.values, rows.values[block].T, alpha=-2
            )
            assert scores.dtype == torch.float32, "autocast does not reach the core's threads"
            scores, found = scores.topk(min(length, scores.shape[1]), largest=False)
            found += first
            if best is not None:
                scores, found = (
                    torch.cat(both, 1) for both in zip(best, (scores, found), strict=True)
                )
                scores, order = scores.topk(min(length, scores.shape[1]), largest=False)
                found = found.gather(1, order)
            best = scores, found
        assert best is not None
        return best[0] + queries.squares[:, None], best[1]
