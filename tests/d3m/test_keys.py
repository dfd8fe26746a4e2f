import pickle

import pandas as pd
import pytest
from d3m.container import Dataset
from simon.d3m import pipelines, samples
from simon.d3m.problems import load_problem, write_problem
from simon.d3m.runs import score_pipeline


def profile(d3m, dataset, **hyperparams):
    fitted = d3m.fit_profiler(dataset, pipelines.DATASET_PROFILER, **hyperparams)
    return pickle.loads(pickle.dumps(fitted)).produce(inputs=dataset).value


def list_references(dataset):
    return {
        (name, dataset[name].columns[index], other)
        for name, edges in dataset.get_relations_graph().items()
        for other, is_forward, index, _, _ in edges
        if is_forward
    }


def test_dataset_profiler_writes_missing_keys_but_no_loop(d3m, tmp_path):
    samples.write_related_shops(tmp_path)
    dataset = load_problem(tmp_path)[0]
    typed = profile(d3m, dataset)
    expected = {("learningData", "chain_id", "chains"), ("chains", "region_id", "regions")}
    assert list_references(typed) == expected
    assert d3m.get_types(typed, "id", ("chains",)) >= {"Integer", "PrimaryKey"}
    assert d3m.get_types(typed, "chain_id", ("learningData",)) >= {"Integer", "Attribute"}
    assert not list_references(profile(d3m, dataset, infer_keys=False))
    uri = (tmp_path / "typed" / "datasetDoc.json").as_uri()
    typed.save(uri)
    assert list_references(Dataset.load(uri)) == expected


def test_dataset_profiler_writes_only_keys_that_denormalize_can_join(d3m, tmp_path):
    ids = [1, 2, 3, 4] * 5
    games = {"d3mIndex": range(20), "home_team_id": ids, "away_team_id": ids[::-1]}
    games.update(city_id=ids, judge_id=[f"{n}.0" for n in ids], result_id=ids)
    tables = {name: pd.DataFrame({"id": ids[:4]}) for name in ("cities", "judges", "results")}
    tables["teams"] = pd.DataFrame({"id": ids[:4], "city_id": [1, 1, 2, 3]})
    tables["learningData"] = pd.DataFrame(games)
    target = {"result_id": {"colType": "unknown", "role": ["suggestedTarget"]}}
    write_problem(tmp_path, tables, "result_id", "classification", {"metric": "accuracy"}, target)
    typed = profile(d3m, load_problem(tmp_path)[0])
    assert {key[1:] for key in list_references(typed)} == {
        ("home_team_id", "teams"),
        ("city_id", "cities"),
    }
    d3m.create_primitive("data_transformation.denormalize.Common").produce(inputs=typed)


@pytest.mark.slow
def test_pipeline_learns_from_a_table_two_joins_away(tmp_path):
    samples.write_related_shops(tmp_path)
    joined, unjoined = (
        score_pipeline(pipelines.build_prediction_pipeline("p", "classification", path), tmp_path)[
            0
        ]
        for path in (pipelines.DATASET_PROFILER, pipelines.PROFILER)
    )
    assert joined >= 0.95
    assert unjoined < 0.8
