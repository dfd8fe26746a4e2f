"""The markers of a missing value."""

from __future__ import annotations

from typing import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, get_byte_lengths, match_pattern, to_numpy_mask
from simon.parsing.text import normalize_values

MISSING_MARKERS = (
    *("", "-", "--", "---", "–", "—", ".", "..", "...", "?", "??", "\\n", "<na>", "<null>"),
    *("na", "n/a", "n.a.", "n.a", "#n/a", "nan", "nat", "null", "(null)", "none", "nil"),
    *("missing", "unknown", "undefined", "not available", "no data", "(blank)"),
    *("#value!", "#div/0!", "#ref!", "#num!", "#null!", "#nv", "#n/d", "#n/b"),
    *("n/d", "n.d.", "s/d", "s/i", "sin datos", "sem dados", "k.a.", "k. a.", "n.v.t.", "nvt"),
)
"""Normalized. Frozen, because the statistics that stored models read exclude exactly these."""

WORD_MARKERS = frozenset(
    ["na", "nan", "nat", "none", "nil", "null", "missing", "unknown", "undefined", "nvt", "-", "--"]
)
"""Markers among numbers or dates that may be values among words: `NA` is also Namibia."""

_MARKER_ARRAY = pa.array(MISSING_MARKERS, TEXT)
_MAX_MARKER_LENGTH = max(len(marker.encode()) for marker in MISSING_MARKERS)


def match_missing(values: pa.Array, among: np.ndarray | bool = True) -> np.ndarray:
    """The mask of the normalized `values` in `MISSING_MARKERS`, within the mask `among`."""
    is_missing = among & (get_byte_lengths(values) <= _MAX_MARKER_LENGTH)
    if is_missing.any():
        is_missing[is_missing] = to_numpy_mask(pc.is_in(values.filter(is_missing), _MARKER_ARRAY))
    return np.asarray(is_missing)


def match_listed_markers(cells: pa.Array, markers: Sequence[str]) -> np.ndarray:
    """The mask of the blank `cells` and of `markers`.

    Letter case matters only for `WORD_MARKERS`, so that `NaN` can be missing beside the name `Nan`.
    """
    if not markers:
        return (get_byte_lengths(cells) == 0) | to_numpy_mask(pc.utf8_is_space(cells))
    trimmed = [marker.strip() for marker in markers]
    caseless = [marker.lower() for marker in trimmed if marker.lower() not in WORD_MARKERS]
    is_listed = pc.or_(
        pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(["", *trimmed], TEXT)),
        pc.is_in(normalize_values(cells), pa.array(caseless, TEXT)),
    )
    return to_numpy_mask(is_listed)


def match_zero_dates(values: pa.Array) -> np.ndarray:
    """The mask of the `values` such as `0000-00-00`, with which databases write a missing date."""
    mask = to_numpy_mask(pc.starts_with(values, "00")).copy()
    if mask.any():
        pattern = r"0+[-/.]?00[-/.]?00+([ tT][0:.]+[zZ]?)?"
        mask[mask] = match_pattern(values.filter(mask), pattern)
    return mask
