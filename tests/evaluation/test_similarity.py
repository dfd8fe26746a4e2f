"""The scores on D3M datasets, from Python and through `simon evaluate`."""

import json
from types import SimpleNamespace

import pytest
from simon import SimonError
from simon.cli import main
from simon.evaluation.datasets import find_datasets
from simon.evaluation.similarity import OneType, Scores, compare, infer_pandas_types, mean_scores


def write_dataset(directory, types, cells=None, resource="learningData"):
    """A dataset whose columns have these manual types; None leaves a column undescribed."""
    (directory / "tables").mkdir(parents=True)
    rows = cells or [[f"{row * 1.37:.2f}"] * len(types) for row in range(30)]
    lines = [list(types), *rows]
    (directory / "tables/learningData.csv").write_text("".join(",".join(x) + "\n" for x in lines))
    columns = [
        {"colIndex": index, "colName": name, "colType": column_type}
        for index, (name, column_type) in enumerate(types.items())
        if column_type
    ]
    other = [{"colIndex": 0, "colName": "other", "colType": "json"}]
    resources = [
        {"resID": "other", "resPath": "tables/other.csv", "columns": other},
        {"resID": resource, "resPath": "tables/learningData.csv", "columns": columns},
    ]
    (directory / "datasetDoc.json").write_text(json.dumps({"dataResources": resources}))


@pytest.fixture
def datasets(tmp_path):
    write_dataset(tmp_path / "one/one_dataset", {"a": "real"}, resource="0")
    wide = {"a": "real", "b\x1b[2J": "dateTime", "c": "string", "d": "boolean"}
    write_dataset(tmp_path / "deep/wide/wide_dataset", wide)
    return tmp_path


def test_scores_are_means_over_columns_and_then_over_datasets(datasets):
    def annotate(dataset):
        return [SimpleNamespace(type="real", types={"real", "string"})] * len(dataset.read().names)

    results = {dataset.name: compare(dataset, annotate) for dataset in find_datasets(datasets)}
    assert results["one"].scores == Scores(1, 2, 1, 1)
    assert results["wide"].scores == Scores(0.5, 2, 0.25, 0.25)
    assert mean_scores(results.values()) == Scores(0.75, 2, 0.625, 0.625)
    assert [column.position for column in results["wide"].disagreements] == [1, 2, 3]


def test_coarse_accuracy_merges_numeric_types_and_boolean_with_categorical(tmp_path):
    manual = ["integer", "real", "boolean", "categorical", "categorical", "string"]
    predicted = ["real", "integer", "categorical", "boolean", "integer", "categorical"]
    write_dataset(tmp_path, dict(zip("abcdef", manual)))
    scores = compare(find_datasets(tmp_path)[0], lambda _: map(OneType, predicted)).scores
    assert (scores.strict_accuracy, scores.coarse_accuracy) == (0, 4 / 6)


def test_infer_pandas_types_maps_object_to_string(tmp_path):
    cells = [["1", "1", "True", "2020-01-01"], ["2", "", "False", "2020-01-02"]]
    write_dataset(tmp_path, dict.fromkeys("abcd", "string"), cells)
    predictions = infer_pandas_types(find_datasets(tmp_path)[0])
    assert [prediction.type for prediction in predictions] == [
        "integer",
        "real",
        "boolean",
        "string",
    ]


def test_columns_without_a_manual_type_are_not_scored(tmp_path):
    write_dataset(tmp_path, {"a": None, "b": "real"})
    result = compare(find_datasets(tmp_path)[0], lambda _: [OneType("json"), OneType("real")])
    assert result.scores == Scores(1, 1, 1, 1)


def test_compare_raises_on_too_few_predictions(datasets):
    with pytest.raises(SimonError, match="column 0 has a manual type"):
        compare(find_datasets(datasets)[0], lambda _: [])


def test_find_datasets_returns_split_only_without_unsplit_dataset(tmp_path):
    for directory in ["a/a_dataset", *(f"{name}/TRAIN/dataset_TRAIN" for name in "abc")]:
        write_dataset(tmp_path / directory, {"x": "real"})
    names = [dataset.name for dataset in find_datasets(tmp_path)]
    assert names == ["a", "b/TRAIN/dataset_TRAIN", "c/TRAIN/dataset_TRAIN"]


def test_find_datasets_follows_symlinks_without_duplicates(datasets):
    (datasets / "deep/loop").symlink_to(datasets)
    assert sorted(dataset.name for dataset in find_datasets(datasets / "deep")) == ["one", "wide"]


def test_evaluate_prints_score_table(datasets, capsys):
    (datasets / "MANIFEST.tsv").write_text("dataset\tpaper_simon_score\none\t0.90\nwide\t0.50\n")
    assert main(["evaluate", str(datasets)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "dataset             columns  similarity  types/column  strict  coarse  pandas  paper",
        "wide                      4       0.250         1.000   0.250   0.250   0.250  0.500",
        "one                       1       1.000         1.000   1.000   1.000   1.000  0.900",
        "mean of 2 datasets        5       0.625         1.000   0.625   0.625   0.625  0.700",
    ]


def test_evaluate_omits_paper_mean_if_a_dataset_has_no_paper_score(datasets):
    (datasets / "MANIFEST.tsv").write_text("dataset\tpaper_simon_score\none\t0.90\nwide\t\n")
    assert main(["evaluate", str(datasets), "-o", str(datasets / "scores.json")]) == 0
    table = json.loads((datasets / "scores.json").read_text())
    assert [row["paper"] for row in [*table["datasets"], table["overall"]]] == [None, 0.9, None]


def test_evaluate_lists_disagreements(datasets, capsys):
    assert main(["evaluate", str(datasets), "--disagreements"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines[-3] == ["wide", "b\\x1b[2J", "dateTime", "real", "real"]


@pytest.mark.parametrize("content", ["{", "[]", '{"dataResources": [{"resID": "learningData"}]}'])
def test_evaluate_reports_malformed_dataset_and_scores_the_rest(datasets, capsys, content):
    (datasets / "one/one_dataset/datasetDoc.json").write_text(content)
    assert main(["evaluate", str(datasets), "-f", "json"]) == 1
    out, err = capsys.readouterr()
    assert [row["name"] for row in json.loads(out)["datasets"]] == ["wide"]
    assert ("one_dataset" in err, err.count("\n")) == (True, 1)


@pytest.mark.parametrize(
    ("directory", "cause"), [("", "no D3M dataset"), ("gone", "no such directory")]
)
def test_evaluate_fails_on_directory_without_datasets(tmp_path, capsys, directory, cause):
    assert main(["evaluate", str(tmp_path / directory)]) == 1
    assert cause in capsys.readouterr().err
