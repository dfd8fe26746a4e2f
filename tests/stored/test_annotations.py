"""Saved and pickled annotations, and pickled scikit-learn steps, cast to the recorded values."""

import json
import pickle
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import simon

STORED = Path(__file__).parent
ANNOTATIONS = STORED / "annotations-1"
ORDERS = ANNOTATIONS / "orders.csv"
EXPECTED = json.loads((ANNOTATIONS / "expected.json").read_bytes())
COLUMN_ATTRIBUTES = (
    *("name", "type", "labels", "scores", "reason", "format", "other_format", "decimal_mark"),
    *("order", "missing", "misfit_count", "unique", "fixed"),
)

pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def load_pickle(name):
    return pickle.loads((STORED / "pickles-1" / f"{name}.pickle").read_bytes())


def serialize_value(value):
    if pd.isna(value):
        return None
    if isinstance(value, date):
        return pd.Timestamp(value).isoformat()
    return value.item() if isinstance(value, np.generic) else value


def serialize_frame(frame):
    """JSON values by column name, independent of the dtypes of the pandas version."""
    return {name: list(map(serialize_value, cells.tolist())) for name, cells in frame.items()}


each_orders_annotation = pytest.mark.parametrize(
    "load_annotation",
    [
        lambda: simon.TableAnnotation.load(ANNOTATIONS / "orders.json"),
        lambda: load_pickle("annotation"),
    ],
    ids=["json", "pickle"],
)


def test_annotation_casts_a_mapping():
    table = json.loads((STORED / "expected-1.json").read_bytes())["table"]
    annotation = simon.TableAnnotation.load(STORED / "annotation-1.json")
    typed = simon.cast(table, annotation)
    assert (typed["total"][:3], typed["day"][0]) == ([1234.5, 7.25, None], date(2021, 3, 21))
    assert annotation["size"].order == ("small", "medium", "large")


@each_orders_annotation
def test_annotation_keeps_every_field(load_annotation):
    saved = json.loads((ANNOTATIONS / "orders.json").read_bytes())
    annotation = load_annotation()
    assert (annotation.rows, annotation.source) == (saved["rows"], saved["source"])
    assert saved["reading"].items() <= annotation.reading.items()
    assert len(annotation) == len(saved["columns"])
    for column, expected in zip(annotation, saved["columns"]):
        for attribute in COLUMN_ATTRIBUTES:
            value = getattr(column, attribute)
            actual = list(value) if isinstance(value, tuple) else value
            assert actual == expected[attribute], (column.name, attribute)
        assert [{"row": x.row, "cell": x.cell} for x in column.misfits] == expected["misfits"]


@each_orders_annotation
def test_annotation_casts_a_file_with_its_saved_read_options(load_annotation):
    with pytest.warns(simon.CastWarning):
        typed = simon.cast(ORDERS, load_annotation(), misfits="null", day_first=True)
    assert serialize_frame(typed) == EXPECTED["orders"]
    assert list(typed["size"].cat.categories) == ["small", "medium", "large"]


@each_orders_annotation
def test_annotation_survives_saving_again(load_annotation, tmp_path):
    annotation = load_annotation()
    annotation.save(tmp_path / "copy.json", show_values=True)
    assert simon.TableAnnotation.load(tmp_path / "copy.json") == annotation


def test_annotation_with_only_required_fields_casts():
    typed = simon.cast(pd.DataFrame(EXPECTED["minimal_input"]), ANNOTATIONS / "minimal.json")
    assert serialize_frame(typed) == EXPECTED["minimal"]


def test_pickled_caster_transforms_to_recorded_values():
    caster = load_pickle("caster")
    typed = caster.transform(pd.DataFrame(EXPECTED["caster_input"]))
    assert serialize_frame(typed) == EXPECTED["caster"]
    assert list(typed["colour"].cat.categories) == EXPECTED["caster_categories"]
    assert list(caster.get_feature_names_out()) == list(EXPECTED["caster_input"])
    assert EXPECTED["caster_parameters"].items() <= caster.get_params().items()


def test_pickled_column_selector_selects_recorded_columns():
    selector = load_pickle("column_selector")
    assert selector(pd.DataFrame(EXPECTED["caster_input"])) == EXPECTED["column_selector"]
