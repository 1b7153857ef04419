"""Finds the stretches of a document that look machine-written."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from predictor.calibration import Curve
from predictor.reading import Reading
from predictor.results import Passage
from predictor.text import normalise

_MOST_PER_WINDOW = 8.0  # One odd window must not outweigh all its neighbours.
# A sentence or a line, or a piece of one that runs on.
_SENTENCE = re.compile(
    r"\s*(?:\S.{0,400}?(?:[.!?][\"'”’)]*(?=\s)|(?=\n\s*\n)|\Z)|\S.{0,300}(?=\s)|\S{1,300})", re.DOTALL
)


def window_log_odds(reading: Reading, curve: Curve) -> list[float]:
    words = reading.words / len(reading.windows)
    return [curve.log_odds([margin], words) for margin in reading.t5_margins]


def strongest_run(log_odds: Sequence[float], offset: float) -> float:
    """The most evidence in any run of windows, less an allowance: a long document has more runs."""
    best = run = 0.0
    for each in log_odds:
        run = max(0.0, run + min(each + offset, _MOST_PER_WINDOW))
        best = max(best, run)
    return best - math.log(len(log_odds))


def mark(log_odds: Sequence[float], offset: float, cost: float) -> list[bool]:
    """The marking with the most evidence in all, when each passage has a cost (Viterbi)."""
    outside, inside = 0.0, -math.inf
    came_from_inside = []
    for each in log_odds:
        came_from_inside.append((inside > outside, inside > outside - cost))
        outside, inside = max(outside, inside), max(inside, outside - cost) + each + offset
    marks = [inside > outside]
    for choices in reversed(came_from_inside[1:]):
        marks.append(choices[marks[-1]])
    return marks[::-1]


def locate(text: str, marks: Sequence[bool], encode: Callable[[str], list[int]]) -> tuple[Passage, ...]:
    """The sentences of the original text whose middle lies in a marked window."""
    if not any(marks):
        return ()
    sentences = list(_SENTENCE.finditer(text.rstrip()))
    sizes = np.array([len(encode(normalise(sentence[0]))) for sentence in sentences])
    windows = np.minimum((np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1) * len(marks), len(marks) - 1).astype(int)
    passages = []
    for marked, group in groupby(zip(sentences, windows, strict=True), key=lambda pair: marks[pair[1]]):
        run = [sentence for sentence, _ in group]
        if marked:
            passages.append(Passage(run[0].end() - len(run[0][0].lstrip()), run[-1].end()))
    return tuple(passages)
