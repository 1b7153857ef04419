"""Quantises trained weights, saves them, and measures what that cost."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from sklearn.metrics import roc_auc_score
from torch import Tensor

from predictor.t5.config import Config
from predictor.t5.network import Network, padded
from predictor.t5.scorer import Runtime
from predictor.t5.vocabulary import FILE as VOCABULARY_FILE
from predictor.t5.vocabulary import Vocabulary
from predictor.t5.weights import FILE as WEIGHTS_FILE
from predictor.t5.weights import Weights, quantise
from predictor.training.t5_batches import Window

_BATCH = 16


@torch.no_grad()
def export(config: Config, weights: Mapping[str, Tensor], sample: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
    """Quantised weights, evened out on the windows in `sample`.

    A few of T5's channels are far larger than the rest, and would use up the range of int8.
    Each is scaled down where it is made and up where it is read (as in SmoothQuant), which
    leaves the function as it was.
    """
    weights = {name: weight.detach().cpu().clone() for name, weight in weights.items()}
    peaks: dict[str, Tensor] = {}

    def observe(name: str, inputs: Tensor) -> None:
        peak = inputs.abs().flatten(0, -2).amax(0)
        peaks[name] = torch.maximum(peaks.get(name, peak), peak)

    network = Network(config, weights, observe)
    for start in range(0, len(sample), _BATCH):
        network.log_odds(*padded(sample[start : start + _BATCH], torch.device("cpu")))

    def even_out(maker: str, readers: list[str]) -> None:
        peak = peaks[readers[0]]
        peak = peak.clamp(min=max(peak.median().item(), 0.02 * peak.mean().item(), 1e-6))
        read = torch.cat([weights[f"{reader}.weight"] for reader in readers]).abs().amax(0).clamp(min=1e-6)
        factor = (peak / read).sqrt()
        factor /= factor.median()
        made = weights[f"{maker}.weight"]
        made /= factor[:, None] if made.ndim == 2 else factor
        for reader in readers:
            weights[f"{reader}.weight"] *= factor

    for name in peaks:
        module, _, part = name.rpartition(".")
        if part == "o":
            even_out(f"{module}.v", [name])
        elif part == "wo":
            even_out(f"{module}.wi_1" if config.gated else f"{module}.wi", [name])
    for layer in dict.fromkeys(name.rsplit(".", 2)[0] for name in peaks):
        even_out(
            f"{layer}.layer_norm", [name for name in peaks if name.startswith(f"{layer}.") and not name.endswith("o")]
        )
    return quantise({name: weight.numpy() for name, weight in weights.items()})


def save_t5(folder: Path, config: Config, weights: Weights, vocabulary: Vocabulary) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    config.save(folder)
    (folder / VOCABULARY_FILE).write_bytes(vocabulary.pieces.serialized_model_proto())
    (folder / WEIGHTS_FILE).write_bytes(save(dict(weights)))


def quantisation_cost(full: Runtime, quantised: Runtime, windows: Sequence[Window]) -> dict[str, float]:
    labels = [window.label for window in windows]
    before, after = (np.array(runtime.log_odds([window.tokens for window in windows])) for runtime in (full, quantised))
    figures = {
        "windows": len(windows),
        "auc_fp32": roc_auc_score(labels, before),
        "auc_int8": roc_auc_score(labels, after),
        "mean_log_odds_change": np.abs(after - before).mean().item(),
        "largest_log_odds_change": np.abs(after - before).max().item(),
    }
    return {name: round(value, 4) for name, value in figures.items()}
