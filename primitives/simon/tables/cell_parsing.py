"""Tests and conversions of single cells. This is the readers' only use of `simon.parsing`."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import TEXT, Column, cast_to_text
from simon.parsing.dates.candidates import guess_formats
from simon.parsing.missing import MISSING_MARKERS
from simon.parsing.numbers.shapes import NumberCells
from simon.parsing.text import normalize_values
from simon.parsing.units import CURRENCY_PATTERN

DECIMAL_MARKS = ".,"

_MISSING = frozenset(MISSING_MARKERS)


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def parse_numbers(cells: Column | Sequence[str], decimal_mark: str) -> np.ndarray:
    """The number in each of `cells` under `decimal_mark`, or NaN. `5 kg` and `10k` are NaN."""
    is_arrow = isinstance(cells, (pa.Array, pa.ChunkedArray))
    values = normalize_values(cast_to_text(cells) if is_arrow else pa.array(cells, TEXT))
    return NumberCells(values).compute_base_values(np.full(len(values), decimal_mark == ","))


def is_number(cell: str) -> bool:
    """Whether `cell` is a number under either decimal mark."""
    return _is_number_shape(re.sub("[0-9]", "1", cell))


def is_date_or_time(cell: str) -> bool:
    """Whether `cell` has the shape of a day or a time. A month, such as `Jan 2024`, does not."""
    return _is_date_shape(re.sub("[0-9]", "0", cell))


@lru_cache(maxsize=4096)
def _is_number_shape(shape: str) -> bool:
    return any(not np.isnan(parse_numbers([shape], mark)[0]) for mark in DECIMAL_MARKS)


@lru_cache(maxsize=4096)
def _is_date_shape(shape: str) -> bool:
    return any(re.search("%[dHI]", date_format) for date_format in guess_formats(shape))


def is_currency(symbol: str) -> bool:
    """Whether the number parser reads `symbol` as a currency."""
    return symbol != "ft" and bool(re.fullmatch(CURRENCY_PATTERN, symbol, re.IGNORECASE))
