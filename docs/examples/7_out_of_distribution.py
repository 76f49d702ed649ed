"""
Out-of-distribution scores
==========================

Seen from a row that lies off the data, all neighbours are about equally far, which reads as many
dimensions. Here the reference is sentences from Python's manual, and the queries come from that
manual and from two others. This script needs ``torch`` and ``transformers``, and downloads
all-MiniLM-L6-v2 (90 MB).
"""

import inspect
import re
from pydoc_data.topics import topics
from types import ModuleType

import intdim
import matplotlib.pyplot as plt
import numpy as np
import scipy.stats
import sklearn.datasets
import torch
from sklearn.metrics import roc_auc_score
from transformers import AutoModel, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
model = AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
rng = np.random.default_rng(0)


def sentences(text: str) -> list[str]:
    found = re.findall(r"(?<=\. )[A-Z][^.*=|>]{30,160}\.", " ".join(text.split()))
    return rng.permutation(sorted(set(found))).tolist()


def docstrings(module: ModuleType) -> str:
    return " ".join(inspect.getdoc(getattr(module, name)) or "" for name in module.__all__)


@torch.no_grad()
def embed(texts: list[str]) -> torch.Tensor:
    """The sum over the tokens, which under the cosine metric is as good as their mean."""
    inputs = tokenizer(texts, padding=True, truncation=True, max_length=32, return_tensors="pt")
    return (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(dim=1)


manual = sentences(" ".join(topics.values()))
queries = {
    "Python's manual, held out": manual[:200],
    "sklearn.datasets": sentences(docstrings(sklearn.datasets))[:200],
    "scipy.stats": sentences(docstrings(scipy.stats))[:200],
}

# %%
# A `~intdim.Reference` is prepared once, and serves any number of batches. ``smoothing=0`` gives
# each query its raw score.

reference = intdim.Reference(embed(manual[200:]), metric="cosine")
scores = {
    name: intdim.local_dimension(embed(texts), reference=reference, smoothing=0)
    for name, texts in queries.items()
}

# %%
# Take the threshold from rows that were held out of the reference. This one flags 5% of them.

(_, usual), *others = scores.items()
threshold = np.quantile(usual, 0.95)
for name, foreign in others:
    area = roc_auc_score([0] * len(usual) + [1] * len(foreign), np.r_[usual, foreign])
    print(f"{name}: {np.mean(foreign > threshold):.0%} flagged, AUC {area:.2f}")

_, ax = plt.subplots(layout="constrained")
for name, values in scores.items():
    ax.hist(values, np.geomspace(2, 200, 40), alpha=0.55, label=name)
ax.axvline(threshold, color="black", linestyle="--", label="threshold")
ax.set(xscale="log", xlabel="raw score", ylabel="sentences")
ax.legend()
plt.show()

# %%
# The score has no unit, so it does not depend on how dense the data is around a query. Where the
# density is even, the distance to the nearest row separates as well, or better.
