"""The annotation of a column and of a table."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterator, Mapping

from simon._utils.files import PathLike, write_atomically
from simon.columns.labels.declared import (
    build_declared_spec,
    parse_declarations,
    serialize_declarations,
)
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.labels.spec import LabelSpec, build_custom_spec
from simon.columns.privacy.categories import PROTECTED_CATEGORIES, select_strongest_category
from simon.columns.privacy.redaction import redact_column, redact_reading
from simon.columns.serialization import (
    COLUMN_FIELDS,
    FORMAT_VERSION,
    migrate_v1_column,
    validate_column_fields,
    validate_table_fields,
)
from simon.errors import InputError
from simon.parsing.declarations import Declaration
from simon.parsing.formats import ColumnFormat, parse_dtype
from simon.tables.databases.constraints import ForeignKey, serialize_foreign_keys
from simon.tables.datasets import list_input_files
from simon.tables.options import ReadOptions
from simon.tables.reading import get_saved_options

if TYPE_CHECKING:
    import pandas as pd

_EDITABLE_FIELDS = (
    *("type", "labels", "format", "decimal_mark", "order", "missing"),
    *("unit", "century_start", "true_values", "false_values"),
    *("unique", "unique_by_chance", "missing_fraction", "levels", "allows_rare_levels"),
    *("scale", "observed_range", "code_width"),
)


class UnknownColumnError(InputError, KeyError):
    """A name that selects no column, or more than one."""

    __str__ = Exception.__str__


@dataclass(frozen=True)
class Misfit:
    """An invalid or mismatching cell."""

    row: int
    """Counted from 1, at the first row of data."""
    cell: str


@dataclass(frozen=True)
class ColumnAnnotation:
    """What one column means, and every decision that a cast needs."""

    name: str
    type: str
    """One of D3M's column types."""
    labels: tuple[str, ...]
    """The most specific first."""
    scores: Mapping[str, float]
    """The probability of each of `labels`."""
    reason: str
    """The evidence, in one line."""
    format: str | None = None
    """The strftime pattern of a date or time column."""
    other_format: str | None = None
    """A second pattern that matches as well, where day and month cannot be told apart."""
    decimal_mark: str | None = None
    """`.` or `,`. None if no cell has a mark, or if nothing shows what it means."""
    order: tuple[str, ...] | None = None
    """The levels of an ordinal column from low to high, where their order is known."""
    missing: tuple[str, ...] = ()
    """The markers of a missing value that the column holds, other than a blank."""
    misfit_count: int = 0
    """The number of invalid cells: those that a cast rejects."""
    misfits: tuple[Misfit, ...] = ()
    """The first 20 invalid cells."""
    unique: bool = False
    """Whether every row has a value and no two are written the same."""
    fixed: bool = False
    """Whether the user chose the type, so that a cast may drop a leading zero or a currency."""
    dtype: str | None = None
    """The Arrow type of the cast values. If it is None, a cast first completes the annotation."""
    unit: str | None = None
    """The currency, unit or percent sign that a cast removes from the cells."""
    zero_markers: tuple[str, ...] = ()
    """The cells that mean zero, such as the dash of an accounting format."""
    extra_formats: tuple[str, ...] = ()
    """Patterns for the cells that `format` does not match."""
    century_start: int | None = None
    """The first of the 100 years that a two-digit year can mean."""
    true_values: tuple[str, ...] = ()
    """The words for true, in any letter case. `1` always is."""
    false_values: tuple[str, ...] = ()
    """The words for false, in any letter case. `0` always is."""
    assumed: bool = False
    """Whether the table, not the column's cells, gave `decimal_mark` or the day-month order. The
    options of a cast then override it."""
    mismatch_count: int = 0
    """The number of cells that lack the label's form or range. A cast keeps them."""
    mismatches: tuple[Misfit, ...] = ()
    """The first 20 of those cells."""
    custom_labels: tuple[str, ...] = ()
    """Those of `labels` that a user defined."""
    declarations: tuple[Declaration, ...] = ()
    """Of the declared ones among `labels`. A cell that breaks one is invalid."""
    personal_data: str | None = None
    """`direct`, `sensitive` or `indirect`."""
    contains: Mapping[str, int] | None = None
    """For free text, the number of cells in which each personal label was found."""
    missing_fraction: float | None = None
    """The fraction of the cells that are blank or a usual missing marker."""
    unique_by_chance: bool | None = None
    """Whether a `unique` column is no key, so that a check allows duplicates."""
    levels: tuple[str, ...] | None = None
    """The values that a check allows."""
    allows_rare_levels: bool = False
    """Whether a check also allows a few rows whose values are not in `levels`."""
    scale: tuple[float, float] | None = None
    """The bounds that a check sets on the median magnitude of the nonzero numbers."""
    observed_range: tuple[float, float] | None = None
    """The minimum and maximum. A check looks for sentinels and extreme numbers outside them."""
    code_width: int | None = None
    """The number of digits of a code. A check rejects a shorter one."""

    @property
    def specs(self) -> list[LabelSpec]:
        """The spec of each of `labels`."""
        declared = {item.name: build_declared_spec(item) for item in self.declarations}
        return [
            declared[label]
            if label in declared
            else BUILTIN_LABELS[label]
            if label in BUILTIN_LABELS and label not in self.custom_labels
            else build_custom_spec(label)
            for label in self.labels
        ]

    @property
    def types(self) -> frozenset[str]:
        """`type`, and the D3M types that the labels give."""
        return frozenset([self.type, *(spec.type for spec in self.specs if spec.type)])

    @property
    def is_protected(self) -> bool:
        """Whether the column's cells are hidden unless `show_values` is true."""
        # A hand-written annotation, or one of format version 1, has only labels.
        categories = {self.personal_data, select_strongest_category(self.specs)}
        return not categories.isdisjoint(PROTECTED_CATEGORIES)

    def to_format(self) -> ColumnFormat:
        """The decisions as the parsers take them."""
        return ColumnFormat(
            dtype=parse_dtype(self.dtype) if self.dtype else None,
            missing=tuple(self.missing),
            is_fixed=self.fixed,
            decimal_mark=self.decimal_mark,
            unit=self.unit or ("%" if "percentage" in self.labels else None),
            zero_markers=tuple(self.zero_markers),
            date_pattern=self.format,
            alternative_pattern=self.other_format,
            extra_patterns=tuple(self.extra_formats),
            century_start=self.century_start,
            true_values=tuple(self.true_values),
            false_values=tuple(self.false_values),
            is_categorical=self.type == "categorical",
            order=tuple(self.order) if self.order and self.type == "categorical" else None,
            is_assumed=self.assumed,
            declarations=self.declarations,
        )

    def to_dict(self, *, show_values: bool = False) -> dict[str, Any]:
        """The fields as JSON values. Personal data is omitted unless `show_values` is true."""
        fields = {key: _to_json_value(getattr(self, key)) for key in COLUMN_FIELDS}
        fields["declarations"] = serialize_declarations(self.declarations)
        return fields if show_values else redact_column(fields, self.is_protected)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> ColumnAnnotation:
        """The inverse of `to_dict`. Only `name` and `type` are required."""
        fields: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value
            for key, value in validate_column_fields(1, dict(saved)).items()
        }
        for key in ("misfits", "mismatches"):
            fields[key] = tuple(Misfit(cell["row"], cell["cell"]) for cell in fields.get(key, ()))
        labels = fields.get("labels", ())
        declarations = parse_declarations(fields.get("declarations", {}))
        fields["declarations"] = tuple(item for item in declarations if item.name in labels)
        scores = {label: fields.get("scores", {}).get(label, 1.0) for label in labels}
        return cls(**{"reason": "", **fields, "labels": labels, "scores": scores})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state if "dtype" in state else migrate_v1_column(state))


