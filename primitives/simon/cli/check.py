"""`simon check`."""

import json
from enum import Enum
from pathlib import Path

import typer
from typing_extensions import Annotated

from simon.cli.flags import format_flag
from simon.cli.options import Model, with_read_options
from simon.cli.output import FAILED, print_error
from simon.errors import SimonError, translate_options
from simon.tables.options import ReadOptions

_NOT_CHECKED = 2


class OutputFormat(str, Enum):
    TEXT = "text"
    JSON = "json"


@with_read_options
def check(
    file: Annotated[
        str,
        typer.Argument(help="A CSV, Parquet, Excel or JSON Lines file, or - for standard input."),
    ],
    annotation: Annotated[
        Path,
        typer.Option("-a", "--annotation", metavar="FILE", help="The annotation to conform to."),
    ],
    output_format: Annotated[
        OutputFormat, typer.Option("--format", help="How to print the violations.")
    ] = OutputFormat.TEXT,
    model: Model = None,
    *,
    options: ReadOptions,
) -> None:
    """Check a table against the annotation of an earlier one.

    \b
    Examples:
      simon annotate march.csv -o orders.json
      simon check april.csv -a orders.json
      simon check april.csv -a orders.json --format json

    \b
    Exit codes:
      0    the table conforms
      1    it does not
      2    the command line is wrong, or a file could not be read
    """
    from simon import api

    try:
        result = api.check(file, annotation, model, options=options)
    except (SimonError, OSError) as error:
        print_error(error)
        raise typer.Exit(_NOT_CHECKED) from error
    if output_format is OutputFormat.JSON:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        print(translate_options(str(result), format_flag))
    if not result.passed:
        raise typer.Exit(FAILED)
