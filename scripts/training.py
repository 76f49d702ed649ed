"""Training one of `Auto`'s networks on measured examples."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from intdim._tables.networks import (
    ERROR_UNIT,
    OPTIONAL,
    SHIFT_UNIT,
    forward,
    joined,
    parted,
    standardized,
)
from labels import Case
from sklearn.cluster import MiniBatchKMeans
from torch.nn.functional import log_softmax
from torch.nn.utils.rnn import pad_sequence

STEP_SIZE, LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 64, 3e-3, 0.15, 0.03
#: So often the evened view is hidden, as `standardize=False` hides it.
UNEVENED = 0.08
#: The weight of the loss that tells a near miss from a far one.
NEARNESS = 1.0
#: The fraction of the training that counts as novel, by its distance from so many prototypes.
NOVEL, N_PROTOTYPES = 0.003, 400


class Plan(NamedTuple):
    """The networks for one kind of input."""

    n_members: int
    width: int
    n_passes: int


@dataclass
class Inputs:
    """The names of some features; and their least and greatest value, mean and scale."""

    names: list[str]
    statistics: np.ndarray

    @classmethod
    def of(cls, names: list[str], values: np.ndarray) -> "Inputs":
        values = values.astype(np.float32)
        mean, scale = values.mean(axis=0, dtype=float), values.std(axis=0, dtype=float) + 0.01
        statistics = np.array([values.min(axis=0), values.max(axis=0), mean, scale], np.float32)
        return cls(names, statistics)

    def prototypes(self, values: np.ndarray) -> tuple[np.ndarray, float]:
        """Typical standardised `values`, and the distance from them within which nearly all lie.

        Optional features are NaN, since they must not count.
        """
        _, _, mean, scale = self.statistics
        is_optional = np.char.startswith(self.names, OPTIONAL)
        offsets = (values - mean) / scale * ~is_optional
        clusters = MiniBatchKMeans(N_PROTOTYPES, batch_size=4096, random_state=0).fit(offsets)
        reach = np.quantile(clusters.transform(offsets).min(axis=1), 1 - NOVEL)
        return np.where(is_optional, np.nan, clusters.cluster_centers_), reach

    def standardized(self, values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(standardized(values.astype(np.float32), self.statistics)).half()

    def thinned(self, values: torch.Tensor, is_unevened: torch.Tensor) -> torch.Tensor:
        """With some features of each case at their mean."""
        is_optional = torch.from_numpy(np.char.startswith(self.names, OPTIONAL))
        is_dropped = torch.rand(len(values), 1, len(self.names)) < DROPOUT
        return values.float().mul_((~(is_dropped | is_unevened & is_optional)).float())


def new_layers(n_summary: int, n_table: int, width: int) -> dict[str, torch.Tensor]:
    shapes = {"summary": (n_summary, width), "table": (n_table, width)}
    for name in ("context1", "context2", "context3", "hidden1", "hidden2", "hidden3"):
        shapes[name] = width, width
    shapes |= {"pooled1": (width, width), "pooled2": (width, width)}
    shapes |= {"scores": (width, 2), "overall": (width, 5)}
    layers = {name: torch.randn(shape) * 0.5 * shape[0] ** -0.5 for name, shape in shapes.items()}
    layers |= {f"{name}.bias": torch.zeros(1, shape[1]) for name, shape in shapes.items()}
    return {name: layer.requires_grad_() for name, layer in layers.items()}


def loss(layers: dict, cases: list[Case], summary: Inputs, table: Inputs) -> torch.Tensor:
    def padded(arrays: list) -> torch.Tensor:
        return pad_sequence([torch.as_tensor(array) for array in arrays], batch_first=True)

    summaries, tables, candidates, dimensions, kinds, shifts = zip(*cases, strict=True)
    candidates, kinds = padded(candidates).float(), padded(kinds)
    hidden = torch.rand(len(cases), 1, 1) < UNEVENED
    mask = torch.where(candidates > 0, 0, -1e4)[..., None]
    inputs = (
        summary.thinned(padded(summaries)[:, None], hidden),
        table.thinned(padded(tables), hidden),
    )
    scores = forward(layers, *inputs, mask, torch.relu, torch.amax)
    of_candidates, of_kinds = parted(log_softmax(joined(scores, torch.cat), 1))

    misses = (candidates.clamp(min=0.1) / torch.tensor(dimensions).float()[:, None]).log().abs()
    of_truth = of_candidates[torch.arange(len(cases)), misses.argmin(1)]
    total = -(kinds * torch.cat([of_truth, of_kinds], 1)).sum(1)
    # The probability within about 10% of the truth. Near misses cost users little.
    near = (of_candidates.logsumexp(2) - (misses / 0.1) ** 2 / 2).logsumexp(1)
    total -= NEARNESS * kinds[:, :2].sum(1) * near
    shift, log_error = scores.fraction.T
    deviations = (SHIFT_UNIT * shift - torch.tensor(shifts).float()).abs() / (
        ERROR_UNIT * log_error.exp()
    )
    return (total + kinds[:, 2] * (deviations + log_error)).mean()


def train(
    cases: list[Case], summary: Inputs, table: Inputs, plan: Plan, seed: int
) -> dict[str, np.ndarray]:
    """By AdamW, with a learning rate that falls to 0. It uses up `cases`."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(seed)
    layers = new_layers(len(summary.names), len(table.names), plan.width)
    # In place, since the tables fill gigabytes.
    for at, case in enumerate(cases):
        cases[at] = case._replace(
            summary=summary.standardized(case.summary), table=table.standardized(case.table)
        )
    optimizer = torch.optim.AdamW(
        layers.values(), LEARNING_RATE, (0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True
    )
    lengths, steps = np.array([len(case.candidates) for case in cases]), []
    for _ in range(plan.n_passes):
        # Cases with about as many candidates share a step, so that little is padding.
        order = np.argsort(lengths * rng.lognormal(0, 0.15, len(cases)))
        parts = np.array_split(order, len(order) // STEP_SIZE)
        steps += [parts[at] for at in rng.permutation(len(parts))]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min(done / 200, 1 - done / len(steps))
    )
    for step in steps:
        optimizer.zero_grad()
        loss(layers, [cases[at] for at in step], summary, table).backward()
        torch.nn.utils.clip_grad_norm_(layers.values(), 2.0)
        optimizer.step()
        schedule.step()
    return {name: layer.detach().numpy() for name, layer in layers.items()}
