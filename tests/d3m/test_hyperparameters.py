import pytest
from d3m import container, index
from simon.d3m.descriptions import TUNING

PROFILERS = [
    "schema_discovery.profiler.Simon",
    "schema_discovery.column_type_profiler.Simon",
    "schema_discovery.profiler.SimonDataset",
    "classification.column_type_profiler.Simon",
]


def get_configuration(path):
    return index.get_primitive(f"d3m.primitives.{path}").metadata.get_hyperparams().configuration


@pytest.mark.parametrize("path", PROFILERS)
@pytest.mark.slow
def test_profiler_accepts_sampled_tuning_hyperparameters(d3m, shops, path):
    tunable = {n: h for n, h in get_configuration(path).items() if TUNING[0] in h.semantic_types}
    samples = [{name: each.sample(seed) for name, each in tunable.items()} for seed in range(8)]
    samples += [{"p_threshold": 0.0, "max_rows": 1}, {"p_threshold": 1.0}]
    arguments, at = {"inputs": shops}, ()
    if path.endswith("Dataset"):
        at = ("learningData",)
        dataset = container.Dataset({at[0]: shops}, generate_metadata=True)
        dataset.metadata = shops.metadata.copy_to(dataset.metadata, (), at)
        arguments = {"inputs": dataset}
    elif path.startswith("classification"):
        labels = {"column": ["staff", "area", "sales"], "label": "size"}
        arguments["outputs"] = container.DataFrame(labels)
        samples = samples[-4:]

    for sample in samples:
        primitive = d3m.create_primitive(path, **sample)
        typed = primitive.fit_multi_produce(produce_methods=["produce"], **arguments).values[
            "produce"
        ]
        assert d3m.get_types(typed, "d3mIndex", at) == {"Integer", "PrimaryKey"}
        assert "TrueTarget" in d3m.get_types(typed, "outcome", at)
        assert "Attribute" in d3m.get_types(typed, "area", at)
        if not at:
            assert len(d3m.parse_frame(typed)) == len(shops)


def test_profilers_have_original_hyperparameters():
    names = """detect_semantic_types remove_unknown_type use_columns exclude_columns return_result
        add_index_columns replace_index_columns overwrite statistical_classification
        multi_label_classification max_rows p_threshold"""
    for path in PROFILERS[:2]:
        assert set(names.split()) <= set(get_configuration(path))


@pytest.mark.parametrize("path", [*PROFILERS[:2], "data_transformation.column_parser.Simon"])
@pytest.mark.slow
def test_primitive_accepts_sampled_hyperparameters(d3m, shops, path):
    inputs = d3m.profile_frame(shops) if "parser" in path else shops
    for seed in range(8):
        primitive = d3m.create_primitive(
            path, **type(d3m.create_primitive(path).hyperparams).sample(seed)
        )
        results = primitive.fit_multi_produce(produce_methods=["produce"], inputs=inputs)
        assert len(results.values["produce"]) == len(shops)
