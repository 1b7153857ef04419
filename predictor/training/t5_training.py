"""Fine-tunes T5 within a budget, and goes on from its checkpoint after a kill."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor
from tqdm import tqdm

from predictor.files import replacing
from predictor.t5.config import Config
from predictor.training.recipe import T5Recipe
from predictor.training.t5_batches import Window, WindowSource
from predictor.training.t5_export import export
from predictor.training.t5_learner import Learner
from predictor.training.t5_mining import CANDIDATES_PER_WINDOW, Miner

_STEPS_PER_MINER = 30
_MINER_SAMPLE_TOKENS = 768


@dataclass
class Progress:
    steps: int = 0
    windows: int = 0
    tokens: int = 0
    screened_tokens: int = 0
    seconds: float = 0.0
    done: float = 0.0  # The share of the schedule.


@dataclass(frozen=True)
class T5Trainer:
    config: Config
    source: WindowSource
    recipe: T5Recipe
    checkpoint: Path
    checkpoint_seconds: float
    seconds: float
    seed: int
    device: torch.device
    threads: int
    say: Callable[[str], None]

    def run(self, weights: Mapping[str, Tensor]) -> tuple[dict[str, Tensor], Progress]:
        """Train until the time or the recipe's epochs run out, whichever is first."""
        learner = Learner(self.config, weights, self.recipe, self.device, self.threads)
        progress = self._resume(learner) if self.checkpoint.exists() else Progress()
        started = time.monotonic() - progress.seconds
        saved_at, losses, miner = progress.seconds, [], None
        with tqdm(
            total=100, initial=100 * progress.done, desc="T5", bar_format="{l_bar}{bar}| {remaining} left", disable=None
        ) as bar:
            while progress.done < 1:
                random = Random(f"{self.seed} {progress.steps}")
                if self._mines(progress) and (miner is None or progress.steps % _STEPS_PER_MINER == 0):
                    miner = self._new_miner(learner)
                candidates = self._candidates(random, progress, CANDIDATES_PER_WINDOW if miner else 1)
                windows = miner.select(candidates, random) if miner else candidates
                losses.append(learner.step(windows, progress.steps + 1, self._rate_factor(progress)))
                progress.steps += 1
                progress.windows += len(windows)
                progress.tokens += sum(len(window.tokens) for window in windows)
                progress.screened_tokens += sum(len(window.tokens) for window in candidates)
                progress.seconds = time.monotonic() - started
                progress.done = max(
                    progress.seconds / self.seconds,
                    progress.screened_tokens / (self.recipe.epochs * self.source.epoch_tokens),
                )
                bar.update(100 * min(progress.done, 1) - bar.n)
                if progress.seconds - saved_at > self.checkpoint_seconds or progress.done >= 1:
                    self._save(learner, progress)
                    self.say(
                        f"T5 {min(progress.done, 1):.0%}: step {progress.steps:,}, "
                        f"loss {sum(losses) / len(losses):.4f}, "
                        f"learnt from {progress.tokens:,} of {progress.screened_tokens:,} tokens"
                    )
                    saved_at, losses = progress.seconds, []
        return {name: weight.detach().cpu() for name, weight in learner.weights.items()}, progress

    def _candidates(self, random: Random, progress: Progress, factor: int) -> list[Window]:
        if self.recipe.texts_per_step:
            return self.source.openings(progress.windows, self.recipe.texts_per_step)
        return self.source.draw(random, self.recipe.tokens_per_step * factor, random.choice(self.recipe.window_lengths))

    def _mines(self, progress: Progress) -> bool:
        # A GPU learns from a window faster than the CPU can screen it.
        return progress.done >= self.recipe.mining_after and self.device.type == "cpu"

    def _new_miner(self, learner: Learner) -> Miner:
        sample = self.source.draw(Random(self.seed), _MINER_SAMPLE_TOKENS, min(self.recipe.window_lengths))
        quantised = export(self.config, learner.weights, [window.tokens for window in sample])
        return Miner(self.config, quantised, max(self.recipe.window_lengths) + self.source.frame_length, self.threads)

    def _rate_factor(self, progress: Progress) -> float:
        """Up in a line, then down in a line to zero."""
        next_step = progress.done * (1 + 1 / progress.steps) if progress.steps else 0.0
        warm = next_step / self.recipe.warmup_share if self.recipe.warmup_share else 1.0
        return min(warm, 1 - progress.done)

    def _save(self, learner: Learner, progress: Progress) -> None:
        with replacing(self.checkpoint) as draft:
            save_file(learner.weights | learner.moments, draft, {"progress": json.dumps(asdict(progress))})

    def _resume(self, learner: Learner) -> Progress:
        with safe_open(self.checkpoint, "pt") as stored:
            learner.restore(stored.get_tensor)
            progress = Progress(**json.loads(stored.metadata()["progress"]))
        self.say(f"T5 goes on from step {progress.steps:,}")
        return progress
