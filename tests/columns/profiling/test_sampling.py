"""Columns with more than `MAX_EXACT_VALUES` distinct values, and streamed files."""

import json

import numpy as np
import pyarrow as pa
import pytest
import simon
from pyarrow import csv
from simon._utils.arrow import TEXT
from simon._utils.hashing import hash_prefixes, hash_values
from simon.columns.profiling import distinct, profiles
from simon.columns.profiling.batches import build_value_batch, count_columns
from simon.columns.profiling.statistics import compute_statistics
from simon.tables import streams
from simon.tables.rows import open_source
from simon.tables.table import Table

ROW_COUNT = 50_000
assert ROW_COUNT > profiles.MAX_EXACT_VALUES

pytestmark = pytest.mark.slow


def replace_cells(cells, **replacements):
    """Return a copy of `cells` in which `row_7="x"` sets row 7 (1-based) to x."""
    cells = list(cells)
    for row, cell in replacements.items():
        cells[int(row[4:]) - 1] = cell
    return cells


def make_numbers(seed=0):
    return [str(number) for number in np.random.RandomState(seed).randint(10**7, size=ROW_COUNT)]


def make_timestamps():
    """Return distinct timestamps whose day-month order is ambiguous."""
    times = (
        f"{index // 3600:02}:{index // 60 % 60:02}:{index % 60:02}" for index in range(ROW_COUNT)
    )
    return [
        f"{1 + index % 12:02}/{1 + index // 12 % 12:02}/2021 {time}"
        for index, time in enumerate(times)
    ]


def make_mixed_table(seed):
    random = np.random.RandomState(seed)
    reals = random.normal(50, 30, ROW_COUNT).round(5).astype(str)

    def mix_in(cell, fraction, cells):
        return np.where(random.rand(ROW_COUNT) < fraction, cell, cells).tolist()

    return {
        "id": [f"K-{number}" for number in random.permutation(ROW_COUNT)],
        "weight": mix_in("n/a", 0.02, mix_in("withheld", 0.001, reals)),
        "depth": mix_in("-999", 0.2, reals),
        "price": [real.replace(".", ",") for real in reals],
        "email": mix_in("ask me", 0.001, [f"Ann{n}@example.org" for n in make_numbers(seed)]),
        "link": [
            f"https://example.org/a/long/way/down/to/the/item/number/{n}" for n in make_numbers()
        ],
        "seen": mix_in("soon", 0.001, make_timestamps()),
        "size": mix_in("?", 0.1, random.choice(["small", "Medium", "medium", "large"], ROW_COUNT)),
    }


def annotate_column(name, cells, **options):
    return simon.annotate({name: cells}, **options)[name]


def drop_row_numbers(result):
    return [
        {**column.to_dict(), "misfits": len(column.misfits), "mismatches": len(column.mismatches)}
        for column in result
    ]


@pytest.fixture
def force_streaming(monkeypatch):
    """Return a function that forces files to be streamed in batches of `batch_bytes`."""

    def set_batch_bytes(batch_bytes):
        monkeypatch.setattr(streams, "MAX_IN_MEMORY_BYTES", 0)
        monkeypatch.setattr(streams, "_BATCH_BYTES", batch_bytes)

    return set_batch_bytes


@pytest.mark.parametrize("seed", range(2))
def test_annotate_is_independent_of_batch_size_row_order_and_thread_count(
    seed, force_streaming, tmp_path
):
    random = np.random.RandomState(seed)
    table = pa.table(make_mixed_table(seed))
    expected = simon.annotate(table)

    csv.write_csv(table, tmp_path / "t.csv")
    force_streaming(random.randint(30_000, 500_000))
    assert isinstance(open_source(tmp_path / "t.csv"), streams.StreamingFileSource)
    thread_count = pa.cpu_count()
    pa.set_cpu_count(1 + 2 * seed)
    try:
        streamed = simon.annotate(tmp_path / "t.csv")
    finally:
        pa.set_cpu_count(thread_count)
    assert (streamed.columns, streamed.rows) == (expected.columns, ROW_COUNT)

    for order in (random.permutation(ROW_COUNT), np.argsort(table["depth"].to_pylist())):
        assert drop_row_numbers(simon.annotate(table.take(order))) == drop_row_numbers(expected)


def test_sampled_profile_gives_same_annotation_as_exact_counts(monkeypatch):
    table = make_mixed_table(0)
    sampled = simon.annotate(table)
    monkeypatch.setattr(profiles, "MAX_EXACT_VALUES", ROW_COUNT)
    for estimate, exact in zip(sampled, simon.annotate(table)):
        inexact = {"scores": None, "reason": None, "scale": None}
        assert (estimate.scale or ()) == pytest.approx(exact.scale or (), rel=0.3)
        assert {**estimate.to_dict(), **inexact} == {**exact.to_dict(), **inexact}
        assert estimate.scores == pytest.approx(exact.scores, abs=0.02)


