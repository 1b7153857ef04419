"""T5 in torch, cut down to one decoder step. Training and the GPU path run this."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from predictor.t5.config import EMBEDDING, HEAD, PAD, POSITION_BIAS, Config

Observer = Callable[[str, Tensor], None]


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor | None]:
    """Rows of tokens as one batch, with a mask if they differ in length."""
    longest = max(map(len, rows))
    tokens = torch.tensor([[*row, *[PAD] * (longest - len(row))] for row in rows], device=device)
    return tokens, None if min(map(len, rows)) == longest else tokens != PAD


class Network:
    """Computes in the type of the weights it is given; the residual stream stays fp32."""

    def __init__(self, config: Config, weights: Mapping[str, Tensor], observe: Observer | None = None) -> None:
        self._config = config
        self._weights = weights
        self._observe = observe
        self._dtype = weights["encoder.block.0.layer.0.SelfAttention.q.weight"].dtype

    def log_odds(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        """logit("negative") - logit("positive") for each row. `mask` is False on padding."""
        return self.decode(self.encode(tokens, mask), mask)

    def encode(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        buckets = torch.from_numpy(self._config.position_buckets(tokens.shape[1])).to(tokens.device)
        bias = self._weights[POSITION_BIAS][buckets].permute(2, 0, 1)[None].to(self._dtype).contiguous()
        if mask is not None:
            bias = bias.masked_fill(~mask[:, None, None, :], -torch.inf)
        state = functional.embedding(tokens, self._weights[EMBEDDING], sparse=True).float()
        for block in range(self._config.num_layers):
            layer = f"encoder.block.{block}.layer"
            state = state + self._self_attention(f"{layer}.0", state, bias)
            state = state + self._feed_forward(f"{layer}.1", state)
        return self._norm("encoder.final_layer_norm", state)

    def decode(self, encoded: Tensor, mask: Tensor | None = None) -> Tensor:
        state = self._weights[EMBEDDING][PAD].detach().float().expand(len(encoded), -1)
        for block in range(self._config.num_decoder_layers):
            layer = f"decoder.block.{block}.layer"
            # With one position to attend to, self-attention is o(v(x)).
            value = self._linear(f"{layer}.0.SelfAttention.v", self._norm(f"{layer}.0.layer_norm", state))
            state = state + self._linear(f"{layer}.0.SelfAttention.o", value)
            state = state + self._cross_attention(f"{layer}.1", state, encoded, mask)
            state = state + self._feed_forward(f"{layer}.2", state)
        logits = functional.linear(self._norm("decoder.final_layer_norm", state).float(), self._weights[HEAD].float())
        return logits[:, 1] - logits[:, 0]

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        if self._observe:
            self._observe(name, inputs)
        return functional.linear(inputs, self._weights[f"{name}.weight"])

    def _norm(self, name: str, state: Tensor) -> Tensor:
        scale = torch.rsqrt(state.square().mean(-1, keepdim=True) + self._config.layer_norm_epsilon)
        return (state * scale).to(self._dtype) * self._weights[f"{name}.weight"]

    def _self_attention(self, layer: str, state: Tensor, bias: Tensor) -> Tensor:
        normed = self._norm(f"{layer}.layer_norm", state)
        query, key, value = (
            self._linear(f"{layer}.SelfAttention.{part}", normed)
            .unflatten(-1, (self._config.num_heads, -1))
            .transpose(1, 2)
            for part in "qkv"
        )
        # Spelled out: on a CPU, the backward pass of torch's fused attention is several times slower.
        mixed = (query.contiguous() @ key.contiguous().mT + bias).softmax(-1) @ value
        return self._linear(f"{layer}.SelfAttention.o", mixed.transpose(1, 2).flatten(2))

    def _cross_attention(self, layer: str, state: Tensor, encoded: Tensor, mask: Tensor | None) -> Tensor:
        """K and V are applied on the query's side, so neither runs over the text."""
        name = f"{layer}.EncDecAttention"
        heads = (self._config.num_heads, self._config.d_kv)
        key, value = (self._weights[f"{name}.{part}.weight"].unflatten(0, heads) for part in "kv")
        query = self._linear(f"{name}.q", self._norm(f"{layer}.layer_norm", state)).unflatten(-1, heads)
        scores = (torch.einsum("bhk,hkd->bhd", query, key) @ encoded.transpose(1, 2)).float()
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, :], -torch.inf)
        pooled = scores.softmax(-1).to(self._dtype) @ encoded
        return self._linear(f"{name}.o", torch.einsum("bhd,hkd->bhk", pooled, value).flatten(1))

    def _feed_forward(self, layer: str, state: Tensor) -> Tensor:
        name = f"{layer}.DenseReluDense"
        normed = self._norm(f"{layer}.layer_norm", state)
        if self._config.gated:
            gate = functional.gelu(self._linear(f"{name}.wi_0", normed), approximate="tanh")
            return self._linear(f"{name}.wo", gate * self._linear(f"{name}.wi_1", normed))
        return self._linear(f"{name}.wo", self._linear(f"{name}.wi", normed).relu())
