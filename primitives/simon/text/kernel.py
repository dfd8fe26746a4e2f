"""The model `kernel`: two stages of kernel ridge regression against the training documents."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Mapping, Sequence

import numpy as np
from scipy import sparse

from simon.models.folder import ModelFolder, serialize_npz
from simon.text.calibration import calibrate_margins
from simon.text.documents import Texts
from simon.text.ngrams import NgramVectorizer
from simon.text.words import count_terms, split_words

_RBF_GAMMA = 2.0
_EMBEDDING_WEIGHT = 2.0
_CONTEXT_WEIGHT = 0.6
_CHUNK_ROWS = 256
_CSR_ARRAYS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Features:
    """A TF-IDF matrix per view, of which the first covers all text, and document embeddings."""

    blocks: Sequence[sparse.csr_matrix]
    embeddings: np.ndarray

    def __len__(self) -> int:
        return len(self.embeddings)

    def take(self, rows: slice) -> Features:
        return Features([block[rows] for block in self.blocks], self.embeddings[rows])


@dataclass(frozen=True)
class Kernel:
    """The similarity of documents to the training documents, which are its `support`."""

    support: Features
    view_weights: Sequence[float]
    context_views: Sequence[int]
    """The views, such as an ISBN's prefixes, whose similarity multiplies that of the content."""

    def compute(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """The first-stage kernel matrix, and the summed similarity in the context views."""
        shape = len(features), len(self.support)
        matrix, context = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        transposed = [block.T.tocsr() for block in self.support.blocks]
        for start in range(0, len(features), _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            chunk = features.take(rows)
            grams = [(left @ right).toarray() for left, right in zip(chunk.blocks, transposed)]
            content = grams[0]
            if chunk.embeddings.size:
                content += _EMBEDDING_WEIGHT * compute_rbf(
                    chunk.embeddings, self.support.embeddings
                )
            context[rows] = sum(grams[view] for view in self.context_views)
            matrix[rows] = content * (1 + _CONTEXT_WEIGHT * context[rows])
            for weight, gram in zip(self.view_weights[1:], grams[1:]):
                matrix[rows] += weight * gram
        return matrix, context


@dataclass(frozen=True)
class KernelModel:
    """The first stage reads the documents, and the second the first's scores for all labels."""

    kernel: Kernel
    arrays: Mapping[str, np.ndarray]
    """`intercepts`, `first_weights`, `first_calibration`, `profiles` and `second_weights`."""

    def compute_margins(self, features: Features) -> np.ndarray:
        matrix, context = self.kernel.compute(features)
        margins = matrix @ self.arrays["first_weights"] + self.arrays["intercepts"]
        profiles = compute_profiles(margins, self.arrays["first_calibration"])
        matrix = compute_second_kernel(profiles, self.arrays["profiles"], context)
        second_margins = matrix @ self.arrays["second_weights"] + self.arrays["intercepts"]
        # The first stage still counts: leave-one-out margins carry nothing on a singleton label.
        return (margins + 2 * second_margins) / 3

    def to_archive(self) -> ModelFolder:
        kernel = self.kernel
        arrays = {**self.arrays, "embeddings": kernel.support.embeddings}
        for view, block in enumerate(kernel.support.blocks):
            arrays.update({f"{name}{view}": getattr(block, name) for name in _CSR_ARRAYS})
        settings = {
            "view_weights": list(kernel.view_weights),
            "context_views": list(kernel.context_views),
            "term_counts": [block.shape[1] for block in kernel.support.blocks],
        }
        return ModelFolder("kernel", settings, {"kernel.npz": serialize_npz(arrays)})

    @classmethod
    def from_archive(cls, archive: ModelFolder) -> KernelModel:
        arrays, settings = archive.load_arrays("kernel.npz"), archive.settings
        embeddings, blocks = arrays.pop("embeddings"), []
        for view, term_count in enumerate(settings["term_counts"]):
            contents = tuple(arrays.pop(f"{name}{view}") for name in _CSR_ARRAYS)
            blocks.append(sparse.csr_matrix(contents, (len(embeddings), term_count)))
            blocks[-1].check_format()  # SciPy's products do not check indices.
        support = Features(blocks, embeddings)
        return cls(Kernel(support, settings["view_weights"], settings["context_views"]), arrays)


class Embedder:
    """Embeds a document as the weighted sum of its words' vectors, centered and projected."""

    def __init__(self, words: Sequence[str], arrays: Mapping[str, np.ndarray]) -> None:
        """`arrays` has 8-bit `codes` and `scales` per word, a `mean` and a `projection`."""
        self._columns = {word: column for column, word in enumerate(words)}
        self.arrays = arrays

    def transform(self, texts: Texts) -> np.ndarray:
        counts = count_terms([split_words(text) for text in texts.join_fields()], self._columns)
        used = np.unique(counts.indices)
        vectors = self.arrays["codes"][used] * self.arrays["scales"][used, None]
        centered = normalize_rows(counts[:, used].log1p() @ vectors) - self.arrays["mean"]
        return normalize_rows(centered @ self.arrays["projection"])

    def to_files(self) -> dict[str, bytes]:
        words = json.dumps(list(self._columns)).encode()
        return {"words.json": words, "vectors.npz": serialize_npz(self.arrays)}

    @classmethod
    def from_archive(cls, archive: ModelFolder) -> Embedder:
        return cls(json.loads(archive.files["words.json"]), archive.load_arrays("vectors.npz"))


class KernelScorer:
    """Scores documents with a stored `kernel` model."""

    def __init__(self, archive: ModelFolder) -> None:
        self._vectorizer, self._embedder = NgramVectorizer(archive), Embedder.from_archive(archive)
        self._model = KernelModel.from_archive(archive)

    def __call__(self, texts: Texts) -> np.ndarray:
        features = Features(self._vectorizer.transform(texts), self._embedder.transform(texts))
        margins = self._model.compute_margins(features)
        return calibrate_margins(margins, self._model.arrays["calibration"])


def compute_profiles(margins: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    """The second stage's features: the square roots of the label probabilities, normalized."""
    return normalize_rows(np.sqrt(calibrate_margins(margins, calibration)))


def compute_second_kernel(left: np.ndarray, right: np.ndarray, context: np.ndarray) -> np.ndarray:
    matrix = compute_rbf(left, right)
    matrix *= 1 + context
    return matrix


def compute_rbf(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The Gaussian kernel matrix of rows of unit length."""
    matrix = left @ right.T
    matrix -= 1
    matrix *= _RBF_GAMMA
    return np.exp(matrix, out=matrix)


def normalize_rows(matrix: Any) -> np.ndarray:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return np.asarray(matrix / np.maximum(lengths, 1e-9), np.float32)
