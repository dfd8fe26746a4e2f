import json
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import simon
from simon.columns.inference import head
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.errors import InputError, ModelError
from simon.tables.sources import read_table

pytestmark = pytest.mark.slow


def generate_columns(cell, count, seed=0):
    rng = random.Random(seed)
    return [[cell(rng) for _ in range(rng.randint(15, 40))] for _ in range(count)]


def generate_sku(rng):
    return f"{rng.choice(['AB', 'XK', 'TR'])}-{rng.randint(1000, 9999)}-{rng.choice('SML')}"


def generate_blood_group(rng):
    return rng.choice(["A", "B", "AB", "O"]) + rng.choice("+-")


def generate_gene(rng):
    return "".join(rng.choices("ACGT", k=rng.randint(12, 30)))


def generate_us_zip(rng):
    return f"{rng.randint(501, 99950):05}"


UNRELATED = {
    "invoice": [f"INV{number}" for number in range(4000, 4030)],
    "day": [f"2021-03-{day:02}" for day in range(1, 29)],
    "phone": [f"(512) 555-01{number:02}" for number in range(30)],
    "note": ["Left at the door", "Nobody was at home", "Signed for by a neighbour"],
    "answer": ["yes", "no"] * 10,
    "weight": [number / 7 for number in range(30)],
    "blank": [None] * 5,
}


def predict_label(label, model, columns):
    result = simon.annotate(dict(enumerate(columns)), model, use_names=False)
    return [label in column.labels for column in result]


@pytest.fixture(scope="module")
def default():
    return simon.ColumnClassifier.load()


@pytest.fixture(scope="module")
def fitted(default):
    return default.fit(generate_columns(generate_sku, 5), [["sku"]] * 5)


def test_fit_learns_label_from_five_examples(fitted):
    assert all(predict_label("sku", fitted, generate_columns(generate_sku, 10, seed=1)))
    others = [
        *UNRELATED.values(),
        *generate_columns(generate_blood_group, 2),
        *generate_columns(generate_gene, 2),
    ]
    assert not any(predict_label("sku", fitted, others))


def test_fit_keeps_answers_of_built_in_labels(default, fitted):
    table = read_table({**UNRELATED, "code": generate_columns(generate_sku, 1, seed=2)[0]})
    assert fitted.labels == (*default.labels, "sku")
    assert np.array_equal(fitted.scores(table)[:, :-1], default.scores(table))
    for before, after in zip(default.annotate(table), fitted.annotate(table)):
        assert tuple(label for label in after.labels if label != "sku") == before.labels
        assert after.type == before.type


def test_fit_learns_label_that_is_common_in_background(default):
    model = default.fit(generate_columns(generate_us_zip, 20), ["us_zip"] * 20)
    assert all(predict_label("us_zip", model, generate_columns(generate_us_zip, 10, seed=1)))
    assert not any(predict_label("us_zip", model, UNRELATED.values()))


@pytest.mark.parametrize("label", ["iban", "version"])
def test_fit_replaces_built_in_label_that_release_lacked(default, label, tmp_path):
    table = {
        "iban": ["DE89370400440532013000", "GB82WEST12345698765432", "NL91ABNA0417164300"],
        "version": ["1.2.3", "1.10.0", "2.0.1"],
        "article": generate_columns(generate_sku, 1, seed=1)[0][:3],
    }
    assert label in simon.annotate(table, default)[label].labels
    default.fit(generate_columns(generate_sku, 5), [label] * 5).save(tmp_path / "model")
    annotation = simon.annotate(table, tmp_path / "model")
    assert [column.name for column in annotation if label in column.labels] == ["article"]


def test_default_manifest_names_feature_version_and_custom_labels(default, tmp_path):
    default.save(tmp_path / "model")
    manifest = json.loads((tmp_path / "model" / "manifest.json").read_bytes())
    settings = manifest["settings"]
    assert manifest["format_version"] > 1  # Release 0.1.0 refuses these.
    assert (settings["features"], settings["custom_labels"]) == ("v2", [])
    assert set(default.labels) == set(BUILTIN_LABELS)
    assert sum(map(len, default.folder.files.values())) < 15e6


def test_fit_uses_unlabelled_examples_as_negatives(default):
    def generate_pallet(rng):
        return generate_sku(rng)[:-1] + "P"

    examples = generate_columns(generate_sku, 5) + generate_columns(generate_pallet, 5)
    model = default.fit(examples, [["sku"]] * 5 + [[]] * 5)
    assert all(predict_label("sku", model, generate_columns(generate_sku, 5, seed=1)))
    assert not any(predict_label("sku", model, generate_columns(generate_pallet, 5, seed=1)))


def test_fit_predicts_labels_that_occur_together(default):
    examples = generate_columns(generate_blood_group, 4) + generate_columns(generate_gene, 4)
    model = default.fit(examples, [["blood", "medical"]] * 4 + [["gene", "medical"]] * 4)
    (annotation,) = simon.annotate({"x": generate_columns(generate_gene, 1, seed=1)[0]}, model)
    assert {"gene", "medical", "blood"} & set(annotation.labels) == {"gene", "medical"}


