"""Fits the model `kernel`. Its second stage learns from the first's leave-one-out margins."""

from __future__ import annotations

import logging
from dataclasses import asdict, replace
from typing import Any, Mapping

import numpy as np
from scipy import linalg

from simon.errors import InputError
from simon.models.folder import ModelFolder
from simon.text.calibration import calibrate_margins
from simon.text.decision import Task
from simon.text.documents import Texts
from simon.text.kernel import (
    Embedder,
    Features,
    Kernel,
    KernelModel,
    compute_profiles,
    compute_second_kernel,
    normalize_rows,
)
from simon.text.ngrams import NgramVectorizer, View, Vocabulary
from simon.text.options import KernelSettings
from simon.text.words import count_terms, split_words
from simon.training.text.control import FitControl
from simon.training.text.corpus import Corpus, Member, get_held_out_targets
from simon.training.text.linear import fit_calibration
from simon.training.text.ngrams import MAX_TERMS, make_initial_config
from simon.training.text.vectors import read_pretrained_vectors

MAX_DOCUMENTS = 20_000
"""Memory grows with the square of the document count, and time with its cube."""
_FIRST_PENALTY = 0.4
_SECOND_PENALTY = 3.0
_MIN_RELATIVE_GAIN = 0.005
_WHITENING_EXPONENT = 0.2
"""Partial whitening: 0.5 would give every principal axis of the embeddings the same variance."""

_log = logging.getLogger(__name__)


def train_kernel(corpus: Corpus, settings: KernelSettings, control: FitControl) -> Member:
    if len(corpus.texts) > MAX_DOCUMENTS:
        raise InputError(
            f"the model kernel takes at most {MAX_DOCUMENTS:,} documents, not "
            f"{len(corpus.texts):,}; use the model ngrams"
        )
    views = make_initial_config(corpus.texts).views
    embedder = _fit_embedder(corpus.texts, settings)
    embeddings = embedder.transform(corpus.texts)
    context_views, margin_blocks = None, []
    for train_rows, held_out in corpus.splits:
        control.check_timeout()
        vocabularies = _fit_vocabularies(views, corpus.texts.take(train_rows))
        blocks = [vocabulary.transform(corpus.texts) for vocabulary in vocabularies]
        support, queries = (
            Features([block[rows] for block in blocks], embeddings[rows])
            for rows in (train_rows, held_out)
        )
        kernel = Kernel(support, list(views.values()), context_views or [])
        if context_views is None:
            targets = corpus.targets[train_rows], corpus.targets[held_out]
            kernel = _select_context_views(kernel, queries, *targets, control)
            context_views = kernel.context_views
        model = _fit_stages(kernel, corpus.targets[train_rows], corpus.task)
        margin_blocks.append(model.compute_margins(queries))
    margins = np.concatenate(margin_blocks)
    calibration = fit_calibration(margins, get_held_out_targets(corpus), corpus.task)
    names = [str(list(views)[index]) for index in kernel.context_views]
    _log.info("kernel: context views: %s", ", ".join(names) or "none")

    control.check_timeout()
    vocabularies = _fit_vocabularies(views, corpus.texts)
    support = Features([entry.transform(corpus.texts) for entry in vocabularies], embeddings)
    model = _fit_stages(replace(kernel, support=support), corpus.targets, corpus.task)
    stored = replace(model, arrays={**model.arrays, "calibration": calibration}).to_archive()
    terms = NgramVectorizer.to_archive(vocabularies)
    archive = ModelFolder(
        "kernel",
        {**asdict(settings), **terms.settings, **stored.settings},
        {**terms.files, **stored.files, **embedder.to_files()},
    )
    return Member(archive, calibrate_margins(margins, calibration))


def fit_ridge(
    matrix: np.ndarray, values: np.ndarray, penalty: float, leave_one_out: bool = False
) -> tuple[np.ndarray, np.ndarray | None]:
    """Solve kernel ridge regression for `values`, overwriting the kernel `matrix`.

    Returns the dual weights and, with `leave_one_out`, each row's prediction by the other rows.
    """
    matrix[np.diag_indices_from(matrix)] += penalty
    # The transpose is the same symmetric matrix in Fortran order, which LAPACK does not copy.
    factor = linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    weights = linalg.cho_solve((factor, True), values, check_finite=False)
    if not leave_one_out:
        return weights, None
    inverse, _ = linalg.lapack.strtri(factor, lower=True, overwrite_c=True)
    return weights, values - weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]


