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
# With PyTorch, collect the activations with a forward hook, and pass them as they are. Every layer
# has 64 features, and the images fill few of them.

result = intdim.profile(layers)
print(result)

intdim.plot.profile({"estimate": result, "TwoNN": intdim.profile(layers, "TwoNN")})
plt.show()

# %%
# Where `kind` changes, so does the scale at which `estimate` reads, and its line can jump. The
# scale curves show the trend. Each layer has its own unit of length, so compare them point by
# point: at each rank, deeper layers have fewer dimensions.

_, ax = plt.subplots(layout="constrained")
for name in ("pixels", "layer 2", "layer 4"):
    curve = intdim.scale_curve(layers[name], n_neighbors=64)
    intdim.plot.scale_curve(curve, ax=ax, label=name)
plt.show()
