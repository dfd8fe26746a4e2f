"""Score column models on the real tables that their training held out, and on synthetic columns.

    python benchmarks/held_out.py DATA/columns default [MODEL...] [--per-label] [--errors]

Role accuracy and F1 are over the columns of `model_roles.tsv`. Similarity is over the tables whose
publishers declare each column numeric or nominal, as D3M's annotators did.
"""

import argparse
import time
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path
from statistics import fmean

import simon
from peers.reference import ROLE_TYPES
from simon.columns.labels.builtin import PAPER_LABELS, STRUCTURAL_LABELS, V1_LABEL_NAMES
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.training import synthetic
from simon.training.columns.corpus import hash_column_identity, load_role_annotations
from simon.training.columns.dataset import split_tables
from simon.training.columns.scoring import evaluate_model
from simon.training.columns.sources import read_labelled_columns
from simon.training.examples import build_table

SPLIT = (90, 4, 6)
PAPER_LABEL_NAMES = [spec.name for spec in PAPER_LABELS]
UNSCORED_LABELS = STRUCTURAL_LABELS - {"ordinal"} | {"empty"}
DECLARED_TYPE_SOURCES = ("arff", "openml", "pmlb", "orange")
MIN_MACRO_SUPPORT = 5


def get_role_annotation(column):
    return load_role_annotations().get(
        hash_column_identity(column.source, column.table, column.name)
    )


def annotate_tables(model, columns, is_selected, use_names=True):
    """Yield each column that `is_selected` with its annotation, from its whole table."""
    for _, group in groupby(columns, lambda column: column.table):
        members = list(group)
        if any(map(is_selected, members)):
            pairs = zip(members, model.annotate(build_table(members), use_names))
            yield from (pair for pair in pairs if is_selected(pair[0]))


def is_role_correct(roles, annotation):
    """An identifier of type `integer` is correct only with the label `identifier`."""
    if annotation.type == "integer" and "identifier" not in annotation.labels:
        roles = set(roles) - {"identifier"}
    return any(annotation.type in ROLE_TYPES[role] for role in roles)


def list_label_outcomes(reference, annotation):
    """The (label, outcome) pairs of one column. A merely allowed label counts neither way."""
    accepted = {*reference.labels, *reference.allowed_labels}
    allowed = BUILTIN_LABELS.tree.include_ancestors(accepted) | UNSCORED_LABELS
    allowed |= {"identifier"} & {*reference.roles}
    outcomes = [(label, "fp") for label in annotation.labels if label not in allowed]
    for label in set(reference.labels).difference(reference.allowed_labels):
        outcomes.append((label, "tp" if accepted.intersection(annotation.labels) else "fn"))
    return outcomes


def compute_f1(counts):
    return 2 * counts["tp"] / max(2 * counts["tp"] + counts["fp"] + counts["fn"], 1)


def score_roles(model, columns, use_names=True, print_errors=False):
    """Return the role accuracy, micro-F1 and macro-F1, and the outcome counts of each label."""
    counts, role_results = defaultdict(Counter), []
    for column, annotation in annotate_tables(model, columns, get_role_annotation, use_names):
        reference = get_role_annotation(column)
        outcomes = list_label_outcomes(reference, annotation)
        for label, outcome in outcomes:
            counts[label][outcome] += 1
        errors = [f"{outcome}:{label}" for label, outcome in outcomes if outcome != "tp"]
        if reference.roles:
            role_results.append(is_role_correct(reference.roles, annotation))
            errors += [] if role_results[-1] else [f"{reference.roles[0]}:{annotation.type}"]
        if errors and print_errors:
            values = list(dict.fromkeys(column.cells))
            cells = [cell[:30] for cell in values[:4]]
            print(*errors, repr(column.name), f"{len(values)}/{len(column.cells)}", cells)
    frequent = [
        count for count in counts.values() if count["tp"] + count["fn"] >= MIN_MACRO_SUPPORT
    ]
    micro_f1 = compute_f1(sum(counts.values(), Counter()))
    return (fmean(role_results), micro_f1, fmean(map(compute_f1, frequent))), counts


