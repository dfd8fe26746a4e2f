"""Loads the members of a text model. Each maps documents to a score per label."""

from __future__ import annotations

import json
from typing import Callable

import numpy as np

from simon.models.folder import ModelFolder
from simon.text.calibration import calibrate_margins
from simon.text.documents import Texts
from simon.text.kernel import KernelScorer
from simon.text.ngrams import NgramVectorizer
from simon.text.options import CharacterSettings
from simon.text.words import StemVectorizer, encode_words

Scorer = Callable[[Texts], np.ndarray]


def load_scorer(archive: ModelFolder) -> Scorer:
    """Load the scorer of one ensemble member."""
    if archive.kind == "ngrams":
        return _load_linear_scorer(archive, NgramVectorizer(archive).transform)
    if archive.kind == "kernel":
        return KernelScorer(archive)
    if archive.kind == "svm":
        return _load_linear_scorer(archive, StemVectorizer(archive).transform)
    if archive.kind == "encoder":
        from simon.text.encoder import Encoder

        return _load_linear_scorer(archive, Encoder(archive).transform)
    return {"cnn": _load_word_network, "characters": _load_character_network}[archive.kind](archive)


def _load_linear_scorer(archive: ModelFolder, transform: Callable[[Texts], list]) -> Scorer:
    arrays = archive.load_arrays("linear.npz")
    weights = np.ascontiguousarray(arrays.pop("weights"), np.float32)

    def compute_scores(texts: Texts) -> np.ndarray:
        margins, start = np.tile(arrays["intercepts"], (len(texts), 1)), 0
        for block in transform(texts):
            margins += block @ weights[start : start + block.shape[1]]
            start += block.shape[1]
        return calibrate_margins(margins, arrays["calibration"])

    return compute_scores


def _load_word_network(archive: ModelFolder) -> Scorer:
    from simon.models.network import Network

    network = Network(archive.files["network.onnx"])
    word_ids = {
        word: index for index, word in enumerate(json.loads(archive.files["words.json"]), 1)
    }
    length = archive.settings["sequence_length"]
    return lambda texts: network.run(
        {"documents": encode_words(texts, word_ids, length)}, "scores", 1
    )


def _load_character_network(archive: ModelFolder) -> Scorer:
    from simon.models.network import Network
    from simon.text.cells import encode_cells

    network = Network(archive.files["network.onnx"])
    settings = CharacterSettings(**archive.settings)
    return lambda texts: network.run({"documents": encode_cells(texts, settings)}, "scores", 4)
