"""BOHB hyperparameter search for the CNN, on Optuna.

Workers share only the journal in the search directory, which also lets a killed search resume.
"""

from __future__ import annotations

import hashlib
import json
import logging
import math
import multiprocessing
import os
import threading
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from logging.handlers import QueueHandler, QueueListener
from pathlib import Path
from typing import Any, Mapping, cast

import numpy as np
import optuna
from optuna.distributions import FloatDistribution, IntDistribution
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from simon.errors import InputError, SimonError, require_extra
from simon.text.options import SEARCH_RANGES, CnnSettings, resolve_settings
from simon.training.text.control import FitControl
from simon.training.text.corpus import Corpus, make_folds
from simon.training.text.vectors import WordVectors

SEARCH_SPACE = {
    name: (IntDistribution if isinstance(low, int) else FloatDistribution)(low, high, log=is_log)
    for name, (low, high, is_log) in SEARCH_RANGES.items()
}
EPOCHS = 9
REDUCTION_FACTOR = 3
"""One in this many trials is promoted to a budget this many times as large."""
RANDOM_FRACTION = 1 / 3
JOURNAL = "journal.log"

_FINISHED_STATES = (TrialState.COMPLETE, TrialState.PRUNED)
_log = logging.getLogger(__name__)


class Search:
    """`method` is `bohb` or `random`. Settings in `fixed` are not searched."""

    def __init__(
        self, corpus: Corpus, directory: Path, method: str, fixed: Mapping[str, Any]
    ) -> None:
        self.corpus, self.directory, self.method = corpus, directory, method
        self.fixed = {"epochs": EPOCHS, **fixed}
        self._max_settings = self._make_settings({"words": SEARCH_RANGES["words"][1]})

    def run(self, trials: int, minutes: float | None = None, workers: int = 1) -> list[FrozenTrial]:
        """Run until `trials` trials or `minutes` of CPU time; return all finished trials."""
        self._prepare()
        limits = trials, math.inf if minutes is None else 60 * minutes
        if self._has_budget(*limits):
            # Vectors are unsupervised, so all trials can share those of the whole corpus.
            rows = np.arange(len(self.corpus.texts))
            vectors = WordVectors.from_corpus(
                replace(self.corpus, splits=[(rows, rows)]), self._max_settings
            )
            if workers == 1:
                self._run_trials(vectors, *limits)
            else:
                self._run_in_parallel(workers, vectors, *limits)
        return self._open_study().get_trials(states=_FINISHED_STATES)

    def get_best_settings(self) -> dict[str, Any]:
        """The settings of the best completed trial, for `TextClassifier("cnn", **settings)`."""
        study = self._open_study()
        if not study.get_trials(states=[TrialState.COMPLETE]):
            raise InputError(
                f"{self.directory}: no trial has completed; allow more trials or minutes"
            )
        best = study.best_trial
        _log.info(
            "the best is trial %d: %s %.4f", best.number, self.corpus.task.metric_name, best.value
        )
        return {**best.params, **self.fixed}

    def _prepare(self) -> None:
        """Check that the directory belongs to this search, and requeue interrupted trials."""
        self.directory.mkdir(parents=True, exist_ok=True)
        _truncate_torn_line(self.directory / JOURNAL)
        study = self._open_study()
        # Version 0.1.0 lacked these settings, and its searches must still resume.
        settings = repr(self._max_settings).replace(", word_dropout=0.0, vector_dropout=0.0", "")
        identity = [self.method, settings, sorted(self.fixed), self.corpus.seed]
        digest = hashlib.sha256(json.dumps([*identity, self.corpus.texts.fields]).encode())
        digest.update(self.corpus.targets.tobytes())
        if study.user_attrs.get("search") not in (None, digest.hexdigest()):
            raise InputError(
                f"{self.directory}: holds a search of other documents or settings; use another"
            )
        study.set_user_attr("search", digest.hexdigest())
        for trial in study.get_trials(states=[TrialState.RUNNING]):
            study.enqueue_trial(trial.params)
            study.tell(trial.number, state=TrialState.FAIL)

    def _has_budget(self, trials: int, seconds: float) -> bool:
        started = self._open_study().get_trials(states=[*_FINISHED_STATES, TrialState.RUNNING])
        spent = sum(trial.user_attrs.get("seconds", 0) for trial in started)
        return len(started) < trials and spent < seconds

    def _run_in_parallel(self, workers: int, *arguments: Any) -> None:
        context = multiprocessing.get_context("spawn")  # TensorFlow does not survive a fork.
        records, threads = context.Queue(), max((os.cpu_count() or 1) // workers, 1)
        listener = QueueListener(records, cast(logging.Handler, _log))
        listener.start()
        setup = records, _log.getEffectiveLevel(), threads, context.Lock()
        try:
            with ProcessPoolExecutor(workers, context, _initialize_worker, setup) as pool:
                for future in [pool.submit(self._run_trials, *arguments) for _ in range(workers)]:
                    future.result()
        except BrokenProcessPool as error:
            raise SimonError(
                f"{self.directory}: a worker was killed; run again to resume"
            ) from error
        finally:
            listener.stop()

    def _run_trials(self, vectors: WordVectors, trials: int, seconds: float) -> None:
        # TensorFlow would warn of the new graph that each trial needs.
        logging.getLogger("tensorflow").setLevel(logging.ERROR)
        while True:
            with _Worker.lock:
                if not self._has_budget(trials, seconds):
                    return
                study = self._open_study(self._make_sampler())
                trial = study.ask(
                    {key: SEARCH_SPACE[key] for key in SEARCH_SPACE if key not in self.fixed}
                )
            try:
                f1 = self._run_trial(trial, vectors)
            except optuna.TrialPruned:
                finished = study.tell(trial, state=TrialState.PRUNED)
            else:
                finished = study.tell(trial, f1)
            reports = finished.intermediate_values
            _log.info(
                "trial %d: %s %.4f, %s at epoch %d",
                *(finished.number, self.corpus.task.metric_name, max(reports.values())),
                *("pruned" if finished.state == TrialState.PRUNED else "completed", len(reports)),
            )

    def _run_trial(self, trial: optuna.Trial, vectors: WordVectors) -> float:
        with require_extra("train"):
            from simon.training.text.cnn import fit_cnn

        # The study that samples does not own the pruner: Optuna would then fit a model to each
        # of Hyperband's brackets alone, where BOHB fits one to them all.
        hyperband = optuna.pruners.HyperbandPruner(1, self._max_settings.epochs, REDUCTION_FACTOR)
        start, f1_scores = time.process_time(), []

        def on_epoch(f1: float) -> None:
            f1_scores.append(f1)
            trial.report(max(f1_scores), len(f1_scores))
            trial.set_user_attr("seconds", time.process_time() - start)
            may_stop = self.method == "bohb" and len(f1_scores) < self._max_settings.epochs
            if may_stop and hyperband.prune(trial.study, trial.study.trials[trial.number]):
                raise optuna.TrialPruned

        splits = make_folds(len(self.corpus.texts), self._derive_seed(trial.number))[:1]
        corpus = replace(self.corpus, splits=splits)
        fit_cnn(corpus, self._make_settings(trial.params), vectors, FitControl(), on_epoch)
        return max(f1_scores)

    def _make_sampler(self) -> optuna.samplers.BaseSampler:
        """A new sampler per trial, so that restarts and other workers do not repeat samples."""
        seed = self._derive_seed(len(self._open_study().trials))
        if self.method == "random" or np.random.default_rng(seed).random() < RANDOM_FRACTION:
            return optuna.samplers.RandomSampler(seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            return optuna.samplers.TPESampler(
                n_startup_trials=len(SEARCH_SPACE) + 1, multivariate=True, seed=seed
            )

    def _derive_seed(self, number: int) -> int:
        return int(np.random.default_rng([self.corpus.seed, number]).integers(2**31))

    def _make_settings(self, sampled: Mapping[str, Any]) -> CnnSettings:
        return cast(CnnSettings, resolve_settings(["cnn"], {**sampled, **self.fixed})["cnn"])

    def _open_study(self, sampler: optuna.samplers.BaseSampler | None = None) -> optuna.Study:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        return optuna.create_study(
            storage=JournalStorage(JournalFileBackend(str(self.directory / JOURNAL))),
            sampler=sampler,
            study_name="cnn",
            direction="maximize",
            load_if_exists=True,
        )


def _truncate_torn_line(journal: Path) -> None:
    """Remove an unterminated last line, to which Optuna would append the next record."""
    if journal.exists():
        os.truncate(journal, journal.read_bytes().rfind(b"\n") + 1)


class _Worker:
    lock: Any = threading.Lock()
    """Held while a trial is sampled, so that workers use distinct seeds and keep the limit."""


def _initialize_worker(records: Any, level: int, threads: int, lock: Any) -> None:
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(threads))
    _log.addHandler(QueueHandler(records))
    _log.setLevel(level)
    _Worker.lock = lock
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    cast(Any, multiprocessing.parent_process()).join()
    os._exit(1)
