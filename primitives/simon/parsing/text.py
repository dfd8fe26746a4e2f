"""The normal forms in which cells and words are compared."""

from __future__ import annotations

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, Column, build_text_array, get_string_buffers

NON_ASCII_DIGITS = "０-９٠-٩۰-۹"
# Unicode normalization would also turn 10² into 102.
_TO_ASCII = str.maketrans(
    "０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹．，－＋％／：＄￥（）٫٬",
    "0123456789" * 3 + ".,-+%/:$¥().,",
)


def normalize_values(values: Column) -> Column:
    """`values` trimmed and in lower case."""
    is_dense_text = isinstance(values, pa.Array) and values.type == TEXT and not values.null_count
    if not is_dense_text or not len(data := get_string_buffers(values)[0]) or data.max() >= 128:
        return pc.utf8_lower(pc.utf8_trim_whitespace(values))
    # Inspecting the bytes costs a tenth of the kernels that it can skip.
    if data.min() <= ord(" "):
        values = pc.utf8_trim_whitespace(values)
    data, offsets = get_string_buffers(values)
    is_upper = data - np.uint8(ord("A")) < 26
    # Arrow 27's ascii_lower corrupts an array whose first offset is not 0, such as a cast slice.
    lowered = data | is_upper.view(np.uint8) << 5
    return build_text_array(lowered, offsets) if is_upper.any() else values


def strip_accents(text: str) -> str:
    letters = unicodedata.normalize("NFD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def casefold_and_strip_accents(text: str) -> str:
    return text.lower() if text.isascii() else strip_accents(text.casefold().replace("ı", "i"))


def to_ascii_digits(text: str) -> str:
    return text.translate(_TO_ASCII)


def normalize_digits(values: pa.Array) -> pa.Array:
    """`values` trimmed, with ASCII in place of full-width and Arabic-Indic digits and signs."""
    data = get_string_buffers(values)[0]
    if not len(data) or (data.min() > ord(" ") and data.max() < 128):
        return values
    # The lead bytes of those characters in UTF-8.
    if ((data == 0xEF) | (data == 0xD9) | (data == 0xDB)).any():
        mask = pc.match_substring_regex(values, f"[{NON_ASCII_DIGITS}％￥]")
        converted = pa.array(map(to_ascii_digits, values.filter(mask).to_pylist()), TEXT)
        values = pc.replace_with_mask(values, mask, converted)
    return pc.utf8_trim_whitespace(values)