def test_saved_and_pickled_models_match_and_hold_no_cell(fitted, tmp_path):
    table = read_table(dict(enumerate(generate_columns(generate_sku, 3, seed=1))))
    fitted.save(tmp_path / "model")
    for copy in simon.ColumnClassifier.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted)):
        assert copy.annotate(table) == fitted.annotate(table)
    stored = b"".join(map(np.ndarray.tobytes, fitted.folder.load_arrays(head.HEAD_FILE).values()))
    cell = generate_columns(generate_sku, 1)[0][0].lower()
    assert cell.encode() not in stored
    assert cell.encode("utf-32-le") not in stored

    (tmp_path / "model" / head.HEAD_FILE).write_bytes(b"")
    with pytest.raises(ModelError, match="damaged"):
        simon.ColumnClassifier.load(tmp_path / "model")


def test_incremental_fit_equals_joint_fit(default, fitted):
    skus, genes = generate_columns(generate_sku, 5), generate_columns(generate_gene, 4)
    incremental = fitted.fit(genes, ["gene"] * 4)
    joint = default.fit(skus + genes, ["sku"] * 5 + ["gene"] * 4)
    table = read_table(
        dict(
            enumerate(generate_columns(generate_sku, 2, 1) + generate_columns(generate_gene, 2, 1))
        )
    )
    assert incremental.labels == joint.labels
    assert np.allclose(incremental.scores(table), joint.scores(table), atol=1e-3)


def test_fit_relabels_repeated_column(fitted):
    assert fitted.fit(generate_columns(generate_sku, 5), ["article"] * 5).labels[-2:] == (
        fitted.labels[-2],
        "article",
    )


@pytest.mark.parametrize("factory", [dict, pd.DataFrame, pa.table, lambda t: iter(t.values())])
def test_fit_accepts_any_table(default, factory):
    table = {
        f"c{index}": cells[:15] for index, cells in enumerate(generate_columns(generate_gene, 3))
    }
    model = default.fit(factory(table), np.array(["gene"] * 3))
    assert all(predict_label("gene", model, generate_columns(generate_gene, 2, seed=1)))


SKUS = generate_columns(generate_sku, 4)


@pytest.mark.parametrize(
    ("columns", "labels", "message"),
    [
        (SKUS[:2], ["sku"] * 2, "too few examples of 'sku': 2"),
        ([SKUS[0]] * 5, ["sku"] * 5, "too few examples of 'sku': 1"),
        ([[], [None], ["n/a"]], ["sku"] * 3, "too few examples of 'sku': 0"),
        ([*SKUS, SKUS[1][::-1]], ["sku"] * 4 + [[]], "column 1 and column 4 have the same cells"),
        (SKUS, ["sku"] * 3, "4 columns but labels for 3"),
        (SKUS, "skus", "the labels must be a list"),
        (SKUS, ["sku"] * 3 + [None], "column 3: None is not a label"),
        (SKUS, ["sku "] * 4, "is not a label"),
        (SKUS, ["identifier"] * 4, "no example has a new label"),
        (SKUS[0][:3], ["sku"] * 3, "not a list of cells"),
        ([], [], "no example has a new label"),
    ],
)
def test_fit_raises_on_invalid_examples(default, columns, labels, message):
    with pytest.raises(InputError, match=message):
        default.fit(columns, labels)


def test_fit_raises_on_too_many_examples(default, monkeypatch):
    monkeypatch.setattr(head, "MAX_EXAMPLES", 3)
    with pytest.raises(InputError, match="4 examples are more than"):
        default.fit(SKUS, ["sku"] * 4)


def test_fit_warns_on_contradictory_examples(default):
    with pytest.warns(UserWarning, match="others contradict them") as caught:
        default.fit(generate_columns(generate_sku, 12), ["left", "right"] * 6)
    assert caught[0].filename == __file__


def test_fit_needs_no_training_library():
    script = """
import sys
sys.modules.update(dict.fromkeys(["tensorflow", "sklearn", "scipy", "faker"]))
import simon
columns = [[f"Q{n}/{k}x" for n in range(30)] for k in range(4)]
model = simon.ColumnClassifier.load().fit(columns, ["q"] * 4)
print(simon.annotate({"": columns[0]}, model)[0].labels[0])
try:
    model.fit(columns, ["q"] * 4, fine_tune=True)
except simon.SimonError as error:
    print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert lines[0] == "q"
    assert ".[train]" in lines[1]


def test_embed_matches_columns_regardless_of_names_and_row_order():
    factories = [generate_sku, generate_blood_group, generate_gene, generate_us_zip]
    ours = simon.embed({factory.__name__: generate_columns(factory, 1)[0] for factory in factories})
    theirs = simon.embed(
        {index: generate_columns(factory, 1, seed=1)[0] for index, factory in enumerate(factories)}
    )
    assert (ours @ theirs.T).argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert np.allclose(np.linalg.norm(ours, axis=1), 1)
    assert np.allclose(
        simon.embed({"other": generate_columns(generate_sku, 1)[0][::-1]}), ours[:1], atol=1e-3
    )
    assert simon.embed({}).shape == (0, ours.shape[1])
    assert np.isfinite(simon.embed({"blank": [None]})).all()
