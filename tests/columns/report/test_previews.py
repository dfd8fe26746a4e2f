import datetime

import pytest
import simon
from hypothesis import given, settings
from hypothesis import strategies as st
from simon.columns.rendering.charts import Histogram, TopValues
from simon.columns.rendering.html import ColumnPreview


def build_preview(cells, label=None):
    table = {"x": cells}
    result = simon.annotate(table, overrides=label and {"x": label})
    return simon.report(table, result).sections[0].previews[0]


def test_histogram_has_one_bin_per_integer_in_small_range():
    preview = build_preview(["3", "1", "3", "n/a", "4", "", "many"], "int")
    assert preview == ColumnPreview(["3", "1", "4"], 2, Histogram([1, 0, 2, 1], "1", "4"))


def test_histogram_range_is_ordered_by_value_and_shown_as_raw_text():
    amounts = build_preview(["$900.50", "$1,000.00", "($5.00)"], "money").chart
    dates = build_preview(["31/01/2020", "01/02/2021", "15/12/2019"], "datetime").chart
    assert (amounts.minimum, amounts.maximum) == ("($5.00)", "$1,000.00")
    assert (dates.minimum, dates.maximum) == ("15/12/2019", "01/02/2021")


@pytest.mark.parametrize(
    "cells",
    [
        [datetime.time(9, 30), datetime.time(17)],
        [datetime.datetime(2020, 1, 1, 9), datetime.datetime(2021, 1, 1, 9)],
    ],
)
def test_typed_times_get_a_histogram(cells):
    chart = build_preview(cells).chart
    assert (chart.counts[0], chart.counts[-1]) == (1, 1)
    assert "09:" in chart.minimum


def test_categorical_chart_shows_top_values_and_counts_the_rest():
    assert build_preview(list("abbcccddef"), "categorical").chart == TopValues(
        {"c": 3, "b": 2, "d": 2, "a": 1}, 2
    )


def test_ordinal_chart_sorts_levels_by_order():
    levels = build_preview(["high", "high", "low", "medium"], "ordinal").chart
    assert list(levels.counts) == ["low", "medium", "high"]


def test_free_text_chart_shows_lengths():
    assert build_preview(["één", "two", "three"], "text").chart == Histogram(
        [2, 0, 1], "length 3", "5"
    )


@pytest.mark.parametrize("cells", [[], [None, ""]])
def test_column_without_values_has_no_chart(cells):
    assert build_preview(cells) == ColumnPreview([], len(cells), None)


@pytest.mark.filterwarnings("error:.*:RuntimeWarning:simon.columns.report")
@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_histogram_counts_every_number_once(numbers):
    chart = build_preview(numbers, "float").chart
    assert sum(chart.counts) == len(numbers)
    assert (float(chart.minimum), float(chart.maximum)) == (min(numbers), max(numbers))


def test_report_raises_on_annotation_of_another_table():
    with pytest.raises(simon.SimonError, match="another table"):
        simon.report({"a": [1]}, simon.annotate({"b": [1]}))
