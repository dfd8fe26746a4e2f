import json
import pickle

import pandas as pd
import pytest
from d3m.container import Dataset
from simon.d3m import samples
from simon.d3m.problems import load_problem, write_problem

PATH = "schema_discovery.profiler.SimonDataset"
MAIN = ("learningData",)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Shops that refer to a table of chains, and to a picture each."""
    directory = tmp_path_factory.mktemp("shops")
    shops = samples.build_shop_table()[:40].assign(chain=[1, 2, 3, 4] * 10, photo="front.png")
    chains = pd.DataFrame({"id": [1, 2, 3, 4], "revenue": [10.25, 31.5, 7.75, 92.125]})
    columns = {
        "chain": {
            "colType": "unknown",
            "role": ["attribute"],
            "refersTo": {"resID": "chains", "resObject": {"columnName": "id"}},
        },
        "photo": {
            "colType": "string",
            "role": ["attribute"],
            "refersTo": {"resID": "photos", "resObject": "item"},
        },
    }
    tables = {"learningData": shops, "chains": chains}
    write_problem(directory, tables, "outcome", "classification", {"metric": "accuracy"}, columns)
    (directory / "photos").mkdir()
    (directory / "photos" / "front.png").touch()
    document = json.loads((directory / "datasetDoc.json").read_text())
    key = {"colIndex": 0, "colName": "id", "colType": "unknown", "role": ["index"]}
    document["dataResources"][1]["columns"] = [key]
    document["dataResources"].append(
        {
            "resID": "photos",
            "resPath": "photos/",
            "resType": "image",
            "resFormat": {"image/png": ["png"]},
            "isCollection": True,
        }
    )
    (directory / "datasetDoc.json").write_text(json.dumps(document))
    return load_problem(directory)[0]


def profile_dataset(d3m, dataset, **hyperparams):
    fitted = pickle.loads(pickle.dumps(d3m.fit_profiler(dataset, PATH, **hyperparams)))
    fitted.get_params().validate()
    return fitted.produce(inputs=dataset).value


def denormalize(d3m, dataset):
    for step in ("denormalize", "dataset_to_dataframe"):
        dataset = (
            d3m.create_primitive(f"data_transformation.{step}.Common").produce(inputs=dataset).value
        )
    return dataset


def test_dataset_profiler_types_every_table_of_a_copy(d3m, dataset):
    typed = profile_dataset(d3m, dataset)
    assert d3m.get_types(typed, "area", MAIN) == {"Float", "Attribute"}
    assert d3m.get_types(typed, "revenue", ("chains",)) == {"Float", "Attribute"}
    assert d3m.get_types(dataset, "area", MAIN) == {"UnknownType"}
    typed.metadata.check(typed)


@pytest.mark.parametrize("overwrite", [False, True])
def test_dataset_profiler_preserves_keys_and_media(d3m, dataset, overwrite):
    typed = profile_dataset(d3m, dataset, overwrite=overwrite)
    assert d3m.get_types(typed, "id", ("chains",)) == {"Integer", "PrimaryKey"}
    assert d3m.get_types(typed, "chain", MAIN) == {"Integer", "Attribute"}
    for column_index, at in ((0, MAIN), (11, MAIN), (0, ("photos",))):
        before, after = (
            each.metadata.query_column(column_index, at=at) for each in (dataset, typed)
        )
        assert before == after

    for table in (
        denormalize(d3m, typed),
        d3m.profile_frame(denormalize(d3m, dataset), overwrite=overwrite),
    ):
        assert d3m.get_types(table, "revenue") >= {"Float", "Attribute"}
        assert d3m.get_types(table, "filename") == d3m.get_types(
            denormalize(d3m, dataset), "filename"
        )


def test_column_hyperparameters_refer_to_main_table(d3m, dataset):
    typed = profile_dataset(d3m, dataset, exclude_columns=(1,), overrides=("staff=categorical",))
    assert d3m.get_types(typed, 1, MAIN) == {"UnknownType"}
    assert "CategoricalData" in d3m.get_types(typed, "staff", MAIN)
    assert "Float" in d3m.get_types(typed, 1, ("chains",))


def test_profiled_dataset_saves_with_types(d3m, dataset, tmp_path):
    uri = (tmp_path / "typed" / "datasetDoc.json").as_uri()
    profile_dataset(d3m, dataset).save(uri)
    assert d3m.get_types(Dataset.load(uri), "opened", MAIN) == {"DateTime", "Time", "Attribute"}
