"""Answers and whole-fit times beside scikit-dimension's or DADApy's, at equal settings.

With --store, the peer's answers are written for the tests, which then need no peer.
"""

import argparse
import contextlib
import io
import json
import warnings
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import intdim
import numpy as np
from timing import print_header, print_row, race, seconds

Pairs = dict[str, tuple[intdim.Estimator, Callable[..., float]]]

#: Smaller sets on which only the answers are compared, beside MN2.
OTHER_SETS = ("M1", "M4", "M7")
OTHER_SIZE = 400

STORE = Path(__file__).parents[1] / "tests" / "estimators" / "peers"
STORED_SETS = (*OTHER_SETS, "MN2")
#: TwoNN is cheap, so it is also stored for all the sets of the thesis, at this size.
THESIS_SIZE = 1000
#: PH draws random subsamples, so it is stored for so many seeds.
N_SEEDS = 50


def with_scikit_dimension() -> Pairs:
    from skdim import id as peer

    def fit(estimator: object, **options: object) -> Callable[[np.ndarray], float]:
        return lambda X: estimator.fit(X, **options).dimension_

    def ph(X: np.ndarray, seed: int = 0) -> float:
        # The peer's default of 1000 trees would take it many minutes.
        return peer.PH(nsteps=10, subsamples=2, random_state=seed).fit(X).dimension_

    rules = {
        "threshold": "FO",
        "variance": "ratio",
        "gap": "maxgap",
        "kaiser": "Kaiser",
        "participation": "participation_ratio",
        "broken_stick": "broken_stick",
    }
    return {
        "TwoNN": (intdim.TwoNN(), fit(peer.TwoNN())),
        "MLE-arithmetic": (
            intdim.MLE(min_neighbors=20),
            fit(peer.MLE(unbiased=True), comb="mean"),
        ),
        "MLE-harmonic": (intdim.MLE(min_neighbors=20, average="harmonic"), fit(peer.MLE())),
        "MiND_ML-integer": (intdim.MiND_ML(max_dimension=50), fit(peer.MiND_ML(10, 50, "MLi"))),
        "MiND_ML-fractional": (
            intdim.MiND_ML(max_dimension=50, fractional=True),
            fit(peer.MiND_ML(10, 50)),
        ),
        "GRIDE-2": (intdim.GRIDE(2), fit(peer.GRIDE())),
        "GRIDE-32": (intdim.GRIDE(32), fit(peer.GRIDE(16))),
        "MOM": (intdim.MOM(), fit(peer.MOM())),
        "MADA": (intdim.MADA(), fit(peer.MADA())),
        "TLE": (intdim.TLE(), fit(peer.TLE())),
        "FisherS": (intdim.FisherS(), fit(peer.FisherS())),
        **{
            f"PCA-{rule}": (intdim.PCA(rule=rule), fit(peer.lPCA(ver, alphaRatio=0.95)))
            for rule, ver in rules.items()
        },
        "LocalPCA": (intdim.LocalPCA(), lambda X: peer.lPCA().fit_pw(X).dimension_pw_.mean()),
        "ESS": (intdim.ESS(), fit(peer.ESS())),
        "ESS-b": (intdim.ESS(20, variant="b"), fit(peer.ESS("b"), n_neighbors=20)),
        "PH": (intdim.PH(n_sizes=10, n_repeats=2), ph),
    }


def with_dadapy() -> Pairs:
    from dadapy import Data

    def gride(rank: int, X: np.ndarray) -> float:
        return Data(X, maxk=rank).return_id_scaling_gride(range_max=rank)[0][-1]

    def abide(X: np.ndarray) -> float:
        # By default the peer starts from TwoNN's line, and intdim from the likeliest d.
        data = Data(X)
        start = data.compute_id_2NN(algorithm="ml")[0] * len(X) / (len(X) - 1)
        with contextlib.redirect_stdout(io.StringIO()):
            return data.return_ids_kstar_binomial(initial_id=start)[0][-1]

    return {
        "TwoNN": (intdim.TwoNN(), lambda X: Data(X, maxk=2).compute_id_2NN()[0]),
        "GRIDE-2": (intdim.GRIDE(2), partial(gride, 2)),
        "GRIDE-32": (intdim.GRIDE(32), partial(gride, 32)),
        "ABIDE": (intdim.ABIDE(), abide),
    }


PEERS = {"scikit-dimension": with_scikit_dimension, "DADApy": with_dadapy}


def store(peer: str, pairs: Pairs) -> None:
    """Write the peer's answers, each with the estimator of intdim that should give it."""
    sets = {name: intdim.datasets.make(name, OTHER_SIZE).X for name in STORED_SETS}
    cases = {}
    for name, (ours, theirs) in pairs.items():
        settings, defaults = ours.get_params(), type(ours)().get_params()
        if isinstance(ours, intdim.PH):
            answers = {
                key: [_digits(theirs(X, seed)) for seed in range(N_SEEDS)]
                for key, X in sets.items()
            }
        else:
            answers = {key: _digits(theirs(X)) for key, X in sets.items()}
        cases[name] = {
            "estimator": type(ours).__name__,
            "parameters": {key: value for key, value in settings.items() if value != defaults[key]},
            "answers": answers,
        }
    twonn = pairs["TwoNN"][1]
    record = {
        "command": f"python benches/agreement.py {peer} --store",
        "versions": {name: version(name) for name in (peer, "numpy", "scipy", "scikit-learn")},
        "n_samples": OTHER_SIZE,
        "sums_of_squares": {name: _digits(np.sum(X**2)) for name, X in sets.items()},
        "cases": cases,
        "thesis_n_samples": THESIS_SIZE,
        "thesis_twonn": {
            name: _digits(twonn(intdim.datasets.make(name, THESIS_SIZE).X))
            for name in intdim.datasets.THESIS_SETS
        },
    }
    STORE.mkdir(exist_ok=True)
    (STORE / f"{peer}.json").write_text(json.dumps(record, indent=1) + "\n")


def _digits(value: float) -> float:
    """Further digits would change with the processor."""
    return float(f"{value:.10g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("estimators", nargs="*", help="all by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--store", action="store_true", help="write the answers for the tests")
    options = parser.parse_args()
    if options.store and options.estimators:
        parser.error("--store writes all the estimators")
    warnings.simplefilter("ignore", RuntimeWarning)

    pairs = PEERS[options.peer]()
    if options.store:
        store(options.peer, pairs)
        return

    X = intdim.datasets.make("MN2").X
    others = [intdim.datasets.make(name, OTHER_SIZE).X for name in OTHER_SETS]
    print_header("estimator", "largest difference", "intdim", options.peer, "ratio")
    for name in options.estimators or pairs:
        ours, theirs = pairs[name]
        answers = [theirs(data) for data in others]
        on_mn2: list[float] = []
        fits = {"ours": partial(ours.fit, X), "theirs": partial(_record, on_mn2, theirs, X)}
        times = race(fits, options.rounds)
        difference = max(
            abs(ours.fit(data).dimension_ / answer - 1)
            for data, answer in zip([*others, X], [*answers, on_mn2[0]], strict=True)
            if answer > 0
        )
        ratio = times["theirs"] / times["ours"]
        print_row([name, f"{difference:.2%}", *map(seconds, times.values()), f"{ratio:.1f}"])


def _record(answers: list[float], fit: Callable[[np.ndarray], float], X: np.ndarray) -> None:
    answers.append(fit(X))


if __name__ == "__main__":
    main()
