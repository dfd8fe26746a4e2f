"""The categories of personal data."""

from __future__ import annotations

from typing import Iterable

from simon.columns.labels.spec import PERSONAL_DATA_CATEGORIES, LabelSpec

PROTECTED_CATEGORIES = ("direct", "sensitive")
"""The categories whose values are hidden unless `show_values` is true."""


def select_strongest_category(specs: Iterable[LabelSpec]) -> str | None:
    """Return the strongest `personal_data` among `specs`, or None if none has one."""
    return merge_categories(*(spec.personal_data for spec in specs))


def merge_categories(*categories: str | None) -> str | None:
    """Return the strongest of `categories`, or None if all are None."""
    return next((name for name in PERSONAL_DATA_CATEGORIES if name in categories), None)
