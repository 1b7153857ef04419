"""A detector of machine-written text."""

import logging

from predictor.detector import Detector
from predictor.errors import InputError, ModelError, PredictorError
from predictor.results import Comparison, Inspection, Passage, Score

__all__ = ["Comparison", "Detector", "InputError", "Inspection", "ModelError", "Passage", "PredictorError", "Score"]

logging.getLogger(__name__).addHandler(logging.NullHandler())
