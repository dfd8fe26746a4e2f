"""The grammar of numbers, applied once for each shape.

A shape is a cell with each digit replaced by 9, except a 0 that starts a run of digits. A million
numbers have a few dozen shapes, so Python can afford to analyze each one.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import (
    TEXT,
    build_text_array,
    concat_text,
    get_byte_lengths,
    get_string_buffers,
    match_pattern,
)
from simon.parsing.text import NON_ASCII_DIGITS, to_ascii_digits
from simon.parsing.units import CURRENCY_PATTERN, may_be_suffix, split_suffix

# The flags of a shape. Stored models depend on the low byte, which `to_base_flags` extracts.
PLAIN = 1  # It needs no canonicalization.
POINT = 2  # It is a number if the decimal mark is a point.
COMMA = 4  # It is a number if the decimal mark is a comma.
NEGATIVE = 8
CURRENCY = 16
PERCENT = 32
ZERO_PADDED = 64  # Digits alone, with a zero in front.
DIGITS = 128  # Digits alone, perhaps with a sign.
AMBIGUOUS = 1 << 8  # Its value depends on the decimal mark, as in 1,234.
LEADING_ZERO = 1 << 9
PLUS = 1 << 10
BRACKETS = 1 << 11
EXPONENT = 1 << 12
LONG = 1 << 13  # A float64 may not hold all its digits, or its exponent.
SUFFIX = 1 << 14  # It has a physical unit or a multiplier.
EXTENDED = 1 << 15  # The first release did not read it as a number.

MARK_FLAGS = {".": POINT, ",": COMMA}
EITHER_MARK = POINT | COMMA

_SPACES = " \u00a0\u202f\u2009"
_EXPONENT = r"(?:e[-+]?[0-9]+)?"
_BODY = rf"[.,]?[0-9](?:[0-9.,'’{_SPACES}]*[0-9])?{_EXPONENT}"
_SIGN, _GAP = "[-+−–]?", f"[{_SPACES}]*"
_NUMBER = (
    rf"(?P<before>\(?{_SIGN}{_GAP}(?P<symbol>%|{CURRENCY_PATTERN})?{_GAP}\(?{_SIGN}{_GAP})"
    rf"(?P<body>{_BODY})"
    r"(?P<no_cents>\.?,[-–—]{1,2}|\.[-–—]{1,2})?"
    rf"(?P<after>\.?[-)]?{_GAP}(?P<unit>%|{CURRENCY_PATTERN})?\)?-?)"
)
_INFINITY = "[-+]?inf(?:inity)?"
_ACCOUNTING_ZERO = rf"({CURRENCY_PATTERN}){_GAP}[-–]|[-–]{_GAP}({CURRENCY_PATTERN})"
# A superset of all numbers, with which Arrow discards most shapes of words.
_CANDIDATE = (
    rf"(?i:[^0-9]{{0,12}}{_BODY}[^0-9]{{0,14}}9?|{_INFINITY}|{_ACCOUNTING_ZERO})"
    rf"|.{{0,6}}[{NON_ASCII_DIGITS}].{{0,30}}"
)


def _compile_body(mark: str, grouping: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}([{grouping}'’{_SPACES}])(?:\d{{3}}\1)*\d{{3}}"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    return re.compile(rf"(?:\d*|{thousands}{lakhs})(?:[{mark}]\d+)?{_EXPONENT}", re.IGNORECASE)


_POINT_BODY, _COMMA_BODY = _compile_body(".", ","), _compile_body(",", ".")
_PLAIN = re.compile(rf"[-+]?(?:\d+\.?\d*|\.\d+){_EXPONENT}|{_INFINITY}", re.ASCII | re.IGNORECASE)
_NUMBER_PARTS = re.compile(_NUMBER, re.IGNORECASE)
_ZERO_PARTS = re.compile(_ACCOUNTING_ZERO, re.IGNORECASE)
_SUFFIX_PARTS = re.compile(rf"(.*?[0-9]){_GAP}([^0-9)\s.,][^0-9)]*9?)(\)?)")
_MAX_LENGTH = 400  # Characters; a float64 ends at 309 digits.
_MAX_UNFILTERED_SHAPES = 200
_MIN_ARITHMETIC_VALUES = 2000
_KEEP_BYTE = 0xFF


class NumberShape(NamedTuple):
    flags: int = 0
    start: int = 0
    """The byte offset of `body`."""
    body: str = ""
    """The digits, with their marks and exponent."""
    unit: str | None = None
    scale: int = 0
    """The power of ten that a percent sign or a multiplier applies."""
    fraction_length: int = 0
    """The number of digits after a final point."""
    has_leading_unit: bool = False


_NOT_A_NUMBER = NumberShape()


class NumberCells:
    """Trimmed cells, grouped by shape."""

    def __init__(self, values: pa.Array) -> None:
        if (is_long := get_byte_lengths(values) > _MAX_LENGTH).any():
            values = pc.if_else(is_long, pa.scalar("", TEXT), values)
        self.values = values
        self._texts, self.shape_ids = _group_plain_shapes(values) or _group_shapes(values)
        self.shapes = list(map(_analyze_shape, self._texts))
        self.flags = self.broadcast([shape.flags for shape in self.shapes], np.uint16)

    def broadcast(self, by_shape: list, dtype: type = np.int64) -> np.ndarray:
        """One item for each of `shapes`, repeated for each cell of that shape."""
        return np.array(by_shape, dtype).take(self.shape_ids)

    def canonicalize(self, mask: np.ndarray, mark: str) -> pa.Array:
        """The cells in `mask` in canonical form, with every digit and without `scale`.

        They must be numbers under `mark`. `(1.234,50 €)` becomes `-1234.50`.
        """
        is_all = mask.all()
        values, flags = (
            (self.values, self.flags) if is_all else (self.values.filter(mask), self.flags[mask])
        )
        if not len(values) or (flags & (PLAIN if mark == "." else DIGITS)).all():
            return values
        shape_ids = self.shape_ids if is_all else self.shape_ids[mask]
        templates = [_build_template(text, mark) for text in self._texts]
        template = get_string_buffers(pa.array(templates, pa.large_binary()).take(shape_ids))[0]
        data = np.where(template == _KEEP_BYTE, get_string_buffers(values)[0], template)
        lengths = np.array([len(item) - item.count(0) for item in templates]).take(shape_ids)
        digits = build_text_array(data[template > 0], np.append(0, lengths.cumsum()))
        if not (is_negative := flags & NEGATIVE > 0).any():
            return digits
        return concat_text(pa.array(["", "-"], TEXT).take(is_negative.view(np.int8)), digits)

    def compute_base_values(self, has_decimal_comma: np.ndarray) -> np.ndarray:
        """Each cell's number as written, or NaN, for the statistics that networks read."""
        base_flags = to_base_flags(self.flags)
        numbers = np.full(len(base_flags), np.nan)
        is_plain = base_flags & np.where(has_decimal_comma, DIGITS, PLAIN) > 0
        is_point = ~has_decimal_comma & (base_flags & POINT > 0)
        is_comma = has_decimal_comma & (base_flags & COMMA > 0)
        for mark, mask in (
            (".", is_plain & (is_point | is_comma)),
            (".", is_point & ~is_plain),
            (",", is_comma & ~is_plain),
        ):
            if mask.any():
                numbers[mask] = self.canonicalize(mask, mark).cast(pa.float64()).to_numpy()
        return numbers


