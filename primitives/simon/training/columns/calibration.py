"""Calibration of a network's scores on validation columns."""

from __future__ import annotations

import numpy as np
from tensorflow import keras

from simon.training.columns.network import OUTPUT_LAYER
from simon.training.examples import Examples

_PRIOR_STRENGTH = 10.0  # Keeps a label with few validation columns near the identity.


def calibrate_network(network: keras.Model, validation: Examples) -> None:
    """Platt-scale each label, and fold the scale into the output layer's weights."""
    logits = network.predict(dict(validation.inputs), batch_size=64, verbose=0)["logits"]
    labels = zip(logits.T, validation.targets.T, validation.weights.T)
    slopes, intercepts = np.array([_fit_platt_scale(*label) for label in labels]).T
    layer = network.get_layer(OUTPUT_LAYER)
    kernel, bias = layer.get_weights()
    layer.set_weights([kernel * slopes, bias * slopes + intercepts])


def _fit_platt_scale(logits: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The slope and intercept of `logits` with the least regularized log-loss."""
    from scipy.optimize import minimize

    def compute_loss(scale: np.ndarray) -> float:
        scaled = logits.astype(np.float64) * scale[0] + scale[1]
        losses = np.logaddexp(0, scaled) - targets * scaled
        return float(weights @ losses + _PRIOR_STRENGTH * ((scale[0] - 1) ** 2 + scale[1] ** 2 / 4))

    return np.asarray(minimize(compute_loss, [1.0, 0.0], bounds=[(0.1, 10), (None, None)]).x)
