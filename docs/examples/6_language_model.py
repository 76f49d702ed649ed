"""
The layers of a language model
==============================

`~intdim.profile` takes a transformer's ``hidden_states`` as they come. Three choices change the
picture: how tokens become rows, whether padding counts, and whether the first token does. This
script needs ``torch`` and ``transformers``, and downloads DistilGPT2 (350 MB).
"""

import re
from pydoc_data.topics import topics

import intdim
import matplotlib.pyplot as plt
import torch
from transformers import AutoModel, AutoTokenizer

manual = " ".join(" ".join(topics.values()).split())
texts = sorted(set(re.findall(r"(?<=\. )[A-Z][a-z][A-Za-z ,]{30,160}\.", manual)))

tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")
tokenizer.pad_token = tokenizer.eos_token
inputs = tokenizer(texts, padding=True, truncation=True, max_length=24, return_tensors="pt")
model = AutoModel.from_pretrained("distilbert/distilgpt2")
with torch.no_grad():
    layers = model(**inputs, output_hidden_states=True).hidden_states
mask = inputs["attention_mask"]

by_token = intdim.profile(layers, mask=mask)
print(by_token)

# %%
# Pooling
# -------
#
# A token's nearest neighbours are mostly the same word in other texts, so all tokens together
# measure how much context changes a word. That grows with depth. In layer 0 only the position
# differs. A row for each text measures the variety of the texts instead.
#
# The bands are wide because the kind is "effective": the dimension depends on the scale and on the
# number of rows. Compare layers with each other, and not with a profile of other texts.

pools = {pool: intdim.profile(layers, mask=mask, pool=pool) for pool in ("mean", "last")}
intdim.plot.profile({"all tokens": by_token, **pools}).set_xlabel("layer")
plt.show()

# %%
# Padding
# -------
#
# The states of padding are no part of any text. Without the mask they count as tokens, and they
# enter every mean, so both profiles take another shape.

padded = {pool: intdim.profile(layers, pool=pool) for pool in ("tokens", "mean")}
_, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
intdim.plot.profile({"masked": by_token, "with padding": padded["tokens"]}, ax=left)
intdim.plot.profile({"masked": pools["mean"], "with padding": padded["mean"]}, ax=right)
left.set(title="all tokens", xlabel="layer")
right.set(title="the mean", xlabel="layer")
plt.show()

# %%
# The first token
# ---------------
#
# In the middle layers, GPT-2 gives the first token a far longer vector than any other. A mean then
# mostly tells how many tokens the text has, and reads too few dimensions. Mask that token out.

lengths = layers[3].norm(dim=2)
print(f"The first token is {lengths[:, 0].median() / lengths[:, 1:].median():.0f} times as long.")

later = mask.clone()
later[:, 0] = 0
without_first = intdim.profile(layers, mask=later, pool="mean")
means = {"with the first token": pools["mean"], "without": without_first}
intdim.plot.profile(means).set(title="the mean", xlabel="layer")
plt.show()
