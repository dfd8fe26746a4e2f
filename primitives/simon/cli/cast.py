"""`simon cast`."""

import sys
from contextlib import suppress
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Callable, Dict, Iterator, List, Optional, Sequence, Union

import typer
from typing_extensions import Annotated

from simon._utils.files import check_not_input
from simon.cli.options import (
    Labels,
    Model,
    NoNames,
    Output,
    Settings,
    parse_override_flags,
    with_read_options,
)
from simon.cli.output import (
    FAILED,
    TerminalWriter,
    is_replaceable,
    open_output,
    print_error,
    print_note,
)
from simon.errors import InputError
from simon.tables.options import ReadOptions

if TYPE_CHECKING:
    import pyarrow as pa

    from simon.columns.casting import CastDriver, CastOptions
    from simon.columns.casting.findings import Finding
    from simon.columns.results import TableAnnotation
    from simon.tables.table import BatchSource, Table

_CELL_PANEL = "Invalid and ambiguous cells"


class OutputFormat(str, Enum):
    PARQUET = "parquet"
    CSV = "csv"
    JSONL = "jsonl"
    D3M = "d3m"


class MisfitAction(str, Enum):
    STOP = "stop"
    NULL = "null"
    KEEP = "keep"


@with_read_options
def cast(
    file: Annotated[
        str,
        typer.Argument(help="A CSV, Parquet, Excel or JSON Lines file, or - for standard input."),
    ],
    output: Output = None,
    output_format: Annotated[
        Optional[OutputFormat],
        typer.Option(
            "--to", help="By default what the output's name asks for; d3m is a directory."
        ),
    ] = None,
    annotation: Annotated[
        Optional[Path],
        typer.Option("-a", "--annotation", metavar="FILE", help="A saved annotation to apply."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Report invalid cells and violations; write nothing.")
    ] = False,
    model: Model = None,
    labels: Labels = None,
    no_names: NoNames = False,
    settings: Settings = None,
    targets: Annotated[
        Optional[List[str]],
        typer.Option("--target", metavar="COLUMN", help="A D3M dataset's suggested target."),
    ] = None,
    escape_formulas: Annotated[
        bool,
        typer.Option(
            "--escape-formulas/--keep-formulas",
            help="In CSV, put ' before text that a spreadsheet would run, such as =A1+1.",
        ),
    ] = True,
    misfits: Annotated[
        MisfitAction,
        typer.Option(
            help="For an invalid cell: stop, make it null, or keep its column as it is.",
            rich_help_panel=_CELL_PANEL,
        ),
    ] = MisfitAction.STOP,
    day_first: Annotated[
        Optional[bool],
        typer.Option(
            "--day-first/--month-first",
            help="For dates like 03/04/2021.",
            rich_help_panel=_CELL_PANEL,
        ),
    ] = None,
    date_formats: Annotated[
        Optional[List[str]],
        typer.Option(
            "--date-format",
            metavar="COLUMN=PATTERN",
            help="A column's strftime pattern.",
            rich_help_panel=_CELL_PANEL,
        ),
    ] = None,
    decimal_mark: Annotated[
        Optional[str],
        typer.Option(metavar="CHAR", help="For numbers like 1,234.", rich_help_panel=_CELL_PANEL),
    ] = None,
    missing: Annotated[
        Optional[List[str]],
        typer.Option(
            metavar="TEXT", help="A marker of a missing value.", rich_help_panel=_CELL_PANEL
        ),
    ] = None,
    *,
    options: ReadOptions,
) -> None:
    """Write a table with real types. Stops rather than lose a cell or guess at it.

    \b
    Examples:
      simon cast shops.csv -o shops.parquet --misfits null
      simon cast orders.csv -o orders.jsonl --day-first
      simon annotate march.csv -o types.json
      simon cast april.csv -a types.json -o april.parquet
      simon cast shops.csv -o shops_dataset --to d3m --target delivers
    """
    from simon.api import prepare_annotation
    from simon.columns.casting import CastDriver, CastError, CastOptions
    from simon.columns.results import TableAnnotation
    from simon.models.folder import list_model_files
    from simon.tables.datasets import list_input_files
    from simon.tables.streams import open_file

    output_format = None if check else _select_output_format(output_format, output, targets)
    cast_options = CastOptions(misfits.value, day_first, decimal_mark, missing or ())
    edits = parse_override_flags(settings), _parse_date_formats(date_formats or [])
    if output_format and output:
        check_not_input(
            output, [*list_input_files(file, annotation, labels), *list_model_files(model)]
        )
    saved = None if annotation is None else TableAnnotation.load(annotation)
    source = open_file(file, options if saved is None else saved.read_options(options))
    result = prepare_annotation(source, saved, *edits, model, not no_names, labels)
    if check:
        _run_check(source, result, cast_options, model)
        return
    driver = CastDriver(source, result, cast_options)

    def write_output(batches: Iterator["pa.Table"]) -> None:
        if output_format is OutputFormat.D3M and output:
            _write_dataset(batches, result, output, targets or ())
        elif output_format:
            _write_batches(output_format, file, output, escape_formulas, batches)

    try:
        _run_cast(driver, write_output, is_replaceable(output) or output_format is OutputFormat.D3M)
    except CastError as error:
        raise typer.Exit(FAILED) from error
    finally:
        _print_findings(source.empty_table, driver.findings)


def _run_check(
    source: "BatchSource", annotation: "TableAnnotation", options: "CastOptions", model: Model
) -> None:
    """As `simon check`, but `options` and not the annotation decide which invalid cells pass."""
    from simon.api import load_model
    from simon.columns.checking.checker import check_source
    from simon.columns.checking.rules import CELL_RULES

    result, findings = check_source(
        source, annotation, lambda sample: load_model(model).annotate(sample), options
    )
    _print_findings(source.empty_table, findings)
    violations = [item for item in result.violations if item.rule not in CELL_RULES]
    for violation in violations:
        print_error(f"{result.source}: {violation}")
    if violations or any(finding.stops for finding in findings):
        raise typer.Exit(FAILED)


def _print_findings(table: "Table", findings: Sequence["Finding"]) -> None:
    from simon.tables.reading import describe

    for sentence in describe(table.reading):
        print_note(f"{table.source}: {sentence}")
    for finding in findings:
        (print_error if finding.stops else print_note)(f"{table.source}: {finding}")


def _run_cast(
    driver: "CastDriver", write: Callable[[Iterator["pa.Table"]], None], is_atomic: bool
) -> None:
    """Write in the first pass if the output `is_atomic`; otherwise validate all rows first."""
    from simon.tables.table import SchemaChangedError

    if is_atomic:
        with suppress(SchemaChangedError):
            write(driver.iter_batches())
            return
    else:
        driver.validate()
    try:
        write(driver.iter_batches())
    except SchemaChangedError:
        raise InputError("the file changed while it was read") from None


def _write_dataset(
    batches: Iterator["pa.Table"], result: "TableAnnotation", output: Path, targets: Sequence[str]
) -> None:
    import pyarrow as pa

    from simon.columns.schemas.datasets import write_dataset

    write_dataset(pa.concat_tables(list(batches)), result, output, targets)


def _select_output_format(
    requested_format: Optional[OutputFormat], output: Optional[Path], targets: Optional[List[str]]
) -> OutputFormat:
    is_printed = output is None or str(output) == "-"
    suffix = ".csv" if is_printed or output is None else output.suffix.lower()
    output_format = requested_format or next(
        (member for member in OutputFormat if suffix == f".{member.value}"), None
    )
    if output_format is None:
        raise typer.BadParameter(
            "end the name in .parquet, .csv or .jsonl, or give --to", param_hint="-o"
        )
    if is_printed and (
        output_format is OutputFormat.D3M
        or (output_format is OutputFormat.PARQUET and sys.stdout.isatty())
    ):
        raise typer.BadParameter(
            f"{output_format.value} cannot be printed: give -o", param_hint="--to"
        )
    if targets and output_format is not OutputFormat.D3M:
        raise typer.BadParameter("only --to d3m has targets", param_hint="--target")
    return output_format


def _parse_date_formats(settings: List[str]) -> Dict[Union[str, int], str]:
    patterns: Dict[Union[str, int], str] = {}
    for setting in settings:
        column, equals, pattern = setting.rpartition("=")
        patterns[column] = pattern
        if not equals or not pattern:
            message = f"{setting!r} is not COLUMN=PATTERN"
            raise typer.BadParameter(message, param_hint="--date-format")
    return patterns


def _write_batches(
    output_format: OutputFormat,
    file: str,
    output: Optional[Path],
    escape_formulas: bool,
    batches: Iterator["pa.Table"],
) -> None:
    from simon.columns.casting.names import make_names_unique
    from simon.columns.casting.writing import find_formula_rows, table_writer

    first = next(batches)
    names, first_formula_rows, rows_before = first.column_names, {}, 0
    escapes = escape_formulas and output_format is OutputFormat.CSV
    with open_output(output) as stream, table_writer(
        TerminalWriter(stream)
        if stream.isatty() and output_format is not OutputFormat.PARQUET
        else stream.buffer,
        first.schema,
        output_format.value,
        escape_formulas,
    ) as write:
        for batch in chain([first], batches):
            for index, column in enumerate(batch.columns if escapes else ()):
                if index not in first_formula_rows and len(rows := find_formula_rows(column)):
                    first_formula_rows[index] = rows_before + rows[0].as_py() + 1
            write(batch)
            rows_before += len(batch)
    for index, (old, new) in enumerate(zip(names, make_names_unique(names))):
        if output_format is not OutputFormat.CSV and old != new:
            print_note(f"{file}: column {old!r} is written as {new!r}, as names must be unique")
        if index in first_formula_rows:
            print_note(
                f"{file}: column {old!r}, row {first_formula_rows[index]}: text that a "
                "spreadsheet would run is written after a ' (--keep-formulas writes it as it is)"
            )