def test_sampled_statistics_are_exact_where_they_decide_type_and_close_elsewhere():
    table = pa.table(make_mixed_table(1))
    column_profiles = profiles.profile_columns(Table(table.column_names, table.columns))
    estimate = vars(
        compute_statistics(build_value_batch([profile.counts for profile in column_profiles]))
    )
    exact = vars(compute_statistics(count_columns(table.columns)))
    assert estimate["is_sampled"].tolist() == [True] * 7 + [False]
    for name in exact.keys() - {"is_sampled"}:
        if name in (
            "distinct_count",
            "singleton_count",
            "entropy",
            "mean",
            "standard_deviation",
            "mean_length",
        ):
            assert estimate[name] == pytest.approx(exact[name], rel=0.05), name
        elif name in ("skew", "step_fractions") or name.startswith(
            ("top_", "round_", "minimum_", "maximum_")
        ):
            assert estimate[name] == pytest.approx(exact[name], abs=0.05), name
        else:
            assert estimate[name].tolist() == exact[name].tolist(), name


def test_profile_size_is_bounded_for_all_distinct_values():
    profile = profiles.ColumnProfile()
    for start in range(0, 1_000_000, 100_000):
        profile.add_batch((pa.array(np.arange(start, start + 100_000)), None))
    counts = profile.sample.to_value_counts()
    assert len(counts.raw_values) < 10_000
    assert counts.weights.sum() == 1_000_000
    assert counts.min_max == (0, 999_999, 1, 6)


def test_profile_samples_long_cells_earlier_and_detects_uniqueness():
    notes = [f"{'All work and no play. ' * 100}{number}" for number in range(9000)]
    assert profiles.profile_columns(Table([""], [pa.array(notes)]))[0].counts.weights is not None
    assert annotate_column("note", notes).unique


def test_annotate_detects_one_decimal_among_integers():
    assert annotate_column("amount", make_numbers(), overrides={"amount": "int"}).misfit_count == 0
    cells = replace_cells(make_numbers(), row_45000="12.5")
    assert "int" not in annotate_column("amount", cells).labels
    overridden = annotate_column("amount", cells, overrides={"amount": "int"})
    assert [(entry.row, entry.cell) for entry in overridden.misfits] == [(45_000, "12.5")]


def test_annotate_infers_string_for_keys_with_one_leading_zero():
    keys = [str(number) for number in range(1, ROW_COUNT)]
    assert annotate_column("id", keys).type == "integer"
    assert annotate_column("id", replace_cells(keys, row_45000="045000")).type == "string"


def test_annotate_finds_rare_mismatches_and_missing_markers_in_sampled_column():
    emails = [f"ann{number}@example.org" for number in range(10**5, 10**5 + ROW_COUNT)]
    malformed_email = "ann145000.example.org"
    result = annotate_column(
        "email",
        replace_cells(emails, row_45000=malformed_email, row_49000="N/A"),
        overrides={0: "email"},
    )
    assert [(entry.row, entry.cell) for entry in result.mismatches] == [(45_000, malformed_email)]
    assert (result.mismatch_count, result.missing, result.unique) == (1, ("N/A",), False)


@pytest.mark.parametrize(
    ("cell", "start"), [("13/01/2021 10:00:00", "%d/%m"), ("01/13/2021 10:00:00", "%m/%d")]
)
def test_annotate_resolves_day_month_order_from_one_row(cell, start):
    assert annotate_column("seen", make_timestamps()).other_format
    result = annotate_column("seen", replace_cells(make_timestamps(), row_45000=cell))
    assert (result.format, result.other_format) == (f"{start}/%Y %H:%M:%S", None)
    assert result.misfit_count == 0


@pytest.mark.parametrize("max_hashes", [distinct.MAX_IN_MEMORY_HASHES, 10_000])
def test_annotate_detects_one_duplicate_key(max_hashes, monkeypatch, force_streaming, tmp_path):
    monkeypatch.setattr(distinct, "MAX_IN_MEMORY_HASHES", max_hashes)
    keys = [f"{'x' * 48}{number:06}" for number in range(ROW_COUNT)]
    repeated = replace_cells(keys, row_45000=keys[7])
    variants = replace_cells(keys, row_45000=keys[7].upper())
    csv.write_csv(pa.table({"a": keys, "b": repeated, "c": variants}), tmp_path / "t.csv")
    force_streaming(60_000)
    result = simon.annotate(tmp_path / "t.csv")
    assert [column.unique for column in result] == [True, False, True]
    assert "49,999 distinct" in result["b"].reason


def test_hash_values_depends_on_every_byte_but_not_on_adjacent_values():
    cells = [
        "a" * index + "b" + "a" * (size - index) for size in range(40, 80) for index in range(size)
    ]
    keys = hash_values(pa.array(cells, TEXT))
    assert len(set(keys)) == len(cells)
    assert (hash_values(pa.array(cells[::-1], TEXT))[::-1] == keys).all()
    assert (hash_prefixes(pa.array(cells[:40], TEXT)) == keys[:40]).all()


def test_streaming_matches_in_memory_when_column_or_type_appears_in_last_row(
    force_streaming, tmp_path
):
    records = [{"count": index % 7, "note": None} for index in range(3000)]
    records += [{"count": "many", "note": 1.5, "late": "yes"}]
    path = tmp_path / "t.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    expected = simon.annotate(path)
    force_streaming(2000)
    assert simon.annotate(path) == expected
