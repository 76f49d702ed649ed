"""
The layers of a network
=======================

How many dimensions does each layer of a classifier use? We train a small network on scikit-learn's
handwritten digits, and follow the images through it.
"""

import intdim
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

images, digits = load_digits(return_X_y=True)
network = MLPClassifier([64] * 4, tol=1e-2, random_state=0).fit(images / 16, digits)

layers = {"pixels": images / 16}
activations = layers["pixels"]
for depth in range(4):
    activations = np.maximum(activations @ network.coefs_[depth] + network.intercepts_[depth], 0)
    layers[f"layer {depth + 1}"] = activations

# %%
# With PyTorch, collect the activations with a forward hook and pass ``output.flatten(1).cpu()``.
# Every layer has 64 features, and the images fill few of them.

results = [intdim.estimate(X) for X in layers.values()]
lower, upper = np.transpose([result.interval for result in results])

_, ax = plt.subplots(layout="constrained")
ax.plot(list(layers), [result.dimension for result in results], "o-", label="estimate")
ax.fill_between(list(layers), lower, upper, alpha=0.2, label="its 90% interval")
ax.plot(
    list(layers), [intdim.TwoNN().fit(X).dimension_ for X in layers.values()], "s-", label="TwoNN"
)
ax.set(ylabel="dimension", ylim=(0, None))
ax.legend()
plt.show()

# %%
# The intervals are wide because the dimension depends on the scale. Each layer has its own unit of
# length, so compare the curves point by point: at each rank, deeper layers have fewer dimensions.

_, ax = plt.subplots(layout="constrained")
for name in ("pixels", "layer 2", "layer 4"):
    curve = intdim.scale_curve(layers[name], n_neighbors=64)
    intdim.plot.scale_curve(curve, ax=ax, label=name)
plt.show()
