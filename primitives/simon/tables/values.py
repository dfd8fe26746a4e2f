"""Converts Python objects to Arrow: to one type where that loses nothing, and else to text."""

from __future__ import annotations

import json
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.nulls import is_null
from simon.tables.cell_parsing import DECIMAL_MARKS, parse_numbers

CONVERSION_ERRORS = (pa.ArrowException, OverflowError, TypeError, ValueError, RecursionError)

_CONTAINER_TYPES = (Mapping, list, tuple, set, frozenset, np.ndarray)
_BINARY_TYPES = (bytes, bytearray, memoryview)
_MAX_NESTED_TYPE_LENGTH = 10_000  # Objects with ever new keys would make a huge sparse struct.
_encode_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def convert_to_one_type(values: Collection[Any]) -> pa.Array | None:
    """`values` as an array of one Arrow type, or None if no type holds them all exactly.

    Arrow alone would coerce a mixed column to the type and time zone of its first value.
    """
    with suppress(*CONVERSION_ERRORS):
        strings = pa.array(values, pa.string(), from_pandas=True)
        if not isinstance(next((v for v in values if not is_null(v)), None), _BINARY_TYPES):
            return strings
    with suppress(*CONVERSION_ERRORS):
        return _convert_non_strings(values)
    return None


def _convert_non_strings(values: Collection[Any]) -> pa.Array | None:
    types = set(map(type, values)) - {type(None)}
    if types <= {int, float} or types == {bool}:
        return pa.array(values, from_pandas=True)
    if not types <= {list, dict, date, datetime}:
        values = [None if is_null(value) else _unwrap_numpy_scalar(value) for value in values]
        types = set(map(type, values)) - {type(None)}
    values = list(values)
    present = [value for value in values if value is not None]

    def are_all(*base_types: Any) -> bool:
        return all(issubclass(value_type, base_types) for value_type in types)

    if not types:
        return None
    if types == {date, datetime}:
        values = [_to_datetime(value) for value in values]
        return _convert_non_strings(values)
    if types <= {int, float} or types in ({bool}, {date}) or are_all(*_BINARY_TYPES):
        return pa.array(values)
    if types in ({Decimal}, {Decimal, int}):
        return pa.array([value if value is None else Decimal(value) for value in values])
    if are_all(timedelta):
        has_nanoseconds = any(getattr(value, "nanoseconds", 0) for value in present)
        return pa.array(values, pa.duration("ns" if has_nanoseconds else "us"))
    if types == {time} or are_all(datetime):
        zones = {str(value.tzinfo) for value in present}
        is_exact = not any(getattr(value, "nanosecond", 0) for value in present)
        if is_exact and (zones == {"None"} or (len(zones) == 1 and types != {time})):
            return pa.array(values)
    if are_all(dict, list, tuple, np.ndarray):
        dtype = pa.infer_type(values)
        # Parquet cannot store a struct without fields.
        if len(str(dtype)) < _MAX_NESTED_TYPE_LENGTH and "struct<>" not in str(dtype):
            nested = pa.array(values, dtype)
            converted = nested.to_pylist()
            with suppress(ValueError):  # NumPy arrays compare element by element.
                if converted == values:
                    return nested
            return nested if _to_json_value(converted) == _to_json_value(values) else None
    return None


def format_mixed_values(values: Collection[Any]) -> pa.Array:
    """`values` as text, in which stored numbers and dates keep their meaning among text cells."""
    if any(isinstance(value, datetime) for value in values):
        values = [_to_datetime(value) for value in values]  # One format, not two.
    texts = [format_value(value) for value in values]
    is_stored = [
        text is not None and isinstance(value, (Real, Decimal)) and not isinstance(value, bool)
        for value, text in zip(values, texts)
    ]
    return respell_stored_numbers(texts, is_stored)


def respell_stored_numbers(texts: Sequence[str | None], is_stored: Sequence[bool]) -> pa.Array:
    """`texts`, in which those that spell stored numbers can only be read as those numbers.

    In a column of mostly numbers, they take the decimal mark of the other cells.
    """
    column = pa.array(texts, pa.string())
    mask = np.array(is_stored, bool)
    if not mask.any():
        return column
    others = column.filter(~mask).drop_null()
    by_point, by_comma = (~np.isnan(parse_numbers(others, mark)) for mark in DECIMAL_MARKS)
    if 2 * (mask.sum() + (by_point | by_comma).sum()) <= len(column) - column.null_count:
        return column
    respelled = pad_three_decimals(column)
    if by_comma.sum() > by_point.sum():
        respelled = pc.replace_substring_regex(respelled, r"(\d)\.(\d)", r"\1,\2")
    return pc.if_else(mask, respelled, column)


def pad_three_decimals(numbers: Any) -> Any:
    """`numbers` with `1.1250` for `1.125`, whose point could be a thousands separator."""
    return pc.replace_substring_regex(numbers, r"^(\D*[1-9]\d{0,2}\.\d{3})(\D*)$", r"\10\2")


def format_value(value: Any) -> str | None:
    """Any object as text that UTF-8 can encode, or None for a missing value."""
    if type(value) is str and value.isascii():
        return value
    if type(value) in (list, dict):
        with suppress(TypeError, ValueError, RecursionError):  # Unless it is plain JSON.
            return _encode_json(value).encode().decode()
    if is_null(value):
        return None
    value = _unwrap_numpy_scalar(value)
    if isinstance(value, (bool, *_CONTAINER_TYPES)):
        try:
            text = json.dumps(_to_json_value(value), ensure_ascii=False)
        except (RecursionError, ValueError):
            text = repr(value)
    elif isinstance(value, _BINARY_TYPES):
        try:
            text = bytes(value).decode()
        except UnicodeDecodeError:
            text = f"0x{value.hex()}"
    elif isinstance(value, str):
        text = value
    else:
        # Python refuses to format an integer of thousands of digits; Decimal does not.
        text = str(Decimal(value) if type(value) is int else value)
    return text.encode(errors="backslashreplace").decode()


def _to_datetime(value: Any) -> Any:
    return datetime.combine(value, time()) if type(value) is date else value


def _unwrap_numpy_scalar(value: Any) -> Any:
    """A NumPy number or boolean as Python's. Any other value is unchanged."""
    if isinstance(value, np.floating):
        return float(str(value))
    is_scalar = isinstance(value, (np.integer, np.bool_)) and not isinstance(value, np.timedelta64)
    return value.item() if is_scalar else value


def _to_json_value(value: Any) -> Any:
    if type(value) in (int, bool) or value is None:
        return value
    if isinstance(value, str):
        return format_value(value)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, (set, frozenset)):
        value = sorted(value, key=repr)
    if isinstance(value, (list, tuple)):
        return list(map(_to_json_value, value))
    if isinstance(value, Mapping):
        return {format_value(key): _to_json_value(item) for key, item in value.items()}
    if is_null(value):
        return None
    value = _unwrap_numpy_scalar(value)
    return value if isinstance(value, (int, float)) else format_value(value)
