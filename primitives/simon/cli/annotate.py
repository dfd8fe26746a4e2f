"""`simon annotate`."""

import os
from contextlib import ExitStack, closing, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, ContextManager, Iterator, List, Optional, TextIO

import typer
from typing_extensions import Annotated

from simon._utils.progress import show_progress_bar
from simon.cli.formats import Format, infer_output_format, join_parts, render_part
from simon.cli.options import (
    Labels,
    Model,
    NoNames,
    Output,
    Settings,
    Statistical,
    parse_override_flags,
    with_read_options,
)
from simon.cli.output import FAILED, open_output, print_error
from simon.errors import InputError
from simon.tables.options import ReadOptions

if TYPE_CHECKING:
    from simon.tables.table import BatchSource, Table

_MIN_PROGRESS_BYTES = 20 * 2**20
_MANY_FILES_PANEL, _DATABASES = "Many files", "Databases"


@with_read_options
def annotate(
    files: Annotated[
        List[str],
        typer.Argument(
            help="CSV, Parquet, Excel or JSON Lines files, D3M datasets, - for standard input, "
            "a SQLite or DuckDB file, or a postgresql:// URL."
        ),
    ],
    format: Annotated[
        Optional[Format],
        typer.Option(
            "-f",
            "--format",
            metavar="FORMAT",
            help=f"One of {', '.join(Format)}. "
            "By default a table, or what the output's name asks for.",
        ),
    ] = None,
    output: Output = None,
    model: Model = None,
    labels: Labels = None,
    no_names: NoNames = False,
    statistical: Statistical = False,
    settings: Settings = None,
    show_values: Annotated[
        bool,
        typer.Option(
            "--show-values", help="Include the cells of personal data and the text of skipped rows."
        ),
    ] = False,
    keys: Annotated[
        bool,
        typer.Option(
            "--keys",
            help="Treat the files as the tables of one database, and infer their keys.",
            rich_help_panel=_DATABASES,
        ),
    ] = False,
    table_names: Annotated[
        Optional[List[str]],
        typer.Option(
            "--table",
            metavar="NAME",
            help="Annotate only this table or view. It may be repeated.",
            rich_help_panel=_DATABASES,
        ),
    ] = None,
    scheduler: Annotated[
        Optional[str],
        typer.Option(
            metavar="ADDRESS",
            help="A Dask scheduler whose workers can read the files.",
            rich_help_panel=_MANY_FILES_PANEL,
        ),
    ] = None,
    resume: Annotated[
        Optional[Path],
        typer.Option(
            metavar="JOURNAL",
            help="Record each finished file here, and skip those that are recorded.",
            rich_help_panel=_MANY_FILES_PANEL,
        ),
    ] = None,
    *,
    options: ReadOptions,
) -> None:
    """Tell what each column of a table means.

    \b
    Examples:
      simon annotate shops.csv
      simon annotate shops.csv -o report.html
      simon annotate data/*.csv --format json
      simon annotate shops.csv --format sql
      simon annotate shop.db
      simon annotate shops.csv --set staff=ordinal
      head -n 1000 shops.csv | simon annotate -
    """
    from simon.cli.jobs import Job, load_model_digest, open_journal, read_declarations
    from simon.columns.inference.grouping import AnnotatedSource
    from simon.models.folder import list_model_files
    from simon.tables.databases.opening import is_database
    from simon.tables.datasets import list_input_files
    from simon.tables.sources import read_table

    if scheduler and "-" in files:
        raise typer.BadParameter("workers cannot read standard input", param_hint="--scheduler")
    if resume and output and resume.resolve() == output.resolve():
        raise typer.BadParameter("the journal cannot be the output", param_hint="--resume")
    overrides = parse_override_flags(settings)
    declarations = read_declarations(model, labels)
    job = Job(
        model,
        load_model_digest(model),
        not no_names,
        overrides,
        statistical,
        options,
        declarations,
        show_values,
    )
    output_format = format or infer_output_format(output)
    if keys or table_names or any(map(is_database, files)):
        from simon.cli.databases import print_database

        if scheduler or resume:
            raise typer.BadParameter("--scheduler and --resume do not apply to a database")
        print_database(files, keys, table_names or (), job, output_format, output, labels)
        return
    failed_files = []

    def render_file(file: str, stream: TextIO) -> object:
        table: Callable[[], Table] = partial(read_table, file, options)
        if journal and file not in pending_files:
            return render_part(table, journal[file], output_format, stream, show_values)
        result = next(outcomes)
        if isinstance(result, InputError):
            raise result
        if isinstance(result, AnnotatedSource):
            source, result = result
            table = partial(_read_all_rows, source)
        if journal:
            journal.add(file, result)
        return render_part(table, result, output_format, stream, show_values)

    def render_files(stream: TextIO) -> Iterator[object]:
        with _show_progress(files) as advance:
            for file in files:
                try:
                    yield render_file(file, stream)
                except InputError as error:
                    print_error(error)
                    failed_files.append(file)
                advance()

    with ExitStack() as stack:
        journal = stack.enter_context(open_journal(resume, job)) if resume else None
        pending = [file for file in files if not (journal and file in journal)]
        pending_files = set(pending)
        outcomes: Iterator[Any] = job.annotate_files(pending)
        if scheduler:
            from simon.cli.cluster import annotate_on_cluster

            outcomes = stack.enter_context(closing(annotate_on_cluster(scheduler, job, pending)))
        inputs = [*list_input_files(*files, labels), *list_model_files(model)]
        stream = stack.enter_context(open_output(output, inputs))
        texts = join_parts(render_files(stream), output_format)
        # At a terminal the progress bar must be cleared before the first result.
        for text in list(texts) if stream.isatty() else texts:
            print(text, file=stream, flush=True)
        if len(failed_files) == len(files):
            raise typer.Exit(FAILED)  # Inside the block, so that an existing output file is kept.
    if failed_files:
        raise typer.Exit(FAILED)


def _read_all_rows(source: "BatchSource") -> "Table":
    from simon.tables.batches import concat_batches

    return concat_batches(list(source.map_batches(lambda batch: batch)))


def _show_progress(files: List[str]) -> ContextManager[Callable[[], None]]:
    """Drawing a bar takes longer than annotating one small file."""
    if len(files) > 1:
        return show_progress_bar("Annotating", len(files))
    if os.path.isfile(files[0]) and os.path.getsize(files[0]) > _MIN_PROGRESS_BYTES:
        return show_progress_bar("Annotating", None)
    return nullcontext(lambda: None)
