"""`Auto`'s networks, which weigh the candidate dimensions and the kinds of data.

``networks.npz`` holds, under the name of each kind of input: the names of the features, their
range and standardisation, prototypes of the training, and the layers of a few networks, stacked
along the first axis. ``scripts/make_network_table.py`` writes it.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

#: The features whose names start so may be missing. Training hides them at times.
OPTIONAL = "evened."
#: The units of `Scores.fraction`.
SHIFT_UNIT, ERROR_UNIT = 0.1, 0.05
_LARGEST_OUTPUT = 4.0


class Scores(NamedTuple):
    """The output of each network, along the first axis."""

    #: For each candidate: its log odds without noise, and under noise.
    candidates: Any
    #: The log odds of a fractal, and of ever weaker directions without and above noise.
    kinds: Any
    #: A fractal's log dimension less that of the pooled reading, and the log of its standard error.
    fraction: Any


def forward(
    layers: Mapping[str, Any],
    summary: Any,
    table: Any,
    mask: Any = 0,
    relu: Callable[[Any], Any] = lambda values: np.maximum(values, 0),
    amax: Callable[..., Any] = np.amax,
) -> Scores:
    """The networks. Training runs the same code on PyTorch's tensors and functions.

    `table` has a row for each candidate, and `summary` one row. The same layers score every
    candidate, so what they learn about a gap at 5 holds at 50. `mask` sinks the rows of padding.
    """

    def dense(name: str, values: Any) -> Any:
        return values @ layers[name] + layers[f"{name}.bias"]

    def best(values: Any) -> Any:
        return amax(values + mask, axis=-2, keepdims=True)

    context = relu(dense("summary", summary))
    hidden = relu(dense("table", table) + dense("context1", context))
    hidden = hidden + relu(dense("hidden1", hidden))
    # Each candidate now learns what the best of the others has to offer.
    context = context + relu(dense("pooled1", best(hidden)))
    hidden = hidden + relu(dense("hidden2", hidden) + dense("context2", context))
    hidden = hidden + relu(dense("hidden3", hidden))
    context = context + relu(dense("pooled2", best(hidden)) + dense("context3", context))
    overall = dense("overall", context)[..., 0, :]
    return Scores(dense("scores", hidden) + mask, overall[..., :3], overall[..., 3:])


def joined(scores: Scores, concatenate: Callable[..., Any] = np.concatenate) -> Any:
    """The log odds of all outcomes in one row, for a softmax."""
    return concatenate([scores.candidates.reshape(len(scores.kinds), -1), scores.kinds], 1)


def parted(outcomes: Any) -> tuple[Any, Any]:
    """From such rows, the values of the candidates and of the kinds, shaped as in `Scores`."""
    return outcomes[:, :-3].reshape(len(outcomes), -1, 2), outcomes[:, -3:]


def standardized(values: Any, statistics: Any) -> Any:
    """`statistics` has each feature's least and greatest value, mean and scale in the training."""
    low, high, mean, scale = statistics
    # A network says nothing sound about values that it has never seen.
    return (np.clip(values, low, high) - mean) / scale


def scores(name: str, summary: Mapping[str, Any], table: Mapping[str, Any]) -> Scores:
    """The output of the networks `name`, for features by name."""
    row, rows = (
        standardized(_in_order(name, part, features), _load(name)[f"{part}.statistics"])
        for part, features in {"summary": summary, "table": table}.items()
    )
    return forward(_load(name), row[None], rows)


def fraction(scores: Scores) -> tuple[float, float]:
    """The mean of `Scores.fraction`, and a standard error that includes their disagreement."""
    # On data that is far from any fractal, these outputs were never trained.
    shifts, log_errors = np.clip(scores.fraction, -_LARGEST_OUTPUT, _LARGEST_OUTPUT).T
    shifts, errors = SHIFT_UNIT * shifts, ERROR_UNIT * np.exp(log_errors)
    # The error is the scale of Laplace's distribution, whose variance is twice its square.
    return float(shifts.mean()), float(np.sqrt(2 * np.mean(errors**2) + shifts.var()))


def novelty(name: str, summary: Mapping[str, Any]) -> float:
    """The distance from the training's prototypes, over that within which nearly all of it lies."""
    table = _load(name)
    _, _, mean, scale = table["summary.statistics"]
    offsets = (_in_order(name, "summary", summary) - mean) / scale - table["prototypes"]
    return float(np.sqrt(np.nansum(offsets**2, axis=1).min()) / table["reach"])


def _in_order(name: str, part: str, features: Mapping[str, Any]) -> Any:
    """A column for each feature of the training. An optional one that is missing takes its mean."""
    table = _load(name)
    names, means = table[f"{part}.names"], table[f"{part}.statistics"][2]
    if strays := [
        each
        for each in features.keys() ^ set(names)
        if each in features or not each.startswith(OPTIONAL)
    ]:
        raise RuntimeError(f"the networks were trained on other features: {', '.join(strays)}")
    values = np.empty((len(names), *np.shape(next(iter(features.values())))), np.float32)
    for index, feature in enumerate(names):
        values[index] = features.get(feature, means[index])
    return values.T


@cache
def _load(name: str) -> dict[str, Any]:
    with files(__package__).joinpath("networks.npz").open("rb") as file, np.load(file) as archive:
        own = {key.partition("/")[2]: archive[key] for key in archive if key.startswith(f"{name}/")}
    return {
        key: values.tolist() if key.endswith(".names") else values.astype(np.float32)
        for key, values in own.items()
    }
