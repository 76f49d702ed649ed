"""Generator networks and matrix manifolds."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit, softmax

from families.measured.simulation import gaussian, simulated


def _dense(rng: Generator, X: np.ndarray, width: int) -> np.ndarray:
    """A linear layer with random weights and biases."""
    inputs = X.shape[-1]
    return X @ rng.normal(0, inputs**-0.5, (inputs, width)) + rng.normal(0, 0.2, width)


def coupling_flow(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Samples of an injective flow of six affine coupling layers: its eight inputs."""
    first, second = np.hsplit(_dense(rng, z, 64), 2)
    for _ in range(6):
        scale, shift = np.hsplit(_dense(rng, np.tanh(_dense(rng, first, 64)), 64), 2)
        first, second = second * np.exp(0.5 * scale) + shift, first
    return np.hstack([first, second])


def variational_decoder(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The mean outputs of a variational autoencoder's ReLU decoder: its 18 inputs."""
    for width in (128, 256):
        z = np.maximum(2**0.5 * _dense(rng, z, width), 0)
    return expit(_dense(rng, z, 500))


def attention_generator(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Twelve tokens from a generator with two blocks of self-attention: its seven inputs."""
    tokens = _dense(rng, z, 12 * 24).reshape(-1, 12, 24) + rng.normal(0, 1, (12, 24))
    for _ in range(2):
        queries, keys, values = np.split(_dense(rng, tokens, 72), 3, axis=-1)
        tokens = tokens + softmax(queries @ keys.mT / 24**0.5, axis=-1) @ values
        tokens = tokens + _dense(rng, np.tanh(_dense(rng, tokens, 48)), 24)
        tokens /= tokens.std(axis=-1, keepdims=True)
    return tokens


def plane_projectors(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """Orthogonal projectors in seven dimensions: a plane, with ten degrees of freedom."""
    tilts = 0.6 * z.reshape(-1, 5, 2)
    basis = np.linalg.qr(np.hstack([np.broadcast_to(np.eye(2), (len(z), 2, 2)), tilts])).Q
    return basis @ basis.mT


def rank_two_matrices(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Matrices of 10 x 12 and rank two: two rows, and how the other eight mix them."""
    rows = rng.normal(0, 1, (2, 12)) + 0.6 * z[:, :24].reshape(-1, 2, 12)
    mixing = rng.normal(0, 0.5, (8, 2)) + 0.3 * z[:, 24:].reshape(-1, 8, 2)
    return np.hstack([rows, mixing @ rows])


def lossless_couplers(_rng: Generator, z: np.ndarray) -> np.ndarray:
    """The unitary matrices of optical three-ports: the nine entries of a Hermitian generator."""
    entries = 0.7 * z.reshape(-1, 3, 3)
    phases, modes = np.linalg.eigh((entries + entries.mT + 1j * (entries - entries.mT)) / 2)
    unitary = (modes * np.exp(1j * phases)[:, None]) @ modes.conj().mT
    return np.hstack([unitary.real, unitary.imag])


FAMILIES = {
    "coupling_flow": simulated(coupling_flow, 8, 3000),
    "variational_decoder": simulated(variational_decoder, 18, 4000, gaussian(0.04, 0.3)),
    "attention_generator": simulated(attention_generator, 7, 2500),
    "plane_projectors": simulated(plane_projectors, 10, 3000),
    "rank_two_matrices": simulated(rank_two_matrices, 40, 4000, gaussian(0.05)),
    "lossless_couplers": simulated(lossless_couplers, 9, 3500),
}
