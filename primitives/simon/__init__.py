"""SIMON tells what each column of a table means."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simon.errors import SimonError

if TYPE_CHECKING:
    from simon.api import (
        annotate,
        annotate_database,
        annotate_many,
        cast,
        check,
        embed,
        report,
        save_dataset,
        schema,
    )
    from simon.columns.casting import CastError, CastWarning
    from simon.columns.classifier import ColumnClassifier
    from simon.columns.results import ColumnAnnotation, TableAnnotation
    from simon.text.classifier import TextClassifier

__version__ = "0.1.0"
__all__ = [
    "CastError",
    "CastWarning",
    "ColumnAnnotation",
    "ColumnClassifier",
    "SimonError",
    "TableAnnotation",
    "TextClassifier",
    "annotate",
    "annotate_database",
    "annotate_many",
    "cast",
    "check",
    "embed",
    "report",
    "save_dataset",
    "schema",
]

# Imported on first use, so that a command pays only for the libraries that it needs.
_LAZY_IMPORTS = {
    "CastError": "simon.columns.casting",
    "CastWarning": "simon.columns.casting",
    "ColumnAnnotation": "simon.columns.results",
    "ColumnClassifier": "simon.columns.classifier",
    "TableAnnotation": "simon.columns.results",
    "TextClassifier": "simon.text.classifier",
    "annotate": "simon.api",
    "annotate_many": "simon.api",
    "annotate_database": "simon.api",
    "cast": "simon.api",
    "check": "simon.api",
    "embed": "simon.api",
    "report": "simon.api",
    "save_dataset": "simon.api",
    "schema": "simon.api",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_IMPORTS:
        raise AttributeError(f"module 'simon' has no attribute {name!r}")
    return getattr(import_module(_LAZY_IMPORTS[name]), name)


def __dir__() -> list[str]:
    return __all__
