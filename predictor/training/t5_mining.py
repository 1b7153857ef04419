"""Spends T5's training on the windows that it still gets wrong."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
from scipy.special import expit

from predictor.t5.config import Config
from predictor.t5.cpu import CpuRuntime
from predictor.t5.weights import Weights
from predictor.training.t5_batches import Window

CANDIDATES_PER_WINDOW = 4
_LEAST_ERROR = 0.02  # Bounds an easy window's weight, for when the int8 copy is out of date.


class Miner:
    """Screens candidates with an int8 copy of the model, at a sixth of the cost of learning from them."""

    def __init__(self, config: Config, quantised: Weights, longest: int, threads: int) -> None:
        self._runtime = CpuRuntime(config, quantised, longest)
        self._threads = threads

    def select(self, candidates: Sequence[Window], random: Random) -> list[Window]:
        """Keep each with a chance that follows its error, and weight it so that the loss stays unbiased."""
        with ThreadPoolExecutor(self._threads) as pool:
            log_odds = list(pool.map(lambda window: self._runtime.log_odds([window.tokens])[0], candidates))
        errors = np.abs(expit(log_odds) - [window.label for window in candidates]) + _LEAST_ERROR
        wanted = max(1, len(candidates) // CANDIDATES_PER_WINDOW)
        chances = errors
        for _ in range(20):
            chances = np.minimum(1.0, chances * wanted / chances.sum())
        # Systematic sampling keeps the step's size steady.
        kept = np.diff(np.floor(np.cumsum([random.random(), *chances]))) > 0
        return [
            window._replace(weight=1 / chance)
            for window, chance, keep in zip(candidates, chances.tolist(), kept, strict=True)
            if keep
        ]
