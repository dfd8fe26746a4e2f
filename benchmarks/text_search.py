"""BOHB beside random search at equal CPU time, on GermEval 2019 subtask A."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from simon import TextClassifier
from simon.text.evaluation import evaluate
from simon.text.reading import read_documents, read_hierarchy
from simon.training.text.corpus import Corpus
from simon.training.text.search import Search
from simon.training.text.search_plot import plot_searches


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of the corpora")
    parser.add_argument("output", type=Path, help="a directory for the searches and their plot")
    parser.add_argument("--documents", type=int, default=3188, help="how many blurbs to search on")
    parser.add_argument("--minutes", type=float, default=60, help="CPU time for each search")
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE")
    options = parser.parse_args(arguments)
    directory, settings = (
        options.data / "germeval2019",
        dict(setting.split("=") for setting in options.set),
    )

    tree = read_hierarchy(directory / "hierarchy.tsv")
    train, dev = (
        [
            replace(book, labels=tuple(label for label in book.labels if not tree.parents[label]))
            for book in read_documents(directory / f"{split}.jsonl.gz")
        ]
        for split in ("train", "dev")
    )
    train = train[: options.documents]
    corpus, histories = Corpus.from_documents(train), {}
    for method in ("bohb", "random"):
        search = Search(corpus, options.output / method, method, settings)
        trials = histories[method] = search.run(trials=10_000, minutes=options.minutes)
        best = search.get_best_settings()
        summary = {
            "trials": len(trials),
            "epochs": sum(len(trial.intermediate_values) for trial in trials),
            "seconds": round(sum(trial.user_attrs["seconds"] for trial in trials)),
            "best": max(max(trial.intermediate_values.values()) for trial in trials),
            # The best of many small splits is partly luck, so the winner is scored anew.
            "dev": evaluate(TextClassifier("cnn", **best).fit(train), dev).summary["micro_f1"],
        }
        print(method, summary, best, flush=True)
    plot_searches(histories, corpus.task.metric_name, options.output / "search.png")


if __name__ == "__main__":
    main()
