import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("tensorflow")

from optuna.trial import TrialState
from simon import SimonError
from simon.cli import main
from simon.text.documents import to_documents
from simon.training.text import cnn
from simon.training.text.corpus import Corpus
from simon.training.text.search import SEARCH_SPACE, Search


@pytest.fixture
def corpus(posts):
    return Corpus.from_documents(to_documents(*posts))


@pytest.fixture
def calls(monkeypatch):
    """Replaces the CNN with an objective whose optimum is dropout=0.2, and records the calls."""
    calls = []

    def fit_fake_cnn(corpus, settings, vectors, control, on_epoch):
        calls.append((settings, corpus.splits[0][1]))
        for epoch in range(1, settings.epochs + 1):
            on_epoch(1 - abs(settings.dropout - 0.2) - 0.1 / epoch)

    monkeypatch.setattr(cnn, "fit_cnn", fit_fake_cnn)
    return calls


@pytest.mark.slow
def test_bohb_prunes_trials_and_converges(corpus, calls, tmp_path):
    fixed = {name: SEARCH_SPACE[name].low for name in SEARCH_SPACE if name != "dropout"}
    search = Search(corpus, tmp_path, "bohb", fixed)
    trials = search.run(30)
    assert {len(trial.intermediate_values) for trial in trials} == {1, 3, 9}
    errors = [abs(settings.dropout - 0.2) for settings, _ in calls]
    assert np.median(errors[15:]) < np.median(errors[:8])
    assert search.get_best_settings()["dropout"] == pytest.approx(0.2, abs=0.03)


def test_random_search_resamples_settings_and_split_without_pruning(corpus, calls, tmp_path):
    for count in (2, 4):
        trials = Search(corpus, tmp_path, "random", {"filters": 7}).run(count)
    assert [len(trial.intermediate_values) for trial in trials] == [9] * 4
    assert {settings.filters for settings, _ in calls} == {7}
    assert len({settings for settings, _ in calls}) == 4
    assert len({frozenset(held_out) for _, held_out in calls if len(held_out) == 12}) == 4


def test_search_repeats_interrupted_trial(corpus, calls, tmp_path, monkeypatch):
    def interrupt(corpus, settings, vectors, control, on_epoch):
        calls.append((settings, None))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(cnn, "fit_cnn", interrupt)
        with pytest.raises(KeyboardInterrupt):
            Search(corpus, tmp_path, "bohb", {}).run(1)
    (trial,) = Search(corpus, tmp_path, "bohb", {}).run(1)
    assert trial.state == TrialState.COMPLETE
    assert calls[0][0] == calls[1][0]


def test_search_resumes_after_torn_journal_line(corpus, calls, tmp_path):
    Search(corpus, tmp_path, "random", {}).run(2)
    journal = tmp_path / "journal.log"
    content = journal.read_bytes()
    journal.write_bytes(content[: content.rindex(b'"values"')])
    assert len(Search(corpus, tmp_path, "random", {}).run(3)) == 3
    assert [settings for settings, _ in calls].count(calls[1][0]) == 2


def test_search_rejects_directory_of_other_search(corpus, calls, tmp_path):
    Search(corpus, tmp_path, "bohb", {}).run(1)
    with pytest.raises(SimonError, match="holds a search of other documents or settings"):
        Search(replace(corpus, targets=~corpus.targets), tmp_path, "bohb", {}).run(2)


@pytest.mark.slow
def test_parallel_search_resumes_after_kill(posts, tmp_path, capsys):
    records = [{"fields": {"body": text}, "labels": [label]} for text, label in zip(*posts)]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, records)))
    command = ["text", "search", str(tmp_path / "posts.jsonl"), "-o", str(tmp_path / "search")]
    command += ["--set", "epochs=1", "--set", "filters=4", "--set", "dimensions=4"]

    parallel = [sys.executable, "-m", "simon", *command, "--trials", "3", "--workers", "2"]
    with subprocess.Popen(parallel, stderr=subprocess.PIPE, text=True) as process:
        first = next(line for line in process.stderr if line.startswith("trial "))
        process.kill()
        process.stderr.read()  # Ends once the workers, which share the pipe, have gone too.

    assert main([*command, "--trials", "5"]) == 0
    output = capsys.readouterr()
    assert first not in output.err
    assert 2 <= output.err.count("completed at epoch 1") <= 4
    assert output.out.startswith("--model cnn --set sequence_length=")
    assert (tmp_path / "search" / "progress.png").read_bytes().startswith(b"\x89PNG")
