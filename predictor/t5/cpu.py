"""Runs T5 on a CPU in int8, without torch."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from predictor.t5.config import EMBEDDING, POSITION_BIAS, Config
from predictor.t5.graph import build_session
from predictor.t5.weights import SCALE, Weights

_REMEMBERED_WINDOWS = 8192


class CpuRuntime:
    """Safe to call from several threads; each call uses one core."""

    def __init__(self, config: Config, weights: Weights, longest: int) -> None:
        self._session = build_session(config, weights)
        self._embedding, self._scale = weights[EMBEDDING], weights[EMBEDDING + SCALE][:, None]
        self._bias = np.ascontiguousarray(
            weights[POSITION_BIAS][config.position_buckets(longest)].transpose(2, 0, 1)[None]
        )
        self._recall = lru_cache(_REMEMBERED_WINDOWS)(self._run)

    def log_odds(self, windows: Sequence[Sequence[int]], spread: Callable = map) -> list[float]:
        """Windows run one by one: in a batch they would share a quantisation scale and move each other."""
        return list(spread(self._recall, [np.array(window, np.int32).tobytes() for window in windows]))

    def _run(self, window: bytes) -> float:
        tokens = np.frombuffer(window, np.int32)
        length = len(tokens)
        inputs = {
            "embedded": self._embedding[tokens] * self._scale[tokens],
            "bias": np.ascontiguousarray(self._bias[:, :, :length, :length]),
        }
        return float(self._session.run(None, inputs)[0].item())
