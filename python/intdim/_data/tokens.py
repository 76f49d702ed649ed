"""Activations of more than two axes, as rows. Tensors stay on their device as long as they can."""

from typing import Any, NamedTuple

import numpy as np

from intdim._data.arrays import as_floats, is_tensor
from intdim._types import Indices, Mask

#: The ways to make rows of an array of texts x tokens x features.
POOLS = ("tokens", "first", "last", "mean", "flatten")


class Pooled(NamedTuple):
    rows: Any
    #: The text that each row comes from, ascending. None if each sample simply is a row.
    texts: Indices | None = None


def as_mask(mask: Any) -> Mask:
    """An attention mask, checked."""
    if hasattr(mask, "keys") and "attention_mask" in mask:
        raise TypeError('mask must be an array: pass inputs["attention_mask"]')
    try:
        values = as_floats(mask)
    except (TypeError, ValueError) as error:
        raise type(error)(f"mask cannot be read: {error}") from None
    if values.ndim != 2:
        raise ValueError(f"mask must have a row for each text, but its shape is {values.shape}")
    if not ((values == 0) | (values == 1)).all():
        raise ValueError("mask must be 1 for each token that counts, and 0 for padding")
    return np.asarray(values == 1)


def pooled(states: Any, mask: Mask | None, pool: str) -> Pooled:
    """An array or a tensor of three or more axes. Only one of three has tokens."""
    states = states.detach() if is_tensor(states) else states
    if states.ndim > 3 or pool == "flatten":
        if mask is not None or pool not in ("tokens", "flatten"):
            setting = "mask" if mask is not None else f"pool={pool!r}"
            raise ValueError(
                f"{setting} needs an array of texts x tokens x features that is not flattened, but "
                f"the shape is {tuple(states.shape)}"
            )
        return Pooled(states.reshape(len(states), int(np.prod(states.shape[1:]))))
    if mask is None:
        mask = np.ones(tuple(states.shape[:2]), dtype=bool)
    elif mask.shape != tuple(states.shape[:2]):
        raise ValueError(
            f"mask has the shape {mask.shape}, but the texts x tokens x features have "
            f"{tuple(states.shape)}"
        )
    texts, tokens = np.nonzero(mask)
    if pool == "tokens" or not len(texts):
        return Pooled(states[texts, tokens], texts)
    # Padding may be on either side.
    firsts = np.flatnonzero(np.diff(texts, prepend=-1))
    if pool == "mean":
        parts = np.split(as_floats(states[texts, tokens]), firsts[1:])
        return Pooled(np.array([part.mean(axis=0, dtype=float) for part in parts]), texts[firsts])
    chosen = firsts if pool == "first" else np.r_[firsts[1:], len(texts)] - 1
    return Pooled(states[texts[chosen], tokens[chosen]], texts[chosen])
