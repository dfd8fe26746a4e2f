"""The functions in `simon.*`."""

from __future__ import annotations

from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Callable, Iterable, Iterator, Mapping, Sequence, Union

import numpy as np

from simon._utils.files import PathLike
from simon.columns.classifier import ColumnClassifier
from simon.columns.inference.grouping import annotate_in_groups
from simon.columns.inference.overrides import Overrides
from simon.columns.labels.declared import DeclaredLabels
from simon.columns.results import TableAnnotation
from simon.errors import EmptyFileError, InputError
from simon.tables.frames import is_instance_if_imported
from simon.tables.options import ReadOptions
from simon.tables.rows import open_source
from simon.tables.sources import read_table
from simon.tables.table import BatchSource, Table

if TYPE_CHECKING:
    from simon.columns.checking.violations import CheckResult
    from simon.columns.report.page import Report

Model = Union[ColumnClassifier, PathLike, None]
Annotation = Union[TableAnnotation, PathLike, None]


def annotate(
    table: Any,
    model: Model = None,
    use_names: bool = True,
    overrides: Overrides | None = None,
    *,
    options: ReadOptions | None = None,
    statistical: bool = False,
    labels: DeclaredLabels | None = None,
) -> TableAnnotation:
    """Infer what each column of a table means.

    Args:
        table: A path, a pandas, polars or Dask frame, an Arrow table or stream, a mapping from
            names to lists, or a list of dicts.
        model: A `ColumnClassifier` or its directory. By default, the built-in model.
        use_names: Whether the column names count, or only the cells.
        overrides: The labels of some columns, by name or index.
        options: How to read a file, where the reader should not detect it.
        statistical: Whether the paper's count of distinct values decides `categorical` and
            `ordinal`, instead of the network.
        labels: Declared labels, as the path of a TOML file or the same tables as a mapping.

    Returns:
        The annotation of each column.

    Raises:
        InputError: The table cannot be read, or `overrides` names an unknown column or label.
        ModelError: The model cannot be loaded.
    """
    source = open_source(table, options)
    return (
        load_model(model)
        .declare(labels)
        .annotate(source, use_names, overrides, statistical=statistical)
    )


def annotate_database(
    source: Any,
    model: Model = None,
    use_names: bool = True,
    overrides: Overrides | None = None,
    *,
    tables: str | Sequence[str] = (),
    options: ReadOptions | None = None,
    labels: DeclaredLabels | None = None,
) -> dict[str, TableAnnotation]:
    """Annotate the tables of a database, and find their primary and foreign keys.

    Args:
        source: A SQLite or DuckDB file, a postgresql:// URL, a list or a directory of table files,
            or a mapping from names to anything that `annotate` takes.
        model: As for `annotate`.
        use_names: Whether the column names count for labels. They always count for keys.
        overrides: The labels of some columns, by `TABLE.COLUMN` or by name in every table.
        tables: The names of the only tables or views to read. By default, all tables.
        options: How to read table files.
        labels: As for `annotate`.

    Returns:
        The annotation of each table by name, with its `primary_key` and `foreign_keys`.

    Raises:
        InputError: The database or a table cannot be read, or a name is unknown.
        MissingExtraError: The driver of a DuckDB or PostgreSQL database is not installed.
    """
    from simon.columns.keys.annotations import annotate_tables
    from simon.tables.databases.collections import open_tables

    with open_tables(source, [tables] if isinstance(tables, str) else tables, options) as opened:
        return annotate_tables(opened, load_model(model).declare(labels), use_names, overrides)


def annotate_many(
    tables: Iterable[Any],
    model: Model = None,
    use_names: bool = True,
    *,
    options: ReadOptions | None = None,
    statistical: bool = False,
    labels: DeclaredLabels | None = None,
) -> Iterator[TableAnnotation]:
    """Annotate many tables. Small ones are scored in shared batches, which is faster.

    Args:
        tables: Each as for `annotate`. They are read a few at a time.
        model: As for `annotate`.
        use_names: As for `annotate`.
        options: As for `annotate`.
        statistical: As for `annotate`.
        labels: As for `annotate`.

    Yields:
        The annotation that `annotate` gives each table, in order.

    Raises:
        InputError: A table cannot be read. The annotations before it have been yielded.
    """
    for outcome in annotate_in_groups(
        load_model(model).declare(labels),
        tables,
        lambda table: open_source(table, options),
        use_names=use_names,
        statistical=statistical,
    ):
        if isinstance(outcome, InputError):
            raise outcome
        yield outcome.annotation


