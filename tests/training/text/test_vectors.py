import numpy as np
import pytest
from simon import SimonError
from simon.text.documents import to_documents
from simon.text.options import CnnSettings
from simon.training.text.corpus import Corpus
from simon.training.text.vectors import WordVectors


def make_vectors(texts, **settings):
    documents = to_documents(texts, range(len(texts)))
    return WordVectors.from_corpus(
        Corpus.from_documents(documents, documents), CnnSettings(**settings)
    )


def test_word_vectors_cover_most_frequent_words():
    vectors = make_vectors(["red red red fox", "Fox, hen!"], words=2, dimensions=4)
    assert (vectors.words, vectors.matrix.shape) == (["red", "fox"], (2, 4))


def test_word_vectors_are_nonzero_without_repeated_words():
    texts = [first + second for first in "abcdefghijk" for second in "abcdefghijk"]
    assert make_vectors(texts, dimensions=4).matrix.any(axis=1).all()


def test_word_vectors_ignore_case_and_reduce_dimensions(tmp_path):
    (tmp_path / "de.vec").write_text("2 3\nHaus 1 0 0\nbaum 0 2 0\n")
    vectors = make_vectors(["haus baum", "maus"], vectors=str(tmp_path / "de.vec"), dimensions=2)
    assert vectors.matrix.shape == (3, 2)
    assert vectors.matrix[2].all()
    products = vectors.matrix[:2] @ vectors.matrix[:2].T
    np.testing.assert_allclose(products / products[0, 0], [[1, -1], [-1, 1]], atol=1e-5)


@pytest.mark.parametrize(
    ("line", "message"), [("haus 1 nan", "contains NaN"), ("other 1 2", "a vector for none of")]
)
def test_word_vectors_raise_on_unusable_vectors(tmp_path, line, message):
    (tmp_path / "de.vec").write_text(f"1 2\n{line}\n")
    with pytest.raises(SimonError, match=message):
        make_vectors(["haus", "maus"], vectors=str(tmp_path / "de.vec"))
