"""The plots of a training run: convergence, ROC curves, confusions and reliability."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from sklearn.metrics import auc, roc_curve

from simon._utils.files import write_atomically
from simon.training.columns.scoring import Evaluation


def save_plots(
    output_directory: Path, stages: Sequence[Mapping[str, Any]], evaluation: Evaluation | None
) -> None:
    """Write the PNG files. Without an `evaluation`, only the convergence curves are drawn."""
    figures = {"convergence": _plot_convergence(stages)}
    if evaluation:
        figures.update(
            roc=_plot_roc(evaluation),
            confusion=_plot_confusion(evaluation),
            reliability=_plot_reliability(evaluation),
        )
    for name, figure in figures.items():
        with write_atomically(output_directory / f"{name}.png") as temporary_path:
            figure.savefig(temporary_path)


def _create_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), dpi=90, constrained_layout=True)


def _plot_convergence(stages: Sequence[Mapping[str, Any]]) -> Figure:
    figure = _create_figure(9, 3.6)
    panels = figure.subplots(1, 2)
    for axes, metric, title in zip(panels, ("loss", "accuracy"), ("loss", "binary accuracy")):
        epoch_count = 0
        for number, stage in enumerate(stages):
            epochs = epoch_count + 1 + np.arange(len(stage["epochs"]))
            for key, style, label in (
                (metric, ".:", None),
                (f"validation_{metric}", "o-", stage["name"]),
            ):
                values = [epoch[key] for epoch in stage["epochs"]]
                axes.plot(epochs, values, style, color=f"C{number}", markersize=4, label=label)
            epoch_count += len(epochs)
        axes.set(xlabel="epoch", ylabel=title)
        axes.locator_params(axis="x", integer=True)
    panels[0].legend(title="solid: validation\ndotted: training")
    return figure


def _plot_roc(evaluation: Evaluation) -> Figure:
    figure = _create_figure(8, 5)
    axes = figure.subplots()
    axes.set_prop_cycle(color=colormaps["tab20"](range(20)))
    for label, targets, is_known, scores in zip(
        evaluation.labels, evaluation.targets.T, evaluation.is_known.T, evaluation.scores.T
    ):
        if 0 < targets[is_known].sum() < is_known.sum():
            false_rates, true_rates, _ = roc_curve(targets[is_known], scores[is_known])
            name = f"{label} {auc(false_rates, true_rates):.3f}"
            axes.plot(false_rates, true_rates, linewidth=1.2, label=name)
    # Nearly all of each curve lies in the top left corner.
    axes.set_xscale("symlog", linthresh=1e-3)
    axes.set(xlabel="false positive rate", ylabel="true positive rate", xlim=(0, 1))
    axes.legend(title="area", fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _plot_confusion(evaluation: Evaluation) -> Figure:
    """The diagonal is recall; the rest of a row counts the labels predicted instead."""
    false_negatives = evaluation.targets & ~evaluation.predicted
    false_positives = evaluation.predicted & ~evaluation.targets & evaluation.is_known
    counts = np.column_stack(
        [
            false_negatives.T @ false_positives.astype(int),
            false_negatives[~false_positives.any(axis=1)].sum(axis=0),
        ]
    )
    np.fill_diagonal(counts, (evaluation.targets & evaluation.predicted).sum(axis=0))
    fractions = counts / np.maximum(evaluation.targets.sum(axis=0), 1)[:, None]

    figure = _create_figure(8, 7)
    axes = figure.subplots()
    axes.imshow(np.sqrt(fractions), cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        color = "white" if fractions[row, column] > 0.3 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", size=7, color=color)
    axes.set_xticks(range(counts.shape[1]), [*evaluation.labels, "no other"], rotation=90)
    axes.set_yticks(range(len(counts)), evaluation.labels)
    axes.set(xlabel="predicted label", ylabel="true label")
    return figure


def _plot_reliability(evaluation: Evaluation) -> Figure:
    bins = evaluation.reliability
    figure = _create_figure(4.8, 4.5)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.plot(bins.mean_scores, bins.positive_fractions, "o-")
    for score, fraction, count in zip(bins.mean_scores, bins.positive_fractions, bins.counts):
        axes.annotate(
            f"{count:,}", (score, fraction), (-6, 4), textcoords="offset points", ha="right"
        )
    axes.set(xlabel="score", ylabel="fraction correct", title=f"calibration error {bins.error:.3f}")
    return figure
