"""The entries that many docstrings have in common, each written once.

A line such as ``{metric, period}`` in a docstring becomes those entries, with their defaults, and
indented lines below it add to the last. ``{parameters}`` and ``{attributes}`` become the common
entries that the docstring still lacks. In an estimator, ``{Notes}`` becomes the notes of its base.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from textwrap import fill, indent
from typing import Any, TypeVar

_Documented = TypeVar("_Documented", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)

_COMMON = """
X : array, list, data frame, tensor, sparse matrix, AnnData, `open_rows` result or NeighborGraph
    The data, with a row for each sample. It is never changed. A graph brings its own search
    settings, and is best given 20 or more neighbours, since rows are judged by their first 20.
    One with under 10 is searched again if it has its points.
key : str or None
    The matrix to read if X is an AnnData: a layer or an ``obsm`` entry, such as ``"X_pca"`` or
    ``"layers/counts"``. None is its X.
metric : str
    ``"euclidean"``, ``"manhattan"``, ``"chebyshev"``, ``"hamming"``, or ``"cosine"``, which is
    the Euclidean distance between the normalised rows. With ``"precomputed"``, X is a square or
    condensed distance matrix, or a sparse neighbour graph.
period : float, sequence or None
    The length after which columns wrap around, as angles and simulation boxes do. A sequence has
    an entry for each column: None where it does not wrap.
theiler : int
    The Theiler window of a time series: rows up to this many steps apart are not neighbours.
method : str
    How neighbours are found. ``"exact"`` chooses the fastest of the exact back ends ``"kd_tree"``,
    ``"blocked"``, ``"tiled"``, ``"inverted"`` and ``"scan"``.
    ``"glue"`` and ``"overlap"`` are approximate:
    Chen, Fang and Saad's recursive Lanczos bisection, for dense data.
clean : {"auto", "duplicates"}
    Which rows count. ``"auto"`` merges duplicates and near-duplicates (rows that are closer than
    chance allows), and leaves outliers out of averages. ``"duplicates"`` merges only exact and
    rounded repeats.
standardize : "auto" or bool
    ``"auto"`` divides each column by its standard deviation if a few columns hide the rest and
    their sizes look like units, not like noise. True always does, which needs coordinates with no
    period, under the Euclidean, Manhattan or Chebyshev metric. False takes the units as given.
denoise : bool
    Whether to read the signal where noise hides it from the neighbourhoods, as `estimate` does.
    False gives what the distances themselves read, and saves the time of that analysis.
n_queries : int or None
    Find the neighbours of only about this many random points, each exactly and among all the
    rows. X is then read a block at a time, so it may also be memory-mapped, an HDF5, Zarr or Dask
    array, or the result of `open_rows`.
device : str, torch.device or None
    Where PyTorch searches for the neighbours, such as ``"cuda"``. The result is the same. None
    means where a CUDA tensor lies, and otherwise the core, which is the faster on a CPU.
n_jobs : int or None
    The number of threads. None and -1 mean all that the process may use, and -2 one fewer. That
    obeys CPU affinity, the cgroup's quota, ``OMP_NUM_THREADS``, and joblib's limit in its workers.
max_dimension : int or None
    The largest candidate dimension. None means the number of columns that vary, or 2000 if there
    are no coordinates.
estimators : dict or list of estimators
    Our estimators, any others with `fit` and `dimension_`, or functions that take X and return a
    number. A dict gives their names.
checkpoint : path or None
    A file that keeps each finished fit, so that the same call resumes where it stopped. Fits are
    looked up by the data, and by the estimator's code and state.
options : keyword arguments
    ``checkpoint=None``, a file that keeps finished fits so that the call can resume, and
    ``n_jobs=None``, the number of threads.
n_samples : int
    The number of rows in a data set.
replicates : int
    How many times each data set is drawn.
shape : {"ball", "cube", "gaussian", "sphere"}
    The shape that the rows are drawn from.
noise : float
    The level of Gaussian noise on every coordinate. At 1, noise alone sets two rows as far apart
    as the median distance to the tenth neighbour.
ax : matplotlib Axes or None
    The axes to draw on, which are also returned. None makes a new figure.
status : ndarray of str
    For each row: ``"used"``, ``"duplicate"``, ``"near_duplicate"`` or ``"outlier"``.
representative : ndarray of int
    For each row, the row that stands for it: itself, unless it was merged with another.
n_duplicates : int
    The number of rows that were merged as duplicates.
n_near_duplicates : int
    The number of rows that were merged as near-duplicates.
n_outliers : int
    The number of far points that were left out.
n_points : int
    The number of rows that were used.
at_bound : bool
    Whether the estimate reached the largest candidate, so that the dimension may be higher.
