"""How well and how fast `fit` learns new types, and how well `embed` matches columns.

    python benchmarks/transfer.py DATA/columns [--model DIR] [--train]

The directory holds sotab_cta.jsonl.gz and fta.jsonl.gz. `--train` adds the TensorFlow rows.

The types are picked by one rule: among those with 20 columns in the train split that no label of
release 0.1.0 named, the ten with the most held-out columns. fta has only nine. The settings of
`fit` were chosen on other types.
"""

import argparse
import random
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import simon
from simon.columns.labels.registry import build_label_tree
from simon.evaluation.metrics import Metrics, build_label_matrix
from simon.tables.table import Table
from simon.training.columns import dataset
from simon.training.columns.corpus import read_records
from simon.training.examples import LabelledColumn
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

EXAMPLE_COUNT = 20
TYPES = {
    "sotab_cta": [
        *("name of book", "item availability", "price range", "name of movie", "book format"),
        *("name of place", "name of music album", "category", "music artist", "name of event"),
    ],
    "fta": [
        *("GENDER.TEXT_EN", "PERSON.RACE_EN", "NAME.FIRST", "NAME.LAST", "JOB_TITLE_EN"),
        *("PERSON.AGE", "STREET_ADDRESS2_EN", "NAME.MIDDLE", "COLOR.TEXT_EN"),
    ],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--train", action="store_true")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "the examples of")
    model = simon.ColumnClassifier.load(arguments.model)
    for source, types in TYPES.items():
        records = [record for _, record in read_records(arguments.directory / f"{source}.jsonl.gz")]
        training = [record for record in records if record["split"] == "train"]
        tables = {record["table"] for record in training}
        held_out = [record for record in records if record["table"] not in tables]
        print(f"\n{source}: {len(types)} types")
        compare_methods(model, sample_examples(training, types), held_out, types, arguments.train)
        score_embedding(
            model, training, [record for record in held_out if record["split"] == "dev"]
        )


def sample_examples(training, types):
    shuffled = random.Random(0).sample(training, len(training))
    return [
        r for name in types for r in [r for r in shuffled if r["label"] == name][:EXAMPLE_COUNT]
    ]


def compare_methods(model, examples, held_out, types, train):
    tested = [record for record in held_out if record["label"] in types]
    columns = [record["values"] for record in examples]
    labels = [record["label"] for record in examples]
    methods = {
        "fit": lambda: build_annotator(model.fit(columns, labels)),
        "fit, forced to choose": lambda: build_forced_classifier(model.fit(columns, labels), types),
        "character n-gram SVM": lambda: fit_svm(columns, labels),
    }
    if train:
        methods["fit, fine_tune=True"] = lambda: build_annotator(model.fit(columns, labels, True))
        methods["our network from scratch"] = lambda: train_from_scratch(
            model, columns, labels, types
        )

    print(f"macro-F1 on {len(tested)} columns of those types, and among all {len(held_out)}")
    is_tested = np.array([record["label"] in types for record in held_out])
    truth = build_label_matrix(([record["label"]] for record in held_out), types)
    for name, fit_method in methods.items():
        start = time.perf_counter()
        predict = fit_method()
        seconds = time.perf_counter() - start
        chosen = build_label_matrix(predict([record["values"] for record in held_out]), types)
        within_types = Metrics.from_matrices(truth[is_tested], chosen[is_tested], types).macro_f1
        among_all = Metrics.from_matrices(truth, chosen, types).macro_f1
        print(f"  {name:26}{within_types:7.3f}{among_all:7.3f}{seconds:7.1f} s")


def build_table(columns):
    return Table([""] * len(columns), [pa.array(cells, pa.string()) for cells in columns])


def build_annotator(model):
    return lambda columns: [column.labels for column in model.annotate(build_table(columns))]


def build_forced_classifier(model, types):
    """Names one of the types for every column, as the SVM and the network from scratch must."""
    indices = [model.labels.index(name) for name in types]

    def predict(columns):
        scores = model.scores(build_table(columns))[:, indices]
        return [[types[best]] for best in scores.argmax(axis=1)]

    return predict


def fit_svm(columns, labels):
    grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 4), sublinear_tf=True)
    fitted = make_pipeline(grams, LinearSVC(random_state=0)).fit(map(join_cells, columns), labels)
    return lambda columns: [[label] for label in fitted.predict(map(join_cells, columns))]


def join_cells(cells):
    return "|".join(list(dict.fromkeys(cells))[:50])


def train_from_scratch(model, columns, labels, types):
    from simon.training.columns.network import build_column_network
    from simon.training.examples import Examples
    from simon.training.loop import Schedule, fit_network

    def encode_inputs(columns):
        unlabelled = [LabelledColumn("", cells, frozenset()) for cells in columns]
        return dict(dataset.encode_columns(unlabelled, model.encoding, build_label_tree()).inputs)

    targets = build_label_matrix(([label] for label in labels), types)
    examples = Examples(encode_inputs(columns), targets, np.ones(targets.shape))
    network, _, _ = fit_network(
        lambda: build_column_network(examples.inputs, len(types)),
        examples,
        examples,
        Schedule(epochs=60, batch_size=32, patience=60),
    )

    def predict(columns):
        logits = network.predict(encode_inputs(columns), batch_size=256, verbose=0)["logits"]
        return [[types[best]] for best in logits.argmax(axis=1)]

    return predict


def score_embedding(model, training, dev):
    """For how many dev columns the nearest column of the train tables has the same type."""
    # fta gives a bare storage type to a column whose meaning it does not know.
    known = [record for record in training if record.get("semantic_type", True)]
    counts = Counter(record["label"] for record in known)
    query_records = [record for record in dev if counts[record["label"]]]
    vectors, queries = (
        simon.embed(build_table([record["values"] for record in side]), model)
        for side in (known, query_records)
    )
    nearest = (queries @ vectors.T).argmax(axis=1)
    accuracy = np.mean(
        [known[index]["label"] == record["label"] for index, record in zip(nearest, query_records)]
    )
    print(
        f"  embed: {accuracy:.3f} of {len(query_records)} columns "
        f"match one of their type, of {len(counts)}"
    )


if __name__ == "__main__":
    main()
