"""What a Detector returns."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["human", "machine", "undecided"]
Method = Literal["t5", "ensemble", "t5+ensemble", "none"]


@dataclass(frozen=True, slots=True)
class Score:
    probability: float
    """P(machine). Exactly 0.5 is no answer."""
    verdict: Verdict
    method: Method
    reason: str
    """Why the verdict is undecided, or else why this method decided."""


@dataclass(frozen=True, slots=True)
class Comparison(Score):
    """Of two texts, one human and one machine-written. `probability` and `verdict` speak of the first."""

    probabilities: tuple[float, float]
    """P(machine) of each text, from as much of it as settling the pair took."""

    @property
    def is_human(self) -> float:
        """PAN 2024's name for `probability`: above 0.5, the second text is the human one."""
        return self.probability


@dataclass(frozen=True, slots=True)
class Passage:
    """`text[start:end]` looks machine-written."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Inspection(Score):
    words: int
    machine_share: float | None
    """The share of the text that lies in `passages`. None if passages could not be judged."""
    passages: tuple[Passage, ...]
