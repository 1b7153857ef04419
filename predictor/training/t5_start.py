"""The weights that T5's training starts from."""

from dataclasses import replace
from pathlib import Path

import torch
from safetensors.numpy import load_file as load_arrays
from safetensors.torch import load_file
from torch import Tensor

from predictor.errors import InputError
from predictor.manifest import T5, Manifest
from predictor.t5 import vocabulary
from predictor.t5.config import EMBEDDING, HEAD, Config
from predictor.t5.weights import FILE as WEIGHTS_FILE
from predictor.t5.weights import dequantise
from predictor.training.recipe import T5Recipe

_FILES = ["config.json", "model.safetensors", vocabulary.FILE]
_NEW_HEAD_SIZE = 0.05


def find_checkpoint(name: str) -> Path:
    """A folder as transformers saves it, or a download of that name from Hugging Face."""
    folder = Path(name)
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        try:
            folder = Path(snapshot_download(name, allow_patterns=_FILES))
        except (OSError, ValueError) as error:
            raise InputError(f"{name} is no folder, and downloading it failed: {str(error).splitlines()[0]}") from error
    if missing := [file for file in _FILES if not (folder / file).is_file()]:
        raise InputError(f"the checkpoint {name} has no {' and no '.join(missing)}")
    return folder


def pretrained(folder: Path, recipe: T5Recipe, seed: int) -> tuple[Config, dict[str, Tensor]]:
    """The weights that one decoder step uses, with a new two-word head."""
    config = Config.load(folder)
    if config.feed_forward_proj not in ("relu", "gated-gelu"):
        raise InputError(f"{folder}: feed_forward_proj must be relu or gated-gelu, not {config.feed_forward_proj}")
    decoder_layers = min(recipe.decoder_layers or config.num_decoder_layers, config.num_decoder_layers)
    config = replace(config, num_decoder_layers=decoder_layers, instruction=recipe.instruction, window=recipe.window)

    def is_used(name: str) -> bool:
        if name.startswith("decoder.block."):
            idle = ("SelfAttention.q.", "SelfAttention.k.", "relative_attention_bias")
            return int(name.split(".")[2]) < decoder_layers and not any(part in name for part in idle)
        return name == EMBEDDING or name.startswith("encoder.block.") or "final_layer_norm" in name

    weights = {
        name: weight.float().clone()
        for name, weight in load_file(folder / "model.safetensors").items()
        if is_used(name)
    }
    weights[HEAD] = torch.randn(2, config.d_model, generator=torch.Generator().manual_seed(seed)) * _NEW_HEAD_SIZE
    return config, weights


def from_model(model: Path) -> tuple[Config, dict[str, Tensor]]:
    """The dequantised T5 of a model folder."""
    folder = Manifest.load(model).verified(model, T5)
    stored = dequantise(load_arrays(folder / WEIGHTS_FILE))
    return Config.load(folder), {name: torch.tensor(weight) for name, weight in stored.items()}
