"""Column names for the formats in which each must be unique."""

from __future__ import annotations

from collections import Counter
from typing import Callable, Sequence


def make_names_unique(names: Sequence[str], key: Callable[[str], str] = str) -> list[str]:
    """Blank and repeated names as pandas reads them: `Unnamed: 2`, `total.1`."""
    filled = [name or f"Unnamed: {index}" for index, name in enumerate(names)]
    taken = set(map(key, filled))
    repeats: Counter[str] = Counter()
    unique = []
    for name in filled:
        unique_name = name
        while repeats[key(name)] and key(unique_name) in taken:
            unique_name = f"{name}.{repeats[key(name)]}"
            repeats[key(name)] += key(unique_name) in taken
        repeats[key(name)] += 1
        taken.add(key(unique_name))
        unique.append(unique_name)
    return unique
