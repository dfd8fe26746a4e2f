"""The words that dates are written with.

`words.tsv` holds the names of months and weekdays, mostly from the Unicode CLDR. A line has
the kind, the form and the language, then the names in order, with `|` between spellings of one.
"""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from simon.parsing.text import casefold_and_strip_accents

WORD = r"[^\W\d_]+(?:-feira)?"
ORDINAL_ENDING = r"(?:st|nd|rd|th|er|[º°ª])"
BEFORE_NOON = r"a\.?\s?m\.?|上午|午前|오전"
AFTER_NOON = r"p\.?\s?m\.?|下午|午後|오후"

ZONE_HOURS = {
    **{"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3},
    # North America's, as e-mail dates define them.
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}


class NameList(NamedTuple):
    """The twelve months, or the seven days from Monday, in one language."""

    kind: str
    """`month` or `weekday`."""
    form: str
    """`full` or `short`."""
    language: str
    names: tuple[tuple[str, ...], ...]


@lru_cache(maxsize=None)
def load_name_lists() -> tuple[NameList, ...]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    return tuple(
        NameList(kind, form, language, tuple(tuple(name.split("|")) for name in names))
        for kind, form, language, *names in (line.split("\t") for line in lines)
    )


@lru_cache(maxsize=None)
def get_numbers_by_name(kind: str, form: str | None = None) -> dict[str, int]:
    """Each folded name of a kind, in any language, with its number from 1."""
    return {
        casefold_and_strip_accents(spelling): number
        for names in load_name_lists()
        if names.kind == kind and form in (None, names.form)
        for number, spellings in enumerate(names.names, start=1)
        for spelling in spellings
    }
