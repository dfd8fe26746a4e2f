import numpy as np
import pytest
from simon.training.text.vector_training import train_vectors

SPORT = ["match", "goal", "coach", "team"]
FOOD = ["recipe", "oven", "flavour", "dish"]


@pytest.fixture
def documents():
    random = np.random.RandomState(0)
    return [random.choice(topic, 6).tolist() for topic in [SPORT, FOOD] * 30]


def test_train_vectors_groups_words_by_context(documents):
    vectors = train_vectors(documents, SPORT + FOOD, 2, seed=0)
    np.testing.assert_allclose(vectors @ vectors.T, np.kron(np.eye(2), np.ones((4, 4))), atol=0.1)


def test_train_vectors_uses_subwords_for_word_without_context(documents):
    words = [*SPORT, *FOOD, "coaches", "recipes"]
    vectors = train_vectors([*documents, ["coaches"], ["recipes"]], words, 32, seed=0)
    nearest = (vectors[-2:] @ vectors[:-2].T).argmax(axis=1)
    assert [words[index] for index in nearest] == ["coach", "recipe"]


def test_train_vectors_is_deterministic(documents):
    np.testing.assert_array_equal(*(train_vectors(documents, SPORT, 3, seed=1) for _ in range(2)))


@pytest.mark.parametrize("documents", [[["a"]], [[], ["a", "a", "other"]]])
def test_train_vectors_returns_unit_vector_for_single_word(documents):
    vectors = train_vectors(documents, ["a"], 8, seed=0)
    assert vectors.shape == (1, 8)
    assert np.linalg.norm(vectors) == pytest.approx(1)
