"""PAN's five metrics and their mean, with the quirks of each year's evaluator."""

import math
from typing import Any

import numpy as np

METRICS = ("roc-auc", "brier", "c@1", "f1", "f05u", "mean")


def roc_auc(truth: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a class 1 case outscores a class 0 case; a tie counts half."""
    negatives, positives = np.sort(scores[~truth]), scores[truth]
    if not len(negatives) or not len(positives):
        return math.nan
    beaten = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(beaten.mean() / 2 / len(negatives))


def found_at(truth: np.ndarray, scores: np.ndarray, false_positives: float) -> float:
    """The share of class 1 above the threshold that at most this share of class 0 exceeds."""
    negatives = np.sort(scores[~truth])[::-1]
    return float((scores[truth] > negatives[int(false_positives * len(negatives))]).mean())


def measure(truth: np.ndarray, scores: np.ndarray, pairs: bool) -> dict[str, float]:
    """Unrounded metrics, NaN where undefined. Pairs follow 2024's evaluator, single texts 2025's."""
    clipped = np.clip(scores, 0, 1)
    yes, no = scores > 0.5, scores < 0.5
    cases, unanswered = len(scores), np.sum(~yes & ~no)
    hits, false_alarms, misses = np.sum(yes & truth), np.sum(yes & ~truth), np.sum(no & truth)
    correct = hits + np.sum(no & ~truth)

    def ratio(top: float, bottom: float) -> float:
        return float(top / bottom) if bottom else math.nan

    f1 = ratio(2 * hits, yes.sum() + truth.sum())
    values = [
        roc_auc(truth, clipped if pairs else scores),
        float(1 - np.mean((clipped - truth) ** 2)),
        ratio(correct + unanswered * correct / cases, cases),
        0.0 if pairs and math.isnan(f1) else f1,
        ratio(1.25 * hits, 1.25 * hits + 0.25 * (misses + unanswered) + false_alarms),
    ]
    return dict(zip(METRICS, [*values, float(np.mean(values if pairs else np.nan_to_num(values)))], strict=True))


def as_written(truth: np.ndarray, scores: np.ndarray, pairs: bool) -> dict[str, Any]:
    """The metrics as PAN's evaluator writes them."""
    rounded = {name: float(np.round(value, 3)) for name, value in measure(truth, scores, pairs).items()}
    if pairs:
        return rounded
    confusion = np.bincount(2 * truth + (scores >= 0.5), minlength=4).reshape(2, 2).tolist()
    return {name: None if math.isnan(value) else value for name, value in rounded.items()} | {"confusion": confusion}
