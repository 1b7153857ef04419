"""Logistic regression with a floor on its coefficients."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

_RIDGE = 0.05  # Keeps the fit finite when a small set separates perfectly.


def log_loss(log_odds: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> float:
    return float(np.average(np.logaddexp(0, np.where(labels, -log_odds, log_odds)), weights=weights))


def fit_logistic(
    inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None, least: float = 0.01, free: int = 0
) -> np.ndarray:
    """Coefficients of `least` or more, so that no score is turned round; the last `free` have no floor."""
    ridge = _RIDGE / len(labels)

    def objective(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = inputs @ coefficients
        gradient = np.average(inputs * (expit(log_odds) - labels)[:, None], axis=0, weights=weights)
        return log_loss(
            log_odds, labels, weights
        ) + ridge * coefficients @ coefficients, gradient + 2 * ridge * coefficients

    bounds = [(least, None)] * (inputs.shape[1] - free) + [(None, None)] * free
    fitted: np.ndarray = minimize(objective, np.full(len(bounds), 0.5), jac=True, bounds=bounds).x
    return fitted
