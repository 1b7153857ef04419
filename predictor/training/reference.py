"""A model folder's T5 as a plain transformers model, to check the fast paths against."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from transformers import T5Config, T5ForConditionalGeneration

from predictor.t5.config import EMBEDDING, HEAD, PAD
from predictor.t5.network import padded
from predictor.t5.vocabulary import HUMAN_WORD, MACHINE_WORD, Vocabulary
from predictor.training.t5_start import from_model


class Reference:
    """The dequantised weights in fp32. The two rows of our head are those of "positive" and "negative"."""

    def __init__(self, model: Path) -> None:
        config, weights = from_model(model)
        vocabulary = Vocabulary(model / "t5", config.instruction)
        self._words = [vocabulary.encode(word)[0] for word in (HUMAN_WORD, MACHINE_WORD)]
        shape = {name: value for name, value in asdict(config).items() if name not in ("instruction", "window")}
        self.model: Any = T5ForConditionalGeneration(
            T5Config(**shape, tie_word_embeddings=False, decoder_start_token_id=PAD)
        ).eval()
        head = torch.zeros(config.vocab_size, config.d_model)
        head[self._words] = weights.pop(HEAD)
        self.model.load_state_dict(
            weights | {f"{half}.embed_tokens.weight": weights[EMBEDDING] for half in ("encoder", "decoder")},
            strict=False,
        )
        self.model.lm_head.weight = torch.nn.Parameter(head)

    @torch.inference_mode()
    def log_odds(self, windows: Sequence[Sequence[int]], spread: object = None) -> list[float]:
        tokens, mask = padded(windows, torch.device("cpu"))
        logits = self.model(
            input_ids=tokens, attention_mask=mask, decoder_input_ids=torch.full((len(windows), 1), PAD)
        ).logits
        human, machine = logits[:, 0, self._words].T
        return (machine - human).tolist()
