import random

import numpy as np
import pytest
import simon
from simon.columns.features.v2 import SEQUENCE_BYTES, build_context
from simon.columns.features.words import split_name
from simon.columns.profiling.batches import count_columns
from simon.columns.profiling.statistics import compute_statistics
from simon.tables.sources import read_table


@pytest.fixture(scope="module")
def encoder():
    return simon.ColumnClassifier.load().encoding


def encode_table(encoder, columns):
    table = read_table(columns)
    batch = count_columns(table.columns)
    return encoder.encode(batch, compute_statistics(batch), table.names)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("customerID", ["customer", "id"]),
        ("HTTPStatus2", ["http", "status", "0"]),
        ("Código_Postal (%)", ["codigo", "postal", "%"]),
        ("", []),
    ],
)
def test_split_name_splits_case_digits_and_separators(name, expected):
    assert split_name(name) == expected


@pytest.mark.parametrize(
    "words", [("shipping", "country"), ("kunden", "telefon"), ("顧客", "住所")]
)
def test_split_compound_finds_the_words(encoder, words):
    split = encoder.word_vectors.split_compound
    assert split("".join(words)) == split(words[0]) + split(words[1])


def test_name_vectors_are_closest_to_their_translations(encoder):
    english, translated = ["city", "gender", "phone", "price"], ["Stadt", "sexo", "電話", "цена"]
    tensors = encode_table(encoder, {name: ["x"] for name in english + translated})
    vectors = tensors["name_vectors"].sum(axis=1, dtype=float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert (vectors[:4] @ vectors[4:].T).argmax(axis=0).tolist() == [0, 1, 2, 3]


def test_encode_keeps_both_ends_of_a_long_cell(encoder):
    (sequence,) = encode_table(encoder, {"a": ["s" * 27 + "-" * 500 + "e" * 11]})["bytes"]
    assert sequence.tobytes() == (b"\1" + b"s" * 27 + b"e" * 11 + b"\1").ljust(
        SEQUENCE_BYTES, b"\0"
    )


@pytest.mark.parametrize("seed", range(5))
def test_encode_ignores_row_order_and_other_columns(encoder, seed):
    rng = random.Random(seed)
    alphabets = ["0123456789", "ab É.-", "住所の", "12/: ", " "]
    table = {
        f"c{index}\x00é": ["".join(rng.choices(alphabet, k=rng.randint(0, 12))) for _ in range(60)]
        for index, alphabet in enumerate(alphabets)
    }
    together = encode_table(encoder, table)
    for index, (name, cells) in enumerate(table.items()):
        for key, tensor in encode_table(encoder, {name: rng.sample(cells, len(cells))}).items():
            assert np.isfinite(tensor).all()
            np.testing.assert_allclose(tensor[0], together[key][index], atol=1e-5, err_msg=key)


def test_pass_rates_separate_valid_checksums_dates_and_times(encoder):
    table = {
        "valid": ["4111111111111111", "5500005555555559"],
        "invalid": ["4111111111111112", "5500005555555558"],
        "date": ["2020-01-02", "3 March 2021"],
        "time": ["10:30", "9:05 pm"],
    }
    list_count, labels = len(encoder.lexicon.list_names), list(encoder.validated_labels)
    statistics = encode_table(encoder, table)["statistics"]
    rates = statistics[:, -2 * list_count - len(labels) - 3 : -2 * list_count]
    actual = rates[:, [0, 1, 2 + labels.index("credit_card")]]
    assert actual.tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_build_context_describes_neighbours_and_name_runs(encoder):
    table = {"q1": ["1"], "q2": ["2"], "q10": ["3"], "town": ["Oslo"]}
    summaries = encode_table(encoder, table)["summary"]
    context = build_context(summaries)
    np.testing.assert_array_equal(context["context"][1:, :20], summaries[:-1, :20])
    assert context["name_context"][:, -1].tolist() == [0.5, 0.5, 0.5, 0]
    assert build_context(summaries[:1])["context_mask"].tolist() == [[0]]
