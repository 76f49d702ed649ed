"""Arrays, lists, data frames, tensors and sparse matrices, as floats in the order of their rows."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from intdim import _core
from intdim._data.unreadable import is_list, require_array
from intdim._errors import RowError
from intdim._types import AnyFloats


def is_sparse(X: Any) -> bool:
    # Nobody can hold a sparse matrix unless SciPy's module is loaded.
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(X))


def values_per_row(X: Any) -> float:
    """The number that a typical row of a dense or sparse matrix holds."""
    return float(X.nnz / max(1, X.shape[0]) if is_sparse(X) else X.shape[1])


def is_frame(X: Any) -> bool:
    return hasattr(type(X), "columns")


def is_tensor(X: Any) -> bool:
    return hasattr(type(X), "detach")


def is_on_cuda(X: Any) -> bool:
    return hasattr(type(X), "is_cuda") and bool(X.is_cuda)


def wait_for_device(X: Any) -> None:
    """Finish the work that this thread has queued for a CUDA tensor, so that others may read it."""
    if is_on_cuda(X):
        sys.modules["torch"].cuda.current_stream(X.device).synchronize()


def on_host(X: Any) -> Any:
    """A tensor on any device, as NumPy can read it. Anything else stays as it is."""
    if not is_tensor(X):
        return X
    if X.is_meta:
        raise ValueError("X is a tensor on the meta device, which holds no values")
    X = X.detach().cpu()
    # NumPy has no bfloat16.
    return (X.float() if X.is_floating_point() and X.element_size() < 4 else X).numpy(force=True)


def from_sparse_tensor(X: Any) -> Any:
    """SciPy's form of a sparse matrix from PyTorch or PyData. Anything else stays as it is."""
    if hasattr(type(X), "to_scipy_sparse"):
        return X.to_scipy_sparse()
    if not (hasattr(type(X), "to_sparse_coo") and "sparse" in str(X.layout)):
        return X
    from scipy.sparse import coo_array

    if X.dense_dim():
        return X.to_dense()
    entries = X.detach().to_sparse_coo().coalesce()
    indices = tuple(on_host(entries.indices()))
    return coo_array((as_floats(entries.values()), indices), shape=tuple(X.shape))


def as_sparse_rows(X: Any) -> Any:
    """A float64 copy of a sparse `X` in compressed rows, with no zeros and ascending columns."""
    from scipy.sparse import csr_array

    if X.ndim != 2 or not 0 < X.shape[1] < 2**32:
        raise ValueError(
            f"sparse X needs two axes and 1 to 2^32 columns, but its shape is {X.shape}"
        )
    given = csr_array(X)
    values = as_floats(given.data, writable=True)
    # Only the values are ever changed later, so tidy columns can be shared.
    if given.has_canonical_format and given.data.all() and given.indices.flags.carray:
        return csr_array((values, given.indices, given.indptr), shape=given.shape)
    rows = csr_array((values, given.indices.copy(), given.indptr.copy()), shape=given.shape)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def as_table(X: Any, *, writable: bool = False) -> AnyFloats:
    """`X` as a matrix with a row for each sample. See `as_floats`."""
    table = as_floats(X, writable=writable)
    if table.shape == (0,):
        return table.reshape(0, 1)
    if table.ndim != 2:
        advice = {
            0: f"It is a {type(X).__name__}",
            1: "Reshape your data with X.reshape(-1, 1) if it has one feature, or use "
            "intdim.datasets.delay_embed if it is a time series",
        }.get(table.ndim, "Flatten each sample with X.reshape(len(X), -1)")
        if table.ndim > 2 and len(table) == 1:
            advice = "It is a batch of one: pass X[0]"
        elif table.ndim > 2 and is_list(X):
            advice = f"Join batches with np.concatenate(X). {advice}"
        raise ValueError(f"X must have two axes, but its shape is {table.shape}. {advice}")
    if table.shape[1] == 0:
        raise ValueError(
            f"X has 0 feature(s) (shape={table.shape}) while a minimum of 1 is required."
        )
    return table


def as_floats(X: Any, *, writable: bool = False) -> AnyFloats:
    """`X` as float32 if that holds its values exactly, and as float64 otherwise.

    There is no copy if `X` is already such an array. With `writable`, the result is always a
    float64 copy. Missing values become NaN.
    """
    require_array(X)
    if is_frame(X):
        return _stack_columns(X)
    array = _as_numbers(_as_array(X), "X")
    fits_float32 = np.can_cast(array.dtype, np.float32) and not writable
    dtype = np.dtype(np.float32 if fits_float32 else np.float64)
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned and not writable:
        return array
    _require_copy(array.shape, dtype)
    return np.array(array, dtype=dtype, order="C")


def _as_array(X: Any) -> NDArray[Any]:
    if is_list(X) and len(X) and (is_tensor(X[0]) or np.ma.isMA(X[0])):
        X = [_as_array(row) for row in X]
    X = on_host(X)
    if isinstance(X, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(X), np.nan, X.data)
    if not isinstance(X, np.ndarray) and isinstance(getattr(X, "dtype", None), np.dtype):
        _require_copy(np.nan_to_num(np.shape(X)).astype(int).tolist(), X.dtype)  # it may be on disk
    try:
        return np.asarray(X)
    except ValueError as error:
        raise ValueError(f"X is not a rectangular array: {error}") from error


def _as_numbers(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.dtype.kind == "f" or np.can_cast(array.dtype, np.float64):
        return array
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: split {name} into real and imaginary parts")
    if array.dtype.kind != "O":
        kind = "text" if array.dtype.kind in "SUT" else f"values of type {array.dtype}"
        raise ValueError(f"{name} holds {kind}, but only numbers can be used")
    numbers = np.empty(array.shape)
    for index, value in np.ndenumerate(array):
        row, column = (index or (0,))[0], "".join(f", column {i}" for i in index[1:])
        # float() would read "007", but text is far more often a label than a measurement.
        if isinstance(value, str | bytes):
            raise RowError(f"{name} holds text, not a number: {value!r} at ", row, column)
        if isinstance(value, list | np.ndarray):
            raise ValueError(f"{name} holds a vector in each cell: join them with np.stack")
        try:
            numbers[index] = np.nan if value is None else float(value)
        except TypeError as error:
            raise TypeError(f"{name} holds {value!r} at row {row}{column}: {error}") from error
    return numbers


def frame_columns(frame: Any) -> Iterable[tuple[Any, Any]]:
    """Each column after its name."""
    if hasattr(type(frame), "items"):
        return frame.items()  # type: ignore[no-any-return]
    names = frame.column_names if hasattr(type(frame), "column_names") else frame.columns
    return ((name, frame[name]) for name in names)


def _stack_columns(frame: Any) -> AnyFloats:
    """Convert column by column, since a frame's own conversion can turn dates into numbers."""
    _require_copy(frame.shape, np.dtype(np.float64))
    table = np.empty(frame.shape)
    for position, (name, column) in enumerate(frame_columns(frame)):
        values = _as_numbers(np.asarray(column), f"column {name!r}")
        if values.ndim != 1:
            raise ValueError(f"column {name!r} holds vectors: pass that column alone, as an array")
        table[:, position] = values
    return table


def _require_copy(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    n_bytes = float(np.prod(shape, dtype=float)) * dtype.itemsize
    _core.require_memory(n_bytes, f"a {dtype} copy of X, of shape {tuple(shape)},")
