"""Reads the word vectors of a spaCy pipeline, without spaCy and without running its code."""

from __future__ import annotations

import json
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from typing import Iterable, Iterator

import numpy as np

from simon.errors import InputError, require_extra

_MULTIPLIER = np.uint64(0xC6A4A7935BD1E995)
_SHIFT = np.uint64(47)


def read_spacy_table(directory: Path) -> tuple[dict[str, int], np.ndarray]:
    """Read the vector table of the spaCy pipeline in or below `directory`.

    Returns:
        The first row of each lower-case word in ascending order, and the memory-mapped table,
        whose rows are sorted by descending frequency.

    Raises:
        InputError: `directory` contains no pipeline or several, or the files are malformed.
    """
    with require_extra("vectors"):
        import msgpack

    paths = sorted({path.resolve().parent for path in directory.glob("**/vocab/key2row")})
    if len(paths) != 1:
        raise InputError(f"{directory}: expected one spaCy pipeline, found {len(paths)}")
    try:
        rows_by_hash = msgpack.unpackb((paths[0] / "key2row").read_bytes(), strict_map_key=False)
        spellings = dict(_hash_strings(json.loads((paths[0] / "strings.json").read_bytes())))
        table = np.load(paths[0] / "vectors", mmap_mode="r", allow_pickle=False)
        rows: dict[str, int] = {}
        for key, row in sorted(rows_by_hash.items(), key=itemgetter(1)):
            if key in spellings:
                rows.setdefault(spellings[key].lower(), row)
        if table.ndim != 2 or not all(0 <= row < len(table) for row in rows.values()):
            raise ValueError(f"the table's shape {table.shape} does not match key2row")
    except (OSError, EOFError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{directory}: not spaCy vectors: {error!s:.100}") from error
    return rows, table


def _hash_strings(strings: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Pair each string with its MurmurHash64A at seed 1, as in `spacy.strings.hash_string`."""
    groups = defaultdict(list)
    for string in strings:
        groups[len(string.encode())].append(string)
    for length, group in groups.items():
        padded = np.array([string.encode() for string in group], f"S{length // 8 * 8 + 8}")
        *blocks, tail = padded.view("<u8").reshape(len(group), -1).T
        digests = np.full(len(group), length, np.uint64) * _MULTIPLIER ^ np.uint64(1)
        for block in blocks:
            digests = (digests ^ _mix_bits(block * _MULTIPLIER) * _MULTIPLIER) * _MULTIPLIER
        if length % 8:
            digests = (digests ^ tail) * _MULTIPLIER
        yield from zip(_mix_bits(_mix_bits(digests) * _MULTIPLIER).tolist(), group)


def _mix_bits(values: np.ndarray) -> np.ndarray:
    return values ^ values >> _SHIFT
