"""For estimators that count pairs."""

import numpy as np

from intdim._types import Indices


def count_all_pairs(rows: Indices, theiler: int) -> int:
    """The pairs of some ascending rows that are over `theiler` steps apart."""
    return int(np.searchsorted(rows, rows - theiler).sum())
