"""A label that a user declares, and the test of a cell against it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import Any, Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, match_pattern, to_numpy_mask

DECLARATION_KEYS = ("pattern", "values", "checksum", "parent", "personal_data")
"""The keys of a label's table, in a label file, a saved annotation and a model's manifest."""


@dataclass(frozen=True)
class Declaration:
    """A cell is valid if it passes each of `pattern`, `values` and `checksum` that is set."""

    name: str
    pattern: str | None = None
    """An RE2 pattern that the trimmed cell matches in full, case-sensitively."""
    values: tuple[str, ...] | None = None
    """The trimmed cells that are allowed."""
    checksum: str | None = None
    """A python-stdnum format."""
    parent: str | None = None
    personal_data: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The keys that are set, as JSON values."""
        fields = {key: value for key in DECLARATION_KEYS if (value := getattr(self, key))}
        return {**fields, "values": list(self.values)} if self.values else fields

    def match_cells(self, cells: pa.Array) -> np.ndarray:
        """The mask of the valid ones among the raw `TEXT` cells."""
        trimmed = pc.utf8_trim_whitespace(cells)
        mask = np.ones(len(cells), bool)
        if self.values:
            mask &= to_numpy_mask(pc.is_in(trimmed, pa.array(self.values, TEXT)))
        if self.pattern:
            mask &= match_pattern(trimmed, self.pattern)
        if self.checksum:
            mask[mask] = list(map(load_checksum(self.checksum), trimmed.filter(mask).to_pylist()))
        return mask


def match_declarations(cells: pa.Array, declarations: Sequence[Declaration]) -> np.ndarray:
    """The mask of the `cells` that are valid under all of `declarations`."""
    mask = np.ones(len(cells), bool)
    for declaration in declarations:
        mask[mask] = declaration.match_cells(cells.filter(mask))
    return mask


@lru_cache(maxsize=None)
def load_checksum(format_name: str) -> Callable[[str], bool]:
    """The test of a python-stdnum format such as `gb.nhs`.

    Raises:
        LookupError: If python-stdnum has no format `format_name`.
    """
    # python-stdnum appends an underscore to the names that are Python keywords.
    module_name = re.sub(r"\b(in|is|if)\b", r"\1_", format_name)
    is_valid = None
    if re.fullmatch(r"[a-z]\w*(\.[a-z]\w*)?", module_name):
        try:
            is_valid = import_module(f"stdnum.{module_name}").is_valid
        except (ModuleNotFoundError, AttributeError):
            is_valid = None
    if is_valid is None:
        raise LookupError(f"python-stdnum has no format {format_name!r}")

    def check_value(value: str) -> bool:
        try:
            return bool(is_valid(value))
        except (ValueError, LookupError, TypeError):  # Some formats raise on unexpected characters.
            return False

    return check_value
