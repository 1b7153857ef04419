"""Errors whose message is written for the user."""


class PredictorError(Exception):
    """A fault that the user can mend. The message names the cause in one line."""


class ModelError(PredictorError):
    """A model folder is missing, damaged or too new."""


class InputError(PredictorError):
    """An input cannot be read."""