def score_declared_types(model, columns):
    """Return the mean similarity, types per column and coarse accuracy of the tables."""
    results = defaultdict(list)
    for column, annotation in annotate_tables(
        model, columns, lambda column: column.source in DECLARED_TYPE_SOURCES
    ):
        expected = ROLE_TYPES["category" if "categorical" in column.labels else "quantity"]
        results[column.table].append(
            (bool(expected & annotation.types), len(annotation.types), annotation.type in expected)
        )
    return [fmean(map(fmean, scores)) for scores in zip(*(zip(*rows) for rows in results.values()))]


def format_precision_recall(true_positives, false_positives, false_negatives):
    if not (support := true_positives + false_negatives):
        return "0 | |"
    precision = true_positives / max(true_positives + false_positives, 1)
    return f"{support:,} | {precision:.2f} | {true_positives / support:.2f}"


def count_synthetic_outcomes(model, columns):
    """The outcome counts of each label, with each column annotated alone."""
    counts = defaultdict(Counter)
    for column in columns:
        (annotation,) = model.annotate(build_table([column]))
        for label in column.labels if annotation.type != "unknown" else ():
            counts[label]["tp" if label in annotation.labels else "fn"] += 1
        for label in set(annotation.labels) - column.labels - column.unknown_labels:
            counts[label]["fp"] += 1
    return counts


def print_per_label(model, real_columns, synthetic_columns):
    real_counts = score_roles(model, real_columns)[1]
    synthetic_counts = count_synthetic_outcomes(model, synthetic_columns)
    for label in model.labels:
        if label not in UNSCORED_LABELS:
            figures = (
                format_precision_recall(*(counts[label][key] for key in ("tp", "fp", "fn")))
                for counts in (real_counts, synthetic_counts)
            )
            print(f"| `{label}` | {' | '.join(figures)} |")
    for title, labels in (
        ("with checksums", [name for name, spec in BUILTIN_LABELS.items() if spec.schemes]),
        ("added since release 0.1.0", BUILTIN_LABELS.keys() - V1_LABEL_NAMES),
    ):
        total = sum((synthetic_counts[label] for label in labels), Counter())
        print(f"synthetic micro-F1 of the labels {title}: {compute_f1(total):.3f}")


def print_scores(name, model, columns, arguments):
    start = time.perf_counter()
    model.annotate(build_table(columns[:1000]))
    print(f"\n{name}: {len(columns[:1000]) / (time.perf_counter() - start):,.0f} columns/s")

    for title, use_names in (("cells alone", False), ("with names", True)):
        scores, _ = score_roles(model, columns, use_names, arguments.errors and use_names)
        print("{}: role accuracy {:.3f}, micro-F1 {:.3f}, macro-F1 {:.3f}".format(title, *scores))
    scores = score_declared_types(model, columns)
    print("similarity {:.3f}, types per column {:.2f}, coarse accuracy {:.3f}".format(*scores))

    modes = {"with names": {}, "cells alone": {"use_names": False}}
    for mode, options in {**modes, "statistical": {"statistical": True}}.items():
        evaluation = evaluate_model(model, columns, model.tree, **options)
        metrics = evaluation.select_labels(PAPER_LABEL_NAMES).metrics
        print(
            f"the paper's 18 labels, {mode}: F1 {metrics.overall.f1:.3f}, binary accuracy "
            f"{metrics.overall.binary_accuracy:.2%}; categorical F1 "
            f"{metrics.per_label['categorical'].f1:.3f}, ordinal F1 "
            f"{metrics.per_label['ordinal'].f1:.3f}; calibration error "
            f"{evaluation.reliability.error:.3f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("columns", type=Path)
    parser.add_argument("models", nargs="+", help="directories, or 'default'")
    parser.add_argument("--split", type=int, nargs=3, default=SPLIT, help="as in training")
    parser.add_argument("--per-label", action="store_true", help="also on validation tables")
    parser.add_argument("--errors", action="store_true", help="use validation tables; list errors")
    arguments = parser.parse_args()
    splits = split_tables(read_labelled_columns([arguments.columns]), arguments.split, seed=0)
    columns = splits[1 if arguments.errors else 2]
    print(
        f"{len(columns):,} columns,",
        f"{sum(map(bool, map(get_role_annotation, columns))):,} with roles",
    )
    for name in arguments.models:
        model = simon.ColumnClassifier.load(None if name == "default" else name)
        print_scores(name, model, columns, arguments)
        if arguments.per_label:
            generated = synthetic.generate(list(BUILTIN_LABELS.values()), 4000, seed=99)
            print_per_label(model, splits[1] + splits[2], generated)


if __name__ == "__main__":
    main()
