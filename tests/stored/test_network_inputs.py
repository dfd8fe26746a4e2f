"""A stored network receives the tensors that it was trained on, and returns the recorded scores."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import pyarrow as pa
import pytest
import simon

STORED = Path(__file__).parent
INPUTS = STORED / "inputs-1"
LARGE_ROW_COUNT = 50_000


def load_text_table():
    return json.loads((INPUTS / "text.json").read_bytes())


def load_typed_table():
    return pa.ipc.open_file((INPUTS / "typed.arrow").read_bytes()).read_all()


def build_large_table():
    """Each column has over 40,000 distinct values, so its inputs come from a sample."""
    keys = [row * 7919 % 1_000_003 for row in range(LARGE_ROW_COUNT)]
    return {
        "order code": [f"ORD-{key:07d}" for key in keys],
        "betrag": [f"{key // 100},{key % 100:02d}" for key in keys],
        "reading": [str(key) if row % 10 else "0" for row, key in enumerate(keys)],
        "sequence": keys,
    }


TABLES = {"text": load_text_table, "typed": load_typed_table, "large": build_large_table}


def capture_network_rows(table, model_name):
    """The input tensors and the `scores` output, as one dict for each column that was scored.

    Batches run in threads, so the order of the dicts is not that of the columns.
    """
    model = simon.ColumnClassifier.load(STORED / model_name)
    original_run, rows = onnxruntime.InferenceSession.run, []

    def run_and_capture(session, output_names, input_feed, *args, **kwargs):
        outputs = original_run(session, output_names, input_feed, *args, **kwargs)
        names = output_names or [output.name for output in session.get_outputs()]
        if "scores" in names:
            tensors = {**input_feed, "scores": outputs[names.index("scores")]}
            rows.extend([dict(zip(tensors, row)) for row in zip(*tensors.values())])
        return outputs

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(onnxruntime.InferenceSession, "run", run_and_capture)
        simon.annotate(table, model=model)
    return rows


@pytest.mark.parametrize("table_name", TABLES)
@pytest.mark.parametrize(
    ("model_name", "key_tensor"), [("columns-1", "name"), ("columns-grid-1", "cells")]
)
def test_network_inputs_and_scores_match_the_recording(model_name, key_tensor, table_name):
    captured_rows = capture_network_rows(TABLES[table_name](), model_name)
    rows_by_key = {row[key_tensor].tobytes(): row for row in captured_rows}
    with np.load(INPUTS / f"{table_name}.{model_name}.npz") as archive:
        recorded = dict(archive)

    for index, column_name in enumerate(recorded.pop("column_names")):
        actual = rows_by_key.get(recorded[key_tensor][index].tobytes())
        assert actual, f"tensor {key_tensor!r} of column {column_name!r} has changed"
        for tensor_name, expected in recorded.items():
            assert actual[tensor_name].dtype == expected.dtype
            np.testing.assert_allclose(
                actual[tensor_name],
                expected[index],
                rtol=0,
                atol=1e-4 if tensor_name == "scores" else 1e-5,
                err_msg=f"tensor {tensor_name!r} of column {column_name!r} has changed",
            )


def test_text_table_has_a_column_for_every_stored_label():
    manifest = json.loads((STORED / "columns-1" / "manifest.json").read_bytes())
    with np.load(INPUTS / "text.columns-1.npz") as archive:
        best_scores = dict(zip(manifest["settings"]["labels"], archive["scores"].max(axis=0)))
    assert [label for label, score in best_scores.items() if score < 0.5] == []
