"""Precision and recall of the personal-data flag beside Presidio's, and of the free-text scan.

python benchmarks/personal_data.py DATA/reference

The results file caches Presidio's predictions, so a second run on the same tables runs only SIMON.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import simon
from faker import Faker
from harness import print_table
from peers import runner
from peers.reference import ReferenceTable, read_reference_tables, score_labels
from peers.tools import TOOLS
from simon._utils.arrow import TEXT
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.privacy.categories import PROTECTED_CATEGORIES
from simon.columns.privacy.scanning import collect_detectors, find_labels_in_text
from simon.evaluation.metrics import ConfusionCounts, Metrics, build_label_matrix

LOCALES = ("en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "pt_BR", "nl_NL", "sv_SE", "zh_CN")
FAKER_METHODS = {
    "email": "email",
    "phone": "phone_number",
    "credit_card": "credit_card_number",
    "iban": "iban",
    "national_id": "ssn",
}
LOOKALIKE_METHODS = (
    *("iso8601", "date", "uuid4", "ean13", "isbn13", "ipv4", "pricetag", "postcode", "sha1"),
    *("latitude", "unix_time", "uri", "license_plate", "user_agent"),
)
CELLS_PER_METHOD = 50


def format_counts(counts: ConfusionCounts) -> list[str]:
    scores = (counts.precision, counts.recall, counts.f1)
    return [f"{counts.support:,}", *(f"{score:.3f}" for score in scores)]


def is_protected_label(label: str | None) -> bool:
    return label in BUILTIN_LABELS and BUILTIN_LABELS[label].personal_data in PROTECTED_CATEGORIES


def score_flags(references: Sequence[ReferenceTable], flags: Iterable[bool]) -> ConfusionCounts:
    """A column counts neither way if the reference allows a protected label but requires none."""
    records = [record for reference in references for record in reference.records]
    is_allowed = np.array([any(map(is_protected_label, r["labels"])) for r in records])
    is_required = is_allowed & [
        r["label_required"] and all(map(is_protected_label, r["labels"])) for r in records
    ]
    known = (is_required | ~is_allowed) & [record["scored"] for record in records]
    matrices = (np.array(list(flags))[:, None], ["protected"], known[:, None])
    return Metrics.from_matrices(is_required[:, None], *matrices).overall


def compare_columns(references: Sequence[ReferenceTable], runs: Any) -> Iterator[list[str]]:
    columns = [column for table, _ in references for column in simon.annotate(table)]
    flags = {
        "SIMON": [column.is_protected for column in columns],
        "SIMON, without the scan": [any(map(is_protected_label, c.labels)) for c in columns],
    }
    labels = {"SIMON": [column.labels for column in columns]}
    mapping = TOOLS["presidio"].labels
    if "presidio" in runs:
        entities = runner.list_labels(runs["presidio"], references)
        labels["Presidio"] = [[mapping.get(entity) for entity in row] for row in entities]
        flags["Presidio"] = [any(map(is_protected_label, row)) for row in labels["Presidio"]]
    for title, tool_flags in flags.items():
        yield ["Direct or sensitive", title, *format_counts(score_flags(references, tool_flags))]
    for title, tool_labels in labels.items():
        counts = score_labels(references, tool_labels, sorted(set(mapping.values())))
        yield ["Labels that both have", title, *format_counts(counts)]


def generate_cells() -> Iterator[tuple[str, list[str]]]:
    """Yield sentences that each hold one Faker value, with the labels that the value has."""
    labels_by_method = {method: [label] for label, method in FAKER_METHODS.items()}
    for locale in LOCALES:
        faker = Faker(locale)
        faker.seed_instance(0)
        for method in (*labels_by_method, *LOOKALIKE_METHODS):
            generate: Callable[[], object] = getattr(faker, method)
            for _ in range(CELLS_PER_METHOD):
                text = f"{faker.sentence()[:-1]} {generate()} {faker.sentence()}"
                yield text, labels_by_method.get(method, [])


def score_scan() -> Iterator[list[str]]:
    cells, expected = zip(*generate_cells())
    labels = list(FAKER_METHODS)
    found = find_labels_in_text(collect_detectors(BUILTIN_LABELS), pa.array(cells, TEXT))
    predicted = np.zeros((len(cells), len(labels)), bool)
    for label, indices in found.items():
        predicted[indices, labels.index(label)] = True
    metrics = Metrics.from_matrices(build_label_matrix(expected, labels), predicted, labels)
    return ([f"`{label}`", *format_counts(counts)] for label, counts in metrics.per_label.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    runner.add_options(parser, ["presidio"], "personal-data.json")
    options = parser.parse_args()
    references = read_reference_tables(options.reference)
    runs = runner.run_with_cache([reference.table for reference in references], options)
    scores = ["Precision", "Recall", "F1"]
    print_table(["Task", "Tool", "Columns", *scores], compare_columns(references, runs))
    print_table(["Inside synthetic text", "Cells", *scores], score_scan())
    runner.print_failures(runs)


if __name__ == "__main__":
    main()
