"""Objects that are no data, and what to pass in their place."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "toreadonly")
#: What to pass in place of an object that has some attribute.
_REMEDIES = {
    "__fspath__": "open_rows(X)",
    "obsm": "one AnnData, such as anndata.concat makes",
    "tocsr": "one sparse matrix, such as scipy.sparse.vstack makes",
    "to_dask_array": "X.to_dask_array(lengths=True), or X.compute()",
    "to_adata": "the AnnData itself, with key=",
    "compute": "what X.compute() gives",
    "collect": "what X.collect() gives, as a data frame",
    "with_format": 'the column of vectors as an array, such as X.with_format("numpy")[:][name]',
}


def require_array(X: Any) -> None:
    """Refuse at once what NumPy would walk through for minutes, or wrap as a single object."""
    if isinstance(X, str | os.PathLike):
        raise ValueError(f"X is text, not numbers. If it names a file, pass open_rows({str(X)!r})")
    kind, inner = type(X).__name__, X
    while is_list(inner) and len(inner):
        inner = inner[0]
    if inner is not X:
        kind = f"{kind} of {type(inner).__name__}"
    is_cell = (
        inner is not X and not hasattr(inner, "__len__") and not isinstance(inner, os.PathLike)
    )
    is_array = any(hasattr(type(inner), name) for name in _ARRAY_PROTOCOLS)
    # These two have the protocol, but one computes for long, and the other only raises.
    is_pretender = hasattr(type(inner), "to_dask_array") or isinstance(inner, Mapping)
    if not (is_cell or is_array or is_list(inner) or isinstance(inner, str)) or is_pretender:
        remedy = "pandas.DataFrame(X)" if inner is not X and type(inner) is dict else _remedy(inner)
        package = type(inner).__module__.partition(".")[0]
        origin = "" if package in ("builtins", "__main__") else f", from {package}"
        raise TypeError(f"X is a {kind}{origin}, which intdim cannot read: pass {remedy}")


def is_list(X: Any) -> bool:
    return isinstance(X, Sequence) and not isinstance(X, str | bytes | memoryview)


def _remedy(X: Any) -> str:
    if isinstance(X, Mapping):
        return "the one of its values that has a row for each sample"
    for method, remedy in _REMEDIES.items():
        if hasattr(type(X), method):
            return remedy
    if isinstance(X, Iterable) or hasattr(type(X), "__getitem__"):
        return "its rows or batches joined into one array, as np.vstack(list(X)) does"
    return "an array, a data frame, a tensor, a sparse matrix or an AnnData"
