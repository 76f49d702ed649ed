"""A local dimension that has a gradient."""

import torch

from intdim._parameters import integer

#: Queries whose distances to the whole reference are held at a time.
_BLOCK = 1024
#: Neighbours that are all equally far would read as infinite, and a collapsed batch as 0.
_LEAST, _MOST = 1e-4, 1e4
#: Gradients grow as the inverse of a distance, and must fit in float32.
_SHORTEST = 1e-18
_ROWS_OF_ORIGIN = 9


def local_dimension(
    z: torch.Tensor, n_neighbors: int = 20, *, reference: torch.Tensor | None = None
) -> torch.Tensor:
    """The dimension around each row of a batch, as a tensor with a gradient.

    With r the distance to a row's k-th neighbour, and m the mean distance to the k - 1 nearer ones,
    the value is ``m / (r - m)``. As a regulariser, ``-local_dimension(z).log().mean()`` keeps
    representations from collapsing.

    Values lie between 0.0001 and 10,000, so their logarithms are finite. A row whose neighbours
    have all collapsed onto it reads the least, and has no gradient. Gradients grow as 1 / r: they
    always fit in float32 and bfloat16, and can overflow in float16 as any can. Nothing is cleaned
    or corrected, so measure with `Monitor` or `intdim.estimate`.

    Parameters
    ----------
    z : tensor of shape (n_rows, ...)
        The batch, on any device. Further axes are flattened.
    n_neighbors : int, default=20
        k, at least 2. The batch must have more rows.
    reference : tensor or None, default=None
        The rows among which to find the neighbours, such as the batches of all processes. A row
        that equals the query is not its neighbour. None means ``z.detach()``, so that neighbours
        carry no gradient. Pass `z` itself to move them too.

    Returns
    -------
    tensor of shape (n_rows,)
        On the device of `z`: float64 if `z` is, and float32 otherwise.

    References
    ----------
    H. Huang and others, *LDReg: Local dimensionality regularized self-supervised learning*, 2024.

    Examples
    --------
    >>> z = torch.randn(256, 8, generator=torch.Generator().manual_seed(0), requires_grad=True)
    >>> loss = -local_dimension(z).log().mean()
    >>> loss.backward()
    >>> bool(z.grad.isfinite().all())
    True
    """
    integer(2)("n_neighbors", n_neighbors)
    queries = _as_rows("z", z)
    rows = queries.detach() if reference is None else _as_rows("reference", reference)
    if len(rows) <= n_neighbors:
        raise ValueError(
            f"{n_neighbors} neighbours need at least {n_neighbors + 1} rows, but there are "
            f"{len(rows)}: lower n_neighbors, or skip so small a batch"
        )
    if rows.shape[1] != queries.shape[1]:
        raise ValueError(f"z has {queries.shape[1]} features, but reference has {rows.shape[1]}")

    # Products lose the smallest distances in float32, and autocast leaves float64 alone.
    wide = torch.float32 if z.device.type == "mps" else torch.float64
    # The median of a few rows. `median` itself has no deterministic form on CUDA.
    few = rows[:_ROWS_OF_ORIGIN].detach().to(wide)
    origin = few.sort(dim=0).values[len(few) // 2]
    queries, rows = queries.to(wide) - origin, rows.to(wide) - origin
    squares = rows.square().sum(dim=1)
    shortest, blocks = max(_SHORTEST, torch.finfo(z.dtype).tiny), torch.split(queries, _BLOCK)
    radii = torch.cat([_radii(block, rows, squares, n_neighbors, shortest) for block in blocks])

    mean, last = radii[:, :-1].mean(dim=1), radii[:, -1]
    values = mean / torch.maximum(last - mean, mean.detach() / _MOST).clamp(min=_SHORTEST)
    return values.clamp(min=_LEAST).to(torch.promote_types(z.dtype, torch.float32))


def _as_rows(name: str, batch: torch.Tensor) -> torch.Tensor:
    if not (isinstance(batch, torch.Tensor) and batch.is_floating_point()):
        given = batch.dtype if isinstance(batch, torch.Tensor) else type(batch).__name__
        raise TypeError(f"{name} must be a tensor of floats, not {given}")
    if batch.ndim < 2:
        raise ValueError(f"{name} must have a row for each sample, but its shape is {batch.shape}")
    return batch.flatten(1)


def _radii(
    queries: torch.Tensor, rows: torch.Tensor, squares: torch.Tensor, k: int, shortest: float
) -> torch.Tensor:
    """The distances to each query's `k` nearest rows, ascending."""
    scores, found = torch.addmm(squares, queries, rows.T, alpha=-2).topk(k + 1, largest=False)
    own = queries.square().sum(dim=1, keepdim=True)
    nearest = scores + own
    noise = 4 * rows.shape[1] ** 0.5 * torch.finfo(rows.dtype).eps * (own + squares[found])
    is_zero = nearest <= noise + shortest**2
    # The root has no gradient at 0, so it must not even see one.
    radii = nearest.masked_fill(is_zero, 1).sqrt().masked_fill(is_zero, 0)
    return torch.where(is_zero[:, :1], radii[:, 1:], radii[:, :-1])
