"""What is known of one text as it passes through the cascade."""

import re
from dataclasses import dataclass, field
from statistics import fmean

from predictor.calibration import Calibration
from predictor.results import Method
from predictor.text import normalise

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W\\d_{_UNSPACED}][^ {_UNSPACED}]*")
_FEWEST_DIFFERENT_WORDS = 5
_REPETITION_SAMPLE = 2000
_LEAST_FRESH_SHARE = 0.3


@dataclass(slots=True)
class Reading:
    text: str  # Normalised.
    words: int
    no_evidence: str = ""  # Why no scorer is asked, if none is.
    windows: list[list[int]] = field(default_factory=list)
    t5_margins: list[float] = field(default_factory=list)  # Of the windows read so far.
    ensemble_margin: float | None = None
    why: str = ""  # Why the ensemble was asked.

    @classmethod
    def of(cls, text: object, most_characters: int | None = None) -> "Reading":
        if not isinstance(text, str):
            return cls("", 0, "there is no text")
        normalised = normalise(text[:most_characters])
        words = _WORD.findall(normalised.lower())
        sample = words[:_REPETITION_SAMPLE]
        trigrams = list(zip(sample, sample[1:], sample[2:], strict=False))
        if len(set(trigrams)) < _LEAST_FRESH_SHARE * len(trigrams):
            return cls(normalised, len(words), "the text only repeats itself")
        if len(set(sample)) < _FEWEST_DIFFERENT_WORDS:
            return cls(normalised, len(words), "the text is too short" if normalised else "the text is empty")
        return cls(normalised, len(words))

    @property
    def unread(self) -> list[list[int]]:
        return self.windows[len(self.t5_margins) :]

    @property
    def method(self) -> Method:
        if self.ensemble_margin is None:
            return "t5" if self.t5_margins else "none"
        return "t5+ensemble" if self.t5_margins else "ensemble"

    def log_odds(self, calibration: Calibration) -> float:
        """L, the log-odds that a machine wrote the text. With no evidence it is 0."""
        if not self.t5_margins:
            return (
                0.0
                if self.ensemble_margin is None
                else calibration.ensemble.log_odds([self.ensemble_margin], self.words)
            )
        if self.ensemble_margin is None:
            return calibration.t5.log_odds(
                [fmean(self.t5_margins)], self.words * len(self.t5_margins) / len(self.windows)
            )
        return calibration.combined.log_odds([fmean(self.t5_margins), self.ensemble_margin], self.words)