kind : {"manifold", "noisy", "fractal", "effective"}
    What the dimension is: the whole number of a manifold, or of a signal above noise; the fraction
    of a self-similar or layered set; or, for data with ever weaker directions, that of the ball
    which looks the same at `scale`.
noise_size : float or None
    The root mean square distance of the rows from the signal, in the data's units. It is None
    unless noise sets the distances between neighbours, and the rows themselves are known.
small_scale_dimension : float or None
    What the distances to the nearest neighbours read, noise included. It is None if they are not
    known.
plateau : (float, float) or None
    The radii between which the curve stays within 25% of the dimension, if it does anywhere.
interval : (float, float)
    A 90% interval, ends included, for the method's bias as well as for sampling.
notes : tuple of str
    Why one number may mislead here, and anything suspicious in the data. Most data of a clear
    dimension gets none.
curve : named tuple (n_neighbors, radius, dimension) of arrays, or None
    The slope of log count against log radius at each scale. It is not corrected for bias, so it
    lies below a high dimension. Where noise hides the signal, the large scales are measured along
    the signal. It is None if only the order of the neighbours is known.
is_denoised : ndarray of bool, or None
    For each step of the curve: whether it is measured along the signal.
scale : float or None
    The radius, in the data's units, at which the curve comes nearest to the dimension. For an
    effective dimension, that of the neighbourhoods which it is read from. None without a curve.
basis : str
    What the answer was computed from: all distances between rows, only the distances to the
    neighbours, or only the lists of neighbours.
"""


def _entries(text: str) -> dict[str, tuple[str, str]]:
    """The type and the indented description under each name."""
    found = re.findall(r"(?m)^(\w[\w, ]*) : (.+?)(?:, default=.+)?$((?:\n+ .+)*)", text)
    return {name: (kind, description) for name, kind, description in found}


_ENTRIES = _entries(_COMMON)


def documented(function: _Documented) -> _Documented:
    """Expand the placeholders. A docstring with no Parameters section gets one at its end."""
    # Python's -OO strips docstrings.
    if text := inspect.cleandoc(function.__doc__ or ""):
        if "\nParameters\n" not in text:
            text += "\n\nParameters\n----------\n{parameters}"
        parameters = inspect.signature(function).parameters.values()
        defaults = {each.name: each.default for each in parameters}
        function.__doc__ = _expand(text, _ENTRIES, defaults, defaults)
    return function


def documented_class(cls: _Class, names: Iterable[str] = (), **remarks: str) -> _Class:
    """Expand the placeholders. The common entries are `names`, and those of the class's bases.

    `remarks` has a sentence to add to some of the entries.
    """
    if "\n{" not in (text := inspect.cleandoc(cls.__doc__ or "")):
        return cls
    bases = [base for base in cls.__mro__[1:] if base.__module__.startswith("intdim.")]
    inherited: dict[str, tuple[str, str]] = {}
    for base in bases:
        base_text = inspect.cleandoc(base.__doc__ or "")
        text = text.replace("{Notes}", base_text.partition("\nNotes\n-----\n")[2])
        inherited |= {name: e for name, e in _entries(base_text).items() if name not in inherited}
    if "dimension_" in inherited:  # The answer comes before its evidence.
        text = text.replace(
            "\nAttributes\n----------\n", "\nAttributes\n----------\n{dimension_}\n"
        )
    entries = inherited | _ENTRIES
    for name, remark in remarks.items():
        entries[name] = entries[name][0], f"{entries[name][1]}\n{indent(fill(remark, 92), '    ')}"
    defaults = {name: getattr(cls, name) for name in entries if hasattr(cls, name)}
    cls.__doc__ = _expand(text, entries, [*inherited, *names], defaults)
    return cls


def _expand(
    text: str,
    entries: Mapping[str, tuple[str, str]],
    common: Iterable[str],
    defaults: Mapping[str, Any],
) -> str:
    def spell(names: Iterable[str]) -> str:
        spelled = []
        for name in names:
            # An estimator's attribute `status_` is a result's `status`.
            if entry := entries.get(name) or entries.get(name.removesuffix("_")):
                kind, description = entry
                default = defaults.get(name, inspect.Parameter.empty)
                if default is not inspect.Parameter.empty:
                    kind += f", default={default!r}".replace("'", '"')
                spelled.append(f"{name} : {kind}{description}")
        return "\n".join(spelled)

    text = re.sub(r"(?m)^\{([\w, ]+)\}$", lambda line: spell(line[1].split(", ")) or line[0], text)
    own = _entries(text)
    lacking = [name for name in dict.fromkeys(common) if name not in own]
    text = text.replace("{parameters}", spell(name for name in lacking if name[-1] != "_"))
    return text.replace("{attributes}", spell(name for name in lacking if name[-1] == "_"))
