"""Documents labelled per second: the default model beside a scikit-learn TF-IDF SVM pipeline."""

from __future__ import annotations

import argparse
import math
import time
import warnings
from pathlib import Path
from typing import Any

from harness import measure_min_seconds
from simon import TextClassifier
from simon.text.documents import Document
from simon.text.reading import read_documents
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC


def fit_baseline(documents: list[Document]) -> Any:
    """Single words only, which is the quickest such pipeline."""
    labels = [document.labels for document in documents]
    if all(len(entry) == 1 for entry in labels):
        estimator, targets = LinearSVC(), [label for (label,) in labels]
    else:
        estimator = OneVsRestClassifier(LinearSVC(tol=0.1))
        targets = MultiLabelBinarizer().fit_transform(labels)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        fitted = make_pipeline(TfidfVectorizer(sublinear_tf=True), estimator)
        return fitted.fit(join_fields(documents), targets)


def join_fields(documents: list[Document]) -> list[str]:
    return ["\n".join(document.fields.values()) for document in documents]


def measure_throughput(model: Any, documents: list[Any]) -> float:
    """By CPU time, in the best of five runs."""
    seconds = measure_min_seconds(lambda: model.predict(documents), 5, math.inf, time.process_time)
    return len(documents) / seconds


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of the corpora")
    parser.add_argument("models", type=Path, help="the directory of `text.py DATA ngrams --keep`")
    options = parser.parse_args(arguments)
    for model in sorted(options.models.glob("*-ngrams")):
        corpus = options.data / model.name[: -len("-ngrams")]
        train, dev = (read_documents(corpus / f"{split}.jsonl.gz") for split in ("train", "dev"))
        classifier, baseline = TextClassifier.load(model), fit_baseline(train + dev)
        for documents in (dev, dev[:1]):
            our_rate, baseline_rate = (
                measure_throughput(classifier, documents),
                measure_throughput(baseline, join_fields(documents)),
            )
            summary = (
                f"{our_rate:,.0f} against {baseline_rate:,.0f} a second",
                f"{our_rate / baseline_rate:.1f}×",
            )
            print(corpus.name, f"{len(documents)} documents", *summary, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
