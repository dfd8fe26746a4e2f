"""The document type, and conversion and validation of user input."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from numbers import Number
from typing import Any, Iterable, Mapping, Sequence
from unicodedata import normalize

from simon._utils.nulls import is_null
from simon.errors import InputError

LABEL_SEPARATOR = "|"
UNNAMED_FIELD = ""
"""The field of a document that was given as a plain string."""


@dataclass(frozen=True)
class Document:
    """Named text fields, with labels if they are known."""

    id: str
    fields: Mapping[str, str]
    labels: tuple[str, ...] | None = None
    location: str = field(default="", compare=False)
    """The file and line or row, for error messages."""

    def make_error(self, cause: str) -> InputError:
        return InputError(f"{self.location or f'document {self.id}'}: {cause}")


def to_documents(items: Any, labels: Iterable[Any] | None = None) -> list[Document]:
    """Convert strings, mappings of fields or a data frame's rows, with optional `labels`."""
    if hasattr(items, "iloc") and items.ndim == 2:
        for name in items.columns[items.columns.duplicated()]:
            raise InputError(f"two columns are named {name!r}")
        items = items.astype(object).where(items.notna(), None).to_dict("records")
    if isinstance(items, (str, bytes, os.PathLike, Mapping)) or not isinstance(items, Iterable):
        raise InputError(f"expected a list of documents, not a {type(items).__name__}")
    documents = [_to_document(item, number) for number, item in enumerate(items, 1)]
    if labels is None:
        return documents
    if getattr(labels, "ndim", 1) > 1:
        raise InputError("`labels` is a matrix; pass a label or a list of labels per document")
    entries = list(labels)
    if len(entries) != len(documents):
        raise InputError(
            f"`labels` must have one entry per document: len(documents)={len(documents)}, "
            f"len(labels)={len(entries)}"
        )
    return [
        replace(document, labels=to_labels(entry, document.location))
        for document, entry in zip(documents, entries)
    ]


def to_fields(fields: Mapping[Any, Any], location: str) -> dict[str, str]:
    return {str(name): _to_text(value, name, location) for name, value in fields.items()}


def to_labels(entry: Any, location: str) -> tuple[str, ...]:
    """Convert a label or a list of labels to distinct strings."""
    is_list = isinstance(entry, Iterable) and not isinstance(entry, (str, Mapping))
    labels = list(entry) if is_list else [entry]
    for label in labels:
        if is_null(label) or isinstance(label, (list, Mapping)) or not str(label).strip():
            raise InputError(f"{location}: {label!r} is not a label")
    return tuple(dict.fromkeys(map(str, labels)))


def normalize_labels(labels: Iterable[str]) -> tuple[str, ...]:
    """Distinct labels in Unicode NFC, with whitespace collapsed."""
    return tuple(dict.fromkeys(" ".join(normalize("NFC", label).split()) for label in labels))


def split_labels(cell: str) -> tuple[str, ...]:
    """The labels in a table cell, which are separated by `LABEL_SEPARATOR`."""
    return normalize_labels(filter(str.strip, cell.split(LABEL_SEPARATOR)))


def select_fields(documents: Sequence[Document]) -> list[str]:
    """The default training fields: all but the id and copies of the label."""

    def is_label(name: str) -> bool:
        return all((document.fields.get(name),) == document.labels for document in documents)

    names = list(dict.fromkeys(name for document in documents for name in document.fields))
    return [name for name in names if name.lower() != "id" and not is_label(name)] or names


def collect_texts(documents: Sequence[Document], names: Sequence[str]) -> Texts:
    """Collect the fields `names`. Raises `InputError` if a document lacks one."""
    columns: dict[str, list[str]] = {name: [] for name in names}
    for document in documents:
        fields = document.fields
        # An unnamed field matches a single field of any name.
        if len(fields) == len(names) == 1 and (UNNAMED_FIELD in fields or UNNAMED_FIELD in columns):
            fields = dict(zip(names, fields.values()))
        for name, column in columns.items():
            if name not in fields:
                actual = ", ".join(repr(key) for key in fields if key) or "no named field"
                expected = f"the field {name!r} is missing" if name else "one text is expected"
                raise document.make_error(f"{expected}; the document has {actual}")
            column.append(normalize("NFC", fields[name]))
    return Texts(columns)


@dataclass(frozen=True)
class Texts:
    """Documents in columnar form: a list of texts per field."""

    fields: Mapping[str, Sequence[str]]

    def __len__(self) -> int:
        return len(next(iter(self.fields.values())))

    def take(self, rows: Sequence[int] | Any) -> Texts:
        return Texts({name: [texts[row] for row in rows] for name, texts in self.fields.items()})

    def join_fields(self, names: Iterable[str] | None = None) -> list[str]:
        """One text per document: the fields `names` (default: all), joined by newlines."""
        return list(map("\n".join, zip(*(self.fields[name] for name in names or self.fields))))


def _to_document(item: Any, number: int) -> Document:
    if isinstance(item, Document):
        return item
    location = f"document {number}"
    fields = item if isinstance(item, Mapping) else {UNNAMED_FIELD: item}
    return Document(str(number), to_fields(fields, location), location=location)


def _to_text(value: Any, name: Any, location: str) -> str:
    if isinstance(value, str):
        return value
    if is_null(value):
        return ""
    if isinstance(value, Number) or hasattr(value, "isoformat"):
        return str(value)
    subject = f"the field {name!r}" if name else "the document"
    raise InputError(f"{location}: {subject} is a {type(value).__name__}, not text")
