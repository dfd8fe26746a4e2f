import json
import uuid

import pytest

pytest.importorskip("tensorflow")

import numpy as np
import simon
from simon.cli import main
from simon.columns.labels.builtin import BASE_LABELS, PAPER_LABELS
from simon.training import synthetic

SMALL = ["--synthetic-columns", "60", "--epochs", "1"]
TABLE = {"mail": ["a@example.org", "b@example.org"], "weight": ["1.5", "2.25"]}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("columns") / "columns.jsonl"
    lines = [
        {
            "table": f"t{index // 3}",
            "name": column.name,
            "values": column.cells[:40],
            "labels": sorted(column.labels),
        }
        for index, column in enumerate(synthetic.generate(PAPER_LABELS, 120, seed=5))
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def run_training(output, *arguments):
    assert main(["train", "-o", str(output), *SMALL, *map(str, arguments)]) == 0
    return simon.ColumnClassifier.load(output)


def test_frozen_stage_trains_only_output_layer(records, tmp_path, capsys):
    faker = run_training(tmp_path / "faker", "--stage", "faker")
    assert set(faker.labels) == {label.name for label in BASE_LABELS}

    plot_directory = tmp_path / "plots"
    start = ["--from", tmp_path / "faker", "--plots", plot_directory]
    geo = run_training(tmp_path / "geo", records, "--stage", "geo", *start)
    assert set(geo.labels) == {label.name for label in PAPER_LABELS}
    before, after = faker.folder.load_arrays("weights.npz"), geo.folder.load_arrays("weights.npz")
    changed = [int(key) for key in before if not np.array_equal(before[key], after[key])]
    assert sorted(changed) == [len(before) - 2, len(before) - 1]

    assert "after geo" in capsys.readouterr().out
    plot_names = {path.stem for path in plot_directory.glob("*.png")}
    assert plot_names == {"confusion", "convergence", "reliability", "roc"}
    assert {path.name for path in tmp_path.iterdir()} == {"faker", "geo", "plots"}


def test_frozen_stage_keeps_labels_that_its_data_lacks(records, tmp_path):
    model = run_training(tmp_path / "model", records, "--stage", "real", "--from", "default")
    table = {"share": ["12%", "7.5%"], "key": [str(uuid.UUID(int=7**n)) for n in (44, 45)]}
    assert [column.labels[0] for column in simon.annotate(table, model)] == ["percentage", "uuid"]


def test_paper_network_trains_and_annotates(tmp_path):
    model = run_training(
        tmp_path / "paper", "--network", "paper", "--max-cells", 3, "--stage", "faker"
    )
    assert [column.name for column in simon.annotate(TABLE, model)] == list(TABLE)
    assert np.linalg.norm(simon.embed(TABLE, model), axis=1) == pytest.approx([1, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--split", "60/40"], "three integers"),
        (["--stage", "real"], "too few labelled tables"),
        (["--from", "default", "--network", "paper"], "keeps that model's network"),
        (["missing.jsonl"], "missing.jsonl"),
        (["--distribute", "workers"], "TF_CONFIG"),
    ],
)
def test_train_exits_with_error_on_invalid_arguments(arguments, message, tmp_path, capsys):
    assert main(["train", "-o", str(tmp_path / "model"), *arguments]) == 1
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())
