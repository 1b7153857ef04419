"""Scores the calibration texts, whole and cut short, with both scorers."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from tqdm import tqdm

from predictor.calibration import LENGTHS
from predictor.cascade import MOST_WINDOWS
from predictor.ensemble.scorer import EnsembleScorer
from predictor.language import language_of
from predictor.parallel import ordered_map
from predictor.reading import Reading
from predictor.t5.scorer import T5Scorer
from predictor.training.examples import Example

_SHORT_WORDS = (8, 90)


@dataclass(frozen=True)
class Scored:
    example: Example
    reading: Reading
    whole: bool
    language: str  # As scoring will identify it, whatever the data call it.

    @property
    def length_class(self) -> int:
        """The nearest of LENGTHS."""
        return int(np.abs(np.log(LENGTHS) - math.log(self.reading.words)).argmin())


def score_held_out(
    examples: Sequence[Example], t5: T5Scorer, ensemble: EnsembleScorer, most: int, seed: int, threads: int
) -> list[Scored]:
    """About `most` texts, taken evenly from the sources and labels, and a short opening of each."""
    random = Random(seed)
    groups = defaultdict(list)
    for example in random.sample(examples, len(examples)):
        groups[example.source, example.label].append(example)
    ranked = sorted(
        ((rank, example) for group in groups.values() for rank, example in enumerate(group)), key=lambda pair: pair[0]
    )
    jobs = []
    for _, example in ranked[:most]:
        words = round(math.exp(random.uniform(*map(math.log, _SHORT_WORDS))))
        jobs += [(example, example.text, True), (example, " ".join(example.text.split(" ")[:words]), False)]

    def score(job: tuple[Example, str, bool]) -> Scored:
        example, text, whole = job
        reading = Reading.of(text)
        if not reading.no_evidence:
            reading.windows = t5.windows(reading.text, MOST_WINDOWS)
            reading.t5_margins = t5.runtime.log_odds(reading.windows)
            reading.ensemble_margin = ensemble.margin(reading.text)
        return Scored(example, reading, whole, language_of(example.text))

    scored = tqdm(ordered_map(score, jobs, threads), "Calibration", len(jobs), disable=None, leave=False)
    return [each for each in scored if each.reading.method == "t5+ensemble"]


def balanced_weights(scored: Sequence[Scored]) -> np.ndarray:
    """At each length the labels weigh the same, and a source weighs as the root of its size."""
    sizes = Counter((each.example.source, each.example.label) for each in scored)
    weights = np.array([sizes[each.example.source, each.example.label] ** -0.5 for each in scored])
    lengths = np.array([each.length_class for each in scored])
    cells = 2 * lengths + [each.example.label for each in scored]
    balanced: np.ndarray = weights / np.bincount(cells, weights)[cells] * np.bincount(lengths)[lengths]
    return balanced