def _fit_stages(kernel: Kernel, targets: np.ndarray, task: Task) -> KernelModel:
    values, intercepts = _center_targets(targets)
    matrix, context = kernel.compute(kernel.support)
    first_weights, margins = fit_ridge(matrix, values, _FIRST_PENALTY, leave_one_out=True)
    del matrix
    margins = margins + intercepts
    calibration = fit_calibration(margins, targets, task)
    profiles = compute_profiles(margins, calibration)
    matrix = compute_second_kernel(profiles, profiles, context)
    arrays = {
        "intercepts": intercepts,
        "first_weights": first_weights,
        "first_calibration": calibration,
        "profiles": profiles,
        "second_weights": fit_ridge(matrix, values, _SECOND_PENALTY)[0],
    }
    return KernelModel(kernel, arrays)


def _select_context_views(
    kernel: Kernel,
    queries: Features,
    targets: np.ndarray,
    query_targets: np.ndarray,
    control: FitControl,
) -> Kernel:
    """Greedily add each view that lowers the first stage's squared error on `queries`."""
    values, intercepts = _center_targets(targets)

    def compute_error(candidate: Kernel) -> float:
        weights, _ = fit_ridge(candidate.compute(candidate.support)[0], values, _FIRST_PENALTY)
        margins = candidate.compute(queries)[0] @ weights + intercepts
        return float(np.square(margins - (2.0 * query_targets - 1)).sum())

    views = range(1, len(kernel.view_weights))
    best_error = compute_error(kernel) if views else 0
    for view in views:
        if control.should_stop():
            break
        candidate = replace(kernel, context_views=[*kernel.context_views, view])
        error = compute_error(candidate)
        _log.debug("squared error %.1f for context views %s", error, candidate.context_views)
        if error < (1 - _MIN_RELATIVE_GAIN) * best_error:
            kernel, best_error = candidate, error
    return kernel


def _center_targets(targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The targets as ±1 minus their mean, and that mean."""
    signs = 2 * targets.astype(np.float32) - 1
    return signs - signs.mean(axis=0), signs.mean(axis=0)


def _fit_vocabularies(views: Mapping[View, float], texts: Texts) -> list[Vocabulary]:
    """Terms of a single document are kept: an author's one book predicts their next."""
    vocabularies = [Vocabulary.fit(view, texts, MAX_TERMS, min_frequency=1) for view in views]
    for vocabulary in vocabularies:
        if vocabulary.view.term_type == "prefixes":  # IDF would favour the unique longest prefixes.
            vocabulary.idf[1:] = 1
    return vocabularies


def _fit_embedder(texts: Texts, settings: KernelSettings) -> Embedder:
    """IDF-weighted, centered unit vectors; zero-dimensional ones without `settings.vectors`."""
    documents = [split_words(text) for text in texts.join_fields()]
    words: list[str] = []
    vectors = np.zeros((0, 0), np.float32)
    if settings.vectors:
        words = list(dict.fromkeys(word for document in documents for word in document))
        words, vectors = read_pretrained_vectors(settings.vectors, words, settings.extra_words)
        has_vector = vectors.any(axis=1)
        words, vectors = (
            np.array(words, object)[has_vector].tolist(),
            normalize_rows(vectors[has_vector]),
        )
    counts = count_terms(documents, {word: column for column, word in enumerate(words)})
    frequencies = counts.getnnz(axis=0)
    if words:
        vectors = normalize_rows(vectors - vectors[frequencies > 0].mean(axis=0))
    scales = np.abs(vectors).max(axis=1, initial=1e-9) / np.float32(127)
    codes = np.rint(vectors / scales[:, None]).astype(np.int8)
    scales *= np.log((2 + len(texts)) / (1 + frequencies)).astype(np.float32)
    identity = np.eye(codes.shape[1], dtype=np.float32)
    arrays: dict[str, Any] = {
        "codes": codes,
        "scales": scales,
        "mean": np.float32(0),
        "projection": identity,
    }
    if words:
        embeddings = Embedder(words, arrays).transform(texts)
        arrays["mean"] = embeddings.mean(axis=0)
        centered = embeddings - arrays["mean"]
        variances, axes = np.linalg.eigh(centered.T @ centered)
        variances = np.abs(variances) + 1e-3 * variances.mean() + 1e-9
        arrays["projection"] = (axes / variances**_WHITENING_EXPONENT).astype(np.float32)
    return Embedder(words, arrays)
