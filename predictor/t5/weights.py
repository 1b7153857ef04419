"""T5's weights on disk: int8 matrices with one scale a row, and small fp32 tensors."""

from collections.abc import Mapping

import numpy as np

from predictor.t5.config import HEAD, POSITION_BIAS

FILE = "model.safetensors"
SCALE = ".scale"

Weights = Mapping[str, np.ndarray]


def quantise(weights: Weights) -> dict[str, np.ndarray]:
    stored = {}
    for name, weight in weights.items():
        if weight.ndim == 2 and name not in (HEAD, POSITION_BIAS):
            scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 127
            stored[name] = np.rint(weight / scale[:, None]).astype(np.int8)
            stored[name + SCALE] = scale.astype(np.float32)
        else:
            stored[name] = weight
    return stored


def dequantise(stored: Weights) -> dict[str, np.ndarray]:
    return {
        name: weight * stored[name + SCALE][:, None] if name + SCALE in stored else weight
        for name, weight in stored.items()
        if not name.endswith(SCALE)
    }