def to_base_flags(flags: np.ndarray) -> np.ndarray:
    return (flags * (flags < EXTENDED)).astype(np.uint8)


def _group_plain_shapes(values: pa.Array) -> tuple[list[str], np.ndarray] | None:
    """`_group_shapes` without hashing, if each value is digits with at most a minus and a point."""
    data, offsets = get_string_buffers(values)
    if len(values) < _MIN_ARITHMETIC_VALUES or not len(data):
        return None
    if data.max() > ord("9") or data.min() < ord("-"):
        return None
    starts, lengths = offsets[:-1], offsets[1:] - offsets[:-1]
    is_negative = (data.take(starts, mode="clip") == ord("-")) & (lengths > 0)
    is_point = data == ord(".")
    points = is_point.nonzero()[0]
    if lengths.max() > 31 or np.count_nonzero(data < ord("0")) != len(points) + is_negative.sum():
        return None
    point_offsets = np.zeros(len(starts), np.int64)
    if len(points) == len(starts) and ((points >= starts) & (points < offsets[1:])).all():
        point_offsets = points - starts + 1
    elif len(points):
        owners = offsets.searchsorted(points, "right") - 1
        if (owners[1:] == owners[:-1]).any():
            return None
        point_offsets[owners] = points - starts[owners] + 1
    has_zero = data.take(starts + is_negative, mode="clip") == ord("0")
    keys = (lengths << 5 | point_offsets) << 2 | is_negative << 1 | has_zero
    present = np.bincount(keys).nonzero()[0]
    ids = np.zeros(present[-1] + 1, np.int32)
    ids[present] = np.arange(len(present))
    return list(map(_decode_plain_shape, present.tolist())), ids.take(keys)


