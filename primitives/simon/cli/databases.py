"""`simon annotate` for a database, or for files with `--keys`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Iterator, Sequence, TextIO

import typer

from simon._utils.files import PathLike
from simon.cli.formats import Format, join_parts, print_schema_notes, render_part
from simon.cli.jobs import Job
from simon.cli.output import open_output
from simon.columns.keys.annotations import annotate_tables
from simon.models.folder import list_model_files
from simon.tables.databases.collections import get_database_name, list_table_files, open_tables
from simon.tables.databases.opening import is_database
from simon.tables.datasets import list_input_files


def print_database(
    files: list[str],
    keys: bool,
    names: Sequence[str],
    job: Job,
    format: Format,
    output: Path | None,
    labels: Path | None,
) -> None:
    """Annotate the one database in `files` or, with `keys`, the database that they form."""
    is_whole = len(files) == 1 and (is_database(files[0]) or not keys or os.path.isdir(files[0]))
    if not is_whole and (not keys or any(map(is_database, files))):
        raise typer.BadParameter("give one database, or table files with --keys")
    inputs: list[PathLike] = [*files, *list_model_files(job.model)]
    if is_whole and os.path.isdir(files[0]):
        inputs += list_table_files(files[0])
    with open_output(output, list_input_files(*inputs, labels)) as stream:
        for text in _format_database(files[0] if is_whole else files, names, job, format, stream):
            print(text, file=stream, flush=True)


def _format_database(
    source: str | Sequence[str], names: Sequence[str], job: Job, format: Format, stream: TextIO
) -> Iterator[str]:
    """The texts to print to `stream` for the tables of `source`, or for those with `names`."""
    with open_tables(source, names, job.options) as tables:
        annotations = annotate_tables(
            tables, job.load_model(), job.use_names, job.overrides, statistical=job.statistical
        )
        if format in (Format.TABLE, Format.JSON, Format.HTML):
            parts = (
                render_part(tables[n].read, annotations[n], format, stream, job.show_values)
                for n in tables
            )
            yield from join_parts(parts, format)
            return
        from simon.columns.schemas import format_arrow_schema
        from simon.columns.schemas.databases import build_database_schema

        for annotation in annotations.values():
            print_schema_notes(annotation, job.show_values)
        schema = build_database_schema(
            format.value,
            lambda name: tables[name].read(),
            annotations,
            get_database_name(source),
            job.show_values,
        )
    if format is Format.ARROW:
        yield "\n\n".join(f"{json.dumps(n)}\n{format_arrow_schema(schema[n])}" for n in schema)
    else:
        yield schema if format is Format.SQL else json.dumps(schema, indent=2)
