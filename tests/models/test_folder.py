import json

import pytest
import simon
from simon.columns.inference.model import DEFAULT_MODEL_DIRECTORY

TABLE = {"mail": ["a@example.org", "b@example.org"], "weight": ["1.5", "2.25"]}


@pytest.fixture
def model_directory(tmp_path):
    simon.ColumnClassifier.load().save(tmp_path / "model")
    return tmp_path / "model"


def edit_manifest(model_directory, change):
    manifest = json.loads((model_directory / "manifest.json").read_text())
    change(manifest)
    (model_directory / "manifest.json").write_text(json.dumps(manifest))


def test_default_model_is_under_15_megabytes():
    assert sum(file.stat().st_size for file in DEFAULT_MODEL_DIRECTORY.iterdir()) < 15_000_000


def test_saved_model_gives_same_annotations(model_directory):
    assert simon.annotate(TABLE, model_directory) == simon.annotate(TABLE)


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda f: (f / "network.onnx").write_bytes(b"x"), "network.onnx does not match its check"),
        (lambda f: (f / "lexicon.npz").unlink(), "damaged.*lexicon.npz"),
        (lambda f: (f / "manifest.json").write_text("{"), "damaged"),
        (lambda f: (f / "manifest.json").unlink(), "no manifest.json"),
        (lambda f: edit_manifest(f, lambda m: m.update(format_version=99)), "upgrade SIMON"),
        (lambda f: edit_manifest(f, lambda m: m.update(kind="text")), "for text, not for columns"),
        (lambda f: edit_manifest(f, lambda m: m["settings"]["labels"].pop()), "damaged"),
    ],
)
def test_load_raises_one_line_error_on_corrupt_model(model_directory, corrupt, message):
    corrupt(model_directory)
    with pytest.raises(simon.SimonError, match=message) as error:
        simon.ColumnClassifier.load(model_directory)
    assert str(model_directory) in str(error.value)
    assert "\n" not in str(error.value)


def test_save_over_model_keeps_other_files(model_directory):
    (model_directory / "notes.txt").write_text("mine")
    simon.ColumnClassifier.load().save(model_directory)
    assert (model_directory / "notes.txt").read_text() == "mine"
    assert [path.name for path in model_directory.parent.iterdir()] == ["model"]


def test_save_raises_on_non_model_directory(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(simon.SimonError, match="not a model"):
        simon.ColumnClassifier.load().save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]
