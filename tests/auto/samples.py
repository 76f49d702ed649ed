"""Data of known dimension that resembles measurements, and checks of a result."""

import numpy as np
from scipy import sparse
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit
from scipy.stats import ortho_group


def covers(result, *dimensions):
    return all(result.interval[0] <= dimension <= result.interval[1] for dimension in dimensions)


def assert_right(result, dimension):
    assert abs(result.dimension / dimension - 1) <= 0.15, result
    assert covers(result, dimension), result


def note_with(result, words):
    [note] = [note for note in result.notes if words in note]
    return note


def rod(rng, sigma=1.0, n_columns=30):
    """A segment under noise of `sigma` in each column, far wider than its rows' spacing."""
    direction = ortho_group.rvs(n_columns, random_state=rng)[0]
    return rng.uniform(-15, 15, (1800, 1)) * direction + rng.normal(0, sigma, (1800, n_columns))


def sheet_under_unequal_noise(rng):
    u, v = rng.uniform(-2, 2, (2, 2500))
    sheet = np.c_[u, v, np.sin(u) * np.cos(v)] @ rng.normal(size=(3, 40))
    return sheet + rng.normal(size=sheet.shape) * rng.lognormal(-0.7, 0.6, 40)


def tuned_neurons(rng, n_angles=1, n_neurons=70):
    """Spike counts. Each neuron prefers one value of each angle."""
    offsets = rng.uniform(0, 2 * np.pi, (3000, 1, n_angles)) - rng.uniform(
        0, 2 * np.pi, (n_neurons, n_angles)
    )
    return rng.poisson(0.3 + 6 * np.exp(2 * (np.cos(offsets) - 1).mean(axis=2)))


def smoothed_spikes(rng):
    """A ring of neurons in time order, whose noise stays alike for a few rows."""
    angle = np.cumsum(gaussian_filter1d(rng.normal(0, 0.6, 3500), 4))
    rates = 0.1 + 2.5 * np.exp(2.5 * (np.cos(angle[:, None] - rng.uniform(0, 2 * np.pi, 60)) - 1))
    return gaussian_filter1d(np.sqrt(rng.poisson(rates)), 1.5, axis=0)


def sparse_counts(rng):
    """Four variables drive the log rates."""
    drive = rng.normal(size=(3000, 4)) @ rng.normal(0, 0.35, (4, 400))
    return sparse.csr_array(rng.poisson(0.4 * np.exp(drive)))


def log_normalised_cells(rng, n_programmes=2):
    drive = rng.uniform(-1, 1, (1800, n_programmes)) @ rng.normal(0, 0.7, (n_programmes, 800))
    shares = np.exp(rng.normal(size=800) + drive)
    counts = rng.poisson(shares / shares.sum(1, keepdims=True) * rng.lognormal(8, 0.4, (1800, 1)))
    return np.log1p(3000 * counts / counts.sum(axis=1, keepdims=True))


def ratings(rng):
    """Four traits, each behind twelve items on a scale of five."""
    answers = 0.75 * np.repeat(rng.normal(size=(1500, 4)), 12, axis=1)
    return np.digitize(answers + rng.normal(0, 0.65, answers.shape), [-1.3, -0.4, 0.4, 1.3])


def _layer(rng):
    return expit(rng.normal(size=(2000, 5)) @ rng.normal(0, 0.4, (5, 100)))


def dim_pixels(rng):
    """Five variables, in the lowest few levels of 8 bits."""
    return np.round(6 * _layer(rng)).astype(np.uint8)


def bfloat16(rng):
    """Five variables on a large offset, with 8 significant bits."""
    bits = (20 + _layer(rng)).astype(np.float32).view(np.uint32)
    return (bits & 0xFFFF0000).view(np.float32)


def embedding(rng, n_rows=2000, n_columns=300, power=0.7):
    return rng.normal(size=(n_rows, n_columns)) * (np.arange(n_columns) + 5.0) ** -power
