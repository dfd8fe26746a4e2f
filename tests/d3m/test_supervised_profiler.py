import pickle
import random
import sys
import time

import pytest
from d3m import container, exceptions
from simon import SimonError
from simon.d3m import semantic_types as st
from simon.d3m.supervised_profiler import Hyperparams, SimonSupervisedProfiler

PATH = "classification.column_type_profiler.Simon"


def make_codes(seed):
    generator = random.Random(seed)
    return [f"{generator.choice('KMPT')}X/{generator.randint(1000, 9999)}-EU" for _ in range(40)]


def fit_supervised(d3m, labels, **hyperparams):
    primitive = d3m.create_primitive(PATH, **hyperparams)
    inputs = d3m.build_frame({name: make_codes(name) for name in "abcd"})
    primitive.set_training_data(inputs=inputs, outputs=container.DataFrame(labels))
    primitive.fit()
    return primitive


@pytest.mark.parametrize(
    "labels",
    [
        {"label": ["part, stock"] * 4},
        {"label": [container.List(["part", "stock"])] * 4},
        {"column": ["d", "a", "b"], "label": "part,stock"},
    ],
)
def test_custom_labels_are_learned_and_pickled(d3m, shops, labels):
    primitive = pickle.loads(pickle.dumps(fit_supervised(d3m, labels)))
    primitive.get_params().validate()
    later = d3m.build_frame({"item": make_codes(9), "staff": list(shops["staff"][:40])})
    typed = primitive.produce(inputs=later).value
    assert d3m.get_types(typed, "item") >= {"part", "stock"}
    assert d3m.get_types(typed, "staff") == {"Integer", "Attribute"}
    assert "part" in primitive.produce_metafeatures(inputs=later).value["semantic types"][0]


def test_tune_network_requires_train_extra(d3m, monkeypatch):
    monkeypatch.setitem(sys.modules, "simon.training.columns.fine_tuning", None)
    with pytest.raises(SimonError, match=r"\[train\]"):
        fit_supervised(d3m, {"label": ["part"] * 4}, tune_network=True)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"column": ["a"], "label": "part"}, "too few examples of 'part'"),
        ({"column": ["z"], "label": "part"}, "column 'z'"),
        ({"label": ["part"]}, "4 columns but labels for 1"),
    ],
)
def test_fit_rejects_invalid_labels(d3m, labels, cause):
    with pytest.raises(SimonError, match=cause):
        fit_supervised(d3m, labels)


def test_produce_raises_before_fit(d3m, shops):
    with pytest.raises(exceptions.PrimitiveNotFittedError):
        pickle.loads(pickle.dumps(d3m.create_primitive(PATH))).produce(inputs=shops)


def test_custom_label_is_added_to_declared_type(d3m):
    typed = d3m.build_frame({"item": make_codes(9)}, item=["http://schema.org/Text"])
    labelled = fit_supervised(d3m, {"label": ["part"] * 4}).produce(inputs=typed).value
    assert d3m.get_types(labelled, "item") == {"Text", "part"}


def create_with_manual_types(d3m, shops, random_seed=0, **hyperparams):
    """`staff` is a count, but its manual type says otherwise."""
    manual_types = {
        "staff": "categorical",
        "area": "real",
        "opened": st.DATE_TIME,
        "city": "string",
    }
    primitive = SimonSupervisedProfiler(
        hyperparams=Hyperparams.defaults().replace(hyperparams), random_seed=random_seed
    )
    labels = container.DataFrame(
        {"column": list(manual_types), "label": list(manual_types.values())}
    )
    primitive.set_training_data(inputs=shops, outputs=labels)
    return primitive


@pytest.mark.slow
def test_fit_learns_manual_types_and_continues_after_iterations(d3m, shops, monkeypatch):
    pytest.importorskip("tensorflow")
    from simon.training.columns import fine_tuning

    monkeypatch.setitem(fine_tuning.REHEARSAL_COLUMN_COUNTS, "fast", 600)
    primitive = create_with_manual_types(d3m, shops, epochs=2)
    results = [primitive.fit(iterations=1), primitive.fit(timeout=600), primitive.fit()]
    progress = [(result.has_finished, result.iterations_done) for result in results]
    assert progress == [(False, 1), (True, 1), (True, 0)]
    features = primitive.produce_metafeatures(inputs=shops).value.set_index("column")
    assert list(features["type"][["staff", "area", "opened"]]) == [
        "categorical",
        "real",
        "dateTime",
    ]
    assert "taught" not in primitive.get_params()["settings"]


@pytest.mark.slow
def test_fit_from_scratch_depends_on_random_seed(d3m, shops):
    pytest.importorskip("tensorflow")
    losses = []
    for random_seed in (1, 2):
        primitive = create_with_manual_types(
            d3m, shops, random_seed, from_scratch=True, synthetic_columns=100, epochs=1
        )
        assert primitive.fit().iterations_done == 1
        (stage,) = primitive.get_params()["settings"]["stages"]
        losses.append(stage["epochs"][0]["loss"])
    assert losses[0] != losses[1]
    assert len(primitive.produce(inputs=shops).value) == len(shops)


def test_fit_raises_promptly_on_short_timeout(d3m, shops):
    primitive, start = create_with_manual_types(d3m, shops), time.monotonic()
    with pytest.raises(TimeoutError):
        primitive.fit(timeout=0.01)
    assert time.monotonic() - start < 2
    with pytest.raises(exceptions.PrimitiveNotFittedError):
        primitive.produce(inputs=shops)
