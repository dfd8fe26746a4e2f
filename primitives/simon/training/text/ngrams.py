"""The default model: linear SVMs on the views of a document that do best on held-out data."""

from __future__ import annotations

import logging
import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Callable, Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

from simon._utils.progress import show_progress_bar
from simon.text.calibration import calibrate_margins
from simon.text.documents import Texts
from simon.text.ngrams import NgramVectorizer, View, Vocabulary
from simon.training.text.control import FitControl
from simon.training.text.corpus import Corpus, Member, get_held_out_targets
from simon.training.text.linear import OneVsRestSvm, fit_calibration, score_margins

MAX_SHORT_FIELD_LENGTH = 200
"""A field with a lower mean length, such as a title, also gets separate views."""
MAX_WEIGHTS = 40_000_000
"""The limit on terms × labels for one view."""
MAX_TERMS = 300_000
MAX_SEARCH_COST = 2e10
"""The search stops at this total of nonzero features × labels: a few CPU minutes."""
MIN_GAIN = 0.001

_CODE = re.compile(r"(?=\D*\d)\S{1,40}")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NgramConfig:
    """The weight of each view, and the SVM hyperparameters."""

    views: Mapping[View, float]
    cost: float = 1.0
    nb_exponent: float = 0.5

    def with_view(self, view: View, weight: float) -> NgramConfig:
        views = {**self.views, view: weight}
        return replace(self, views={key: value for key, value in views.items() if value})

    def __str__(self) -> str:
        views = " + ".join(f"{weight:.2g} {view}" for view, weight in self.views.items())
        return f"{views}, cost {self.cost:g}, naive Bayes exponent {self.nb_exponent:g}"


def train_ngrams(corpus: Corpus, control: FitControl) -> Member:
    config, margins = _search_config(corpus, control)
    _log.info("ngrams: %s", config)
    calibration = fit_calibration(margins, get_held_out_targets(corpus), corpus.task)
    vocabularies = [_fit_vocabulary(view, corpus.texts, corpus) for view in config.views]
    blocks = [vocabulary.transform(corpus.texts) for vocabulary in vocabularies]
    svm = _fit_svm(config, blocks, corpus.targets)
    archive = svm.to_archive(
        NgramVectorizer.to_archive(vocabularies), calibration, {"recipe": str(config)}
    )
    return Member(archive, calibrate_margins(margins, calibration))


def make_initial_config(texts: Texts) -> NgramConfig:
    """Words of all text fields, words and value of each short field, and prefixes of codes."""
    code_fields = [name for name, values in texts.fields.items() if _is_code_field(values)]
    text_fields = tuple(name for name in texts.fields if name not in code_fields) or tuple(
        code_fields
    )
    views = {
        View("words", text_fields): 1.0,
        **{View("prefixes", (name,)): 0.15 for name in code_fields},
    }
    for name in text_fields if len(text_fields) > 1 else ():
        values = [value for value in texts.fields[name] if value]
        if 0 < sum(map(len, values)) < MAX_SHORT_FIELD_LENGTH * len(values):
            views[View("words", (name,))] = 0.15
            if len(set(values)) < 0.9 * len(values):
                views[View("value", (name,))] = 0.1
    return NgramConfig(views)


def _search_config(corpus: Corpus, control: FitControl) -> tuple[NgramConfig, np.ndarray]:
    """Greedy coordinate search. Return the best configuration and its held-out margins."""
    evaluator, targets = _ConfigEvaluator(corpus), get_held_out_targets(corpus)
    best = make_initial_config(corpus.texts)
    changes = list(_list_changes(best))
    with show_progress_bar("selecting features", len(changes)) as advance:
        margins = evaluator.compute_margins(best)
        best_f1 = score_margins(margins, targets, corpus.task)
        for change in changes:
            if evaluator.total_cost > MAX_SEARCH_COST or best_f1 == 1 or control.should_stop():
                break
            config = change(best)
            # Another view slows prediction, so it must gain half a standard error.
            error = math.sqrt(best_f1 * (1 - best_f1) / len(targets))
            min_gain = error / 2 if len(config.views) > len(best.views) else MIN_GAIN
            candidate_margins = evaluator.compute_margins(config)
            f1 = score_margins(candidate_margins, targets, corpus.task)
            _log.debug("%.4f for %s", f1, config)
            if f1 > best_f1 + min_gain:
                best, margins, best_f1 = config, candidate_margins, f1
            advance()
    return best, margins


def _list_changes(initial: NgramConfig) -> Iterator[Callable[[NgramConfig], NgramConfig]]:
    def set_weight(view: View, weight: float) -> Callable[[NgramConfig], NgramConfig]:
        return lambda config: config.with_view(view, weight)

    words, *others = initial.views
    yield lambda config: replace(config, nb_exponent=0)
    yield lambda config: replace(config, nb_exponent=0.25)
    yield lambda config: replace(config, cost=3)
    yield lambda config: replace(config, cost=0.3)
    for view in others:
        yield set_weight(view, initial.views[view] * 3)
        yield set_weight(view, initial.views[view] / 3)
    for term_type, weight in [("opening", 0.2), ("pairs", 0.5), ("characters", 1.0)]:
        yield set_weight(View(term_type, words.fields), weight)


class _ConfigEvaluator:
    """Computes held-out margins, and caches the matrix of each view and split."""

    def __init__(self, corpus: Corpus) -> None:
        self.total_cost = 0
        self._corpus = corpus
        self._get_block = lru_cache(maxsize=None)(self._compute_block)

    def compute_margins(self, config: NgramConfig) -> np.ndarray:
        parts = []
        for split, (train_rows, held_out) in enumerate(self._corpus.splits):
            blocks = [self._get_block(view, split) for view in config.views]
            targets = self._corpus.targets[train_rows]
            svm = _fit_svm(config, [block[train_rows] for block in blocks], targets)
            parts.append(svm.compute_margins(sparse.hstack([block[held_out] for block in blocks])))
            self.total_cost += sum(block.nnz for block in blocks) * targets.shape[1]
        return np.concatenate(parts)

    def _compute_block(self, view: View, split: int) -> sparse.csr_matrix:
        texts, (train_rows, _) = self._corpus.texts, self._corpus.splits[split]
        return _fit_vocabulary(view, texts.take(train_rows), self._corpus).transform(texts)


def _fit_svm(
    config: NgramConfig, blocks: list[sparse.csr_matrix], targets: np.ndarray
) -> OneVsRestSvm:
    """Fit SVMs on weighted views, and fold the view weights into the SVM weights."""
    widths = [block.shape[1] for block in blocks]
    scale = np.repeat(np.sqrt(list(config.views.values()), dtype=np.float32), widths)
    features = sparse.hstack(blocks, format="csr") @ sparse.diags(scale)
    svm = OneVsRestSvm.fit(features, targets, config.cost, config.nb_exponent)
    return replace(svm, weights=svm.weights * scale[:, None])


def _fit_vocabulary(view: View, texts: Texts, corpus: Corpus) -> Vocabulary:
    limit = min(MAX_TERMS, MAX_WEIGHTS // corpus.targets.shape[1])
    # From 1,000 documents on, a term of a single document adds weights and no accuracy.
    return Vocabulary.fit(view, texts, limit, min_frequency=2 if len(texts) >= 1000 else 1)


def _is_code_field(values: Sequence[str]) -> bool:
    """Whether nine in ten values are short, without spaces and hold a digit, as an ISBN does."""
    filled = [value for value in values if value]
    return sum(bool(_CODE.fullmatch(value)) for value in filled) > 0.9 * len(filled)
