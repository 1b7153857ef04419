"""A small builder of ONNX Runtime sessions."""

import os
import runpy
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402
from onnxruntime import InferenceSession as Session  # noqa: E402

CONTRIB = "com.microsoft"


def _onnx_schema() -> dict[str, Any]:
    """ONNX's message classes alone. Importing the whole package would double our start-up time."""
    package = find_spec("onnx")
    assert package and package.origin
    return runpy.run_path(str(Path(package.origin).with_name("onnx_ml_pb2.py")))


_SCHEMA = _onnx_schema()
_TENSOR, _ATTRIBUTE = _SCHEMA["TensorProto"], _SCHEMA["AttributeProto"]
_ELEMENT_TYPES = {"float32": _TENSOR.FLOAT, "uint8": _TENSOR.UINT8, "int8": _TENSOR.INT8, "int64": _TENSOR.INT64}
_ATTRIBUTE_FIELDS = {
    int: ("i", _ATTRIBUTE.INT),
    float: ("f", _ATTRIBUTE.FLOAT),
    bytes: ("s", _ATTRIBUTE.STRING),
    list: ("ints", _ATTRIBUTE.INTS),
}


class Graph:
    def __init__(self) -> None:
        opsets = [{"domain": "", "version": 20}, {"domain": CONTRIB, "version": 1}]
        self._model = _SCHEMA["ModelProto"](ir_version=9, opset_import=opsets, graph={"name": "graph"})

    def input(self, name: str, dtype: str) -> str:
        self._model.graph.input.add(name=name, type={"tensor_type": {"elem_type": _ELEMENT_TYPES[dtype]}})
        return name

    def op(
        self, kind: str, *inputs: str | np.ndarray, domain: str = "", **attributes: float | bytes | list[int]
    ) -> str:
        """Add a node, and return its output's name. Arrays become constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}{len(self._model.graph.node)}"
        node = self._model.graph.node.add(op_type=kind, domain=domain, input=names, output=[output])
        for name, value in attributes.items():
            field, attribute_type = _ATTRIBUTE_FIELDS[type(value)]
            node.attribute.add(name=name, type=attribute_type, **{field: value})
        return output

    def session(self, output: str) -> Session:
        self._model.graph.output.add(name=output)
        options = onnxruntime.SessionOptions()
        # Callers run one window on each core. That scales better, and no score depends on the thread count.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        return Session(self._model.SerializeToString(), options, providers=["CPUExecutionProvider"])

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant{len(self._model.graph.initializer)}"
        self._model.graph.initializer.add(
            name=name, dims=value.shape, data_type=_ELEMENT_TYPES[value.dtype.name], raw_data=value.tobytes()
        )
        return name
