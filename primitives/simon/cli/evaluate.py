"""`simon evaluate`."""

import json
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Dict, Iterator, List, Optional, Sequence

import typer
from typing_extensions import Annotated

from simon._utils.printing import align_columns, escape_control_characters, format_count
from simon._utils.progress import show_progress_bar
from simon.cli.options import Model, NoNames, Output, Statistical
from simon.cli.output import FAILED, open_output, print_error
from simon.errors import InputError

if TYPE_CHECKING:
    from simon.evaluation.similarity import ColumnComparison

_SCORE_HEADINGS = {
    "similarity": "similarity",
    "types_per_column": "types/column",
    "strict_accuracy": "strict",
    "coarse_accuracy": "coarse",
    "pandas": "pandas",
    "paper": "paper",
}


class Format(str, Enum):
    TABLE = "table"
    JSON = "json"


def evaluate(
    directory: Annotated[Path, typer.Argument(help="A directory with D3M datasets at any depth.")],
    format: Annotated[
        Optional[Format],
        typer.Option("-f", "--format", help="By default a table, or JSON for an output *.json."),
    ] = None,
    output: Output = None,
    disagreements: Annotated[
        bool,
        typer.Option("--disagreements", help="List the columns whose type is not the manual one."),
    ] = False,
    model: Model = None,
    no_names: NoNames = False,
    statistical: Statistical = False,
) -> None:
    """Score the annotations of D3M datasets against their manual column types.

    \b
    similarity    the fraction of columns whose manual type is among their types
    types/column  how many types a column has, on average
    strict        the fraction of columns whose one type is the manual type
    coarse        the same, with integer equal to real and boolean to categorical
    pandas        the strict accuracy of the dtypes of pandas.read_csv
    paper         the paper's similarity, from the directory's MANIFEST.tsv

    \b
    Examples:
      simon evaluate datasets
      simon evaluate datasets --disagreements
      simon evaluate datasets --model my-model -o scores.json
    """
    from simon.columns.classifier import ColumnClassifier
    from simon.columns.results import TableAnnotation
    from simon.evaluation.datasets import MANIFEST, Dataset, find_datasets
    from simon.evaluation.similarity import build_score_table, compare, infer_pandas_types
    from simon.models.folder import list_model_files
    from simon.tables.datasets import list_input_files

    datasets = find_datasets(directory)
    classifier = ColumnClassifier.load(model)

    def annotate_dataset(dataset: Dataset) -> TableAnnotation:
        return classifier.annotate(dataset.read(), not no_names, statistical=statistical)

    result_pairs = []
    with show_progress_bar("Evaluating", len(datasets)) as advance:
        for dataset in datasets:
            try:
                result_pairs.append(
                    (compare(dataset, annotate_dataset), compare(dataset, infer_pandas_types))
                )
            except InputError as error:
                print_error(error)
            advance()

    if result_pairs:
        results, baselines = zip(*result_pairs)
        table = build_score_table(results, baselines)
        if disagreements:
            for row, result in zip(table["datasets"], results):
                row["disagreements"] = list(map(_serialize_comparison, result.disagreements))
        has_json_suffix = output is not None and output.suffix.lower() == ".json"
        as_json = format is Format.JSON or (format is None and has_json_suffix)
        inputs = [*list_input_files(*(dataset.doc for dataset in datasets)), directory / MANIFEST]
        with open_output(output, [*inputs, *list_model_files(model)]) as stream:
            print(json.dumps(table) if as_json else "\n".join(_format_scores(table)), file=stream)
    if len(result_pairs) < len(datasets):
        raise typer.Exit(FAILED)


def _serialize_comparison(column: "ColumnComparison") -> Dict[str, Any]:
    return {
        "position": column.position,
        "name": column.name,
        "manual": column.manual,
        "type": column.type,
        "types": column.types,
    }


def _format_scores(table: Dict[str, Any]) -> Iterator[str]:
    datasets = table["datasets"]
    overall = {"name": f"mean of {format_count(len(datasets), 'dataset')}", **table["overall"]}
    keys = [key for key in _SCORE_HEADINGS if any(row[key] is not None for row in datasets)]
    scores = [["dataset", "columns", *(_SCORE_HEADINGS[key] for key in keys)]]
    for row in [*datasets, overall]:
        cells = ["" if row[key] is None else f"{row[key]:.3f}" for key in keys]
        scores.append([row["name"], f"{row['columns']:,}", *cells])
    yield from _format_table(scores, right=range(1, len(scores[0])))

    disagreements = [
        [row["name"], column["name"], column["manual"], column["type"], ", ".join(column["types"])]
        for row in datasets
        for column in row.get("disagreements", ())
    ]
    if disagreements:
        yield ""
        yield from _format_table([["dataset", "column", "manual", "type", "types"], *disagreements])


def _format_table(rows: List[List[str]], right: Sequence[int] = ()) -> Iterator[str]:
    for cells in align_columns([list(map(escape_control_characters, row)) for row in rows], right):
        yield "  ".join(cells).rstrip()
