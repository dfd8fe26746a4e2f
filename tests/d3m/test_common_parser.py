"""What D3M's own parser makes of the types that our profiler writes."""

import random
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from common_primitives.column_parser import ColumnParserPrimitive
from simon.columns.schemas.common_parser import is_lossless_in_common_parser
from simon.d3m import semantic_types as st
from simon.parsing.formats import ColumnFormat

DAYS = [datetime(2001, 1, 2, tzinfo=timezone.utc) + timedelta(37 * step) for step in range(60)]
AMOUNTS = [1000.5 + 731.25 * step for step in range(60)]


def parse_with_common(d3m, cells, label):
    frame = d3m.build_frame({"a": cells})
    return list(d3m.parse_frame(d3m.profile_frame(frame, overrides=(f"a={label}",)), "Common")["a"])


@pytest.mark.parametrize(
    ("label", "cells"),
    [
        ("float", [f"{amount:,}" for amount in AMOUNTS]),
        ("float", [str(amount).replace(".", ",") for amount in AMOUNTS]),
        ("money", [f"${amount}" for amount in AMOUNTS]),
        ("percentage", [f"{amount}%" for amount in AMOUNTS]),
        ("float", [*map(str, AMOUNTS), "see note"]),
        ("int", [str(2**53 + step) for step in range(60)]),
        ("int", [str(10**25 + step) for step in range(60)]),
        ("datetime", [day.strftime("%d/%m/%Y") for day in DAYS]),
        ("datetime", [day.strftime("%d.%m.%Y") for day in DAYS if day.day > 12]),
        ("datetime", [day.strftime("%m/%d/%Y") for day in DAYS if 1 < day.day <= 12]),
        ("datetime", [f"{day.day}. März {day.year}" for day in DAYS]),
        ("datetime", [day.strftime("%Y-%m-%d %H:%M EST") for day in DAYS]),
        ("datetime", [*(day.strftime("%m/%d/%y") for day in DAYS), "07/20/69"]),
        ("vector", [f"[{amount}, 1]" for amount in AMOUNTS]),
    ],
)
def test_profiler_writes_text_where_common_parser_is_lossy(d3m, label, cells):
    assert parse_with_common(d3m, cells, label) == cells


@pytest.mark.parametrize("format", ["%Y-%m-%d", "%m/%d/%Y", "%d %B %Y", "%Y-%m-%dT%H:%M:%SZ"])
def test_profiler_writes_datetime_for_supported_formats(d3m, format):
    cells = [day.strftime(format) for day in DAYS]
    assert parse_with_common(d3m, cells, "datetime") == [day.timestamp() for day in DAYS]


def test_profiler_writes_float_despite_missing_markers(d3m):
    parsed = parse_with_common(d3m, [*map(str, AMOUNTS), "", "n/a", "?", " 7 "], "float")
    np.testing.assert_equal(parsed, [*AMOUNTS, np.nan, np.nan, np.nan, 7])


def test_profiler_writes_text_for_thousands_points(d3m):
    frame = d3m.build_frame({"weight": ["7,25", "13,5"], "count": ["1.200", "860"]})
    typed = d3m.profile_frame(frame, overrides=("weight=float", "count=float"))
    assert list(d3m.parse_frame(typed, "Common")["count"]) == ["1.200", "860"]
    assert list(d3m.parse_frame(typed)["count"]) == [1200, 860]


def test_ordinal_numbers_are_not_hashed(d3m):
    assert parse_with_common(d3m, list("12345") * 12, "ordinal") == [1, 2, 3, 4, 5] * 12


def test_boolean_target_is_not_hashed(d3m):
    frame = d3m.build_frame(
        {"ill": ["yes", "no"] * 30}, ill=[st.UNKNOWN, st.TARGET, st.TRUE_TARGET]
    )
    assert d3m.parse_frame(d3m.profile_frame(frame), "Common").equals(frame)


def test_is_lossless_accepts_only_preserved_numbers():
    generator, passed = random.Random(0), 0
    pieces = [*"0123456789" * 3, *"+-.,e _x", "inf", "9007199254740993"]
    parsers = {
        st.INTEGER: ColumnParserPrimitive._str_to_int,
        st.FLOAT: ColumnParserPrimitive._str_to_float,
    }
    for _ in range(1500):
        cell = "".join(generator.choices(pieces, k=generator.randint(1, 4)))
        for semantic_type, parse in parsers.items():
            has_digits = any(map(str.isdigit, cell))
            if has_digits and is_lossless_in_common_parser(
                st.TYPE_OF_URI[semantic_type], pa.array([cell]), ColumnFormat(decimal_mark=".")
            ):
                passed += 1
                exact = cell.strip().lstrip("+-").isdigit() or semantic_type == st.INTEGER
                assert parse(cell) == (Decimal(cell) if exact else float(cell)), cell
    assert passed > 1000
