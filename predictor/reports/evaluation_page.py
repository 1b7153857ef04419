"""The page that `evaluate --html` writes."""

from pathlib import Path

import numpy as np

from predictor.pan.cases import find_input, read_cases
from predictor.pan.evaluation import Evaluation
from predictor.pan.metrics import METRICS
from predictor.reports.pages import write_page

_WORST = 20
_ROC_POINTS = 400
_BINS = 10


def roc_points(truth: np.ndarray, scores: np.ndarray) -> list[tuple[float, float]]:
    if truth.all() or not truth.any():
        return []
    levels = np.unique(scores)[::-1]
    thresholds = levels[np.unique(np.linspace(0, len(levels) - 1, _ROC_POINTS).astype(int))]
    false, true = (1 - np.sort(part).searchsorted(thresholds) / len(part) for part in (scores[~truth], scores[truth]))
    return [(0.0, 0.0), *zip(false.tolist(), true.tolist(), strict=True)]


def calibration_points(truth: np.ndarray, scores: np.ndarray) -> list[tuple[float, float, int]]:
    """For each tenth of the scale: the mean score, the share of class 1, and the number of cases."""
    scores = np.clip(scores, 0, 1)
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    return [
        (scores[bins == each].mean(), truth[bins == each].mean(), int((bins == each).sum())) for each in np.unique(bins)
    ]


def write_evaluation_page(path: Path, evaluation: Evaluation, dataset: Path | None) -> None:
    errors = np.abs(evaluation.scores - evaluation.truth)
    rows = [row for row in np.argsort(-errors, kind="stable")[:_WORST] if errors[row] > 0.5]
    set_of = {row: name for name, members in evaluation.sets.items() for row in members}
    wanted = {evaluation.ids[row] for row in rows}
    cases = read_cases([find_input(dataset)] if dataset else [], lambda finding, fault: None)
    texts = {case.id: case.texts for case in cases if case.id in wanted}
    write_page(
        path,
        "evaluation.html",
        evaluation=evaluation,
        metrics=METRICS,
        roc=roc_points(evaluation.truth, evaluation.scores),
        calibration=calibration_points(evaluation.truth, evaluation.scores),
        worst=[
            (
                evaluation.ids[row],
                set_of.get(row, ""),
                evaluation.truth[row],
                evaluation.scores[row],
                texts.get(evaluation.ids[row], []),
            )
            for row in rows
        ],
    )
