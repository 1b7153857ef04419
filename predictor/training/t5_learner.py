"""One optimiser step of T5, spread over the CPU's cores or run on a GPU."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.adamw import adamw

from predictor.t5.config import EMBEDDING, HEAD, Config
from predictor.t5.network import Network, padded
from predictor.training.recipe import T5Recipe
from predictor.training.t5_batches import Window, in_batches

_CPU_BATCH_TOKENS = 2048
_GPU_BATCH_TOKENS = 32768
_BETAS = (0.9, 0.99)
_EPSILON = 1e-12  # T5's weights are large, so its gradients are tiny.
_WEIGHT_DECAY = 0.01


def _fast_type(device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it. T5 overflows in fp16."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


class Learner:
    """AdamW on fp32 weights, with gradients taken on a bf16 copy.

    Each core takes a batch of its own. That scales better than splitting matrices this small.
    """

    def __init__(
        self, config: Config, weights: Mapping[str, Tensor], recipe: T5Recipe, device: torch.device, threads: int
    ) -> None:
        self._config, self._recipe, self._device = config, recipe, device
        self._threads = threads if device.type == "cpu" else 1
        self._pool = ThreadPoolExecutor(self._threads, initializer=torch.set_num_threads, initargs=(1,))
        self.weights = {name: weight.to(device) for name, weight in weights.items()}
        frozen = [] if recipe.embedding_rate else [EMBEDDING]
        self._trained = [name for name in self.weights if name not in frozen]
        self.moments = {
            f"{kind}.{name}": torch.zeros_like(self.weights[name])
            for name in self._trained
            for kind in ("mean", "square")
        }
        self._sizes = {name: self.weights[name].square().mean().sqrt().item() for name in self._trained}
        self._working = {
            name: (weight if name in (EMBEDDING, HEAD) else weight.to(_fast_type(device)))
            .detach()
            .requires_grad_(name not in frozen)
            for name, weight in self.weights.items()
        }

    @torch.no_grad()
    def restore(self, stored: Callable[[str], Tensor]) -> None:
        for name, tensor in [*self.weights.items(), *self.moments.items(), *self._working.items()]:
            tensor.copy_(stored(name))

    def step(self, windows: Sequence[Window], number: int, rate_factor: float) -> float:
        """Learn from `windows` in step `number` (from 1), and return their mean loss."""
        tokens = sum(len(window.tokens) for window in windows)
        size = min(_CPU_BATCH_TOKENS, tokens // self._threads + 1) if self._device.type == "cpu" else _GPU_BATCH_TOKENS
        batches = in_batches(windows, size)
        total_weight = sum(window.weight for window in windows)
        loss = 0.0
        gradients: list[Sequence[Tensor]] = []
        for start in range(0, len(batches), self._threads):
            if len(gradients) > 1:
                gradients = [[_sum(parts) for parts in zip(*gradients, strict=True)]]
            for batch_loss, batch_gradients in self._pool.map(
                lambda batch: self._gradients(batch, total_weight), batches[start : start + self._threads]
            ):
                loss += batch_loss
                gradients.append(batch_gradients)
        list(
            self._pool.map(
                lambda name, *parts: self._update(name, _sum(parts), number, rate_factor), self._trained, *gradients
            )
        )
        return loss

    def _gradients(self, batch: Sequence[Window], total_weight: float) -> tuple[float, Sequence[Tensor]]:
        log_odds = Network(self._config, self._working).log_odds(
            *padded([window.tokens for window in batch], self._device)
        )
        labels, weights = torch.tensor([(window.label, window.weight) for window in batch], device=self._device).T
        # Equal to cross-entropy over the two words.
        loss = functional.binary_cross_entropy_with_logits(log_odds, labels, weights, reduction="sum") / total_weight
        return loss.item(), torch.autograd.grad(loss, [self._working[name] for name in self._trained])

    @torch.no_grad()
    def _update(self, name: str, gradient: Tensor, number: int, rate_factor: float) -> None:
        rate = self._recipe.embedding_rate if name == EMBEDDING else self._recipe.learning_rate
        state = [self.weights[name], self.moments[f"mean.{name}"], self.moments[f"square.{name}"]]
        decay = _WEIGHT_DECAY
        if self._recipe.relative_rate:
            # T5's matrices differ in size a hundredfold, and were pretrained with steps in proportion.
            rate, decay = rate * self._sizes[name], decay / self._sizes[name]
        touched = state
        if gradient.is_sparse:
            gradient = gradient.coalesce()
            rows, gradient = gradient.indices()[0], gradient.values()
            touched = [tensor[rows] for tensor in state]
        weight, mean, square = touched
        adamw(
            [weight], [gradient.contiguous()], [mean], [square], [], [torch.tensor(number - 1.0, device=self._device)],
            fused=True, amsgrad=False, maximize=False,
            beta1=_BETAS[0], beta2=_BETAS[1], lr=rate * rate_factor, weight_decay=decay, eps=_EPSILON,
        )  # fmt: skip
        if touched is not state:
            for tensor, part in zip(state, touched, strict=True):
                tensor[rows] = part
        elif self._working[name].dtype != weight.dtype:
            self._working[name].copy_(weight)


def _sum(parts: Sequence[Tensor]) -> Tensor:
    total = parts[0].float()
    for part in parts[1:]:
        total += part
    return total
