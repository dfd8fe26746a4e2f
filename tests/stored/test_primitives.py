"""Pickled D3M primitives and pipelines produce the recorded outputs."""

import json
import pickle
from pathlib import Path

import pytest

pytest.importorskip("common_primitives")

from d3m import container
from simon.d3m import problems, samples

STORED = Path(__file__).parent
PRIMITIVES = STORED / "primitives-1"
EXPECTED = json.loads((PRIMITIVES / "expected.json").read_bytes())


@pytest.fixture(autouse=True)
def change_to_stored_directory(monkeypatch):
    """The pickled `model` hyperparameters are paths relative to `STORED`."""
    monkeypatch.chdir(STORED)


def load_primitive(name):
    return pickle.loads((PRIMITIVES / f"{name}.pickle").read_bytes())


def build_frame(cells):
    return container.DataFrame(cells, generate_metadata=True)


def produce_output(name, cells):
    """The values and the semantic types of each output column of the primitive `name`."""
    inputs, selector = build_frame(cells), ()
    if name == "dataset_profiler":
        inputs = container.Dataset({"learningData": inputs}, generate_metadata=True)
        selector = ("learningData",)
    elif name == "column_parser":
        inputs = load_primitive("profiler").produce(inputs=inputs).value
    outputs = load_primitive(name).produce(inputs=inputs).value
    frame = outputs["learningData"] if selector else outputs
    return {
        column_name: {
            "values": frame[column_name].tolist(),
            "semantic_types": sorted(
                outputs.metadata.query_column(index, at=selector).get("semantic_types", ())
            ),
        }
        for index, column_name in enumerate(frame.columns)
    }


@pytest.mark.parametrize("name", [name for name in EXPECTED if name != "supervised_profiler"])
def test_pickled_primitive_produces_recorded_output(name):
    assert produce_output(name, EXPECTED[name]["input"]) == EXPECTED[name]["output"]


def test_pickled_supervised_profiler_writes_its_custom_labels():
    """Built-in labels are not compared: the small network of `columns-grid-1` gets them wrong."""
    custom_types = {"urn:simon:label:iban", "urn:simon:label:version"}
    recorded = EXPECTED["supervised_profiler"]
    outputs = produce_output("supervised_profiler", recorded["input"])
    for name, expected in recorded["output"].items():
        (expected_type,) = custom_types.intersection(expected["semantic_types"])
        assert custom_types.intersection(outputs[name]["semantic_types"]) == {expected_type}
        assert outputs[name]["values"] == expected["values"]


@pytest.mark.parametrize("name", EXPECTED)
def test_pickled_primitive_keeps_its_hyperparameters(name):
    assert EXPECTED[name]["hyperparams"].items() <= load_primitive(name).hyperparams.items()


def test_pickled_pipeline_produces_parsed_values(tmp_path):
    samples.write_shop_sales(tmp_path)
    fitted = pickle.loads((STORED / "pipeline-1.pickle").read_bytes())
    result = fitted.produce([problems.load_problem(tmp_path)[0]], outputs_to_expose=["outputs.0"])
    result.check_success()
    rents = [float(rent[1:].replace(",", "")) for rent in samples.build_shop_table()["rent"]]
    assert list(result.values["outputs.0"]["rent"]) == rents
