"""A linear probe: ridge regression on one-hot classes, fitted from running sums."""

import numpy as np
from scipy.linalg import solve

from ghostgames_env.utils import checks
from ghostgames_env.utils.types import Doubles, Floats, Ints

# Of each standardised column's variance, so that no state gains by its scale.
_RIDGE = 1e-3


class LinearProbe:
    def __init__(self, width: int, targets: int, classes: int) -> None:
        checks.fits_in_ram(f"a probe of a state {width:,} wide", 4 * 8 * width**2)
        self.width, self._shape, self._rows = width, (targets, classes), 0
        self._input_sums, self._products = np.zeros(width), np.zeros((width, width))
        self._class_sums = np.zeros(targets * classes)
        self._cross = np.zeros((width, targets * classes))

    def add(self, inputs: Floats, classes: Ints) -> None:
        """inputs: (rows, width). classes: (rows, targets)."""
        x = inputs.astype(np.float64)
        y = np.eye(self._shape[1])[classes].reshape(len(x), len(self._class_sums))
        self._rows += len(x)
        self._input_sums += x.sum(axis=0)
        self._class_sums += y.sum(axis=0)
        self._products += x.T @ x
        self._cross += x.T @ y

    def fit(self) -> None:
        rows = max(self._rows, 1)
        mean, shares = self._input_sums / rows, self._class_sums / rows
        covariance = self._products / rows - np.outer(mean, mean)
        spread = np.sqrt(np.maximum(covariance.diagonal(), 0))
        # Below this, the spread is rounding.
        scale = np.divide(1, spread, np.zeros(self.width), where=spread > 1e-6 * abs(mean))[:, None]
        correlation = scale * covariance * scale.T + _RIDGE * np.eye(self.width)
        pull = scale * (self._cross / rows - np.outer(mean, shares))
        self._weights: Doubles = scale * solve(correlation, pull, assume_a="pos")
        self._bias = shares - mean @ self._weights

    def predict(self, inputs: Floats) -> Ints:
        """(rows, targets)."""
        scores = inputs @ self._weights + self._bias
        classes: Ints = scores.reshape(-1, *self._shape).argmax(axis=2)
        return classes
