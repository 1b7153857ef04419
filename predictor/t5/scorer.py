"""Loads T5 for a device, and scores windows of text."""

import ctypes
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Protocol

from safetensors.numpy import load_file

from predictor.errors import PredictorError
from predictor.t5 import weights
from predictor.t5.config import Config
from predictor.t5.vocabulary import Vocabulary
from predictor.windows import windows_of

Device = Literal["auto", "cpu", "cuda"]


class Runtime(Protocol):
    def log_odds(self, windows: Sequence[Sequence[int]], spread: Callable = map) -> list[float]:
        """T5's margin for each window. `spread` is a `map` that may use several CPU cores."""


def _has_gpu() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")  # Importing torch takes seconds, so look for the driver first.
    except OSError:
        return False
    if not find_spec("torch"):
        return False
    import torch

    try:  # A build of torch can see a GPU that it has no kernels for.
        return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").sum())
    except RuntimeError:
        return False


def uses_gpu(device: Device) -> bool:
    found = device != "cpu" and _has_gpu()
    if device == "cuda" and not found:
        raise PredictorError("the device 'cuda' needs an NVIDIA GPU, its driver and a CUDA build of torch")
    return found


class T5Scorer:
    def __init__(self, folder: Path, torch_device: str | None = None) -> None:
        """Runs in int8 on the CPU, or through torch on `torch_device`."""
        self._config = Config.load(folder)
        self.vocabulary = Vocabulary(folder, self._config.instruction)
        stored = load_file(folder / weights.FILE)
        self.runtime: Runtime
        if torch_device:
            from predictor.t5.gpu import TorchRuntime

            self.runtime = TorchRuntime(self._config, weights.dequantise(stored), torch_device)
        else:
            from predictor.t5.cpu import CpuRuntime

            self.runtime = CpuRuntime(self._config, stored, self._config.window + len(self.vocabulary.frame([])))

    def windows(self, text: str, most: int | None = None) -> list[list[int]]:
        """T5's inputs for a normalised text. There are none if it cannot read the text."""
        tokens = self.vocabulary.encode(text)
        if not self.vocabulary.can_read(text, tokens):
            return []
        return [self.vocabulary.frame(window) for window in windows_of(tokens, self._config.window, most)]
