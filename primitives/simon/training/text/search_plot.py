"""Plots the progress of hyperparameter searches."""

from __future__ import annotations

from typing import Mapping, Sequence

import numpy as np
from optuna.trial import FrozenTrial, TrialState

from simon._utils.files import PathLike, write_atomically
from simon.errors import require_extra


def plot_searches(
    searches: Mapping[str, Sequence[FrozenTrial]], metric_name: str, path: PathLike
) -> None:
    """Plot each search's trial scores and running maximum against CPU time."""
    with require_extra("plot"):
        from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=110, constrained_layout=True)
    axes = figure.subplots()
    for name, trials in searches.items():
        minutes = np.cumsum([trial.user_attrs["seconds"] for trial in trials]) / 60
        scores = np.array([max(trial.intermediate_values.values()) for trial in trials])
        is_pruned = np.array([trial.state == TrialState.PRUNED for trial in trials], bool)
        (line,) = axes.step(minutes, np.maximum.accumulate(scores), where="post", label=name)
        axes.plot(minutes[~is_pruned], scores[~is_pruned], "o", color=line.get_color())
        axes.plot(minutes[is_pruned], scores[is_pruned], "x", color=line.get_color())
    axes.set(xlabel="CPU minutes", ylabel=f"held-out {metric_name}")
    axes.legend(title="× pruned")
    with write_atomically(path) as temporary_path:
        figure.savefig(temporary_path)