def embed(table: Any, model: Model = None, *, options: ReadOptions | None = None) -> np.ndarray:
    """Embed each column's cells as a vector. Similar columns have a high dot product.

    Args:
        table: As for `annotate`.
        model: As for `annotate`.
        options: As for `annotate`.

    Returns:
        A matrix with a row of unit length for each column.

    Raises:
        InputError: The table cannot be read.
    """
    return load_model(model).embed(open_source(table, options))


def report(
    table: Any,
    result: Annotation | Mapping[str, TableAnnotation] = None,
    *,
    options: ReadOptions | None = None,
    labels: DeclaredLabels | None = None,
    show_values: bool = False,
) -> Report:
    """Build an HTML page on a table's columns and their values.

    Args:
        table: As for `annotate`, or a database as for `annotate_database`.
        result: The table's annotation, or the path of a saved one. By default it is inferred.
            For a database, the result of `annotate_database`.
        options: As for `annotate`.
        labels: As for `annotate`. They also apply to the matching columns of a saved annotation.
        show_values: Whether to include the cells of personal data and the text of skipped rows.

    Returns:
        A page that displays in a notebook, and has `save(path)` and `to_html()`.

    Raises:
        InputError: The table cannot be read, or `result` is of another table.
    """
    from simon.columns.report.page import Report, Section

    if _is_database(table, result):
        with _open_database(table, result, options, labels) as (read_rows, annotations):
            return Report(
                [Section.from_table(read_rows(n), annotations[n], show_values) for n in annotations]
            )
    read, annotation = _read_with_annotation(table, result, options, labels=labels)
    return Report([Section.from_table(read, annotation, show_values)])


def cast(
    table: Any,
    result: Annotation = None,
    *,
    misfits: str = "stop",
    day_first: bool | None = None,
    decimal_mark: str | None = None,
    missing: Sequence[str] = (),
    overrides: Overrides | None = None,
    date_formats: Mapping[str | int, str] | None = None,
    options: ReadOptions | None = None,
    labels: DeclaredLabels | None = None,
) -> Any:
    """Convert each column of a table to its type.

    Args:
        table: As for `annotate`.
        result: An annotation, or the path of a saved one. By default it is inferred.
        misfits: For an invalid cell: `"stop"`, make it `"null"`, or `"keep"` its column as text.
        day_first: The order of day and month, where a column's cells do not show it.
        decimal_mark: `"."` or `","`, where a column's cells do not show it.
        missing: More markers of a missing value.
        overrides: As for `annotate`. These columns are annotated again.
        date_formats: The strftime patterns of some columns, by name or index.
        options: As for `annotate`.
        labels: As for `annotate`. They also apply to the matching columns of a saved annotation.

    Returns:
        A typed copy of the same kind as `table`. A path gives a pandas frame. Anything else of
        note is a `CastWarning`.

    Raises:
        CastError: A cell is invalid or ambiguous. Its `findings` list every cause.
        InputError: The table or the annotation cannot be read.
    """
    from simon.columns.casting.containers import convert_to_input_type
    from simon.columns.casting.driver import CastDriver, cast_table, warn_of_findings
    from simon.columns.casting.options import CastOptions

    cast_options = CastOptions(misfits, day_first, decimal_mark, missing)
    saved = _load_annotation(result)
    if is_instance_if_imported(table, "dask.dataframe", "DataFrame"):
        from simon.columns.casting.partitions import cast_partitions

        source = open_source(table)
        annotation = prepare_annotation(source, saved, overrides, date_formats, labels=labels)
        driver = CastDriver(source, annotation, cast_options)
        driver.validate()  # So that computing the lazy frame cannot fail.
        warn_of_findings({}, driver.findings)
        return cast_partitions(table, driver)
    read = read_table(table, options if saved is None else saved.read_options(options))
    typed = cast_table(
        read, prepare_annotation(read, saved, overrides, date_formats, labels=labels), cast_options
    )
    warn_of_findings(read.reading, typed.findings)
    return convert_to_input_type(table, typed.table, typed.unchanged_indices)


