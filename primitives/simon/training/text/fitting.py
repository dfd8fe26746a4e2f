"""Fits a text model: its members, their ensemble weights and the decision rule."""

from __future__ import annotations

import logging
from dataclasses import asdict
from typing import Mapping, Sequence

import numpy as np

from simon.errors import require_extra
from simon.models.folder import ModelFolder
from simon.text import options
from simon.text.decision import Task
from simon.training.text.control import FitControl
from simon.training.text.corpus import Corpus, Member, get_held_out_targets
from simon.training.text.encoder import train_on_encoder
from simon.training.text.kernel import train_kernel
from simon.training.text.ngrams import train_ngrams
from simon.training.text.svm import train_svm

ENSEMBLE_ROUNDS = 6

_log = logging.getLogger(__name__)


def fit_text_model(
    corpus: Corpus,
    models: Mapping[str, options.Settings],
    tune: bool,
    control: FitControl,
) -> ModelFolder:
    task = corpus.task
    members = {name: _fit_member(corpus, settings, control) for name, settings in models.items()}
    held_out_count = min(len(member.held_out_scores) for member in members.values())
    targets = get_held_out_targets(corpus)[:held_out_count]
    scores = [member.held_out_scores[:held_out_count] for member in members.values()]
    weights = fit_ensemble_weights(scores, targets, task)
    mean_scores = np.average(scores, axis=0, weights=weights)
    decision = task.tune_rule(mean_scores, targets) if tune else task.make_default_rule()
    f1 = task.compute_f1(decision, mean_scores, targets)
    _log.info("%s %.4f on %d held-out documents", task.metric_name, f1, held_out_count)

    descriptions, files = {}, {}
    for (name, member), weight in zip(members.items(), weights):
        if len(members) > 1:
            _log.info("%s has weight %.2f", name, weight)
        if weight:
            archive = member.archive
            files.update({f"{name}.{file}": content for file, content in archive.files.items()})
            descriptions[name] = {
                "kind": archive.kind,
                "weight": weight,
                "settings": archive.settings,
                "files": list(archive.files),
            }
    settings = {
        "fields": list(corpus.texts.fields),
        "held_out": {"documents": held_out_count, "measure": task.metric_name, "score": f1},
        "training": {"epochs": control.epoch_count, "is_finished": control.is_finished},
        "members": descriptions,
        "one_label": task.is_single_label,
        "labels": task.tree.parents,
        "decision": asdict(decision),
    }
    control.check_timeout()
    return ModelFolder("text", settings, files)


def fit_ensemble_weights(
    scores: Sequence[np.ndarray], targets: np.ndarray, task: Task
) -> list[float]:
    """Greedy forward selection with replacement; return the weights of the best round."""
    if len(scores) == 1:
        return [1.0]
    counts = best = np.zeros(len(scores))
    best_f1 = -1.0
    for _ in range(ENSEMBLE_ROUNDS):
        candidates = counts + np.eye(len(scores))
        results = [
            task.compute_tuned_f1(np.average(scores, 0, candidate), targets)
            for candidate in candidates
        ]
        counts = candidates[np.argmax(results)]
        if max(results) > best_f1:
            best, best_f1 = counts, max(results)
    return (best / best.sum()).tolist()


def _fit_member(corpus: Corpus, settings: options.Settings, control: FitControl) -> Member:
    control.check_timeout()
    if isinstance(settings, options.NgramSettings):
        return train_ngrams(corpus, control)
    if isinstance(settings, options.SvmSettings):
        return train_svm(corpus, settings)
    if isinstance(settings, options.KernelSettings):
        return train_kernel(corpus, settings, control)
    if isinstance(settings, options.EncoderSettings):
        return train_on_encoder(corpus, settings)
    with require_extra("train"):
        if isinstance(settings, options.CnnSettings):
            from simon.training.text.cnn import train_cnn

            return train_cnn(corpus, settings, control)
        from simon.training.text.characters import train_characters

        return train_characters(corpus, settings, control)
