"""Corruptions of clean cells: missing markers, invalid cells, sentinels and letter case."""

from __future__ import annotations

from typing import Sequence

from simon.columns.labels.spec import LabelSpec
from simon.training.synthetic.random_source import RandomSource

_MISSING = {"": 30, "NA": 4, "N/A": 3, "null": 3, "NaN": 2, "?": 2, "-": 2, "None": 1, "#N/A": 0.5}
_INVALID_WORDS = (
    "unknown",
    "see note",
    "TBD",
    "error",
    "total",
    "#REF!",
    "x",
    "*",
    "n.d.",
    "pending",
)
_INVALID_NUMBERS = ("0", "1", "99", "12345", "3.5", "2019", "-1", "4/5/2020", "ann@example.org")
_SENTINELS = ("-999", "-9999", "9999", "999", "0", "-1", "99999")
_SUPPRESSION_MARKERS = ("*", "**", "s", "x", "(D)", "<5", "<LOD", "suppressed", "NR", "n.v.", ":")


def sample_missing_cells(rng: RandomSource, count: int) -> list[str]:
    return rng.choose_many(
        [rng.choose_weighted(_MISSING) for _ in range(rng.choose(1, 1, 1, 1, 2, 4))], count
    )


def sample_missing_count(rng: RandomSource, row_count: int, is_key: bool) -> int:
    """The number of missing cells among `row_count`. Keys rarely have any."""
    if not rng.bernoulli(0.05 if is_key else 0.3):
        return 0
    return int(
        row_count * (rng.uniform(0.3, 0.9) if rng.bernoulli(0.2) else rng.log_uniform(0.005, 0.3))
    )


def sample_invalid_cells(rng: RandomSource, cells: Sequence[str]) -> list[str]:
    """Cells of another type, too few to change the labels of a column of `cells`."""
    if sum(map(bool, cells)) < 40:
        return []
    # Another number would change the labels of a column of ratings or flags.
    are_few_numbers = len(set(cells)) < 20 and any(cell[:1].isdigit() for cell in set(cells))
    variants = _INVALID_WORDS if are_few_numbers or rng.bernoulli(0.5) else _INVALID_NUMBERS
    return rng.choose_many(variants, rng.log_randint(1, max(1, len(cells) // 150)))


def vary_case(rng: RandomSource, cells: list[str]) -> list[str]:
    """`cells` in one letter case, or unchanged."""
    convert = rng.choose_weighted(
        {str: 10, _capitalize_first: 4, str.title: 3, str.upper: 3, str.lower: 1}
    )
    return list(map(convert, cells))


def _capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def corrupt_cells(
    rng: RandomSource, cells: list[str], specs: Sequence[LabelSpec], missing_count: int
) -> list[str]:
    """`cells` with missing and invalid cells inserted, so that the labels in `specs` still hold."""
    inserted = sample_missing_cells(rng, missing_count)
    row_count = len(cells)
    if rng.bernoulli(0.2) and all(spec.type != "unknown" for spec in specs):
        inserted += sample_invalid_cells(rng, cells)
    is_coordinate = any(spec.value_range and "location" in spec.roles for spec in specs)
    if is_coordinate and row_count > 15 and rng.bernoulli(0.06):
        inserted += [rng.choice(_SENTINELS)] * rng.log_randint(1, row_count // 10)
    is_numeric = any(spec.parser == "number" for spec in specs)
    if is_numeric and len(set(cells)) > 12 and rng.bernoulli(0.05):
        inserted += [rng.choice(_SUPPRESSION_MARKERS)] * rng.log_randint(1, row_count)
    if not inserted:
        return cells
    clean, corrupt = iter(cells), iter(inserted)
    is_clean = rng.np.permutation(row_count + len(inserted)) < row_count
    return [next(clean) if flag else next(corrupt) for flag in is_clean.tolist()]
