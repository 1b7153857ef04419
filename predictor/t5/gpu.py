"""Runs T5 through torch, in length-sorted batches."""

from collections.abc import Callable, Sequence

import torch

from predictor.t5.config import Config
from predictor.t5.network import Network, padded
from predictor.t5.weights import Weights

_FIRST_BATCH = 256


class TorchRuntime:
    """Computes in fp32: T5 overflows in fp16, and the GTX 1080 has no bf16."""

    def __init__(self, config: Config, weights: Weights, device: str) -> None:
        self._device = torch.device(device)
        self._network = Network(
            config, {name: torch.tensor(weight, device=self._device) for name, weight in weights.items()}
        )
        self._batch = _FIRST_BATCH

    @torch.inference_mode()
    def log_odds(self, windows: Sequence[Sequence[int]], spread: Callable = map) -> list[float]:
        waiting = sorted(range(len(windows)), key=lambda index: -len(windows[index]))
        results: dict[int, float] = {}
        while batch := waiting[len(results) : len(results) + self._batch]:
            try:
                log_odds = self._network.log_odds(*padded([windows[index] for index in batch], self._device))
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._batch = len(batch) // 2
            else:
                results.update(zip(batch, log_odds.tolist(), strict=True))
        return [results[index] for index in range(len(windows))]