@lru_cache(maxsize=None)
def _decode_plain_shape(key: int) -> str:
    length, point_offset, is_negative = key >> 7, key >> 2 & 31, key >> 1 & 1
    characters = ["-"] * is_negative + ["0"] * (key & 1) + ["9"] * length
    if point_offset:
        characters[point_offset - 1] = "."
    return "".join(characters[:length])


def _group_shapes(values: pa.Array) -> tuple[list[str], np.ndarray]:
    """The distinct shapes that may be numbers, and the index of each value's among them."""
    data = get_string_buffers(values)[0]
    if len(values) >= _MIN_ARITHMETIC_VALUES and data.max(initial=0) < 128:
        is_short = get_byte_lengths(values) <= len("-infinity")
        if not (is_short.all() or (data - np.uint8(ord("0")) < 10).any()):  # Only words.
            texts, ids = _group_shapes(values.filter(is_short))
            all_ids = np.full(len(values), len(texts))
            all_ids[is_short] = ids
            return [*texts, ""], all_ids
    encoded = _compute_shapes(values).dictionary_encode()
    shapes, ids = encoded.dictionary, encoded.indices.to_numpy()
    if len(shapes) <= _MAX_UNFILTERED_SHAPES:
        return shapes.to_pylist(), ids
    is_candidate = match_pattern(shapes, _CANDIDATE)  # Words have as many shapes as cells.
    candidate_ids = np.cumsum(is_candidate) * is_candidate
    return ["", *shapes.filter(is_candidate).to_pylist()], candidate_ids.take(ids)


def _compute_shapes(values: pa.Array) -> pa.Array:
    data, offsets = get_string_buffers(values)
    is_digit = data - np.uint8(ord("0")) < 10
    follows_digit = np.zeros(len(data) + 1, bool)
    follows_digit[1:] = is_digit
    follows_digit[offsets] = False
    is_replaced = is_digit & (follows_digit[:-1] | (data != ord("0")))
    return build_text_array(data + is_replaced * (np.uint8(ord("9")) - data), offsets)


@lru_cache(maxsize=16384)
def _analyze_shape(text: str) -> NumberShape:
    if parts := _NUMBER_PARTS.fullmatch(text):
        return _analyze_parts(parts)
    if _PLAIN.fullmatch(text):  # An infinity, or a mantissa that ends in a point.
        body = text.lstrip("+-")
        flags = PLAIN | EITHER_MARK | NEGATIVE * text.startswith("-")
        return NumberShape(flags | (EXPONENT | LONG) * ("." in text), len(text) - len(body), body)
    if zero := _ZERO_PARTS.fullmatch(text):
        return NumberShape(EITHER_MARK | CURRENCY | EXTENDED, 0, "", zero[1] or zero[2])
    if (ascii_text := to_ascii_digits(text)) != text:
        # Parsers convert the digits first, so only the flags matter.
        flags = _analyze_shape(re.sub(r"(?<=\d)\d|[1-8]", "9", ascii_text)).flags
        return NumberShape(flags and (flags | EXTENDED) & ~(PLAIN | DIGITS))
    if suffixed := _SUFFIX_PARTS.fullmatch(text):
        return _analyze_suffixed(*suffixed.groups())
    return _NOT_A_NUMBER


