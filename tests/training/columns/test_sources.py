import json

import pytest
from simon.errors import InputError
from simon.training.columns.sources import read_labelled_columns

COLUMN_TYPES = {"n": "integer", "grade": "categorical", "day": "dateTime", "other": "unknown"}


def write_dataset(directory):
    (directory / "tables").mkdir(parents=True)
    (directory / "tables" / "learningData.csv").write_text(
        "n,grade,day,other\n1,a,2020-01-02,x\n2,b,2020-01-03,y\n"
    )
    columns = [
        {"colIndex": index, "colName": name, "colType": column_type, "role": ["attribute"]}
        for index, (name, column_type) in enumerate(COLUMN_TYPES.items())
    ]
    resource = {"resID": "learningData", "resPath": "tables/learningData.csv", "resType": "table"}
    document = {"about": {}, "dataResources": [{**resource, "columns": columns}]}
    (directory / "datasetDoc.json").write_text(json.dumps(document))


def test_read_labelled_columns_reads_d3m_datasets(tmp_path):
    write_dataset(tmp_path / "one" / "one_dataset")
    write_dataset(tmp_path / "two")
    columns = read_labelled_columns([tmp_path])
    assert [column.table for column in columns] == ["one"] * 3 + ["two"] * 3
    assert [set(column.labels) for column in columns[:3]] == [
        {"int"},
        {"categorical"},
        {"datetime"},
    ]
    assert columns[1].cells == ["a", "b"]
    assert "city" in columns[1].unknown_labels
    assert "int" not in columns[1].unknown_labels


def test_read_labelled_columns_raises_on_directory_without_data(tmp_path):
    with pytest.raises(InputError, match=r"no \.jsonl file and no D3M dataset"):
        read_labelled_columns([tmp_path])
