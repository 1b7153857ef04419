"""Fits the calibration, the limits of doubt and the thresholds on held-out texts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from predictor.calibration import LENGTHS, Calibration, Curve, Doubt, PassageRule, at_length
from predictor.cascade import MOST_WINDOWS
from predictor.detector import FEWEST_WORDS_FOR_A_VERDICT
from predictor.errors import InputError
from predictor.reading import Reading
from predictor.training.fitting import fit_logistic
from predictor.training.held_out import Scored, balanced_weights
from predictor.training.passage_rule import fit_passage_rule

_HUMANS_ABOVE_HALF = 0.01
_FALSE_POSITIVE_RATES = [0.0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1]
_LIMITS = np.arange(0, 12.5, 0.5)
_BRIER_TOLERANCE = 0.0002  # What skipping the ensemble, or stopping early, may cost.
_LEAST_STOP = 4.0  # A small calibration set can make any limit look safe.
_LEAST_BAND = 1.0  # Near a toss-up the ensemble is always heard: new sources may fool T5 in new ways.
_PAIRINGS = 5
_FEWEST_TO_VALIDATE, _LEAST_VALID_AUC = 100, 0.85


def validated_languages(scored: Sequence[Scored]) -> list[str]:
    """The main language, and each other one in which enough held-out texts are told apart."""
    languages = [language for language, _ in Counter(each.language for each in scored).most_common()]

    def is_valid(language: str) -> bool:
        texts = [each for each in scored if each.whole and each.language == language]
        labels = [each.example.label for each in texts]
        if min(labels.count(0), labels.count(1)) < _FEWEST_TO_VALIDATE:
            return False
        return bool(roc_auc_score(labels, [np.mean(each.reading.t5_margins) for each in texts]) >= _LEAST_VALID_AUC)

    return languages[:1] + [language for language in languages[1:] if is_valid(language)]


class _Fitter:
    def __init__(self, scored: Sequence[Scored], seed: int) -> None:
        self._scored = scored
        self._random = Random(seed)
        self._labels = np.array([each.example.label for each in scored])
        self._words = np.array([each.reading.words for each in scored])
        self._weights = balanced_weights(scored)

    def fit(self) -> Calibration:
        t5 = np.array([np.mean(each.reading.t5_margins) for each in self._scored])
        ensemble = np.array([each.reading.ensemble_margin for each in self._scored])
        curves = Calibration(
            self._curve(t5),
            self._curve(ensemble),
            self._curve(t5, ensemble),
            Doubt(0, 0),
            Doubt(0, 0),
            1,
            [],
            {},
            PassageRule(0, 0, 0, 0),
        )

        def log_odds(change: Callable[[Reading], Reading]) -> np.ndarray:
            return np.array([change(each.reading).log_odds(curves) for each in self._scored])

        def after(windows: int) -> np.ndarray:
            return log_odds(
                lambda reading: replace(reading, t5_margins=reading.t5_margins[:windows], ensemble_margin=None)
            )

        by_round = np.array([after(windows) for windows in range(1, MOST_WINDOWS + 1)])
        combined = log_odds(lambda reading: reading)
        single = _doubt(by_round, combined, self._labels, self._weights)
        machine, human = self._pairs()
        gap_by_round, combined_gap = by_round[:, machine] - by_round[:, human], combined[machine] - combined[human]
        right = np.ones(len(machine))
        pair_scale = float(fit_logistic(combined_gap[:, None], right)[0])
        finals = {
            "auto": np.where(np.abs(by_round[-1]) < single.band, combined, by_round[-1]),
            "t5": by_round[-1],
            "ensemble": log_odds(lambda reading: replace(reading, t5_margins=[])),
        }
        return replace(
            curves,
            single=single,
            pair=_doubt(gap_by_round, combined_gap, right, right, pair_scale),
            pair_scale=pair_scale,
            false_positive_rates=_FALSE_POSITIVE_RATES,
            thresholds={method: self._thresholds(final) for method, final in finals.items()},
            passages=fit_passage_rule(self._scored, curves.t5, self._random),
        )

    def _curve(self, *margins: np.ndarray) -> Curve:
        """Slopes and offset are straight lines in the log of the length."""
        knots = np.log(np.array(LENGTHS) / LENGTHS[0]) / np.log(LENGTHS[-1] / LENGTHS[0])
        far = np.array([at_length(knots.tolist(), words) for words in self._words])
        inputs = np.column_stack([column * end for column in (*margins, 1) for end in (1 - far, far)])
        fitted = fit_logistic(inputs, self._labels, self._weights, free=2)
        *slopes, offsets = fitted.reshape(-1, 2) @ np.array([1 - knots, knots])
        # The fit assumes even odds. A false accusation is the worse error, so the prior moves
        # towards human until few human texts of any length score above 0.5.
        even_odds, humans = inputs @ fitted, self._labels == 0

        def shift(among: np.ndarray) -> float:
            if not among.any():
                return 0.0
            return float(
                np.quantile(
                    even_odds[among], 1 - _HUMANS_ABOVE_HALF, weights=self._weights[among], method="inverted_cdf"
                )
            )

        # No length moves less than all together do: its own texts may come from easy sources only.
        classes = np.array([each.length_class for each in self._scored])
        offsets -= [max(0, shift(humans), shift(humans & (classes == index))) for index in range(len(LENGTHS))]
        return Curve([slope.tolist() for slope in slopes], offsets.tolist())

    def _pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Machine texts, and for each a human text of like length."""
        humans = defaultdict(list)
        for index, each in enumerate(self._scored):
            if not each.example.label:
                humans[each.length_class].append(index)
        everyone = np.flatnonzero(self._labels == 0).tolist()
        machines = np.flatnonzero(self._labels == 1).tolist()
        drawn = self._random.choices(machines, self._weights[machines].tolist(), k=_PAIRINGS * len(machines))
        return np.array(drawn), np.array(
            [self._random.choice(humans[self._scored[index].length_class] or everyone) for index in drawn]
        )

    def _thresholds(self, log_odds: np.ndarray) -> list[float]:
        humans = self._labels == 0
        judged = humans & (self._words >= FEWEST_WORDS_FOR_A_VERDICT)
        return [
            float(np.quantile(log_odds[judged if judged.any() else humans], 1 - rate, method="higher"))
            for rate in _FALSE_POSITIVE_RATES
        ]


