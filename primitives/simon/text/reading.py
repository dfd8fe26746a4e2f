"""Reading documents and label trees from files."""

from __future__ import annotations

import csv
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Iterable, Iterator, Mapping, Sequence

from simon._utils.files import PathLike
from simon.errors import InputError
from simon.models.tree import LabelTree
from simon.tables.options import ReadOptions
from simon.text.documents import Document, normalize_labels, split_labels, to_fields, to_labels
from simon.text.germeval import read_books
from simon.text.lines import read_lines
from simon.text.plain_files import (
    FASTTEXT_PREFIX,
    parse_fasttext_lines,
    parse_pairs,
    read_directory,
    split_tab_line,
)

_TAB_SUFFIXES = ("", ".txt", ".tsv", ".tab", ".train", ".dev", ".valid", ".test")


def read_documents(
    path: PathLike,
    label_column: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    quoting: bool | None = None,
) -> list[Document]:
    """Read the documents of a file or a directory.

    Args:
        path: JSON Lines ("-" is standard input), GermEval books, a table, fastText's format,
            headerless rows of a label and a text, or a directory with a subdirectory per class.
        label_column: A table's label column, if it is not named `label` or `labels`.
        encoding: The text encoding, if it is not UTF-8 and there is no byte-order mark.
        header: Whether a table's first row is a header. The default is to infer it.
        quoting: Whether double quotes enclose a table's cells. The default is to infer it.

    Raises:
        InputError: The input is missing or malformed. The message names the file and the line.
    """
    name = Path(path).name.lower()
    suffix = Path(name[: -len(".gz")] if name.endswith(".gz") else name).suffix
    header = True if header is None and label_column is not None else header
    if path != "-" and Path(path).is_dir():
        return list(read_directory(Path(path), encoding))
    if suffix in (".jsonl", ".ndjson", ".json") or path == "-":
        return list(_read_json_lines(path, encoding))
    if suffix == ".xml":
        return list(read_books(path, encoding))
    if suffix in _TAB_SUFFIXES and Path(path).is_file():  # A pipe cannot be read twice.
        lines = list(read_lines(path, encoding))
        if not lines or re.match(r"\s*<(book|root|\?xml)\b", lines[0][1]):
            return list(read_books(path, encoding))
        if any(token.startswith(FASTTEXT_PREFIX) for token in lines[0][1].split()):
            return list(parse_fasttext_lines(lines))
        rows = [split_tab_line(line) for _, line in lines]
        locations = [location for location, _ in lines]
        # A line without a tab may continue a quoted cell, which the table reader parses.
        if len(rows[0]) == 2 == min(map(len, rows)) and (
            documents := parse_pairs([row[:2] for row in rows], locations, header)
        ):
            for location, row in zip(locations, rows):
                if any(row[2:]):
                    raise InputError(f"{location}: expected one tab, between a label and a text")
            return documents
        if suffix == ".txt" and len(rows[0]) == 1:
            raise InputError(
                f"{lines[0][0]}: expected a label, a tab and a text, {FASTTEXT_PREFIX}, or "
                "GermEval's <book>; name a table .csv"
            )
    return _read_table(path, label_column, ReadOptions(encoding=encoding, quoting=quoting), header)


def read_hierarchy(
    source: PathLike | Mapping[str, str | None], encoding: str | None = None
) -> LabelTree:
    """The tree in a mapping from child to parent, or in a file of lines `parent<TAB>child`."""
    if isinstance(source, Mapping):
        return LabelTree({**dict.fromkeys(filter(None, source.values())), **source})
    parents: dict[str, str | None] = {}
    for location, line in read_lines(source, encoding):
        try:
            (cells,) = csv.reader([line.rstrip()], delimiter="\t")
        except csv.Error as error:
            raise InputError(f"{location}: {error}") from error
        names = [name for cell in cells for name in normalize_labels([cell])]
        if len(names) > 2 or not all(names):
            raise InputError(f"{location}: expected a parent, a tab and a child")
        parents.setdefault(names[0], None)
        if len(names) == 2:
            _add_edge(parents, names[0], names[1], location)
    if not any(parents.values()):
        raise InputError(f"{source}: no line has a parent, a tab and a child")
    return LabelTree(parents)


