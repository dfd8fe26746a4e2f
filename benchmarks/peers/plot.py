"""The plot of role accuracy against speed."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping

from matplotlib.figure import Figure

from peers.tools import TOOLS

SIMON_COLOR, PEER_COLOR = "#0b6bcb", "#666666"


def plot_accuracy_against_speed(runs: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(7.5, 4.2), dpi=120, constrained_layout=True)
    axes = figure.subplots()
    for name, run in runs.items():
        title, speed, accuracy = TOOLS[name].title, run["reference_speed"], run["role_accuracy"]
        if name == "simon-typed":
            continue
        if accuracy is None:
            axes.axvline(speed, color=PEER_COLOR, linestyle=":", linewidth=1)
            coordinates, note = ("data", "axes fraction"), f"{title}\n(speed only)"
            axes.annotate(
                note, (speed, 0.03), (5, 0), coordinates, "offset points", color=PEER_COLOR
            )
            continue
        is_simon = name == "simon"
        color, size, weight = (SIMON_COLOR, 11, "bold") if is_simon else (PEER_COLOR, 6, "normal")
        axes.plot(speed, accuracy, "o", color=color, markersize=size)
        style = {"color": color, "weight": weight}
        axes.annotate(title, (speed, accuracy), (size, -3), textcoords="offset points", **style)
    axes.set(xscale="log", xlabel="columns per second, warm", ylabel="role accuracy")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.1)
    axes.set_xlim(right=axes.get_xlim()[1] * 3)
    axes.set_ylim(top=min(axes.get_ylim()[1], 1.005))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)
