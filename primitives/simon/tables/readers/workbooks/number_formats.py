"""The number formats that change a cell's meaning: currencies, percentages and digit masks."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from simon.tables.cell_parsing import is_currency

# ECMA-376 defines these by number, and a workbook need not spell them out.
BUILT_IN_FORMATS = {9: "0%", 10: "0.00%", **dict.fromkeys((5, 6, 7, 8, 42, 44), "$0")}

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|.', re.DOTALL | re.IGNORECASE)
_UPPER_BOUND = re.compile(r"\[<=(\d+)\]")


class NumberFormat(NamedTuple):
    unit: str = ""
    """A currency or a percent sign."""
    masks: tuple[tuple[float, tuple[str | None, ...]], ...] = ()
    """For codes such as `00000`: an upper bound, and the literals, with None for each digit."""

    def format_number(self, number: float) -> str | None:
        """`number` with all its digits and this format's meaning, or None if that adds none."""
        if self.unit:
            value = Decimal(repr(abs(number))).scaleb(2 if self.unit == "%" else 0)
            sign = "-" * (number < 0)
            if self.unit == "%":
                return f"{sign}{value:f}%"
            return (
                f"{sign}{value:f} {self.unit}"
                if self.unit[0].isalpha()
                else f"{sign}{self.unit}{value:f}"
            )
        mask = next((mask for bound, mask in self.masks if number <= bound), None)
        if mask is None or not isinstance(number, int) or number < 0:
            return None
        digits = str(number).zfill(mask.count(None))
        surplus = len(digits) - mask.count(None) + 1
        parts = iter([digits[:surplus], *digits[surplus:]])
        return "".join(next(parts) if literal is None else literal for literal in mask)


@lru_cache(maxsize=1024)
def parse_number_format(code: str) -> NumberFormat | None:
    """The meaning of the Excel format `code`, or None if it only affects the display."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    tokens = sections[0]
    if "%" in tokens:
        return NumberFormat("%")
    text = "".join(filter(None, map(_get_literal, tokens))).strip(" \u00a0()+-")
    if text and not re.search(r"[\d%]", text) and is_currency(text):
        return NumberFormat(text)
    bound = next(filter(None, map(_UPPER_BOUND.fullmatch, tokens)), None)
    bounds = [float(bound[1]), float("inf")] if bound else [float("inf")]
    masks = tuple((limit, _parse_mask(section)) for limit, section in zip(bounds, sections))
    return NumberFormat(masks=masks) if all(mask for _, mask in masks) else None


def _get_literal(token: str) -> str | None:
    """The text that `token` displays, or None if it is part of the number."""
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    if token[0] in '"\\':
        return token[1:].rstrip('"')
    return None if token in "0#?.,/@Ee" or token.lower() == "general" else token


def _parse_mask(tokens: list[str]) -> tuple[str | None, ...]:
    """The mask of a section of zeros and literals, such as `000-00-0000`, or else an empty one."""
    literals = list(map(_get_literal, tokens))
    placeholders = [token for token, literal in zip(tokens, literals) if literal is None]
    is_mask = len(placeholders) > 1 and set(placeholders) == {"0"}
    # A trailing literal is a unit, as in `00 "kg"`, and a leading plus is a sign.
    visible = [literal for literal in literals if literal is None or literal.strip()]
    return tuple(literals) if is_mask and visible[-1] is None and visible[0] != "+" else ()
