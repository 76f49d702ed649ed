"""Write Auto's networks, python/intdim/_tables/networks.npz.

It measures random data sets, and trains networks to pick the true dimension among the candidates.
Both are kept in a cache, so a run that is stopped goes on where it was. Empty the
cache after any change to the code.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import intdim
import numpy as np
import random_manifolds
from intdim._auto.features import CANDIDATES, features, network_for
from intdim._auto.measurements import Measurements
from intdim._context import Context
from intdim._search.cleaning import find_neighborhoods
from intdim._search.search import Search
from intdim._search.ties import is_lattice
from intdim._tables import balls, networks
from joblib import Memory, Parallel, delayed
from numpy.random import Generator
from scipy.special import softmax
from tqdm import tqdm

SEED = 1905
N_BATCHES, N_HARD_BATCHES, SETS_PER_BATCH = 360, 80, 50
N_NEIGHBORS, NEIGHBOR_RANGE = 20, (4, 50)
#: For each kind of input: the number of networks, their width, and the passes over the examples.
PLANS = {"patches": (4, 96, 26), "radii": (2, 48, 14), "ranks": (2, 32, 14)}
N_NEGATIVE_SAMPLES, STEP_SIZE, LEARNING_RATE, WEIGHT_DECAY = 32, 64, 5e-3, 0.1

Example = tuple[Measurements, float, list[str]]


def measure_batch(batch: int) -> list[Example]:
    is_hard = batch >= N_BATCHES - N_HARD_BATCHES
    draw = random_manifolds.draw_hard if is_hard else random_manifolds.draw
    generators = (np.random.default_rng([SEED, batch, i]) for i in range(SETS_PER_BATCH))
    return [example for rng in generators for example in measure_one(draw(rng), rng)]


def measure_one(sample: random_manifolds.Sample, rng: Generator) -> Iterator[Example]:
    """One data set, seen as each kind of input, and through lists of two lengths."""
    n_distinct = len(np.unique(sample.X @ rng.random(sample.X.shape[1])))
    longest = n_distinct - 1 - 2 * sample.search.get("theiler", 0)
    if longest < 9:
        return
    other = round(np.clip(rng.lognormal(np.log(14), 0.6), *NEIGHBOR_RANGE))
    lengths = [min(k, longest) for k in (N_NEIGHBORS, other)]
    graph = intdim.neighbor_graph(sample.X, max(*lengths, 5), n_jobs=1, **sample.search)
    dimension = sample.dimension or effective_dimension(graph, rng)
    if dimension is None:
        return
    with Context(1, "Measurements") as context:
        neighborhoods = find_neighborhoods(Search(), graph, 1, N_NEIGHBORS, "auto", context)
        full = Measurements.of(neighborhoods.nearest(lengths[rng.random() < 0.15]), rng, context)
        yield full, dimension, sample.recipe
        bare = replace(neighborhoods, graph=replace(neighborhoods.graph, _points=None))
        lists = Measurements.of(bare.nearest(lengths[1]), rng, context)
        yield lists, dimension, sample.recipe
        yield replace(lists, radii=None), dimension, sample.recipe


def effective_dimension(graph: intdim.NeighborGraph, rng: Generator) -> float | None:
    """The dimension of a ball with the same distance ratios, give or take 15%."""
    k = min(graph.n_neighbors - 1, 10)
    references = balls.look_up(graph.n_points, k, balls.MAX_DIMENSION)
    if references is None or is_lattice(graph.distances):
        return None
    fit = intdim.MiND_ML(k, fractional=True, max_dimension=balls.MAX_DIMENSION, n_jobs=1).fit(graph)
    dimension = balls.MIN_DIMENSION + np.abs(references[:, 0] - fit.dimension_).argmin()
    return round(dimension * rng.lognormal(0, 0.15))


def choose_negative_samples(
    measurements: Measurements, dimension: float, rng: Generator
) -> tuple[np.ndarray, ...]:
    """The true candidate, then a sample of the others; and the log weight of each in the softmax.

    Likely negative samples are drawn more often, and weigh less in proportion.
    """
    truth = np.abs(CANDIDATES - dimension).argmin()
    is_whole = CANDIDATES % 1 == 0
    appeal = np.where(is_whole, 1 / CANDIDATES, 0.06 if is_whole[truth] else 0.4)
    appeal /= 0.03 + np.log(CANDIDATES / dimension) ** 2
    for spectrum in measurements.patches.spectra if measurements.patches else ():
        appeal[np.flatnonzero(is_whole)[: len(spectrum.votes)]] += spectrum.votes
    appeal[truth] = 0
    probabilities = appeal
    for _ in range(30):
        probabilities = np.minimum(probabilities * N_NEGATIVE_SAMPLES / probabilities.sum(), 1)
    marks = np.arange(N_NEGATIVE_SAMPLES) + rng.random()
    marks = marks * probabilities.sum() / N_NEGATIVE_SAMPLES
    negatives = np.searchsorted(np.cumsum(probabilities), marks)
    return CANDIDATES[np.append(truth, negatives)], np.append(0, -np.log(probabilities[negatives]))


def tabulate(name: str, examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    """Features with the axes example, candidate and feature; and the candidates' log weights."""
    rng = np.random.default_rng(SEED)
    inputs, log_weights = [], []
    for measurements, dimension, _ in examples:
        if network_for(measurements) != name:
            continue
        candidates, weights = choose_negative_samples(measurements, dimension, rng)
        inputs.append(features(measurements, candidates).astype(np.float32))
        log_weights.append(weights)
    return np.array(inputs), np.array(log_weights, dtype=np.float32)


