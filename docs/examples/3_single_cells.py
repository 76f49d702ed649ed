"""
Single-cell counts and cell types
=================================

Counting noise gives each gene a dimension of its own. These counts are simulated, so that the truth
is known: one cell type varies along one programme, and another along three.
"""

import intdim
import matplotlib.pyplot as plt
import numpy as np
from anndata import AnnData
from sklearn.decomposition import PCA

rng = np.random.default_rng(0)
n_genes = 500


def simulate(n_programmes: int, n_cells: int = 1500) -> np.ndarray:
    """Poisson counts of one cell type, at a depth that varies from cell to cell."""
    states = rng.uniform(-1, 1, (n_cells, n_programmes))
    loadings = rng.normal(0, 0.6, (n_programmes, n_genes))
    weights = np.exp(rng.normal(0, 0.5, n_genes) + states @ loadings)
    depths = rng.lognormal(np.log(10_000), 0.3, (n_cells, 1))
    return rng.poisson(depths * weights / weights.sum(axis=1, keepdims=True))


counts = np.vstack([simulate(1), simulate(3)])

# %%
# The usual steps remove the depth, even out the variances, and keep the leading components. With
# Scanpy, that is ``intdim.estimate(adata, key="X_pca")``.


def normalize(counts: np.ndarray) -> np.ndarray:
    return np.log1p(10_000 * counts / counts.sum(axis=1, keepdims=True))


logs = normalize(counts)
components = PCA(10, random_state=0).fit_transform(logs)

for name, X in {"counts": counts, "logarithms": logs, "10 components": components}.items():
    first, second = (intdim.estimate(cells).dimension for cells in np.split(X, 2))
    two_nn = intdim.TwoNN().fit(X).dimension_
    print(f"{name}: estimate reads {first:g} and {second:g}, and TwoNN {two_nn:.1f} for both")

# %%
# TwoNN measures noise, since a cell's nearest neighbours differ by little else. The scale curve of
# each type levels off at its number of programmes, until the type's own extent lowers it.

types = dict(zip(["one programme", "three"], np.split(components, 2), strict=True))
_, ax = plt.subplots(layout="constrained")
for name, cells in types.items():
    intdim.plot.scale_curve(intdim.scale_curve(cells, n_neighbors=512), ax=ax, label=name)
plt.show()

# %%
# Where noise hides the signal, as in the first type, a cell's value counts the components that rise
# above it in a large patch. In the second type noise is weaker, and lifts the values to about 4.

values = np.concatenate([intdim.local_dimension(cells) for cells in types.values()])
intdim.plot.local_dimension(components, values)
plt.show()

# %%
# Cell types
# ----------
#
# ``groups=`` splits an AnnData by a column of ``obs``. Bias depends on the number of cells, so all
# types are read at the size of the smallest. One with too few cells is left out, with its reason.

truth = {"A": (1, 1500), "B": (2, 400), "C": (3, 2000), "D": (5, 700), "rare": (2, 15)}
adata = AnnData(normalize(np.vstack([simulate(*each) for each in truth.values()])))
adata.obs["cell type"] = np.repeat(list(truth), [n_cells for _, n_cells in truth.values()])
adata.obsm["X_pca"] = PCA(30, random_state=0).fit_transform(adata.X)

by_type = intdim.profile(adata, groups="cell type", key="X_pca")
print(by_type)

by_two_nn = intdim.profile(adata, "TwoNN", groups="cell type", key="X_pca")
ax = intdim.plot.profile({"estimate": by_type, "TwoNN": by_two_nn})
n_programmes = [count for count, _ in truth.values()]
ax.plot(n_programmes, "k_", markersize=45, label="programmes")
ax.set_xlabel("cell type")
ax.legend(markerscale=0.6)
plt.show()
