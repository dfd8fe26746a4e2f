import os
import stat

import pytest
import simon
from simon.cli import main

CSV = "count,color\n1,red\n2,blue\n"


@pytest.fixture
def table_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text(CSV)
    return tmp_path / "table.csv"


def read_tree(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_save_refuses_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(simon.SimonError, match="a device or a pipe"):
        simon.annotate({"count": [1, 2]}).save(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
@pytest.mark.parametrize("command", ["annotate", "cast"])
def test_output_keeps_the_mode_of_the_replaced_file(command, mode, table_path):
    output_path = table_path.with_name("output.jsonl")
    output_path.touch()
    output_path.chmod(mode)
    assert main([command, "table.csv", "-o", "output.jsonl"]) == 0
    assert output_path.read_bytes()
    assert stat.S_IMODE(output_path.stat().st_mode) == mode


def test_model_save_keeps_the_modes_of_the_replaced_files(tmp_path):
    model = simon.ColumnClassifier.load()
    model.save(tmp_path / "model")
    (tmp_path / "model").chmod(0o700)
    (tmp_path / "model/network.onnx").chmod(0o600)
    model.save(tmp_path / "model")
    assert stat.S_IMODE((tmp_path / "model").stat().st_mode) == 0o700
    assert stat.S_IMODE((tmp_path / "model/network.onnx").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "command",
    [
        "annotate table.csv -o ./table.csv",
        "annotate table.csv -o link.csv",
        "annotate - -o table.csv",
        "annotate dataset -o dataset/datasetDoc.json",
        "annotate dataset/datasetDoc.json -o dataset/tables/learningData.csv",
        "annotate table.csv --model model -o model/manifest.json",
        "cast - -o table.csv",
        "cast dataset -o dataset/tables/learningData.csv",
        "cast table.csv -a types.json -o types.json --to jsonl",
        "evaluate dataset -o dataset/datasetDoc.json",
    ],
)
def test_command_refuses_to_replace_an_input(command, table_path, monkeypatch, capsys):
    simon.save_dataset(table_path, "dataset")
    simon.annotate(table_path).save("types.json")
    simon.ColumnClassifier.load().save("model")
    os.symlink("table.csv", "link.csv")
    expected = read_tree(table_path.parent)
    with table_path.open() as stream:
        monkeypatch.setattr("sys.stdin", stream)
        assert main(command.split()) == 1
    assert "would replace its own input" in capsys.readouterr().err
    assert read_tree(table_path.parent) == expected


@pytest.mark.parametrize("build_result", [simon.annotate, simon.report])
def test_save_refuses_to_replace_the_source(build_result, table_path):
    with pytest.raises(simon.SimonError, match="would replace its own input"):
        build_result("table.csv").save(table_path)
    assert table_path.read_text() == CSV
