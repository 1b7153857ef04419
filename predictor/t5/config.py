"""The shape of a T5, under the names that transformers uses."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE = "config.json"
EMBEDDING = "shared.weight"
HEAD = "lm_head.weight"  # Two rows: "positive", "negative".
POSITION_BIAS = "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
PAD = 0


@dataclass(frozen=True)
class Config:
    vocab_size: int
    d_model: int
    d_kv: int
    d_ff: int
    num_heads: int
    num_layers: int
    num_decoder_layers: int
    relative_attention_num_buckets: int = 32
    relative_attention_max_distance: int = 128
    layer_norm_epsilon: float = 1e-6
    feed_forward_proj: str = "relu"
    instruction: str = ""
    window: int = 128

    @classmethod
    def load(cls, folder: Path) -> "Config":
        stored = json.loads((folder / FILE).read_text(encoding="utf-8"))
        stored.setdefault("num_decoder_layers", stored["num_layers"])
        return cls(**{field.name: stored[field.name] for field in fields(cls) if field.name in stored})

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")

    @property
    def gated(self) -> bool:
        return self.feed_forward_proj == "gated-gelu"

    def position_buckets(self, length: int) -> NDArray[np.int64]:
        """For each pair of positions, its row in the table of position biases."""
        offset = np.arange(length)[None, :] - np.arange(length)[:, None]
        distance = np.abs(offset)
        half = self.relative_attention_num_buckets // 2
        exact = half // 2
        growth = np.log(np.maximum(distance, 1) / exact) / np.log(self.relative_attention_max_distance / exact)
        # The nudge keeps distances that fall exactly on a bucket's edge out of the bucket below.
        far = np.minimum(exact + (growth * (half - exact) + 1e-9).astype(np.int64), half - 1)
        buckets: NDArray[np.int64] = np.where(distance < exact, distance, far) + half * (offset > 0)
        return buckets
