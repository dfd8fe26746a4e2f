"""Table 3 of the Averbis paper on GermEval 2019, and our scorer on the run that they submitted."""

from __future__ import annotations

import argparse
import time
from dataclasses import replace
from pathlib import Path

from simon import TextClassifier
from simon.evaluation.metrics import Metrics, build_label_matrix
from simon.text.decision import Task
from simon.text.documents import Document
from simon.text.germeval import score_submission
from simon.text.reading import read_documents, read_hierarchy

HELD_OUT_COUNT = 500
"""The dev documents that select the epoch and the thresholds. The others are training data."""


def print_scores(name: str, classifier: TextClassifier, documents: list[Document]) -> None:
    """Micro-F1 at a threshold of 0.5, with the paper's T-Criterion, and with tuned thresholds."""
    predictions, tree = classifier.predictions(documents), classifier.tree
    targets = build_label_matrix([document.labels for document in documents], tree.labels)
    paper_rule = Task.from_targets(targets, tree).make_default_rule()
    selections = {
        "threshold": predictions.scores >= 0.5,
        "T-Criterion": paper_rule.select(predictions.scores, tree),
        "tuned T-Criterion": predictions.selected,
    }
    for rule, selected in selections.items():
        f1 = Metrics.from_matrices(targets, selected, tree.labels).overall.f1
        print(name, rule, f"{f1:.4f}", sep=" | ", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of the corpora")
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE", help="for the CNNs")
    parser.add_argument("--subtask", nargs="+", default=["a", "b"], choices=["a", "b"])
    parser.add_argument("--model", nargs="+", default=["svm", "cnn"], choices=["svm", "cnn"])
    parser.add_argument("--checkpoints", type=Path, help="a directory to resume the CNNs from")
    options = parser.parse_args(arguments)
    directory = options.data / "germeval2019"
    cnn_settings = dict(setting.split("=") for setting in options.set)

    gold = directory / "original/blurbs_test_label.txt.gz"
    print(score_submission(gold, directory / "original/submissions/Averbis__BOHB_CNN.txt.gz"))

    tree = read_hierarchy(directory / "hierarchy.tsv")
    roots = {label: None for label in tree.labels if tree.parents[label] is None}
    for subtask in options.subtask:
        parents = roots if subtask == "a" else tree.parents
        train, dev, test = (
            [
                replace(book, labels=tuple(label for label in book.labels if label in parents))
                for book in read_documents(directory / f"{split}.jsonl.gz")
            ]
            for split in ("train", "dev", "test")
        )
        train, dev = train + dev[HELD_OUT_COUNT:], dev[:HELD_OUT_COUNT]
        models = {"svm": ("svm", {"language": "german"}), "cnn": (f"cnn-{subtask}", cnn_settings)}
        for name, settings in map(models.get, options.model):
            start = time.process_time()
            classifier = TextClassifier(name, hierarchy=parents, **settings)
            classifier.fit(train, dev=dev, checkpoints=options.checkpoints)
            print(subtask, name, f"{time.process_time() - start:.0f} CPU seconds", sep=" | ")
            print_scores(f"{subtask} | {name}", classifier, test)


if __name__ == "__main__":
    main()
