"""The small chart of a column's values."""

from __future__ import annotations

from dataclasses import dataclass

from simon._utils.printing import escape_control_characters, format_count
from simon.columns.rendering.markup import Markup, build_tag

_HEIGHT = 100
_MIN_BAR_HEIGHT = 5  # Keeps a bin of one row visible among millions.
_SINGLE_BIN_WIDTH = 8  # The view box's width in bins, so that one bar does not fill the chart.
_MAX_TEXT_LENGTH = 40


@dataclass(frozen=True)
class Histogram:
    """The row counts of equal-width bins, and the labels of the axis's two ends."""

    counts: list[int]
    minimum: str
    maximum: str


@dataclass(frozen=True)
class TopValues:
    """The row counts of the most frequent values, and the number of other distinct values."""

    counts: dict[str, int]
    other_count: int


def render_chart(chart: Histogram | TopValues) -> Markup:
    """Return `chart` as an HTML element."""
    return _render_histogram(chart) if isinstance(chart, Histogram) else _render_top_values(chart)


def _render_histogram(histogram: Histogram) -> Markup:
    counts = histogram.counts
    heights = [max(_MIN_BAR_HEIGHT, round(_HEIGHT * count / max(counts))) for count in counts]
    bars = "".join(
        f"M{index} {_HEIGHT}v-{height}h.85V{_HEIGHT}z"
        for index, height in enumerate(heights)
        if counts[index]
    )
    minimum = escape_control_characters(histogram.minimum, _MAX_TEXT_LENGTH)
    maximum = escape_control_characters(histogram.maximum, _MAX_TEXT_LENGTH)
    svg = build_tag(
        "svg",
        build_tag("path", d=bars),
        viewBox=f"0 0 {len(counts) if len(counts) > 1 else _SINGLE_BIN_WIDTH} {_HEIGHT}",
        preserveAspectRatio="none",
        role="img",
        aria_label=f"Histogram from {minimum} to {maximum}",
    )
    labels = [minimum, maximum] if len(counts) > 1 else [minimum]
    axis = build_tag("div.axis", *(build_tag("span", label, title=label) for label in labels))
    return build_tag("div.histogram", svg, axis)


def _render_top_values(top_values: TopValues) -> Markup:
    max_count = max(top_values.counts.values())
    bars = [
        build_tag(
            "div.level",
            build_tag("span", escape_control_characters(value, _MAX_TEXT_LENGTH)),
            build_tag("span", f"{count:,}"),
            style=f"--fraction:{count / max_count:.0%}",
        )
        for value, count in top_values.counts.items()
    ]
    if top_values.other_count:
        bars.append(build_tag("div.axis", f"and {format_count(top_values.other_count, 'other')}"))
    return build_tag("div", *bars)
