import os
import subprocess
import sys
from collections import Counter

import pytest
from simon.columns.labels.builtin import BASE_LABELS, GEOGRAPHIC_LABELS
from simon.columns.labels.registry import BUILTIN_LABELS

pytest.importorskip("faker")

from simon.training.synthetic import generate

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def columns():
    return list(generate(list(BUILTIN_LABELS.values()), 2500, seed=0))


def test_generate_yields_every_label_and_unlabelled_columns(columns):
    assert len(columns) == 2500
    assert {label for column in columns for label in column.labels} == set(BUILTIN_LABELS)
    assert any(not column.labels for column in columns)


def test_generate_uses_only_the_generators_of_the_given_specs():
    labels = {label for column in generate(GEOGRAPHIC_LABELS, 200, 0) for label in column.labels}
    assert labels - {"float"} == {spec.name for spec in GEOGRAPHIC_LABELS}


def test_generate_adds_parents_and_no_contradictory_labels(columns):
    for column in columns:
        assert {BUILTIN_LABELS[label].parent for label in column.labels} - {None} <= column.labels
        assert not column.labels & column.unknown_labels
        assert len(column.labels & {"int", "float", "identifier", "phone", "postal_code"}) <= 1
        assert column.source == "synthetic"


def test_generate_varies_row_count_and_adds_corruptions(columns):
    sizes = Counter((len(column.cells) >= 15) + (len(column.cells) >= 1000) for column in columns)
    assert sizes[1] > 1500
    assert min(sizes[0], sizes[2]) > 60
    assert sum("" in column.cells for column in columns) > 200
    assert sum(len(set(column.cells)) == 1 and len(column.cells) > 15 for column in columns) > 10


def test_generate_depends_on_the_seed():
    assert list(generate(BASE_LABELS, 5, seed=1)) != list(generate(BASE_LABELS, 5, seed=2))


def test_generate_is_reproducible_across_processes():
    script = (
        "from simon.columns.labels.registry import BUILTIN_LABELS\n"
        "from simon.training.synthetic import generate, vocabulary\n"
        "print(ascii(vocabulary.get_faker_values('it_IT', 'city')))\n"
        "for column in generate(list(BUILTIN_LABELS.values()), 300, 7):\n"
        "    print(ascii((column.name, column.cells[:20])))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