def _doubt(
    by_round: np.ndarray, combined: np.ndarray, labels: np.ndarray, weights: np.ndarray, scale: float = 1.0
) -> Doubt:
    """The narrowest band and the earliest stop that cost next to nothing."""

    def brier(band: float, stop: float) -> float:
        final = np.where(np.abs(by_round[-1]) < band, combined, by_round[-1])
        for margin in by_round[::-1]:
            final = np.where(np.abs(margin) >= stop, margin, final)
        return float(np.average((expit(scale * final) - labels) ** 2, weights=weights))

    bands = _LIMITS[_LIMITS >= _LEAST_BAND]
    best = min(brier(band, np.inf) for band in bands)
    band = next(band for band in bands if brier(band, np.inf) <= best + _BRIER_TOLERANCE)
    allowed = brier(band, np.inf) + _BRIER_TOLERANCE
    stop = next(
        (stop for stop in _LIMITS if stop >= max(band, _LEAST_STOP) and brier(band, stop) <= allowed), _LIMITS[-1]
    )
    return Doubt(float(stop), float(band))


def calibrate(scored: Sequence[Scored], seed: int) -> Calibration:
    if len({each.example.label for each in scored}) < 2:
        raise InputError("too few held-out texts of each label are readable and long enough to calibrate on")
    return _Fitter(scored, seed).fit()
