"""Encodes a document as a column with one sentence or line per cell."""

from __future__ import annotations

import re

import numpy as np

from simon.columns.features.paper import encode_characters
from simon.text.documents import Texts
from simon.text.options import CharacterSettings

_SEPARATORS = {"line": re.compile(r"\n"), "sentence": re.compile(r"(?<=[.!?])\s|\n\s*\n")}


def split_cells(text: str, settings: CharacterSettings) -> list[str]:
    """The first `max_cells` cells of `text`, truncated to `max_len`; `['']` if it is empty."""
    cells = filter(
        None, (" ".join(cell.split()) for cell in _SEPARATORS[settings.cell].split(text))
    )
    return [cell[: settings.max_len] for cell in cells][: settings.max_cells] or [""]


def encode_cells(texts: Texts, settings: CharacterSettings) -> np.ndarray:
    """Network inputs: a cell-by-character matrix (`paper`) or a byte sequence (`fast`)."""
    columns = [
        split_cells(text.encode(errors="replace").decode(), settings)
        for text in texts.join_fields()
    ]
    if settings.network == "fast":
        width = settings.max_cells * settings.max_len
        sequences = np.array(["\n".join(cells).encode() for cells in columns], f"S{width}")
        return sequences.view(np.uint8).reshape(len(columns), width)
    # As with a table's column, a short document is padded with its own cells.
    rows = np.arange(settings.max_cells)
    return np.stack(
        [encode_characters(cells, settings.max_len)[rows % len(cells)] for cells in columns]
    )