def gradients(layers: list[np.ndarray], inputs: np.ndarray, log_weights: np.ndarray) -> list:
    """Of the cross-entropy, where the first candidate is true. `layers` alternates W and b."""
    values = [inputs.reshape(-1, inputs.shape[-1])]
    for weights, biases in zip(layers[:-2:2], layers[1:-2:2], strict=True):
        values.append(np.maximum(values[-1] @ weights + biases, 0))
    error = softmax((values[-1] @ layers[-2]).reshape(log_weights.shape) + log_weights, axis=1)
    error[:, 0] -= 1
    error = error.reshape(-1, 1) / len(inputs)
    result = []
    for depth in reversed(range(len(values))):
        result[:0] = values[depth].T @ error, error.sum(axis=0, keepdims=True)
        if depth:
            error = np.dot(error, layers[2 * depth].T) * (values[depth] > 0)
    return result


def train(name: str, member: int, inputs: np.ndarray, log_weights: np.ndarray) -> list[np.ndarray]:
    """One network, by AdamW with a learning rate that falls to 0."""
    _, width, n_passes = PLANS[name]
    rng = np.random.default_rng([SEED, member])
    mean = inputs.mean(axis=(0, 1), dtype=float).astype(np.float32)
    scale = inputs[::7].std(axis=(0, 1), dtype=float).astype(np.float32) + np.float32(0.01)
    layers = []
    for shape in pairwise([len(mean), *[width] * (networks.N_LAYERS - 1), 1]):
        layers += [rng.normal(0, shape[0] ** -0.5, shape), np.zeros((1, shape[1]))]
    layers = [layer.astype(np.float32) for layer in layers]
    momenta, second_moments = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    order = np.concatenate([rng.permutation(len(inputs)) for _ in range(n_passes)])
    steps = np.array_split(order, len(order) // STEP_SIZE)
    for done, step in enumerate(steps):
        rate = LEARNING_RATE * min(done / 200, 1 - done / len(steps))
        slopes = gradients(layers, (inputs[step] - mean) / scale, log_weights[step])
        for layer, slope, momentum, second_moment in zip(
            layers, slopes, momenta, second_moments, strict=True
        ):
            momentum += 0.1 * (slope - momentum)
            second_moment += 0.01 * (slope**2 + 1e-16 - second_moment)
            layer -= rate * (momentum / np.sqrt(second_moment) + WEIGHT_DECAY * layer)
    # The first layer takes over the standardisation.
    layers[0] /= scale[:, None]
    layers[1] -= mean @ layers[0]
    return layers


def write(batches: list[list[Example]], memory: Memory) -> None:
    table = {}
    cached_train = memory.cache(train, ignore=["inputs", "log_weights"])
    for name, (n_members, _, _) in PLANS.items():
        tables = Parallel(-1)(delayed(tabulate)(name, batch) for batch in batches)
        inputs, log_weights = map(np.concatenate, zip(*tables, strict=True))
        tasks = (delayed(cached_train)(name, i, inputs, log_weights) for i in range(n_members))
        stacks = [np.array(stack) for stack in zip(*Parallel(-1)(tasks), strict=True)]
        table[f"{name}/range"] = np.array([inputs.min(axis=(0, 1)), inputs.max(axis=(0, 1))])
        for layer in range(networks.N_LAYERS):
            table[f"{name}/weights{layer}"], table[f"{name}/biases{layer}"] = stacks[2 * layer :][
                :2
            ]
    np.savez(Path(__file__).parents[1] / "python/intdim/_tables/networks.npz", **table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="a folder outside the repository")
    memory = Memory(parser.parse_args().cache, verbose=0)
    tasks = (delayed(memory.cache(measure_batch))(batch) for batch in range(N_BATCHES))
    write(list(tqdm(Parallel(-1, return_as="generator")(tasks), total=N_BATCHES)), memory)


if __name__ == "__main__":
    main()
