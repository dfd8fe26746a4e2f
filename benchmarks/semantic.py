"""Semantic F1: micro-F1 over twelve labels, on the columns of fta.jsonl.gz that have a `gold`.

python benchmarks/semantic.py DATA/columns/fta.jsonl.gz [--split dev] [--model DIR]
"""

import argparse
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import simon
from simon.evaluation.metrics import Metrics, build_label_matrix
from simon.tables.table import Table
from simon.training.columns.corpus import read_records

# fmt: off
SCORED = (
    "address", "city", "state", "postal_code", "country", "country_code", "latitude", "longitude",
    "phone", "email", "uri", "datetime",
)
# fmt: on


def gold_tables(path, split):
    """Each table of the split, with the gold label of each of its scored columns."""
    records = [record for _, record in read_records(path) if record["split"] == split]
    for _, group in groupby((r for r in records if r["gold"]), lambda record: record["table"]):
        members = list(group)
        columns = [pa.array(record["values"], pa.string()) for record in members]
        yield Table([r["name"] or "" for r in members], columns), [r["gold"] for r in members]


def semantic_metrics(gold, given, labels=SCORED):
    """`gold` has one label for each column, and `given` any number."""
    truth = build_label_matrix(([label] for label in gold), labels)
    return Metrics.from_matrices(truth, build_label_matrix(given, labels), labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fta", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    model = simon.ColumnClassifier.load(arguments.model)
    tables, golds = zip(*gold_tables(arguments.fta, arguments.split))
    gold = [label for labels in golds for label in labels]
    for title, use_names in (("with names", True), ("cells alone", False)):
        given = [column.labels for table in tables for column in model.annotate(table, use_names)]
        counts = semantic_metrics(gold, given).overall
        print(
            f"{title:<12} F1 {counts.f1:.3f}  precision {counts.precision:.3f}  "
            f"recall {counts.recall:.3f}  on {len(gold):,} columns"
        )


if __name__ == "__main__":
    main()