def _analyze_parts(parts: re.Match[str]) -> NumberShape:
    text, body = parts.string, parts["body"]
    flags = PLAIN if _PLAIN.fullmatch(text) else 0
    affixes = parts["before"] + parts["after"]
    minus_count = len(re.findall("[-−–(]", affixes))
    if affixes.count("(") != affixes.count(")") or minus_count + affixes.count("+") > 1:
        return _NOT_A_NUMBER
    no_cents = parts["no_cents"]  # 5.000,- and 5,000.- are five thousand.
    if not (no_cents and "." in body):
        flags |= POINT * bool(_POINT_BODY.fullmatch(body))
    if not (no_cents and no_cents != ",-" and "," in body):
        flags |= COMMA * bool(_COMMA_BODY.fullmatch(body))
    if not flags & EITHER_MARK:
        return _NOT_A_NUMBER

    symbols = parts["symbol"], parts["unit"]
    unit = "%" if "%" in symbols else symbols[1] or symbols[0]
    if all(symbols) and len({*symbols} - {"$"}) > 1:
        unit = " ".join(symbols)
    mantissa, _, exponent = body.lower().partition("e")
    for flag, holds in (
        (NEGATIVE, minus_count),
        (PERCENT if "%" in symbols else CURRENCY, unit),
        (DIGITS, text.lstrip("+-").isdigit()),
        (ZERO_PADDED, text.isdigit() and text.startswith("09")),
        (AMBIGUOUS, flags & EITHER_MARK == EITHER_MARK and re.search("[.,]", body)),
        (LEADING_ZERO, body.startswith("09")),
        (PLUS, "+" in affixes),
        (BRACKETS, "(" in affixes),
        (EXPONENT, exponent),
        (EXTENDED, no_cents not in (None, ",-", ".-")),
        (LONG, sum(map(str.isdigit, mantissa)) > 15 or len(exponent.lstrip("+-")) > 2),
    ):
        flags |= flag if holds else 0
    fraction_length = len(mantissa.rpartition(".")[2]) if "." in mantissa else 0
    start = len(parts["before"].encode())
    scale = -2 * (unit == "%")
    return NumberShape(flags, start, body, unit, scale, fraction_length, bool(symbols[0]))


def _analyze_suffixed(number: str, suffix: str, closing: str) -> NumberShape:
    shape = _analyze_shape(number + closing)
    if not shape.body or shape.flags & (PERCENT | EXPONENT | EXTENDED):
        return _NOT_A_NUMBER
    flags = shape.flags & ~(PLAIN | DIGITS) | SUFFIX | EXTENDED
    if meaning := split_suffix(suffix, bool(shape.unit)):
        return shape._replace(flags=flags, scale=meaning[0], unit=meaning[1] or shape.unit)
    # In lower case, the suffix may have lost its meaning. The flag makes the column a candidate.
    return NumberShape(SUFFIX | EXTENDED) if may_be_suffix(suffix) else _NOT_A_NUMBER


@lru_cache(maxsize=16384)
def _build_template(text: str, mark: str) -> bytes:
    """For each byte of a shape: 0 to drop it, `_KEEP_BYTE`, or the byte that replaces it."""
    shape = _analyze_shape(text)
    body = b"0" if not shape.body else b""  # An accounting zero.
    for character in shape.body:
        is_copied = character.isalnum() or character in "+-"
        replacement = b"." if character == mark else bytes([_KEEP_BYTE * is_copied])
        body += replacement.ljust(len(character.encode()), b"\0")
    return (bytes(shape.start) + body).ljust(len(text.encode()), b"\0")
