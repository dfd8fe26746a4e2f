"""The Averbis baseline: one-vs-all SVMs on a bag of stems."""

from __future__ import annotations

import json
from dataclasses import asdict

import numpy as np
from scipy import sparse

from simon.errors import InputError
from simon.models.folder import ModelFolder, serialize_npz
from simon.text.calibration import calibrate_margins
from simon.text.options import SvmSettings
from simon.text.words import apply_redundancy_weights, count_terms, extract_stems
from simon.training.text.corpus import Corpus, Member
from simon.training.text.linear import OneVsRestSvm


def train_svm(corpus: Corpus, settings: SvmSettings) -> Member:
    stems = extract_stems(corpus.texts, settings.language)
    vocabulary = sorted({stem for row in stems for stem in row})
    if not vocabulary:
        raise InputError("the documents contain no words, which the model svm needs")
    counts = count_terms(stems, {stem: index for index, stem in enumerate(vocabulary)})

    def fit_rows(rows: np.ndarray) -> tuple[OneVsRestSvm, np.ndarray]:
        weights = compute_redundancy(counts[rows])
        features = apply_redundancy_weights(counts[rows], weights)
        return OneVsRestSvm.fit(features, corpus.targets[rows], settings.cost), weights

    margins = []
    for train_rows, held_out in corpus.splits:
        svm, weights = fit_rows(train_rows)
        margins.append(svm.compute_margins(apply_redundancy_weights(counts[held_out], weights)))
    svm, weights = fit_rows(np.arange(len(stems)))
    # A plain sigmoid, so that the paper's threshold of 0.5 is the SVM's own boundary.
    calibration = np.outer([4, 0, 0, 0], np.ones(corpus.targets.shape[1])).astype(np.float32)
    files = {
        "stems.json": json.dumps(vocabulary).encode(),
        "redundancy.npz": serialize_npz({"redundancy": weights}),
    }
    archive = svm.to_archive(ModelFolder("svm", asdict(settings), files), calibration, {})
    return Member(archive, calibrate_margins(np.concatenate(margins), calibration))


def compute_redundancy(counts: sparse.csr_matrix) -> np.ndarray:
    """ln N minus each term's entropy over the N documents; 0 for a term that does not occur."""
    totals = np.asarray(counts.sum(axis=0)).ravel()
    fractions = counts.data / totals[counts.indices]
    entropy = np.bincount(counts.indices, -fractions * np.log(fractions), minlength=len(totals))
    return np.where(totals > 0, np.log(counts.shape[0]) - entropy, 0).astype(np.float32)