def _add_edge(parents: dict[str, str | None], parent: str, child: str, location: str) -> None:
    if parents.get(child) not in (None, parent):
        raise InputError(f"{location}: {child!r} already has the parent {parents[child]!r}")
    path = [parent]
    while path[-1] != child and (ancestor := parents[path[-1]]) is not None:
        path.append(ancestor)
    if path[-1] == child:
        raise InputError(f"{location}: the label tree has a cycle: {' → '.join([child, *path])}")
    parents[child] = parent


def _read_json_lines(path: PathLike, encoding: str | None) -> Iterator[Document]:
    for number, (location, line) in enumerate(read_lines(path, encoding), 1):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(f"{location}: not a JSON object on one line: {cause}") from error
        if not isinstance(record, dict) or not isinstance(record.get("fields"), dict):
            raise InputError(f'{location}: expected "fields", an object of names and their text')
        raw_labels = record.get("labels")
        labels = None if raw_labels is None else normalize_labels(to_labels(raw_labels, location))
        fields = to_fields(record["fields"], location)
        yield Document(str(record.get("id", number)), fields, labels, location)


def _read_table(
    path: PathLike, label_column: str | None, options: ReadOptions, header: bool | None
) -> list[Document]:
    from simon.tables.reading import check_rows_intact
    from simon.tables.sources import read_table

    # Every row below the header is a document, so footer and units detection is disabled.
    table = read_table(path, replace(options, header_rows=1, units_rows=0, footer_rows=0))
    for key, comparison in [("short_rows", "fewer"), ("long_rows", "more")]:
        if key in table.reading:
            line = table.reading[key]["first"][0]
            raise InputError(
                f"{path}, line {line}: has {comparison} cells than the header has names"
            )
    check_rows_intact(table)
    names = [name.strip() for name in table.names]
    rows = list(zip(*(column.to_pylist() for column in table.columns)))
    first_row = 1 + table.reading.get("skip_rows", 0)
    locations = [f"{path}, row {first_row + index}" for index in range(len(rows) + 1)]
    if len(names) == 2:
        pairs = [list(to_fields(dict(enumerate(row)), str(path)).values()) for row in rows]
        if documents := parse_pairs([names, *pairs], locations, header):
            return documents
    if header is False:
        raise InputError(f"{path}: without a header, expected 2 columns, not {len(names)}")
    return list(_parse_table_rows(path, names, zip(locations[1:], rows), label_column))


def _parse_table_rows(
    path: PathLike,
    names: Sequence[str],
    rows: Iterable[tuple[str, Sequence[Any]]],
    label_column: str | None,
) -> Iterator[Document]:
    for name in filter(None, names):
        if names.count(name) > 1:
            raise InputError(f"{path}: two columns are named {name!r}")
    label_columns = [name for name in names if name.lower() in ("label", "labels")]
    if label_column is not None:
        if label_column not in names:
            raise InputError(f"{path}: no column {label_column!r}; it has {', '.join(names)}")
        label_columns = [label_column]
    if len(label_columns) > 1:
        raise InputError(f"{path}: has {' and '.join(label_columns)}; name one as the label column")
    id_column = next((name for name in names if name.lower() == "id"), None)

    for number, (location, cells) in enumerate(rows, 1):
        fields = to_fields(dict(zip(names, cells)), location)
        labels = split_labels(fields.pop(label_columns[0])) if label_columns else None
        identifier = fields.pop(id_column or "id", str(number))
        fields.pop("", None)  # A column without a name is the row number that pandas writes.
        yield Document(identifier, fields, labels, location)
