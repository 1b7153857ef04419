"""Builds the ONNX graph that scores one window, from the stored int8 weights.

The graph is made at load time, so that a model folder holds weights only and outlives any runtime.
"""

from functools import cache

import numpy as np

from predictor.t5.config import EMBEDDING, HEAD, PAD, Config
from predictor.t5.onnx_graph import CONTRIB, Graph, Session
from predictor.t5.weights import SCALE, Weights


@cache
def signed_products_are_exact() -> bool:
    """Without VNNI, uint8 x int8 products are summed in 16 bits and saturate."""
    graph = Graph()
    product = graph.op("MatMulInteger", graph.input("x", "uint8"), np.full((64, 16), 127, np.int8))
    (result,) = graph.session(product).run(None, {"x": np.full((4, 64), 255, np.uint8)})
    return bool((result == 64 * 127 * 255).all())


class _T5Graph(Graph):
    def __init__(self, config: Config, weights: Weights, signed: bool) -> None:
        super().__init__()
        self._config, self._weights, self._signed = config, weights, signed

    def encoder(self, state: str, bias: str) -> str:
        for block in range(self._config.num_layers):
            layer = f"encoder.block.{block}.layer"
            normed = self.op("Unsqueeze", self._norm(f"{layer}.0.layer_norm", state), np.array([0]))
            parts = [self._linear(f"{layer}.0.SelfAttention.{part}", normed) for part in "qkv"]
            mixed = self.op(
                "MultiHeadAttention", *parts, "", "", bias, domain=CONTRIB, num_heads=self._config.num_heads, scale=1.0
            )
            state = self.op(
                "Add", state, self._linear(f"{layer}.0.SelfAttention.o", self.op("Squeeze", mixed, np.array([0])))
            )
            state = self.op("Add", state, self._feed_forward(f"{layer}.1", state))
        return self._norm("encoder.final_layer_norm", state)

    def decoder(self, encoded: str) -> str:
        state = self.op("Identity", self._weights[EMBEDDING][[PAD]] * self._weights[EMBEDDING + SCALE][PAD])
        for block in range(self._config.num_decoder_layers):
            layer = f"decoder.block.{block}.layer"
            value = self._linear(f"{layer}.0.SelfAttention.v", self._norm(f"{layer}.0.layer_norm", state))
            state = self.op("Add", state, self._linear(f"{layer}.0.SelfAttention.o", value))
            state = self.op("Add", state, self._cross_attention(f"{layer}.1", state, encoded))
            state = self.op("Add", state, self._feed_forward(f"{layer}.2", state))
        human, machine = self._weights[HEAD]
        return self.op("MatMul", self._norm("decoder.final_layer_norm", state), machine - human)

    def _norm(self, name: str, state: str) -> str:
        return self.op(
            "SimplifiedLayerNormalization",
            state,
            self._weights[f"{name}.weight"],
            epsilon=self._config.layer_norm_epsilon,
        )

    def _linear(self, name: str, inputs: str) -> str:
        weight, scale = self._weights[f"{name}.weight"].T, self._weights[f"{name}.weight{SCALE}"]
        if self._signed:
            return self.op("DynamicQuantizeMatMul", inputs, weight, scale, domain=CONTRIB)
        return self.op(
            "DynamicQuantizeMatMul", inputs, weight.view(np.uint8) ^ 128, scale, np.array(128, np.uint8), domain=CONTRIB
        )

    def _cross_attention(self, layer: str, state: str, encoded: str) -> str:
        name, heads = f"{layer}.EncDecAttention", self._config.num_heads
        key, value = (
            (self._weights[f"{name}.{part}.weight"] * self._weights[f"{name}.{part}.weight{SCALE}"][:, None]).reshape(
                heads, self._config.d_kv, -1
            )
            for part in "kv"
        )
        by_head = np.array([heads, 1, -1])
        query = self.op("Reshape", self._linear(f"{name}.q", self._norm(f"{layer}.layer_norm", state)), by_head)
        scores = self.op("Gemm", self.op("Flatten", self.op("MatMul", query, key)), encoded, transB=1)
        pooled = self.op("Reshape", self.op("MatMul", self.op("Softmax", scores), encoded), by_head)
        return self._linear(
            f"{name}.o", self.op("Flatten", self.op("MatMul", pooled, value.transpose(0, 2, 1)), axis=0)
        )

    def _feed_forward(self, layer: str, state: str) -> str:
        name = f"{layer}.DenseReluDense"
        normed = self._norm(f"{layer}.layer_norm", state)
        if self._config.gated:
            gate = self.op("Gelu", self._linear(f"{name}.wi_0", normed), approximate=b"tanh")
            return self._linear(f"{name}.wo", self.op("Mul", gate, self._linear(f"{name}.wi_1", normed)))
        return self._linear(f"{name}.wo", self.op("Relu", self._linear(f"{name}.wi", normed)))


def build_session(config: Config, weights: Weights) -> Session:
    """Takes `embedded` [tokens, width] and `bias` [1, heads, tokens, tokens]; gives the log-odds."""
    graph = _T5Graph(config, weights, signed_products_are_exact())
    return graph.session(
        graph.decoder(graph.encoder(graph.input("embedded", "float32"), graph.input("bias", "float32")))
    )