def get_format_fields(format: ColumnFormat) -> dict[str, Any]:
    """The inverse of `ColumnAnnotation.to_format`, but for `dtype` and `order`."""
    return {
        "missing": format.missing,
        "fixed": format.is_fixed,
        "decimal_mark": format.decimal_mark,
        "unit": format.unit,
        "zero_markers": format.zero_markers,
        "format": format.date_pattern,
        "other_format": format.alternative_pattern,
        "extra_formats": format.extra_patterns,
        "century_start": format.century_start,
        "true_values": format.true_values,
        "false_values": format.false_values,
        "assumed": format.is_assumed,
        "declarations": format.declarations,
    }


@dataclass(frozen=True)
class TableAnnotation:
    """The annotations of a table's columns, by name or by index."""

    columns: tuple[ColumnAnnotation, ...]
    rows: int
    """The number of rows."""
    source: str | None = None
    """The path of the annotated file."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    """How the file was read."""
    table: str | None = None
    """The table's name in its database. Without one, no keys were inferred."""
    primary_key: tuple[str, ...] = ()
    """The names of the primary key's columns, if there is one."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    """Each has `columns`, the `table` and columns that it `references`, and an `orphan_count`."""
    not_null: tuple[str, ...] = ()
    """The columns declared NOT NULL, and the key columns that have no missing value."""

    def read_options(self, options: ReadOptions | None = None) -> ReadOptions:
        """`options`, with those that the user gave for the annotated file as defaults."""
        return (options or ReadOptions()).fill_defaults(get_saved_options(self.reading))

    def __getitem__(self, key: str | int) -> ColumnAnnotation:
        if isinstance(key, int):
            return self.columns[key]
        matches = [column for column in self.columns if column.name == key]
        if len(matches) != 1:
            cause = f"{len(matches)} columns are" if matches else "no column is"
            raise UnknownColumnError(f"{cause} named {key!r}; an index selects any column")
        return matches[0]

    def __contains__(self, name: object) -> bool:
        return any(column.name == name for column in self.columns)

    def __iter__(self) -> Iterator[ColumnAnnotation]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __str__(self) -> str:
        from simon.columns.rendering.text import render_text

        return render_text(self.to_dict())

    def __repr__(self) -> str:
        from simon.columns.rendering.text import render_text

        return render_text(self.to_dict(), max_columns=60)

    def _repr_html_(self) -> str:
        from simon.columns.rendering.html import PageSection, render_iframe

        return render_iframe([PageSection(self.to_dict())])

    def to_dict(self, *, show_values: bool = False) -> dict[str, Any]:
        """The annotation as JSON values.

        Args:
            show_values: Whether to include the cells and bounds of personal data, and the text of
                skipped rows.
        """
        keys = {
            "table": self.table,
            "primary_key": list(self.primary_key),
            "foreign_keys": serialize_foreign_keys(self.foreign_keys),
            "not_null": list(self.not_null),
        }
        return {
            "format_version": FORMAT_VERSION,
            "source": self.source,
            **({} if self.table is None and not (self.primary_key or self.not_null) else keys),
            "rows": self.rows,
            "columns": [column.to_dict(show_values=show_values) for column in self.columns],
            "reading": dict(self.reading) if show_values else redact_reading(self.reading),
        }

    @classmethod
    def from_dict(cls, saved: Any) -> TableAnnotation:
        """The inverse of `to_dict`, for any format version. Raises `InputError` if invalid."""
        fields = validate_table_fields(saved)
        columns = tuple(map(ColumnAnnotation.from_dict, fields.pop("columns")))
        return cls(columns, **fields)

    def edit(self, column: str | int, **changes: Any) -> TableAnnotation:
        """Change one column.

        Args:
            column: Its name or index.
            **changes: New values of `type`, `labels`, `format`, `decimal_mark`, `order`,
                `missing`, `unit`, `century_start`, `true_values` or `false_values`, or of a
                field that only a check reads, such as `unique`, `levels` or `scale`.

        Returns:
            A changed copy.

        Raises:
            InputError: The column, a field or a value is unknown.
        """
        old = self[column]
        new = _edit_column(old, changes)
        return replace(self, columns=tuple(new if item is old else item for item in self.columns))

    def save(self, path: PathLike, *, show_values: bool = False) -> None:
        """Write JSON that can be edited, loaded and applied to another table.

        Args:
            path: The file to write.
            show_values: As for `to_dict`.

        Raises:
            InputError: `path` cannot be written, or is the annotated file.
        """
        text = json.dumps(self.to_dict(show_values=show_values), ensure_ascii=False, indent=2)
        with write_atomically(path, list_input_files(self.source)) as temporary_path:
            temporary_path.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")

    @classmethod
    def load(cls, path: PathLike) -> TableAnnotation:
        """Read an annotation.

        Args:
            path: A file that `save` or `simon annotate --format json` wrote.

        Raises:
            InputError: The file is unreadable, invalid, or of a newer format version.
        """
        try:
            return cls.from_dict(json.loads(Path(path).read_bytes()))
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: is not the JSON annotation of one table: {error}") from error

    def to_frame(self) -> pd.DataFrame:
        """A pandas frame with one row for each column."""
        import pandas as pd

        return pd.DataFrame(self.to_dict(show_values=True)["columns"], columns=list(COLUMN_FIELDS))


def _to_json_value(value: Any) -> Any:
    if isinstance(value, Misfit):
        return {"row": value.row, "cell": value.cell}
    if isinstance(value, tuple):
        return list(map(_to_json_value, value))
    return dict(value) if isinstance(value, dict) else value


def _edit_column(column: ColumnAnnotation, changes: Mapping[str, Any]) -> ColumnAnnotation:
    for key in changes:
        if key not in _EDITABLE_FIELDS:
            raise InputError(f"cannot edit {key!r}; the fields are {', '.join(_EDITABLE_FIELDS)}")
    fields = {**column.to_dict(show_values=True), **changes}
    if changes.keys() & {"type", "labels", "format", "decimal_mark"}:
        fields.update(dtype=None, assumed=False)
    if changes.keys() & {"type", "labels", "decimal_mark"}:  # They change the parsed values.
        fields.update({key: changes.get(key) for key in ("scale", "observed_range", "code_width")})
    for key, qualifier in (("unique", "unique_by_chance"), ("levels", "allows_rare_levels")):
        if key in changes:
            fields[qualifier] = changes.get(qualifier, False)
    if "format" in changes:
        fields.update(other_format=None, extra_formats=())
        if changes["format"] and "type" not in changes and "time" not in column.labels:
            fields["type"] = "dateTime"
    if changes.get("order") and "type" not in changes:
        fields["type"] = "categorical"
    if fields["type"] != column.type and "labels" not in changes:
        fields["labels"] = ()
    new = ColumnAnnotation.from_dict(fields)
    if (new.type, new.labels) == (column.type, column.labels) and "type" not in changes:
        return new
    contained = [BUILTIN_LABELS[label] for label in new.contains or () if label in BUILTIN_LABELS]
    is_relabelled = "labels" in changes and new.labels != column.labels
    category = select_strongest_category([*new.specs, *contained])
    return replace(
        new,
        personal_data=category if is_relabelled else new.personal_data,
        scores=dict.fromkeys(new.labels, 1.0),
        reason="set by you",
        misfit_count=0,
        misfits=(),
        mismatch_count=0,
        mismatches=(),
        fixed=True,
    )
