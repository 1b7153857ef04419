"""Reads cases with T5 until they are beyond doubt, and turns to the ensemble where T5 cannot decide."""

import logging
import math
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from predictor.calibration import Doubt
from predictor.errors import ModelError
from predictor.manifest import ENSEMBLE, T5, Manifest
from predictor.reading import Reading
from predictor.t5.scorer import T5Scorer

if TYPE_CHECKING:
    from predictor.ensemble.scorer import EnsembleScorer

Choice = Literal["auto", "t5", "ensemble"]
Case = Sequence[Reading]  # One text, or a pair.

MOST_WINDOWS = 24
_MOST_FAILURE_NOTICES = 5
_log = logging.getLogger("predictor")


class Cascade:
    def __init__(self, folder: Path, manifest: Manifest, method: Choice, torch_device: str | None) -> None:
        self._folder, self._manifest, self._method = folder, manifest, method
        self._calibration = manifest.calibration
        self._lock = threading.Lock()
        self._failures = 0
        self._ensemble: EnsembleScorer | None = None
        self._ensemble_tried = method == "t5"
        self.t5: T5Scorer | None = None
        if method != "ensemble":
            try:
                self.t5 = T5Scorer(manifest.verified(folder, T5), torch_device)
            except Exception as error:  # Whatever broke, the ensemble can still save the run.
                if method == "t5":
                    raise ModelError(f"T5 cannot be loaded: {error}") from error
                _log.warning("T5 cannot be loaded, so the ensemble scores every text: %s", error)
        if self.t5 is None:
            self._load_ensemble()

    def margin(self, case: Case) -> float:
        """L for a single text, and L1 - L2 for a pair."""
        first, *others = (reading.log_odds(self._calibration) for reading in case)
        return first - sum(others)

    def settle(self, cases: Sequence[Case]) -> None:
        """Gather the evidence that each case needs, one window of each text a round."""
        self._cut([reading for case in cases for reading in case], MOST_WINDOWS)
        doubtful = cases
        while waiting := [reading for case in doubtful for reading in case if reading.unread]:
            self._read([(reading, reading.unread[0]) for reading in waiting], map)
            doubtful = [case for case in doubtful if abs(self.margin(case)) < self._doubt(case).stop]
        for case in cases:
            self._fall_back(case)

    def read_whole(self, reading: Reading, spread: Callable = map) -> None:
        """Read every window. `spread` is a `map` that may use several cores."""
        self._cut([reading], None)
        self._read([(reading, window) for window in reading.windows], spread)
        self._fall_back([reading])

    def _doubt(self, case: Case) -> Doubt:
        return self._calibration.single if len(case) == 1 else self._calibration.pair

    def _cut(self, readings: Sequence[Reading], most: int | None) -> None:
        for reading in readings:
            if reading.no_evidence:
                continue
            if self.t5 is None:
                reading.why = "the ensemble was asked for" if self._method == "ensemble" else "T5 could not be loaded"
                continue
            try:
                reading.windows = self.t5.windows(reading.text, most)
                reading.why = "" if reading.windows else "T5 cannot read this script"
            except Exception as error:
                self._fail(reading, error)

    def _read(self, wanted: Sequence[tuple[Reading, list[int]]], spread: Callable) -> None:
        if not self.t5 or not wanted:
            return
        try:
            margins = self.t5.runtime.log_odds([window for _, window in wanted], spread)
            if not all(map(math.isfinite, margins)):
                raise ArithmeticError("its score is not a number")
        except Exception as error:
            if all(reading is wanted[0][0] for reading, _ in wanted):
                self._fail(wanted[0][0], error)
            else:  # Find the text at fault, so that its neighbours score as they would alone.
                for one in wanted:
                    self._read([one], spread)
        else:
            for (reading, _), margin in zip(wanted, margins, strict=True):
                reading.t5_margins.append(margin)

    def _fail(self, reading: Reading, error: Exception) -> None:
        if self._method == "t5":
            raise ModelError(f"T5 failed on a text: {error}") from error
        reading.windows, reading.t5_margins, reading.why = [], [], "T5 failed on this text"
        self._warn("T5 failed on a text, so the ensemble scores it", error)

    def _warn(self, message: str, error: Exception) -> None:
        self._failures += 1
        if self._failures <= _MOST_FAILURE_NOTICES:
            _log.warning("%s: %s", message, error)

    def _fall_back(self, case: Case) -> None:
        for reading in case:
            if reading.why:
                self._ask_ensemble(reading)
        if self._method == "auto" and abs(self.margin(case)) < self._doubt(case).band:
            for reading in case:
                if reading.t5_margins and not reading.unread:
                    reading.why = "T5 was unsure"
                    self._ask_ensemble(reading)

    def _ask_ensemble(self, reading: Reading) -> None:
        if not (ensemble := self._load_ensemble()):
            return
        try:
            reading.ensemble_margin = ensemble.margin(reading.text)
        except Exception as error:
            reading.why += ", and the ensemble failed"
            self._warn("The ensemble failed on a text", error)
        else:
            if reading.method == "none":
                reading.why = "no scorer knows this script"

    def _load_ensemble(self) -> "EnsembleScorer | None":
        """Loaded on first use, since many runs never need it."""
        with self._lock:
            if not self._ensemble_tried:
                self._ensemble_tried = True
                try:
                    from predictor.ensemble.scorer import EnsembleScorer

                    self._ensemble = EnsembleScorer(self._manifest.verified(self._folder, ENSEMBLE))
                except Exception as error:
                    if self.t5 is None:
                        raise ModelError(f"the ensemble cannot be loaded: {error}") from error
                    _log.warning("The ensemble cannot be loaded, so T5 scores alone: %s", error)
            return self._ensemble
