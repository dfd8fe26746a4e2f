import json
import pickle

import pytest
from simon.d3m import semantic_types as st

SKUS = [f"XK-{1000 + 37 * index}-EU" for index in range(30)]


@pytest.fixture
def label_path(tmp_path):
    path = tmp_path / "labels.toml"
    path.write_text(
        "[sku]\npattern = 'XK-\\d{4}-EU'\n[even]\nparent = 'int'\npattern = '\\d*[02468]'\n"
    )
    return path


@pytest.mark.parametrize("semantic_types", [[st.UNKNOWN], [st.TEXT]])
def test_profiler_writes_a_declared_label(d3m, label_path, semantic_types):
    frame = d3m.build_frame({"a": SKUS, "b": ["x", "y"] * 15}, a=semantic_types)
    outputs = d3m.profile_frame(frame, labels=str(label_path))
    assert {"sku", "Text"} <= d3m.get_types(outputs, "a")
    assert "sku" not in d3m.get_types(outputs, "b")


def test_fitted_profiler_does_not_need_the_label_file(d3m, label_path):
    frame = d3m.build_frame({"a": SKUS})
    stored = pickle.dumps(d3m.fit_profiler(frame, labels=str(label_path)))
    label_path.unlink()
    assert "sku" in d3m.get_types(pickle.loads(stored).produce(inputs=frame).value, "a")


def test_parser_rejects_a_number_that_breaks_a_declared_label(d3m, label_path):
    frame = d3m.build_frame({"a": [str(2 * index * index) for index in range(29)] + ["7"]})
    outputs = d3m.parse_frame(d3m.profile_frame(frame, labels=str(label_path)))
    assert outputs["a"].isna().tolist() == [False] * 29 + [True]


def test_parser_raises_on_a_level_that_a_declared_label_does_not_list(d3m, tmp_path):
    (path := tmp_path / "labels.toml").write_text("[plan]\nvalues = ['free', 'team']\n")
    profiler = d3m.fit_profiler(d3m.build_frame({"a": ["free", "team"] * 15}), labels=str(path))
    later = profiler.produce(inputs=d3m.build_frame({"a": ["free", "gold"]})).value
    with pytest.raises(ValueError, match="'gold' does not follow the declared label 'plan'"):
        d3m.parse_frame(later, on_misfit="raise")


def test_metadata_omits_the_declared_values_of_a_sensitive_label(d3m, tmp_path):
    declaration = "[diagnosis]\nvalues = ['asthma', 'gout']\npersonal_data = 'sensitive'\n"
    (path := tmp_path / "labels.toml").write_text(declaration)
    typed = d3m.profile_frame(d3m.build_frame({"a": ["asthma", "gout"] * 15}), labels=str(path))
    parsed = d3m.parse_frame(typed)
    assert {"diagnosis", "sensitive"} <= d3m.get_types(parsed, "a")
    assert parsed["a"].nunique() == 2
    assert "asthma" not in str(parsed.metadata.to_json_structure())


@pytest.mark.parametrize(
    ("category", "cell", "expected"),
    [
        ("sensitive", "52k?", None),
        ("indirect", "52k?", "52k?"),
        ("indirect", "a@example.org", None),
    ],
)
def test_metadata_omits_invalid_cells_that_are_personal_data(
    d3m, tmp_path, category, cell, expected
):
    declaration = f"[pay]\nparent = 'int'\npattern = '\\d+'\npersonal_data = '{category}'\n"
    (path := tmp_path / "labels.toml").write_text(declaration)
    cells = [str(40_000 + 731 * index) for index in range(30)]
    profiler = d3m.fit_profiler(d3m.build_frame({"a": cells}), labels=str(path))
    typed = profiler.produce(inputs=d3m.build_frame({"a": [cell, *cells]})).value
    for frame in (typed, d3m.parse_frame(typed)):
        listed = json.loads(frame.metadata.query_column(0)["simon_invalid_cells"])
        assert listed == [{"row": 1, "cell": expected}]
