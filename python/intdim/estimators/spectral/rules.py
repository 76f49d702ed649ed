"""Rules that read a dimension from the variances along principal axes."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from intdim._parameters import number, one_of
from intdim._types import Floats
from intdim.estimators.base import Estimator

RULES = ("threshold", "variance", "gap", "participation", "broken_stick", "kaiser")
# A variance this far below the largest is what rounding to float32 leaves of none.
ROUNDING = 1e-12


@dataclass(repr=False, eq=False)
class RuleEstimator(Estimator):
    """The base of estimators that count principal components by a rule.

    Parameters
    ----------
    rule : str, default="threshold"
        What is counted:

        - ``"threshold"``: variances over `threshold` times the largest (Fukunaga and Olsen's).
        - ``"variance"``: the fewest components that hold `variance_share` of the total.
        - ``"gap"``: those before the largest ratio of one variance to the next.
        - ``"participation"``: the squared sum of the variances, over the sum of their squares.
        - ``"broken_stick"``: the leading ones that exceed the pieces of a randomly broken stick.
        - ``"kaiser"``: variances over their mean.
    threshold : float, default=0.05
        For the rule ``"threshold"``: the fraction of the largest variance that others must exceed.
    variance_share : float, default=0.95
        For the rule ``"variance"``: the fraction of the total variance to reach.
    """

    _: KW_ONLY
    rule: Annotated[str, one_of(*RULES)] = "threshold"
    threshold: Annotated[float, number(0, 1, exclusive=True)] = 0.05
    variance_share: Annotated[float, number(0, 1, exclusive=True)] = 0.95

    def _apply_rule(self, variances: Floats) -> Floats:
        """The dimension of each row of `variances`, which descend."""
        spectra = np.maximum(variances / variances[:, :1], ROUNDING)
        n_spectra, length = spectra.shape
        total = spectra.sum(axis=1, keepdims=True)
        match self.rule:
            case _ if length == 1:
                counts = np.ones(n_spectra)
            case "threshold":
                counts = (spectra > self.threshold).sum(axis=1)
            case "variance":
                counts = 1 + (spectra.cumsum(axis=1) < self.variance_share * total).sum(axis=1)
            case "gap":
                counts = 1 + (spectra[:, :-1] / spectra[:, 1:]).argmax(axis=1)
            case "participation":
                counts = total[:, 0] ** 2 / (spectra**2).sum(axis=1)
            case "broken_stick":
                pieces = np.cumsum(1 / np.arange(length, 0, -1))[::-1] / length
                counts = (spectra >= pieces * total).cumprod(axis=1).sum(axis=1)
            case _:
                counts = (spectra > total / length).sum(axis=1)
        return counts.astype(float)
