"""The fitted numbers that turn the scorers' margins into log-odds and decisions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# In words. Fitted values hold at these lengths, and are interpolated between them.
LENGTHS = (10, 25, 60, 150, 400)
_LOG_LENGTHS = np.log(LENGTHS)


def sigmoid(log_odds: float) -> float:
    small = math.exp(-abs(log_odds))
    return 1 / (1 + small) if log_odds >= 0 else small / (1 + small)


def at_length(values: Sequence[float], words: float) -> float:
    return float(np.interp(math.log(max(words, 1)), _LOG_LENGTHS, values))


@dataclass(frozen=True)
class Curve:
    """Log-odds from one or two scorers' margins. The same margin means more in a longer text."""

    slopes: list[list[float]]  # For each scorer, at each of LENGTHS.
    offsets: list[float]

    def log_odds(self, margins: Sequence[float], words: float) -> float:
        evidence = sum(margin * at_length(slope, words) for margin, slope in zip(margins, self.slopes, strict=True))
        return evidence + at_length(self.offsets, words)


@dataclass(frozen=True)
class Doubt:
    """Limits on |L| for a single text, or on |L1 - L2| for a pair."""

    stop: float  # From here on, T5 reads no further window.
    band: float  # Below this, T5 is unsure and the ensemble joins it.


@dataclass(frozen=True)
class PassageRule:
    """A strict gate decides whether a document has any passage; a fairer rule then finds them all."""

    gate_offset: float  # Added to each window's log-odds.
    gate: float  # What the strongest run of windows must exceed.
    offset: float
    cost: float  # Of each passage.


@dataclass(frozen=True)
class Calibration:
    t5: Curve
    ensemble: Curve
    combined: Curve
    single: Doubt
    pair: Doubt
    pair_scale: float
    # For each method, the log-odds that each share of held-out human texts exceeds.
    false_positive_rates: list[float]
    thresholds: dict[str, list[float]]
    passages: PassageRule

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Calibration":
        kinds = {
            "t5": Curve,
            "ensemble": Curve,
            "combined": Curve,
            "single": Doubt,
            "pair": Doubt,
            "passages": PassageRule,
        }
        fields = stored | {name: kind(**stored[name]) for name, kind in kinds.items()}
        return cls(**fields)

    def threshold(self, method: str, false_positives: float) -> float:
        """The log-odds that a `machine` verdict must exceed. Never below even odds."""
        return max(0.0, float(np.interp(false_positives, self.false_positive_rates, self.thresholds[method])))
