"""Train text models on the corpora, and score each on dev and on test."""

from __future__ import annotations

import argparse
import time
from pathlib import Path

from simon import TextClassifier
from simon.text.evaluation import evaluate
from simon.text.reading import read_documents

METRICS = {
    "enron_419": ["accuracy"],
    "spamassassin": ["accuracy"],
    "blog_age": ["macro_f1"],
    "reuters90": ["micro_f1"],
    "germeval2019": ["root_micro_f1", "micro_f1"],
}


def fit_classifier(corpus: Path, models: list[str], settings: dict[str, str]) -> TextClassifier:
    tree = corpus / "hierarchy.tsv"
    if "svm" in models and corpus.name == "germeval2019":
        settings = {"language": "german", **settings}
    train, dev = (read_documents(corpus / f"{split}.jsonl.gz") for split in ("train", "dev"))
    classifier = TextClassifier(models, hierarchy=tree if tree.exists() else None, **settings)
    return classifier.fit(train, dev=dev)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of the corpora")
    parser.add_argument("models", help="such as ngrams, or ngrams+cnn")
    parser.add_argument("--corpus", nargs="+", default=list(METRICS), choices=list(METRICS))
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE")
    parser.add_argument(
        "--keep", type=Path, help="a directory to keep the models in and reuse from"
    )
    parser.add_argument("--dev-only", action="store_true", help="leave the test split unread")
    options = parser.parse_args(arguments)

    for name in options.corpus:
        model_directory = options.keep and options.keep / f"{name}-{options.models}"
        summary = {}
        if model_directory and model_directory.exists():
            classifier = TextClassifier.load(model_directory)
        else:
            start, settings = (
                time.process_time(),
                dict(setting.split("=") for setting in options.set),
            )
            classifier = fit_classifier(options.data / name, options.models.split("+"), settings)
            summary["training seconds"] = time.process_time() - start
            if model_directory:
                classifier.save(model_directory)
        held_out = classifier.contents.settings["held_out"]
        summary[f"dev {held_out['measure']}"] = held_out["score"]
        if not options.dev_only:
            result = evaluate(classifier, read_documents(options.data / name / "test.jsonl.gz"))
            summary.update({f"test {key}": result.summary[key] for key in METRICS[name]})
        cells = (f"{key} {value:.4f}" for key, value in summary.items())
        print(name, options.models, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
