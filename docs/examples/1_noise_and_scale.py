"""
Noise, scale and parts
======================

A Swiss roll has two dimensions. With noise in ten features, the answer depends on how closely we
look.
"""

import intdim
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_swiss_roll

rng = np.random.default_rng(0)
roll = make_swiss_roll(6000, random_state=0)[0]
X = np.pad(roll, [(0, 0), (0, 7)]) + rng.normal(0, 0.06, (6000, 10))
print(intdim.estimate(X))

# %%
# The nearest neighbours differ mostly by noise. Farther out the curve settles at 2.

ax = intdim.plot.scale_curve(intdim.scale_curve(X), label="by rank")
intdim.plot.scale_curve(intdim.scale_curve(X, "subsampling"), ax=ax, label="by subsampling")
plt.show()

# %%
# Each published method works at its own scale, which is why they disagree.

intdim.plot.comparison(intdim.compare(X))
plt.show()

# %%
# Look at the fit behind a number. TwoNN's points bend away from its line, a sign of noise. A sharp
# minimum, as DANCo has here, is no proof of a right answer.

_, axes = plt.subplots(1, 3, figsize=(11, 3.4), layout="constrained")
intdim.plot.slope(intdim.TwoNN().fit(X), ax=axes[0])
intdim.plot.slope(intdim.CorrInt().fit(X), ax=axes[1])
intdim.plot.divergence(intdim.FastDANCo().fit(X), ax=axes[2])
plt.show()

# %%
# Data can also differ from place to place. Here a line joins a disc to a solid ball, and all three
# are rotated into ten features.

disc = intdim.datasets.make("ball", 1500, dimension=2, n_features=2).X[:, :2]
ball = intdim.datasets.make("ball", 1500, dimension=3, n_features=3).X
line = np.outer(rng.uniform(1, 3, 300), [1, 0, 0])
parts = np.vstack([np.pad(disc, [(0, 0), (0, 1)]), line, ball + np.array([4, 0, 0])])
rotation = np.linalg.qr(rng.normal(size=(10, 3)))[0].T
_, ax = plt.subplots(figsize=(7.5, 2.6), layout="constrained")
intdim.plot.local_dimension(parts[:, :2], intdim.local_dimension(parts @ rotation), ax=ax)
plt.show()
