"""Reading a labelling sheet, in any format and locale that a spreadsheet saves."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Iterator, Sequence

from simon._utils.arrow import cast_to_text
from simon._utils.files import PathLike
from simon.columns.inference.training_set import MIN_EXAMPLES
from simon.columns.labels.registry import BUILTIN_LABELS, build_label_tree
from simon.errors import InputError
from simon.tables.opening import wrap_read_errors
from simon.tables.sources import read_table
from simon.tables.table import Table
from simon.training.examples import LabelledColumn

NO_LABEL = "none"
REQUIRED_FIELDS = ("labels", "column", "file")
_MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class SheetRow:
    """One row of a sheet: a column of a file, and its labels as typed."""

    file: Path
    column: str
    """The result of `format_column_title`."""
    labels: str

    def __str__(self) -> str:
        return f"column {self.column!r} of {self.file.name!r}"


def format_column_title(column_index: int, name: str) -> str:
    """Return a column's number and name as text that is neither a number nor a formula."""
    return sanitize_text(f"#{column_index + 1} {name[:_MAX_NAME_LENGTH]}")


def sanitize_text(text: str) -> str:
    """Return `text` on one line, without the control codes that a workbook cannot hold."""
    composed = unicodedata.normalize("NFC", text)
    return " ".join("".join(char if char.isprintable() else " " for char in composed).split())


def read_labelling_table(path: PathLike) -> Table:
    """Read a sheet or a labelled file. Labelling and training take no read options."""
    try:
        return read_table(path)
    except InputError as error:
        if not isinstance(error.__cause__, UnicodeDecodeError):
            raise
        raise InputError(f"{path}: is not UTF-8 text; save it again as CSV UTF-8") from error


def read_sheet(path: PathLike) -> Iterator[LabelledColumn]:
    """Yield the columns that the sheet at `path` labels, read from the files that it names.

    Rows with blank labels are skipped. A label that the sheet never uses is unknown for every
    column, not absent, because the sheet's author may not have considered it.

    Raises:
        InputError: If no row has labels, a label is misspelled, or a named column has changed.
    """
    rows = [row for row in read_rows(path) if row.labels]
    with wrap_read_errors(path):
        if not rows:
            raise InputError("no row has labels")
        labels = [_parse_labels(row) for row in rows]
        _check_spelling(rows, labels)
        used_labels = frozenset().union(*labels)
        unknown_labels = frozenset(BUILTIN_LABELS) - build_label_tree(
            sorted(used_labels)
        ).include_ancestors(used_labels)

        files: dict[Path, dict[int, tuple[SheetRow, frozenset[str]]]] = defaultdict(dict)
        for row, row_labels in zip(rows, labels):
            if (
                files[row.file].setdefault(_parse_column_index(row), (row, row_labels))[1]
                != row_labels
            ):
                raise InputError(f"{row} is in two rows with different labels")
        for file, columns in sorted(files.items()):
            table = read_labelling_table(file)
            for column_index, (row, row_labels) in sorted(columns.items()):
                _check_column_exists(row, column_index, table)
                cells = cast_to_text(table.columns[column_index]).fill_null("").to_pylist()
                name, origin = table.names[column_index], f"{file.parent.name} {file.name}"
                yield LabelledColumn(
                    name, cells, row_labels, unknown_labels, origin, Path(path).name
                )


def read_rows(path: PathLike) -> list[SheetRow]:
    """Return the rows of the sheet at `path`. Its columns may be reordered, and others added."""
    sheet = read_labelling_table(path)
    titles = [sanitize_text(name).lower() for name in sheet.names]
    fields = []
    for title in REQUIRED_FIELDS:
        if titles.count(title) != 1:
            raise InputError(
                f"{path}: a labelling sheet has one column titled {title!r}, "
                f"and this has {titles.count(title)}"
            )
        fields.append(cast_to_text(sheet.columns[titles.index(title)]).fill_null("").to_pylist())
    rows = []
    for labels, column, file in zip(*fields):
        if file.strip():
            rows.append(
                SheetRow((Path(path).parent / file.strip()).resolve(), column, labels.strip())
            )
        elif labels.strip():
            raise InputError(f"{path}: a row labelled {labels!r} names no file")
    return rows


def _parse_labels(row: SheetRow) -> frozenset[str]:
    """Split at commas, semicolons and line breaks, and normalize the names of built-in labels."""
    labels = set()
    for entry in filter(None, map(sanitize_text, re.split(r"[,;，；、|\n]", row.labels))):
        words = entry.lower().replace("-", "_").split()
        if "_".join(words) in (*BUILTIN_LABELS, NO_LABEL):
            labels.add("_".join(words))
        else:
            labels.update(words if all(word in BUILTIN_LABELS for word in words) else [entry])
    if not labels or (NO_LABEL in labels and len(labels) > 1):
        raise InputError(f"{row}: write some labels or {NO_LABEL!r}, not {row.labels!r}")
    return frozenset(labels - {NO_LABEL})


def _check_spelling(rows: Sequence[SheetRow], labels: Sequence[frozenset[str]]) -> None:
    """Raise on a rare custom label that is similar to a built-in or more frequent one."""
    label_counts = Counter(label for row_labels in labels for label in row_labels)
    for row, row_labels in zip(rows, labels):
        for label in sorted(
            name
            for name in row_labels
            if name not in BUILTIN_LABELS and label_counts[name] < MIN_EXAMPLES
        ):
            candidates = {
                name.lower(): name
                for name in [*label_counts, *BUILTIN_LABELS]
                if name in BUILTIN_LABELS or label_counts[name] > label_counts[label]
            }
            if matches := get_close_matches(label.lower(), candidates, n=1, cutoff=0.75):
                raise InputError(
                    f"{row}: {label!r} is not a label; did you mean {candidates[matches[0]]!r}? "
                    f"A new label with a similar name needs {MIN_EXAMPLES} rows"
                )


def _parse_column_index(row: SheetRow) -> int:
    number = re.match(r"\s*#([1-9]\d{0,8})\b", row.column)
    if not number:
        raise InputError(f"{row}: a column is given as #, its number and its name")
    return int(number[1]) - 1


def _check_column_exists(row: SheetRow, column_index: int, table: Table) -> None:
    names = table.names
    if column_index >= len(names) or format_column_title(
        column_index, names[column_index]
    ) != sanitize_text(row.column):
        raise InputError(f"{row} not found: the file or the row has changed since labelling")
