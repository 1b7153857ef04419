"""Boosted trees as plain arrays, so that scoring needs neither LightGBM nor CatBoost."""

from typing import NamedTuple

import numpy as np


class Forest(NamedTuple):
    """One entry a node. A leaf is both of its own children."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray  # At 2 * node for values up to the threshold; the next for larger ones.
    value: np.ndarray
    depth: np.ndarray

    def margin(self, row: np.ndarray) -> float:
        """Walks all the trees at once."""
        nodes = self.roots
        for _ in range(self.depth.item()):
            nodes = self.children[2 * nodes + (row[self.feature[nodes]] > self.threshold[nodes])]
        return float(self.value[nodes].sum())
