"""Copies LightGBM's and CatBoost's trees into plain arrays."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from predictor.ensemble.forest import Forest


class _Split(NamedTuple):
    feature: int
    threshold: float
    low: "_Split | float"
    high: "_Split | float"


def _flatten(trees: Iterable[_Split | float]) -> Forest:
    nodes: list[tuple[int, float, int, int, float]] = []
    depths = [0]

    def add(node: _Split | float, depth: int) -> int:
        if isinstance(node, _Split):
            nodes.append((node.feature, node.threshold, add(node.low, depth + 1), add(node.high, depth + 1), 0.0))
        else:
            nodes.append((0, 0.0, len(nodes), len(nodes), node))
            depths.append(depth)
        return len(nodes) - 1

    roots = np.array([add(tree, 0) for tree in trees])
    feature, threshold, low, high, value = map(np.array, zip(*nodes, strict=True))
    return Forest(roots, feature, threshold, np.column_stack([low, high]).ravel(), value, np.array([max(depths)]))


def from_lightgbm(model: Any) -> Forest:
    def tree(node: dict[str, Any]) -> _Split | float:
        if "leaf_value" in node:
            return float(node["leaf_value"])
        return _Split(node["split_feature"], node["threshold"], tree(node["left_child"]), tree(node["right_child"]))

    return _flatten(tree(info["tree_structure"]) for info in model.booster_.dump_model()["tree_info"])


def from_catboost(model: Any) -> Forest:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        dump = json.loads(path.read_text(encoding="utf-8"))
    scale, (bias,) = dump["scale_and_bias"]

    def tree(splits: list[dict[str, Any]], leaves: list[float]) -> _Split | float:
        # A symmetric tree: each split sets one bit of the leaf's index, the first the lowest.
        if not splits:
            return float(leaves[0] * scale)
        first, *rest = splits
        return _Split(first["float_feature_index"], first["border"], tree(rest, leaves[::2]), tree(rest, leaves[1::2]))

    return _flatten(
        [float(bias), *(tree(each["splits"] or [], each["leaf_values"]) for each in dump["oblivious_trees"])]
    )
