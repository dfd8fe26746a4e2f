"""Section 4.2.2 of the SIMON paper: sampled cells against whole-column statistics.

python benchmarks/paper.py [PAPER_MODEL] [--rows 900000]

The table is synthetic, so the generator of each column defines whether it is categorical.
"""

from __future__ import annotations

import argparse
from dataclasses import replace
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
from simon import ColumnClassifier, annotate

COLUMNS_PER_GROUP = 4
PAPER_CELL_COUNT = 500


def generate_names(rng: np.random.Generator, count: int) -> pa.Array:
    """Return `count` pronounceable words of 10 letters."""
    vowels = list(b"aeiou")
    consonants = [code for code in ascii_lowercase.encode() if code not in vowels]
    letters = np.stack([rng.choice(consonants, (count, 5)), rng.choice(vowels, (count, 5))], -1)
    return pa.array(letters.astype(np.uint8).reshape(count, 10).view("S10")[:, 0]).cast(pa.string())


def sample_levels(rng: np.random.Generator, row_count: int, levels: pa.Array) -> pa.Array:
    """Draw `row_count` of `levels`, with Zipf's law as their distribution."""
    weights = 1 / np.arange(1, len(levels) + 1)
    return levels.take(rng.choice(len(levels), row_count, p=weights / weights.sum()))


def generate_names_column(level_count: int):
    return lambda rng, rows: sample_levels(rng, rows, generate_names(rng, level_count))


def generate_codes_column(level_count: int):
    return lambda rng, rows: sample_levels(rng, rows, pa.array(rng.permutation(level_count) + 1))


# Each group's title, whether its columns are categorical, and their generator.
GROUPS = [
    ("Names, 10 levels", True, generate_names_column(10)),
    ("Names, 300 levels", True, generate_names_column(300)),
    ("Names, 20,000 levels", True, generate_names_column(20_000)),
    ("Integer codes, 5 levels", True, generate_codes_column(5)),
    ("Integer codes, 300 levels", True, generate_codes_column(300)),
    ("Unique names", False, generate_names),
    ("Row numbers", False, lambda rng, rows: rng.permutation(rows)),
    ("Counts", False, lambda rng, rows: rng.negative_binomial(2, 0.02, rows)),
    ("Measurements, 1 decimal", False, lambda rng, rows: rng.normal(70, 9, rows).round(1)),
    ("Measurements, 6 decimals", False, lambda rng, rows: rng.normal(0, 9, rows).round(6)),
]


def generate_long_table(row_count: int) -> pa.Table:
    """Return `COLUMNS_PER_GROUP` text columns for each of `GROUPS`, with uninformative names."""
    rng = np.random.default_rng(0)
    columns = [
        pa.array(generate(rng, row_count)).cast(pa.string())
        for _, _, generate in GROUPS
        for _ in range(COLUMNS_PER_GROUP)
    ]
    return pa.table(columns, names=[f"column {index}" for index in range(len(columns))])


def resize_model(model: ColumnClassifier, max_cells: int) -> ColumnClassifier:
    """Return the paper's network with the same weights, reading `max_cells` cells."""
    # Imported here, so that the other methods run without TensorFlow.
    from simon.training.columns.network import build_column_network
    from simon.training.columns.packaging import restore_weights
    from simon.training.export import export_onnx

    settings = {**model.folder.settings, "max_cells": max_cells}
    inputs = {"cells": np.zeros((1, max_cells, settings["max_len"]), np.uint8)}
    network = build_column_network(inputs, len(model.labels))
    restore_weights(network, model, model.labels)
    graph = export_onnx(network, inputs, ("scores", "embedding"))
    files = {**model.folder.files, "network.onnx": graph}
    return ColumnClassifier(replace(model.folder, settings=settings, files=files))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="the output of `simon train --network paper`")
    parser.add_argument("--rows", type=int, default=900_000)
    arguments = parser.parse_args()

    table = generate_long_table(arguments.rows)
    methods = {"Whole-column statistics": {"statistical": True}, "Default model": {}}
    if arguments.model:
        model = resize_model(ColumnClassifier.load(arguments.model), PAPER_CELL_COUNT)
        methods[f"Paper's network, {PAPER_CELL_COUNT} cells"] = {"model": model}
    predicted = np.array(
        [
            ["categorical" in each.labels for each in annotate(table, use_names=False, **options)]
            for options in methods.values()
        ]
    ).reshape(len(methods), len(GROUPS), COLUMNS_PER_GROUP)
    expected = np.array([is_categorical for _, is_categorical, _ in GROUPS])
    is_correct = predicted == expected[:, None]

    print(f"| Correct, of {COLUMNS_PER_GROUP} columns | Categorical | {' | '.join(methods)} |")
    print("|---|---|" + "--:|" * len(methods))
    for (title, is_categorical, _), counts in zip(GROUPS, is_correct.sum(axis=2).T):
        print(f"| {title} | {'yes' if is_categorical else 'no'} | {' | '.join(map(str, counts))} |")
    accuracies = (f"{accuracy:.1%}" for accuracy in is_correct.mean(axis=(1, 2)))
    print(f"| Binary accuracy | | {' | '.join(accuracies)} |")


if __name__ == "__main__":
    main()