def check(
    table: Any,
    annotation: TableAnnotation | PathLike,
    model: Model = None,
    *,
    options: ReadOptions | None = None,
) -> CheckResult:
    """Check a table against the annotation of an earlier one.

    Args:
        table: As for `annotate`. A large file is streamed, and a Dask frame stays on its workers.
        annotation: An annotation, or the path of a saved one.
        model: As for `annotate`. It tells whether the meaning of a text column changed.
        options: As for `annotate`. By default, those that were given for `annotation`.

    Returns:
        A result with `passed`, `violations` and `to_dict()`. Each violation has a `column`, a
        `rule`, a `message`, a `count` and the first `rows`.

    Raises:
        InputError: The table or the annotation cannot be read.
        ModelError: The model cannot be loaded.
    """
    from simon.columns.checking.checker import NO_ROWS, check_source
    from simon.columns.checking.violations import CheckResult

    if not isinstance(annotation, TableAnnotation):
        annotation = TableAnnotation.load(annotation)
    try:
        source = open_source(table, annotation.read_options(options))
    except EmptyFileError:
        return CheckResult((NO_ROWS,), 0, str(table))
    return check_source(source, annotation, lambda sample: load_model(model).annotate(sample))[0]


def schema(
    table: Any,
    format: str,
    result: Annotation | Mapping[str, TableAnnotation] = None,
    *,
    name: str | None = None,
    options: ReadOptions | None = None,
    labels: DeclaredLabels | None = None,
    show_values: bool = False,
) -> Any:
    """Describe a table in another tool's schema language.

    Args:
        table: As for `annotate`, or a database as for `annotate_database`.
        format: `"d3m"`, `"frictionless"`, `"arrow"` or `"sql"`.
        result: An annotation, or the path of a saved one. By default it is inferred.
            For a database, the result of `annotate_database`.
        name: The table's name. By default, that of its file.
        options: As for `annotate`.
        labels: As for `annotate`. They also apply to the matching columns of a saved annotation.
        show_values: Whether to include the levels and bounds of personal data.

    Returns:
        A dict for `"d3m"` and `"frictionless"`, a `pyarrow.Schema`, or a CREATE TABLE statement.
        A database gives one dataset, one Data Package, schemas by table name, or one script.

    Raises:
        InputError: The table cannot be read, or `format` is unknown.
    """
    from simon.columns.schemas import build_schema

    if _is_database(table, result):
        from simon.columns.schemas.databases import build_database_schema
        from simon.tables.databases.collections import get_database_name

        with _open_database(table, result, options, labels) as opened:
            return build_database_schema(
                format, *opened, name or get_database_name(table), show_values
            )
    read, annotation = _read_with_annotation(table, result, options, labels=labels)
    return build_schema(format, read, annotation, name, show_values)


