import math
import random

import numpy as np
import pytest
from simon.text.cells import encode_cells, split_cells
from simon.text.documents import Texts
from simon.text.ngrams import View, Vocabulary
from simon.text.options import CharacterSettings
from simon.text.terms import TERM_EXTRACTORS, hash_terms
from simon.text.words import apply_redundancy_weights, count_terms, encode_words, extract_stems
from simon.training.text.svm import compute_redundancy


def list_terms(texts, term_type):
    found = []
    for count, rows, hashes in hash_terms(texts, term_type):
        found += [sorted(hashes[rows == row].tolist()) for row in range(count)]
    return found


def test_hash_terms_folds_case_whitespace_and_digits():
    first, second, third = list_terms(
        ["Straße 12, ÖL", "straße\n 99 ,öl", "Strafe 12, Öl"], "words"
    )
    assert first == second != third


@pytest.mark.parametrize("term_type", TERM_EXTRACTORS)
def test_hash_terms_is_independent_of_batch(term_type):
    rng = random.Random(0)
    texts = [
        "".join(rng.choices("ab Z\n.7é漢😀\0\ud800", k=rng.randrange(12))) for _ in range(1100)
    ]
    texts[5] = "long words " * 15_000
    together = list_terms(texts, term_type)
    for index in [*range(40), *range(1020, 1040), 1099]:
        assert together[index] == list_terms([texts[index]], term_type)[0]


def test_vocabulary_matches_scikit_learn_tfidf():
    from sklearn.feature_extraction.text import TfidfVectorizer

    known, new = (
        ["red red fox", "red hen", "old dog and old fox"],
        ["", "cat", "fox red red cat", ""],
    )
    vocabulary = Vocabulary.fit(View("words", ("a",)), Texts({"a": known}), 100, min_frequency=1)
    actual = vocabulary.transform(Texts({"a": known + new})).toarray()
    expected = TfidfVectorizer(sublinear_tf=True).fit(known).transform(known + new).toarray()
    np.testing.assert_allclose(actual @ actual.T, expected @ expected.T, atol=1e-6)


def test_extract_stems_prefixes_field_name():
    texts = Texts({"title": ["Häuser"], "body": ["3 laufende Katzen!"]})
    assert extract_stems(texts, "german") == [["title_haus", "body_laufend", "body_katz"]]


def test_compute_redundancy_ranges_from_zero_to_log_count():
    counts = count_terms([["a", "b", "b"], ["a"], ["a"]], {"a": 0, "b": 1})
    weights = compute_redundancy(counts)
    np.testing.assert_allclose(weights, [0, math.log(3)], atol=1e-6)
    np.testing.assert_allclose(
        apply_redundancy_weights(counts, weights).toarray()[0], [0, 1], atol=1e-6
    )


def test_encode_words_truncates_and_pads():
    texts = Texts({"title": ["One, 2", ""], "body": ["unknown TWO one two", "two"]})
    assert encode_words(texts, {"one": 1, "two": 2}, 3).tolist() == [[1, 2, 1], [2, 0, 0]]


def test_split_cells_splits_sentences_or_lines():
    text = "Dear sir,\n\nI have 3.5 million\nfor you. Reply! Now."
    sentences = CharacterSettings(max_cells=3, max_len=22)
    assert split_cells(text, sentences) == ["Dear sir,", "I have 3.5 million for", "Reply!"]
    assert split_cells("a. b\nc", CharacterSettings(cell="line")) == ["a. b", "c"]


def test_encode_cells_repeats_cells_of_short_document():
    settings = CharacterSettings("paper", "line", max_cells=3, max_len=20)
    grid = encode_cells(Texts({"body": ["a\nb", ""]}), settings)
    assert grid.shape == (2, 3, 20)
    assert grid[0, :, 0].tolist() == [0, 1, 0]
