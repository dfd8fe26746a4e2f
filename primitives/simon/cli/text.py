"""`simon text`."""

import json
import logging
import os
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Dict, Iterable, Iterator, List, Optional

import typer
from typing_extensions import Annotated

from simon._utils.printing import escape_control_characters, format_count
from simon.cli.options import Output
from simon.cli.output import open_output, print_note
from simon.errors import InputError, require_extra
from simon.text.options import MODELS

if TYPE_CHECKING:
    from simon.text.classifier import Predictions
    from simon.text.documents import Document

app = typer.Typer(help="Classify documents: one label, several, or a label tree.")

Files = Annotated[
    List[Path],
    typer.Argument(
        metavar="FILE...",
        help="JSON Lines, a table such as CSV, lines of a label and a text, a directory with a "
        "subdirectory per class, or GermEval's books.",
    ),
]
Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A text model's directory.")]
OutputDirectory = Annotated[
    Path, typer.Option("-o", "--output", metavar="DIR", help="The output directory.")
]
Hierarchy = Annotated[
    Optional[Path],
    typer.Option(metavar="TSV", help="The label tree: a parent, a tab and a child on each line."),
]
Fields = Annotated[
    Optional[List[str]],
    typer.Option("--field", metavar="NAME", help="Read only this field; repeat for more."),
]
LabelColumn = Annotated[
    Optional[str],
    typer.Option(metavar="NAME", help="A table's column of labels, if not label or labels."),
]
Settings = Annotated[
    Optional[List[str]],
    typer.Option("--set", metavar="NAME=VALUE", help="Change a model's setting; repeat for more."),
]
Encoding = Annotated[
    Optional[str], typer.Option(metavar="NAME", help="The encoding of files that are not UTF-8.")
]
Header = Annotated[
    Optional[bool],
    typer.Option("--header/--no-header", help="Whether a table of two columns has a header."),
]
Quoting = Annotated[
    Optional[bool],
    typer.Option("--quoting/--no-quoting", help="Whether double quotes enclose a table's cells."),
]
Seed = Annotated[int, typer.Option(help="The random seed.")]