def save_dataset(
    table: Any,
    folder: PathLike,
    result: Annotation | Mapping[str, TableAnnotation] = None,
    *,
    targets: str | Sequence[str] = (),
    options: ReadOptions | None = None,
    **cast_options: Any,
) -> None:
    """Cast a table and write it as a D3M dataset.

    Args:
        table: As for `annotate`, or a database as for `annotate_database`.
        folder: A new or empty directory.
        result: An annotation, or the path of a saved one. By default it is inferred.
            For a database, the result of `annotate_database`.
        targets: The names of the suggested targets.
        options: As for `annotate`.
        **cast_options: `misfits`, `day_first`, `decimal_mark`, `missing`, `overrides`,
            `date_formats` and `labels`, as for `cast`.

    Raises:
        CastError: A cell is invalid or ambiguous.
        InputError: The table cannot be read, or the directory cannot be written.
    """
    from simon.columns.casting.driver import cast_table, warn_of_findings
    from simon.columns.casting.options import CastOptions
    from simon.columns.schemas.datasets import write_dataset

    edits = {key: cast_options.pop(key, None) for key in ("overrides", "date_formats", "labels")}
    targets = [targets] if isinstance(targets, str) else targets

    def cast_rows(read: Table, annotation: TableAnnotation) -> Any:
        typed = cast_table(read, annotation, CastOptions(**cast_options))
        warn_of_findings(read.reading, typed.findings)
        return typed.table

    if _is_database(table, result):
        from simon.columns.schemas.databases import write_database_dataset

        if edits["overrides"] or edits["date_formats"]:
            raise InputError("for a database, edit the result of annotate_database and pass it")
        with _open_database(table, result, options, edits["labels"]) as (read_rows, annotations):
            write_database_dataset(
                lambda name: cast_rows(read_rows(name), annotations[name]),
                annotations,
                folder,
                targets,
            )
        return
    read, annotation = _read_with_annotation(table, result, options, **edits)
    write_dataset(cast_rows(read, annotation), annotation, folder, targets)


def prepare_annotation(
    source: BatchSource,
    saved: TableAnnotation | None,
    overrides: Overrides | None = None,
    date_formats: Mapping[str | int, str] | None = None,
    model: Model = None,
    use_names: bool = True,
    labels: DeclaredLabels | None = None,
) -> TableAnnotation:
    """`saved` with the user's changes, or a new annotation if it is None."""
    from simon.columns.casting.plan import match_columns_by_name

    annotation = saved
    if annotation is None:
        annotation = load_model(model).declare(labels).annotate(source, use_names, overrides)
    elif overrides or labels is not None:
        fresh = load_model(model).declare(labels).annotate(source, use_names, overrides)
        matched, absent = match_columns_by_name([column.name for column in fresh], annotation)
        columns = [
            new if new.fixed or (new.declarations and old and not old.fixed) else old
            for new, old in zip(fresh, matched)
        ]
        annotation = replace(annotation, columns=(*filter(None, columns), *absent))
    for column, pattern in (date_formats or {}).items():
        is_index = column not in annotation and str(column) in map(str, range(len(annotation)))
        annotation = annotation.edit(int(column) if is_index else str(column), format=pattern)
    return annotation


def load_model(model: Model) -> ColumnClassifier:
    return model if isinstance(model, ColumnClassifier) else ColumnClassifier.load(model)


def _load_annotation(result: Annotation) -> TableAnnotation | None:
    if result is None or isinstance(result, TableAnnotation):
        return result
    return TableAnnotation.load(result)


def _read_with_annotation(
    table: Any, result: Any, options: ReadOptions | None, **edits: Any
) -> tuple[Table, TableAnnotation]:
    """A file is read with the options that were given for its annotation."""
    saved = _load_annotation(result)
    read = read_table(table, options if saved is None else saved.read_options(options))
    return read, prepare_annotation(read, saved, **edits)


def _is_database(table: Any, result: Any) -> bool:
    from simon.tables.databases.opening import is_database

    if isinstance(result, Mapping):
        return all(isinstance(annotation, TableAnnotation) for annotation in result.values())
    return result is None and is_database(table)


@contextmanager
def _open_database(
    source: Any, annotations: Any, options: ReadOptions | None, labels: DeclaredLabels | None
) -> Iterator[tuple[Callable[[str], Table], Mapping[str, TableAnnotation]]]:
    """A function that reads a table by name, and `annotations`, or new ones if that is None."""
    from simon.columns.keys.annotations import annotate_tables
    from simon.tables.databases.collections import open_tables

    for annotation in (annotations or {}).values():
        options = annotation.read_options(options)
    with open_tables(source, list(annotations or ()), options) as tables:
        annotations = annotations or annotate_tables(tables, load_model(None).declare(labels))
        yield (lambda name: tables[name].read()), annotations
