"""The dimension of some manifolds beside their true values, of noisy counts, and of real data."""

import intdim
import numpy as np
from intdim.datasets import make
from sklearn.datasets import load_digits

MANIFOLDS = {
    "Swiss roll": make("M7"),
    "curved 4-manifold": make("M4"),
    "noisy sphere": make("sphere", dimension=10, n_features=50, noise=0.4),
    "curved 24-manifold": make("MN2"),
    "ball": make("ball", dimension=70, n_features=1000),
}


def ring_of_neurons() -> np.ndarray:
    """The spike counts of 60 neurons that one angle drives."""
    rng = np.random.default_rng(0)
    angles, preferred = rng.uniform(0, 2 * np.pi, (3000, 1)), rng.uniform(0, 2 * np.pi, 60)
    return rng.poisson(0.2 + 4 * np.exp(2 * (np.cos(angles - preferred) - 1)))


def main() -> None:
    print(f"{'data':<20}{'features':>10}{'true':>6}{'estimate':>10}  90% interval")
    for name, data in MANIFOLDS.items():
        result = intdim.estimate(data.X)
        low, high = result.interval
        print(
            f"{name:<20}{data.X.shape[1]:>10}{data.dimension:>6}{result.dimension:>10g}"
            f"  {low:.3g} to {high:.3g}"
        )
    print("\nspike counts of 60 neurons that one angle drives:")
    print(intdim.estimate(ring_of_neurons()))
    print("\nhandwritten digits, 8 x 8 pixels:")
    print(intdim.estimate(load_digits().data))


if __name__ == "__main__":
    main()
