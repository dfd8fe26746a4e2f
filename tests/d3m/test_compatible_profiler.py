import pickle

import pytest
from simon.d3m import semantic_types as st
from simon.d3m.compatible_profiler import Hyperparams, SimonCompatibleProfiler
from simon.d3m.pipelines import COMPATIBLE_PROFILER, PROFILER


def test_defaults_match_original_primitive():
    defaults = Hyperparams.defaults()
    expected = {"max_rows": 500, "p_threshold": 0.9, "statistical_classification": True}
    assert expected.items() <= defaults.items()


def test_constructor_accepts_original_arguments(d3m, shops):
    primitive = SimonCompatibleProfiler(
        hyperparams=Hyperparams.defaults(), random_seed=3, volumes={"simon_models_1": "unused"}
    )
    primitive.set_training_data(inputs=shops)
    primitive.fit()
    typed = pickle.loads(pickle.dumps(primitive)).produce(inputs=shops).value
    assert d3m.get_types(typed, "area") == {"Float", "Attribute"}
    assert d3m.get_types(typed, "staff") >= {"Integer", "Attribute"}
    assert d3m.get_types(typed, "opened") == {"DateTime", "Time", "Attribute"}
    assert d3m.get_types(typed, "outcome") >= {"CategoricalData", "TrueTarget"}


@pytest.mark.parametrize(
    ("path", "hyperparams"),
    [(COMPATIBLE_PROFILER, {}), (PROFILER, {"detect_semantic_types": st.ORIGINAL_TYPES})],
)
def test_original_uris_are_written_for_phones_and_links(d3m, path, hyperparams):
    frame = d3m.build_frame(
        {
            "phone": [f"(312) 555-{number:04}" for number in range(100, 160)],
            "link": [f"https://example.org/items/{number}" for number in range(60)],
        }
    )
    typed = d3m.fit_profiler(frame, path, **hyperparams).produce(inputs=frame).value
    assert d3m.get_types(typed, "phone") & {"AmericanPhoneNumber", "telephone"} == {
        "AmericanPhoneNumber"
    }
    assert d3m.get_types(typed, "link") & {"FileName", "URL"} == {"FileName"}
