import numpy as np
import pytest
from simon import SimonError, TextClassifier
from simon.training.text import kernel
from sklearn.kernel_ridge import KernelRidge


def test_fit_ridge_matches_refitting_without_each_row():
    random = np.random.RandomState(0)
    features, values = random.randn(12, 5).astype("f"), random.randn(12, 2).astype("f")
    _, actual = kernel.fit_ridge(features @ features.T, values, 0.5, leave_one_out=True)
    for row, rest in enumerate(~np.eye(12, dtype=bool)):
        expected = KernelRidge(alpha=0.5).fit(features[rest], values[rest]).predict(features[[row]])
        np.testing.assert_allclose(actual[[row]], expected, atol=1e-4)


def test_kernel_uses_pretrained_vectors_of_unseen_words(posts, tmp_path):
    groups = {"1 0": ["match", "goal", "coach", "Referee"], "0 1": ["recipe", "oven", "saucepan"]}
    lines = [f"{word} {vector}" for vector, words in groups.items() for word in words]
    (tmp_path / "en.vec").write_text("\n".join(["7 2", *lines]))
    TextClassifier("kernel", vectors=tmp_path / "en.vec").fit(*posts).save(tmp_path / "model")
    (tmp_path / "en.vec").unlink()
    classifier = TextClassifier.load(tmp_path / "model")
    assert classifier.predict(["referee", "saucepan"]) == [["sport"], ["food"]]


def test_kernel_learns_interaction_of_code_and_text():
    pairs = [(row % 2, row // 2 % 2) for row in range(80)]
    documents = [
        {"body": ["red hen", "old fox"][word], "isbn": f"{code}7{row * 7919:07}"}
        for row, (word, code) in enumerate(pairs)
    ]
    labels = [["same" if word == code else "different"] for word, code in pairs]
    classifier = TextClassifier("kernel").fit(documents[:60], labels[:60])
    assert classifier.predict(documents[60:]) == labels[60:]


def test_kernel_raises_above_document_limit(posts, monkeypatch):
    monkeypatch.setattr(kernel, "MAX_DOCUMENTS", 59)
    with pytest.raises(SimonError, match="at most 59 documents, not 60"):
        TextClassifier("kernel").fit(*posts)
