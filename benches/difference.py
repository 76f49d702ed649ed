"""How often `difference` rejects at the 5% level: where nothing differs, and for 10 against 11."""

import argparse
from collections.abc import Callable, Iterator
from itertools import combinations

import intdim
import numpy as np
from families import set_aside
from intdim.datasets import make
from numpy.random import Generator
from scipy.signal import lfilter
from timing import print_header, print_row

N_ROWS = 2000
SHAPES = ("ball", "cube", "gaussian", "sphere")
#: Two data sets, and whether they are paired.
Pairs = Iterator[tuple[np.ndarray, np.ndarray, bool]]


def latent(shape: str, dimension: int, rng: Generator) -> np.ndarray:
    rows = make(shape, N_ROWS, dimension=dimension, random_state=rng).X
    return (rows - rows.mean(axis=0)) / rows.std()


def layer(rows: np.ndarray, rng: Generator) -> np.ndarray:
    return np.tanh(rows @ rng.normal(size=(rows.shape[1], 64)) / rows.shape[1] ** 0.5)


def decaying(rng: Generator) -> np.ndarray:
    """Ever weaker directions, as embeddings have."""
    return rng.normal(size=(N_ROWS, 100)) / np.arange(1, 101) ** 0.6


def one_shape(rng: Generator) -> Pairs:
    return ((latent(each, 10, rng), latent(each, 10, rng), False) for each in SHAPES)


def two_shapes(rng: Generator) -> Pairs:
    pairs = combinations(SHAPES, 2)
    return ((latent(a, 10, rng), layer(latent(b, 10, rng), rng), False) for a, b in pairs)


def two_models(rng: Generator) -> Pairs:
    inputs = (latent(each, 10, rng) for each in SHAPES)
    return ((layer(rows, rng), layer(layer(rows, rng), rng), True) for rows in inputs)


def effective(rng: Generator) -> Pairs:
    return ((decaying(rng), decaying(rng), False) for _ in range(4))


def effective_paired(rng: Generator) -> Pairs:
    for rows in (decaying(rng) for _ in range(4)):
        yield rows + 0.3 * decaying(rng), rows + 0.3 * decaying(rng), True


def by_donor(rng: Generator) -> Pairs:
    def draw() -> np.ndarray:
        return np.repeat(decaying(rng)[:50], N_ROWS // 50, axis=0) + decaying(rng)

    return ((draw(), draw(), False) for _ in range(4))


def in_time(rng: Generator) -> Pairs:
    def draw() -> np.ndarray:
        return lfilter([1], [1, -0.7], decaying(rng), axis=0)

    return ((draw(), draw(), False) for _ in range(4))


def measurements(rng: Generator) -> Pairs:
    """Two draws of each family, which differ in their sensors too."""
    plain = [family for family in set_aside.FAMILIES.values() if not family.options]
    for index in rng.choice(len(plain), 4, replace=False):
        yield plain[index].draw(rng), plain[index].draw(rng), False


def ten_and_eleven(rng: Generator) -> Pairs:
    return ((latent(each, 10, rng), latent(each, 11, rng), False) for each in SHAPES)


def curved_ten_and_eleven(rng: Generator) -> Pairs:
    return ((layer(A, rng), layer(B, rng), False) for A, B, _ in ten_and_eleven(rng))


CASES: dict[str, Callable[[Generator], Pairs]] = {
    "two samples of a shape of 10 dimensions": one_shape,
    "two shapes of 10, one of them bent": two_shapes,
    "the same rows of 10 under two networks, paired": two_models,
    "two samples with ever weaker directions": effective,
    "two noisy copies of such a sample, paired": effective_paired,
    "such samples from 50 donors each": by_donor,
    "such samples in time, with a correlation of 0.7": in_time,
    "two draws of a simulated measurement": measurements,
    "shapes of 10 and 11": ten_and_eleven,
    "the same, bent": curved_ten_and_eleven,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50, help="each has 4 to 6 pairs of a kind")
    n_rounds = parser.parse_args().rounds
    print_header("data", "pairs", "rejected")
    for number, (name, pairs) in enumerate(CASES.items()):
        rounds = (pairs(np.random.default_rng([number, seed])) for seed in range(n_rounds))
        rejected = [intdim.difference(*pair).p_value < 0.05 for each in rounds for pair in each]
        print_row([name, len(rejected), f"{np.mean(rejected):.1%}"])


if __name__ == "__main__":
    main()
