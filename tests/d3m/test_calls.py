import threading

import pytest
from d3m import container, exceptions
from simon import SimonError
from simon.d3m import pipelines
from simon.d3m.calls import check_timeout, run_call
from simon.errors import InputError


def test_run_call_raises_at_timeout_and_cancels_worker():
    is_released, is_cancelled = threading.Event(), threading.Event()

    def block():
        is_released.wait(30)
        with pytest.raises(TimeoutError):
            check_timeout()
        is_cancelled.set()

    with pytest.raises(TimeoutError, match=r"timeout=0\.2 "):
        run_call(block, 0.2)
    is_released.set()
    assert is_cancelled.wait(30)


@pytest.mark.parametrize("timeout", [None, 30, float("inf")])
def test_run_call_restates_options_as_hyperparameters(timeout):
    def fail():
        raise InputError("pass `misfits='null'` or `overrides={'a': 'int'}`")

    with pytest.raises(SimonError) as caught:
        run_call(fail, timeout)
    assert str(caught.value) == (
        "pass the hyperparameter on_misfit='warn' or the hyperparameter overrides=('a=int',)"
    )


@pytest.mark.parametrize(
    "path", [pipelines.PROFILER, pipelines.COMPATIBLE_PROFILER, pipelines.DATASET_PROFILER]
)
def test_fit_after_timeout_is_unfitted_and_can_be_repeated(d3m, shops, path):
    inputs = shops
    if path == pipelines.DATASET_PROFILER:
        inputs = container.Dataset({"learningData": shops}, generate_metadata=True)
    primitive = d3m.create_primitive(path)
    primitive.set_training_data(inputs=inputs)
    with pytest.raises(TimeoutError):
        primitive.fit(timeout=0)
    with pytest.raises(exceptions.PrimitiveNotFittedError):
        primitive.produce(inputs=inputs)
    result = primitive.fit(timeout=60, iterations=1)
    assert (result.has_finished, result.iterations_done) == (True, None)
    with pytest.raises(TimeoutError):
        primitive.produce(inputs=inputs, timeout=-1)
    assert primitive.produce(inputs=inputs, timeout=60).has_finished


@pytest.mark.parametrize(
    ("path", "method"),
    [
        (pipelines.PARSER, "produce"),
        (pipelines.PROFILER, "produce_metafeatures"),
        ("schema_discovery.column_type_profiler.Simon", "produce"),
        ("schema_discovery.column_type_profiler.Simon", "produce_metafeatures"),
    ],
)
def test_produce_raises_on_negative_timeout(d3m, shops, path, method):
    with pytest.raises(TimeoutError):
        getattr(d3m.create_primitive(path), method)(inputs=shops, timeout=-0.1)
