"""Score the default model with each input set to zero in turn, on real tables outside training.

    python benchmarks/ablation.py DATA/columns

The model is not retrained. Training also hides the context, so that row shows what it adds. The
other rows show how much the model relies on an input, which overstates what the input adds.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import simon
from held_out import SPLIT, score_roles
from simon.training.columns.dataset import split_tables
from simon.training.columns.sources import read_labelled_columns


class MaskedEncoder(NamedTuple):
    encoder: Any
    tensor_name: str
    span: slice

    def encode(self, *arguments):
        tensors = self.encoder.encode(*arguments)
        tensors[self.tensor_name][..., self.span] = 0
        return tensors


class ContextFreeClassifier(simon.ColumnClassifier):
    def score_table(self, batch_outputs, use_context=False):
        return super().score_table(batch_outputs, use_context=False)


def iter_variants():
    """Yield the title and the model of each row."""
    default = simon.ColumnClassifier.load()
    yield "nothing", default
    yield "the neighbouring columns", ContextFreeClassifier(default.folder)
    encoder = default.encoding
    list_start = -2 * len(encoder.lexicon.list_names)
    rate_start = list_start - len(encoder.validated_labels) - 3
    for title, tensor_name, span in (
        ("the word vectors of names", "name_vectors", slice(None)),
        ("the word vectors of cells", "cell_vector", slice(None)),
        ("the pass rates", "statistics", slice(rate_start, list_start)),
        ("the word lists", "statistics", slice(list_start, None)),
        ("the statistics", "statistics", slice(rate_start)),
        ("the characters", "bytes", slice(None)),
    ):
        model = simon.ColumnClassifier(default.folder)
        model.encoding = MaskedEncoder(encoder, tensor_name, span)
        yield title, model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("columns", type=Path)
    columns = read_labelled_columns([parser.parse_args().columns])
    _, validation, held_out = split_tables(columns, SPLIT, seed=0)
    print("| Without | Role accuracy | Micro-F1 | Macro-F1 | Micro-F1, cells alone |")
    print("|---|--:|--:|--:|--:|")
    for title, model in iter_variants():
        with_names, cells_alone = (
            score_roles(model, validation + held_out, use_names)[0] for use_names in (True, False)
        )
        figures = " | ".join(f"{score:.3f}" for score in (*with_names, cells_alone[1]))
        print(f"| {title} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
