"""The outputs of generator networks with random weights."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy.special import expit

from families.measured.simulation import eight_bits, simulated


def _weights(rng: Generator, inputs: int, outputs: int) -> np.ndarray:
    return rng.normal(0, inputs**-0.5, (inputs, outputs))


def _upsample_and_convolve(rng: Generator, maps: np.ndarray, channels: int) -> np.ndarray:
    maps = np.pad(maps.repeat(2, axis=1).repeat(2, axis=2), [(0, 0), (1, 1), (1, 1), (0, 0)])
    patches = sliding_window_view(maps, (3, 3), axis=(1, 2))
    kernel = _weights(rng, 9 * maps.shape[-1], channels)
    return np.tensordot(patches, kernel.reshape(-1, 3, 3, channels), axes=3)


def convolutional_generator(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The 16 x 16 colour images of an upsampling convolutional generator: its ten inputs."""
    maps = (z @ _weights(rng, 10, 256) + rng.normal(0, 0.3, 256)).reshape(-1, 4, 4, 16)
    for channels in (6, 3):
        maps = _upsample_and_convolve(rng, np.maximum(maps, 0.2 * maps), channels)
    return np.tanh(1.5 * maps)


def modulated_siren(rng: Generator, z: np.ndarray) -> np.ndarray:
    """Images from a sine network of pixel coordinates: the five inputs that shift its phases."""
    pixels = np.indices((20, 20)).reshape(2, -1).T / 10 - 1
    hidden = 3 * pixels
    for _ in range(2):
        shifts = 0.5 * z @ _weights(rng, 5, 16) + rng.uniform(-np.pi, np.pi, 16)
        hidden = np.sin(hidden @ _weights(rng, hidden.shape[-1], 16) + shifts[:, None])
    return expit(2 * hidden @ _weights(rng, 16, 1))


def gated_decoder(rng: Generator, z: np.ndarray) -> np.ndarray:
    """The embeddings from a SwiGLU decoder with a few outsized channels: its 36 inputs."""
    hidden = z
    for width in (256, 384):
        gate, value = (
            0.7 * hidden @ _weights(rng, hidden.shape[1], width) + rng.normal(0, 1, width)
            for _ in range(2)
        )
        hidden = gate * expit(gate) * value
    offsets = rng.normal(0, 15, 512) * (rng.random(512) < 0.01)
    return hidden @ _weights(rng, 384, 512) * rng.lognormal(0, 0.3, 512) + offsets


def _bfloat16(_rng: Generator, X: np.ndarray) -> np.ndarray:
    mantissas, exponents = np.frexp(X)
    return np.ldexp(np.round(256 * mantissas) / 256, exponents)


FAMILIES = {
    "convolutional generator": simulated(convolutional_generator, 10, 1500),
    "modulated SIREN": simulated(modulated_siren, 5, 1200, eight_bits),
    "gated decoder": simulated(gated_decoder, 36, 4000, _bfloat16),
}
