"""The automatic choice against each exact back end, on a grid of N, D and d."""

from functools import partial
from itertools import product

import intdim
import numpy as np
from intdim.datasets import make
from timing import print_header, print_row, race, seconds

SHAPES = [(1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (3, 3), (8, 8), (32, 2), (32, 32), (256, 8)]
SIZES = [100, 3000, 30_000, 1_000_000]


def main() -> None:
    print_header("N", "D", "d", "automatic", "best back end", "ratio")
    for n_rows, (n_features, dimension) in product(SIZES, SHAPES):
        if n_rows > 10**5 and n_features > 3:
            continue
        X = make("gaussian", n_rows, dimension=dimension, n_features=n_features).X
        methods = ["exact", "blocked"] + ["tiled"] * (n_rows <= 10**5)
        methods += ["kd_tree"] * (n_features <= 3) + ["scan"] * (n_rows <= 3000)
        search = partial(intdim.neighbor_graph, X.astype(np.float32), 11)
        times = race({name: partial(search, method=name) for name in methods}, 2, pause=0)
        automatic, best = times.pop("exact"), min(times, key=times.get)
        ratio = f"{automatic / times[best]:.2f}"
        print_row([n_rows, n_features, dimension, seconds(automatic), best, ratio])


if __name__ == "__main__":
    main()