@app.command()
def train(
    files: Files,
    output: OutputDirectory,
    dev: Annotated[
        Optional[Path], typer.Option(metavar="FILE", help="Documents for model selection.")
    ] = None,
    hierarchy: Hierarchy = None,
    models: Annotated[
        Optional[List[str]],
        typer.Option(
            "--model",
            metavar="NAME",
            help=f"One of {', '.join(MODELS)}. The first is the default; repeat for an ensemble.",
        ),
    ] = None,
    settings: Settings = None,
    fields: Fields = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    quoting: Quoting = None,
    tune: Annotated[bool, typer.Option(help="Tune thresholds, or keep the papers' 0.5.")] = True,
    checkpoints: Annotated[
        Optional[Path], typer.Option(metavar="DIR", help="Resume network training from here.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Train a classifier on labelled documents."""
    from simon.models.folder import list_replaceable_files
    from simon.text.classifier import TextClassifier
    from simon.text.options import resolve_settings
    from simon.text.reading import read_hierarchy

    names, overrides = models or ["ngrams"], _parse_settings(settings)
    resolve_settings(names, overrides)  # Rejects a constructor parameter such as `seed`.
    parents = read_hierarchy(hierarchy, encoding).parents if hierarchy else None
    classifier = TextClassifier(
        names, hierarchy=parents, fields=fields, tune=tune, seed=seed, **overrides
    )
    list_replaceable_files(output)  # Validate the output directory before training.
    _show_progress()
    held_out = _read_files([dev], label_column, encoding, header, quoting) if dev else None
    classifier.fit(
        _read_files(files, label_column, encoding, header, quoting),
        dev=held_out,
        checkpoints=checkpoints,
    )
    classifier.save(output)
    print_note(f"Wrote a model of {format_count(len(classifier.labels), 'label')} to {output}")


@app.command()
def predict(
    model: Model,
    files: Files,
    output: Output = None,
    encoding: Encoding = None,
    header: Header = None,
    quoting: Quoting = None,
    germeval: Annotated[
        bool, typer.Option("--germeval", help="Write a GermEval submission, not JSON Lines.")
    ] = False,
    all_scores: Annotated[
        bool, typer.Option("--all-scores", help="Score every label, not just the selected ones.")
    ] = False,
) -> None:
    """Print a JSON line for each document: its id, labels and scores."""
    from simon.models.folder import list_model_files
    from simon.text.classifier import TextClassifier
    from simon.text.germeval import format_submission

    classifier = TextClassifier.load(model)
    with open_output(output, [*files, *list_model_files(model)]) as stream:
        documents = _read_files(files, None, encoding, header, quoting)
        predictions = classifier.predictions(documents)
        if germeval:
            lines = format_submission(documents, predictions.to_label_lists(), classifier.tree)
        else:
            lines = _format_json_lines(documents, predictions, all_scores)
        stream.writelines(f"{line}\n" for line in lines)


@app.command()
def evaluate(
    model: Model,
    files: Files,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    quoting: Quoting = None,
    per_label: Annotated[bool, typer.Option("--per-label", help="Add each label's F1.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a model on labelled documents."""
    from simon.text import evaluation
    from simon.text.classifier import TextClassifier

    result = evaluation.evaluate(
        TextClassifier.load(model), _read_files(files, label_column, encoding, header, quoting)
    )
    for label, location in result.unknown_labels.items():
        print_note(
            f"{location}: the model does not know the label {label!r}, which counts as missed"
        )
    summary = dict(result.summary)
    if per_label:
        for label, counts in result.metrics.per_label.items():
            if counts.support or counts.false_positives:
                summary[f"f1: {label}"] = counts.f1
    _print_summary(summary, as_json)


@app.command()
def score(
    gold: Annotated[Path, typer.Argument(help="The true labels, in the submission format.")],
    submission: Annotated[Path, typer.Argument(help="A run, as `predict --germeval` writes.")],
    encoding: Encoding = None,
) -> None:
    """Score a GermEval submission: the micro-F1 of each subtask."""
    from simon.text.germeval import score_submission

    _print_summary(score_submission(gold, submission, encoding), as_json=False)


@app.command()
def search(
    files: Files,
    output: OutputDirectory,
    trials: Annotated[int, typer.Option(min=1, help="Stop after this many trials in all.")] = 30,
    minutes: Annotated[
        Optional[float], typer.Option(min=0, help="Start no trial after this much CPU time.")
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Trials to run at once.")] = 1,
    random: Annotated[
        bool, typer.Option("--random", help="Random search, without pruning.")
    ] = False,
    settings: Settings = None,
    hierarchy: Hierarchy = None,
    fields: Fields = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    header: Header = None,
    quoting: Quoting = None,
    seed: Seed = 0,
) -> None:
    """Search for the CNN's best settings with BOHB. The same command resumes after a kill.

    A setting given with --set is not searched; epochs is the largest budget of a trial.
    """
    from simon.text.reading import read_hierarchy

    with require_extra("train"):
        from simon.training.text.corpus import Corpus
        from simon.training.text.search import Search
        from simon.training.text.search_plot import plot_searches

    _show_progress()
    tree = read_hierarchy(hierarchy, encoding) if hierarchy else None
    corpus = Corpus.from_documents(
        _read_files(files, label_column, encoding, header, quoting), None, tree, fields, seed
    )
    searcher = Search(corpus, output, "random" if random else "bohb", _parse_settings(settings))
    history = searcher.run(trials, minutes, workers)
    best = searcher.get_best_settings()
    print("--model cnn", *(f"--set {quote(f'{name}={value}')}" for name, value in best.items()))
    plot_searches({searcher.method: history}, corpus.task.metric_name, output / "progress.png")


def _read_files(
    files: Iterable[Path],
    label_column: Optional[str],
    encoding: Optional[str],
    header: Optional[bool],
    quoting: Optional[bool],
) -> "List[Document]":
    from simon.text.reading import read_documents

    documents = []
    for file in files:
        file_documents = read_documents(str(file), label_column, encoding, header, quoting)
        if not file_documents:
            raise InputError(f"{file}: contains no documents")
        documents += file_documents
    return documents


def _parse_settings(settings: Optional[List[str]]) -> Dict[str, str]:
    for setting in settings or ():
        if "=" not in setting:
            raise typer.BadParameter(f"{setting!r} is not NAME=VALUE", param_hint="--set")
    return dict(setting.partition("=")[::2] for setting in settings or ())


def _format_json_lines(
    documents: "List[Document]", predictions: "Predictions", all_scores: bool
) -> Iterator[str]:
    columns = {label: index for index, label in enumerate(predictions.labels)}
    for document, labels, row in zip(documents, predictions.to_label_lists(), predictions.scores):
        shown = predictions.labels if all_scores else labels
        scores = {label: round(float(row[columns[label]]), 4) for label in shown}
        yield json.dumps({"id": document.id, "labels": labels, "scores": scores})


def _print_summary(summary: Dict[str, float], as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary))
        return
    width = max(len(escape_control_characters(name)) for name in summary)
    for name, value in summary.items():
        text = value if isinstance(value, int) else f"{value:.4f}"
        print(f"{escape_control_characters(name):{width}}  {text}")


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_note(record.getMessage())


def _show_progress() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    log = logging.getLogger("simon.training.text")
    log.setLevel(logging.INFO)
    log.handlers = [_NoteHandler()]
